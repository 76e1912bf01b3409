"""Arrays of items, and the objects that hold them: a discovery page, a manifest, or a list from an MCP server."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tollcheck.listing.reader import claimed_url, syntax_problem
from tollcheck.listing.shapes import ItemKind, RawItem, Surface
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, MAX_MAP_ROWS, MAX_PAGE_KEYS, TOO_BIG, OverLimit, SourceError
from tollcheck.sources.cursor import MAX_WRAPPER_LEVELS, Cursor, MalformedValue, Value
from tollcheck.sources.manifest import ROUTE_ARRAYS, Surroundings, holds_prose, keyed_row

_WRAPPERS = ("result", "data")
_MCP_ARRAYS: dict[str, ItemKind | None] = {"tools": None, "prompts": "prompt", "resourceTemplates": "resource"}
_PAGED_ARRAYS = ("items", "resources", "data")
ITEM_ARRAYS = frozenset((*_PAGED_ARRAYS, *ROUTE_ARRAYS, *_MCP_ARRAYS))
# An object with one of these is an item, whatever else it has. Otherwise `"items": []` would hide a listing.
ITEM_KEYS = frozenset(("accepts", "resource", "inputSchema"))
_URI_KEY = re.compile(r'"uri"\s*:')
_END_OF_SCALAR = re.compile(r"[,\]\n]")


@dataclass(slots=True)
class Paging:
    """What a page says of the catalogue around it."""

    is_page: bool = False
    limit: int | None = None
    offset: int | None = None
    total: int | None = None
    has_next: bool = False
    """It gives a cursor for the next page."""
    is_partial: bool = False

    def note(self, key: str, value: object) -> None:
        if key == "pagination" and isinstance(value, dict):
            for name, number in value.items():
                if name != "pagination":
                    self.note(name, number)
        elif key in ("limit", "offset", "total") and isinstance(value, str) and re.fullmatch("[0-9]{1,12}", value):
            setattr(self, key, int(value))
        elif key == "nextCursor":
            self.has_next = bool(value)
        elif key == "partialResults":
            self.is_partial |= value is True

    def refuse_if_unfinished(self) -> None:
        """For the last page of a read."""
        if self.is_partial:
            raise SourceError("it says that its results are partial (partialResults)")
        if self.has_next:
            raise SourceError("it ends with a cursor to a further page (nextCursor)")


def array_items(cursor: Cursor, surface: Surface | None = None) -> Iterator[RawItem]:
    cursor.advance(1)
    while (mark := cursor.skip_space(and_commas=True)) != "]":
        if not mark:
            raise cursor.cut_off()
        line = cursor.line
        text, problem = _take_element(cursor, mark)
        yield RawItem(text, line=line, surface=surface, problem=problem)
    cursor.advance(1)


def _take_element(cursor: Cursor, mark: str) -> tuple[str, str | None]:
    """Its text, and what is wrong with it."""
    line, found = cursor.line, cursor.value_ahead()
    if isinstance(found, Value):
        cursor.advance(len(found.text))
        return found.text, None
    if found is None:
        return cursor.take_bracketed()
    if found.cut_off:
        cursor.advance(len(found.error.doc))
        raise cursor.cut_off()
    if mark in "{[":
        # Its brackets may not balance, so the next line that opens an object at the same indent ends it too.
        text, _ = cursor.take_bracketed(stop=re.compile(f"\n{re.escape(cursor.indent[:60])}{{"))
    else:
        text = mark
        cursor.advance(1)
        cursor.skip_to(_END_OF_SCALAR)
    return text, syntax_problem(found.error, line)


def is_page(cursor: Cursor, found: Value | MalformedValue | None) -> bool:
    """`found` is the object at the cursor."""
    if isinstance(found, Value):
        return _is_container(found.parsed) or _shares_its_terms(found.parsed)
    return _opens_a_container(found.error.doc if found else cursor.ahead(MAX_KEPT_ITEM_CHARS))


def page_items(cursor: Cursor, whole: Value | None, paging: Paging, source_url: str | None) -> Iterator[RawItem]:
    """Rows wait for the text that follows them, unless the object is too big to hold `whole`."""
    paging.has_next = has_streamed = False
    around, held = Surroundings(source_url), []
    for count, key in enumerate(cursor.member_keys(_WRAPPERS)):
        if count == MAX_PAGE_KEYS:
            raise OverLimit(f"the page has more than the limit of {MAX_PAGE_KEYS:,} keys beside its items")
        if key in ITEM_ARRAYS and cursor.ahead(1) == "[":
            paging.is_page |= key in _PAGED_ARRAYS
            surface: Surface = "mcp" if key in _MCP_ARRAYS else "x402"
            if whole:
                held.append((key, list(array_items(cursor, surface))))
            else:
                has_streamed = True
                yield from _rows(key, array_items(cursor, surface), around, is_manifest=key not in _PAGED_ARRAYS)
            continue
        if key in ROUTE_ARRAYS and cursor.ahead(1) == "{":
            held.append((key, list(_rows_of_map(cursor, around))))
            continue
        line, value = cursor.line, cursor.take_value()
        if key == "accepts" and not (whole and _shares_its_terms(whole.parsed)):
            yield RawItem("", line=line, problem="it is both a page of listings and a listing")
        elif has_streamed and holds_prose(key, value):
            problem = "text follows more rows than can be held, so it was not read with them"
            yield RawItem("", line=line, problem=problem)
        around.add(key, value)
        paging.note(key, value and value.parsed)
    for key, rows in held:
        yield from _rows(key, rows, around, is_manifest=key not in _PAGED_ARRAYS or not around.states_paging)


def _rows_of_map(cursor: Cursor, around: Surroundings) -> Iterator[RawItem]:
    """A key is a route, a row's name, or the name of a list of rows."""
    for count, key in enumerate(cursor.member_keys()):
        if count == MAX_MAP_ROWS:
            raise OverLimit(f"its map of routes has more than the limit of {MAX_MAP_ROWS:,} rows")
        if cursor.ahead(1) == "[":
            around.add(f"({key})", Value("null", None))
            yield from array_items(cursor, "x402")
            continue
        line, value = cursor.line, cursor.take_value()
        text, problem = (keyed_row(key, value), None) if value else ("", TOO_BIG)
        yield RawItem(text, line=line, surface="x402", problem=problem)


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
        for key in head.member_keys(_WRAPPERS):
            if key in ITEM_KEYS:
                return False
            if (key in ITEM_ARRAYS and head.ahead(1) == "[") or (key in ROUTE_ARRAYS and head.ahead(1) == "{"):
                return True
            head.take_value()
    except SourceError:
        pass
    return False


def _is_container(value: object, levels: int = MAX_WRAPPER_LEVELS) -> bool:
    if not isinstance(value, dict) or not ITEM_KEYS.isdisjoint(value):
        return False
    if any(isinstance(value.get(key), list) for key in ITEM_ARRAYS) or _routes_of(value):
        return True
    return levels > 0 and any(_is_container(value.get(key), levels - 1) for key in _WRAPPERS)


def _routes_of(manifest: dict[str, object]) -> list[object]:
    groups = [group for key in ROUTE_ARRAYS if isinstance(group := manifest.get(key), list | dict)]
    return [row for group in groups for row in (group.values() if isinstance(group, dict) else group)]


def _shares_its_terms(value: dict[str, object]) -> bool:
    """A manifest may state its terms once, for all of its rows. With a URL of its own, it is a listing."""
    takes_them = any(isinstance(row, dict) and row and "accepts" not in row for row in _routes_of(value))
    return takes_them and ITEM_KEYS.intersection(value) == {"accepts"} and claimed_url(value)[0] is None
