"""An object that holds rows, however big it is: a discovery page, a seller's manifest, or a list from an MCP server."""

import json
import re
from collections.abc import Iterable, Iterator

from tollcheck.listing.reader import claimed_url
from tollcheck.listing.shapes import ItemKind, RawItem, Surface
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, MAX_MAP_ROWS, MAX_PAGE_KEYS, TOO_BIG, OverLimit, SourceError
from tollcheck.sources.cursor import Cursor, Value
from tollcheck.sources.declarations.manifest import ROUTE_ARRAYS, Surroundings, holds_prose, keyed_row
from tollcheck.sources.form import Stream
from tollcheck.sources.forms import array
from tollcheck.sources.members import MAX_WRAPPER_LEVELS, WRAPPERS, member_keys, take_value

_MCP_ARRAYS: dict[str, ItemKind | None] = {"tools": None, "prompts": "prompt", "resourceTemplates": "resource"}
_PAGED_ARRAYS = ("items", "resources", "data")
ITEM_ARRAYS = frozenset((*_PAGED_ARRAYS, *ROUTE_ARRAYS, *_MCP_ARRAYS))
# An object with one of these is an item, whatever else it has. Otherwise `"items": []` would hide a listing.
ITEM_KEYS = frozenset(("accepts", "resource", "inputSchema"))
_URI_KEY = re.compile(r'"uri"\s*:')


def opens(stream: Stream) -> bool:
    found = stream.json_object
    if isinstance(found, Value):
        return _is_container(found.parsed) or _shares_its_terms(found.parsed)
    return stream.head[0] == "{" and _opens_a_container(
        found.error.doc if found else stream.cursor.ahead(MAX_KEPT_ITEM_CHARS)
    )


def items(stream: Stream) -> Iterator[RawItem]:
    """Rows wait for the text that follows them, unless the object is too big to hold."""
    cursor, paging = stream.cursor, stream.paging
    stream.has_json, paging.has_next = True, False
    is_held, has_streamed = isinstance(stream.json_object, Value), False
    around, held = Surroundings(stream.source_url), []
    for count, key in enumerate(member_keys(cursor)):
        if count == MAX_PAGE_KEYS:
            raise OverLimit(f"the page has more than the limit of {MAX_PAGE_KEYS:,} keys beside its items")
        if key in ITEM_ARRAYS and cursor.ahead(1) == "[":
            paging.is_page |= key in _PAGED_ARRAYS
            surface: Surface = "mcp" if key in _MCP_ARRAYS else "x402"
            if is_held:
                held.append((key, list(array.items(stream, surface))))
            else:
                has_streamed = True
                yield from _rows(key, array.items(stream, surface), around, is_manifest=key not in _PAGED_ARRAYS)
            continue
        if key in ROUTE_ARRAYS and cursor.ahead(1) == "{":
            held.append((key, list(_rows_of_map(stream, around))))
            continue
        line, value = cursor.line, take_value(cursor)
        if key == "accepts" and not (is_held and _shares_its_terms(stream.json_object.parsed)):  # type: ignore[union-attr]
            yield RawItem("", line=line, problem="it is both a page of listings and a listing")
        elif has_streamed and holds_prose(key, value):
            yield RawItem(
                "", line=line, problem="text follows more rows than can be held, so it was not read with them"
            )
        around.add(key, value)
        paging.note(key, value and value.parsed)
    for key, rows in held:
        yield from _rows(key, rows, around, is_manifest=key not in _PAGED_ARRAYS or not around.states_paging)


def _rows_of_map(stream: Stream, around: Surroundings) -> Iterator[RawItem]:
    """A key is a route, a row's name, or the name of a list of rows."""
    cursor = stream.cursor
    for count, key in enumerate(member_keys(cursor, levels=0)):
        if count == MAX_MAP_ROWS:
            raise OverLimit(f"its map of routes has more than the limit of {MAX_MAP_ROWS:,} rows")
        if cursor.ahead(1) == "[":
            around.add(f"({key})", Value("null", None))
            yield from array.items(stream, "x402")
            continue
        line, value = cursor.line, take_value(cursor)
        yield RawItem(
            keyed_row(key, value) if value else "", line=line, surface="x402", problem=None if value else TOO_BIG
        )


def _rows(key: str, rows: Iterable[RawItem], around: Surroundings, *, is_manifest: bool) -> Iterator[RawItem]:
    beside = around.side_text(is_manifest=is_manifest and key in ROUTE_ARRAYS)
    for row in rows:
        if key in _MCP_ARRAYS:
            row = row._replace(kind=_MCP_ARRAYS[key])
        elif key == "resources" and _is_mcp_resource(row.text):
            row = row._replace(surface="mcp", kind="resource")
        elif key in ROUTE_ARRAYS and is_manifest:
            row = around.route(row)
        yield row._replace(beside=beside) if beside else row


def _is_mcp_resource(text: str) -> bool:
    try:
        row = _URI_KEY.search(text) and json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return isinstance(row, dict) and "uri" in row and row.keys().isdisjoint((*ITEM_KEYS, "url"))


def _opens_a_container(opening: str) -> bool:
    """For an object that does not parse whole: whether it reaches an array of items before any key of an item."""
    head = Cursor(iter([opening]))
    try:
        head.skip_space()
        for key in member_keys(head):
            if key in ITEM_KEYS:
                return False
            if (key in ITEM_ARRAYS and head.ahead(1) == "[") or (key in ROUTE_ARRAYS and head.ahead(1) == "{"):
                return True
            take_value(head)
    except SourceError:
        pass
    return False


def _is_container(value: object, levels: int = MAX_WRAPPER_LEVELS) -> bool:
    if not isinstance(value, dict) or not ITEM_KEYS.isdisjoint(value):
        return False
    if any(isinstance(value.get(key), list) for key in ITEM_ARRAYS) or _routes_of(value):
        return True
    return levels > 0 and any(_is_container(value.get(key), levels - 1) for key in WRAPPERS)


def _routes_of(manifest: dict[str, object]) -> list[object]:
    groups = [group for key in ROUTE_ARRAYS if isinstance(group := manifest.get(key), list | dict)]
    return [row for group in groups for row in (group.values() if isinstance(group, dict) else group)]


def _shares_its_terms(value: dict[str, object]) -> bool:
    """A manifest may state its terms once, for all of its rows. With a URL of its own, it is a listing."""
    takes_them = any(isinstance(row, dict) and row and "accepts" not in row for row in _routes_of(value))
    return takes_them and ITEM_KEYS.intersection(value) == {"accepts"} and claimed_url(value)[0] is None
