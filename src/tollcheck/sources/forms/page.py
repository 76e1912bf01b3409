"""A discovery page or a `tools/list` result, however big it is."""

from collections.abc import Iterator

from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem, Surface
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, MAX_PAGE_KEYS, OverLimit, SourceError
from tollcheck.sources.cursor import Cursor, MalformedValue, Value
from tollcheck.sources.form import Stream
from tollcheck.sources.forms import array

ITEM_ARRAYS: dict[str, Surface] = {"items": "x402", "resources": "x402", "data": "x402", "tools": "mcp"}
# An object with one of these is an item, whatever else it has. Otherwise `"items": []` would hide a listing.
ITEM_KEYS = frozenset(("accepts", "resource", "inputSchema"))
_WRAPPERS = ("result", "data")
_MAX_WRAPPER_LEVELS = 3


def opens(stream: Stream) -> bool:
    found = stream.json_object
    if isinstance(found, Value):
        return _is_container(found.parsed)
    return stream.head[0] == "{" and _opens_a_container(
        found.error.doc if found else stream.cursor.ahead(MAX_KEPT_ITEM_CHARS)
    )


def items(stream: Stream) -> Iterator[RawItem]:
    cursor, paging = stream.cursor, stream.paging
    stream.has_json = True
    for count, key in enumerate(_members(cursor)):
        if count == MAX_PAGE_KEYS:
            raise OverLimit(f"the page has more than the limit of {MAX_PAGE_KEYS:,} keys beside its items")
        if key in ITEM_ARRAYS and cursor.ahead(1) == "[":
            paging.is_page |= ITEM_ARRAYS[key] == "x402"
            yield from array.items(stream, ITEM_ARRAYS[key])
            continue
        if key == "accepts":
            yield RawItem("", line=cursor.line, problem="it is both a page of listings and a listing")
        paging.note(key, _take_member_value(cursor))


def _opens_a_container(opening: str) -> bool:
    """For an object that does not parse whole: whether it reaches an array of items before any key of an item."""
    head = Cursor(iter([opening]))
    try:
        head.skip_space()
        for key in _members(head):
            if key in ITEM_KEYS:
                return False
            if key in ITEM_ARRAYS and head.ahead(1) == "[":
                return True
            _take_member_value(head)
    except SourceError:
        pass
    return False


def _is_container(value: object, levels: int = _MAX_WRAPPER_LEVELS) -> bool:
    if not isinstance(value, dict) or not ITEM_KEYS.isdisjoint(value):
        return False
    if any(isinstance(value.get(key), list) for key in ITEM_ARRAYS):
        return True
    return levels > 0 and any(_is_container(value.get(key), levels - 1) for key in _WRAPPERS)


def _members(cursor: Cursor, levels: int = _MAX_WRAPPER_LEVELS) -> Iterator[str]:
    """Each key of an object and of the wrappers in it. The caller moves past the value."""
    cursor.advance(1)
    while cursor.skip_space(and_commas=True) != "}":
        key = _take_member_value(cursor)
        if not (mark := cursor.skip_space()):
            raise cursor.cut_off()
        if mark != ":" or not isinstance(key, str):
            raise SourceError(f"it is not valid JSON at line {cursor.line}: expecting a key and a colon")
        cursor.advance(1)
        if cursor.skip_space() == "{" and key in _WRAPPERS and levels:
            yield from _members(cursor, levels - 1)
        else:
            yield key
    cursor.advance(1)


def _take_member_value(cursor: Cursor) -> object:
    found = cursor.value_ahead()
    if found is None:
        cursor.take_bracketed()
        return None
    if isinstance(found, MalformedValue):
        raise cursor.cut_off() if found.cut_off else SourceError(syntax_problem(found.error, cursor.line))
    cursor.advance(len(found.text))
    return found.parsed
