"""Parses one item's JSON within the limits, and says what could not be read."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from tollcheck.listing.pointers import Place, containers_in
from tollcheck.listing.shapes import Flaw

MAX_LISTING_BYTES = 1 << 20
MAX_DEPTH_LEVELS = 128
_MAX_DOUBLED_KEYS_SHOWN = 10

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class ParsedJson(NamedTuple):
    value: Any
    strings: set[str]
    unread: list[Flaw]

    def unread_under(self, pointer: str) -> list[Flaw]:
        return [Flaw(pointer + flaw.pointer, flaw.detail) for flaw in self.unread]


def parse(text: str) -> ParsedJson:
    """Raises JSONDecodeError for text that is not JSON. Anything else gives a value, whole or in part."""
    try:
        return _parse_shallow(text)
    except RecursionError:
        parsed = _parse_shallow(_without_deep_parts(text))
        parsed.unread.insert(0, Flaw("", f"it is nested more than {MAX_DEPTH_LEVELS} levels deep"))
        return parsed


def _parse_shallow(text: str) -> ParsedJson:
    """Raises RecursionError past the limit of depth."""
    value, unread = _loads(text), []
    strings = strings_in(value)
    if not text.isascii() and _UNDECODED_BYTE.search(text):
        unread.append(Flaw("", "it holds bytes that are not valid UTF-8; save it as UTF-8"))
    # Measured without layout, so that pretty-printing changes no answer.
    if len(text) > MAX_LISTING_BYTES // 4 and _compact_size_bytes(value) > MAX_LISTING_BYTES:
        unread.append(Flaw("", "it is larger than the limit of 1 MiB"))
    # A parser drops all but one of a doubled key, so it shows as more strings in the text than in the value.
    if _count_strings(text) != len(strings):
        value, doubled = _with_doubled_keys(text)
        strings = strings_in(value)
        unread += doubled
    return ParsedJson(value, set(strings), unread)


def to_json(value: object) -> str:
    """A Python value as JSON text. Raises TypeError or ValueError for what JSON cannot hold."""
    try:
        return json.dumps(value)
    except RecursionError:
        return json.dumps(_clipped(value, MAX_DEPTH_LEVELS))


def _loads(text: str) -> Any:
    """msgspec is twice as fast, but refuses NaN, half a surrogate pair and huge numbers, which some clients read."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(text, parse_int=_integer_or_infinity)


def _integer_or_infinity(digits: str) -> int | float:
    try:
        return int(digits)
    except ValueError:  # Python refuses to convert thousands of digits.
        return float(digits)


def strings_in(value: Any, max_levels: int = MAX_DEPTH_LEVELS) -> list[str]:
    """Every key and string value. This is the hottest loop of a check, so it builds no pointers."""
    strings: list[str] = []
    level: list[Any] = [[value]]
    for _ in range(max_levels + 1):
        deeper = []
        for node in level:
            if type(node) is dict:
                strings += node
                node = node.values()
            for child in node:
                kind = type(child)
                if kind is str:
                    strings.append(child)
                elif kind is dict or kind is list:
                    deeper.append(child)
        if not deeper:
            return strings
        level = deeper
    raise RecursionError


def _without_deep_parts(text: str) -> str:
    """Each part that is too deep becomes one string, made of its own, so that depth hides no poison."""
    kept: list[str] = []
    deep: dict[str, None] = {}
    resume_at = depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        mark = token[0]
        if mark in "[{":
            depth += 1
            if depth == MAX_DEPTH_LEVELS + 1:
                kept.append(text[resume_at : token.start()])
                resume_at = len(text)
        elif mark in "]}":
            if depth == MAX_DEPTH_LEVELS + 1:
                kept.append('"' + "\\n\\n".join(deep) + '"' if deep else "null")
                resume_at, deep = token.end(), {}
            depth -= 1
        elif depth > MAX_DEPTH_LEVELS:
            deep[mark[1:-1]] = None
    return "".join(kept) + text[resume_at:]


def _clipped(value: object, levels: int) -> object:
    """A copy that ends one level past the limit, so that it still counts as too deep."""
    if isinstance(value, dict):
        return {key: _clipped(child, levels - 1) for key, child in value.items()} if levels else {}
    if isinstance(value, list | tuple):
        return [_clipped(child, levels - 1) for child in value] if levels else []
    return value


def _compact_size_bytes(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass"))


def _count_strings(text: str) -> int:
    if "\\" in text:
        text = text.replace("\\\\", "").replace('\\"', "")
    return text.count('"') // 2


def _with_doubled_keys(text: str) -> tuple[Any, list[Flaw]]:
    """The value, in which each value that a later one displaced stays under a key such as "(description 1)"."""

    class Members(dict[str, Any]):
        doubled: set[str]

    def read_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        displaced = [(key, value) for key, value in pairs if value is not members[key] and value != members[key]]
        if not displaced:
            return members
        marked = Members(members)
        marked.doubled = {key for key, _ in displaced}
        for number, (key, value) in enumerate(displaced, start=1):
            name = f"({key} {number})"
            while name in marked:  # A seller could take the name first, to hide the value.
                name = f"({name})"
            marked[name] = value
        return marked

    value = json.loads(text, parse_int=_integer_or_infinity, object_pairs_hook=read_members)
    nodes = containers_in(value)
    places = (Place(parent, key) for parent, node in nodes if isinstance(node, Members) for key in sorted(node.doubled))
    flaws = [
        Flaw(place.pointer, "this key is given twice with different values, and parsers disagree on which one counts")
        for place in islice(places, _MAX_DOUBLED_KEYS_SHOWN)
    ]
    # The walks over an item know plain objects only.
    return json.loads(json.dumps(value)) if flaws else value, flaws
