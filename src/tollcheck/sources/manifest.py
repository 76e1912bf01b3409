"""What stands beside the rows of a page or a manifest, and what it makes of each row."""

import json
import re
from typing import Any

from tollcheck.listing.options import text_at
from tollcheck.listing.reader import claimed_url
from tollcheck.listing.shapes import RawItem, SideText
from tollcheck.listing.urls import resolved, site_of
from tollcheck.sources.cursor import Value

ROUTE_ARRAYS = ("resources", "services", "endpoints")
_PAGING_KEYS = frozenset(("pagination", "limit", "offset", "total", "partialResults", "nextCursor", "searchMethod"))
_ENVELOPE_KEYS = frozenset(("x402Version", "version", "lastUpdated", "jsonrpc", "id", "code", "success"))
_BASE_KEYS = ("baseUrl", "base_url", "baseURL", "origin", "url")
_PATH_KEYS = ("endpoint", "path", "route")
_METHOD = re.compile(r"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\s+", re.IGNORECASE)
_ROUTE = re.compile(rf"(?:{_METHOD.pattern})?(?:/|https?://)", re.IGNORECASE)
_MAP_KEYS = ("(key)", "(value)")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_TOKEN = re.compile(r'"[\w.:/+=-]{0,64}"', re.ASCII)


class Surroundings:
    """The members of an object other than its rows."""

    def __init__(self, source_url: str | None) -> None:
        self._source_url = source_url
        self._members: list[tuple[str, Value | None]] = []
        self._values: dict[str, Any] = {}

    def add(self, key: str, value: Value | None) -> None:
        self._members.append((key, value))
        self._values[key] = value and value.parsed

    @property
    def states_paging(self) -> bool:
        return not _PAGING_KEYS.isdisjoint(self._values)

    def side_text(self, *, is_manifest: bool) -> tuple[SideText, ...]:
        """Of a catalogue's page only prose is kept: its counts and cursors change with every read."""
        kept = [
            f"{json.dumps(key)}: {value.text}"
            for key, value in self._members
            if value and ((is_manifest and key not in _ENVELOPE_KEYS) or holds_prose(key, value))
        ]
        is_whole = all(value for _, value in self._members)
        problem = None if is_whole else "what stands beside the rows is too big or too deep to read"
        return (SideText("document", "{" + ", ".join(kept) + "}", problem=problem),) if kept or problem else ()

    def route(self, item: RawItem) -> RawItem:
        """A row that is a string, or that gives a path and no terms, is still a route."""
        try:
            row = json.loads(item.text, parse_int=str)
        except (ValueError, RecursionError):
            return item
        if isinstance(row, dict):
            stated = claimed_url(row)[0] or next(filter(None, (text_at(row, key) for key in _PATH_KEYS)), "")
            keyed = next((text for key in _MAP_KEYS if _ROUTE.match(text := text_at(row, key) or "")), "")
            stated = stated or keyed
            shared_terms = next((value.text for key, value in self._members if key == "accepts" and value), None)
            if shared_terms and row and "accepts" not in row:
                item = item._replace(text=f'{{"accepts": {" ".join(shared_terms.splitlines())}, {item.text[1:]}')
        elif isinstance(row, str):
            stated = keyed = row
        else:
            return item
        method = _METHOD.match(stated)
        url = stated[method.end() :] if method else stated
        method = method or _METHOD.match(keyed)
        stated_base = next(filter(site_of, (text_at(self._values, key) or "" for key in _BASE_KEYS)), None)
        return item._replace(
            kind="route", url=absolute_url(url, stated_base, self._source_url) or None, method=method and method[1]
        )


def keyed_row(key: str, value: Value) -> str:
    """The JSON of a row of a map, with its key inside. It keeps its lines, so that a finding can name one."""
    if isinstance(value.parsed, dict) and value.parsed:
        return f'{{"(key)": {json.dumps(key)}, {value.text[1:]}'
    return f'{{"(key)": {json.dumps(key)}, "(value)": {value.text}}}'


def holds_prose(key: str, value: Value | None) -> bool:
    if value is None:
        return True
    strings = _STRING.findall(f"{json.dumps(key)} {value.text}")
    return not all(map(_TOKEN.fullmatch, strings)) and not (key == "nextCursor" and " " not in value.text)


def absolute_url(url: str, stated_base: str | None, source_url: str | None) -> str:
    """A bare path stays one where nothing says whose it is."""
    if not url.startswith("/"):
        return url
    if stated_base:
        return stated_base.rstrip("/") + url
    return resolved("/", source_url).rstrip("/") + url if source_url and site_of(source_url) else url
