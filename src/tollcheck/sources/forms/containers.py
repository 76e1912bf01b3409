"""Streams the items of an array, a discovery page or a `tools/list` result, however big it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem, Surface
from tollcheck.sources.bounds import MAX_PAGE_KEYS, OverLimit, SourceError
from tollcheck.sources.cursor import Cursor, MalformedValue, Value

ITEM_ARRAYS: dict[str, Surface] = {"items": "x402", "resources": "x402", "data": "x402", "tools": "mcp"}
# An object with one of these is an item, whatever else it has. Otherwise `"items": []` would hide a listing.
ITEM_KEYS = frozenset(("accepts", "resource", "inputSchema"))
TOO_BIG = "it is larger than the limit of 1 MiB"
_WRAPPERS = ("result", "data")
_MAX_WRAPPER_LEVELS = 3
_END_OF_SCALAR = re.compile(r"[,\]\n]")


@dataclass(slots=True)
class Paging:
    """What a page says of the catalogue around it."""

    is_page: bool = False
    limit: int | None = None
    offset: int | None = None
    total: int | None = None

    def note(self, key: str, value: object) -> None:
        if key == "pagination" and isinstance(value, dict):
            for name, number in value.items():
                if name != "pagination":
                    self.note(name, number)
        elif key in ("limit", "offset", "total") and isinstance(value, str) and re.fullmatch("[0-9]{1,12}", value):
            setattr(self, key, int(value))


def opens_a_container(opening: str) -> bool:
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


def is_container(value: object, levels: int = _MAX_WRAPPER_LEVELS) -> bool:
    if not isinstance(value, dict) or not ITEM_KEYS.isdisjoint(value):
        return False
    if any(isinstance(value.get(key), list) for key in ITEM_ARRAYS):
        return True
    return levels > 0 and any(is_container(value.get(key), levels - 1) for key in _WRAPPERS)


def container_items(cursor: Cursor, paging: Paging) -> Iterator[RawItem]:
    for count, key in enumerate(_members(cursor)):
        if count == MAX_PAGE_KEYS:
            raise OverLimit(f"the page has more than the limit of {MAX_PAGE_KEYS:,} keys beside its items")
        if key in ITEM_ARRAYS and cursor.ahead(1) == "[":
            paging.is_page |= ITEM_ARRAYS[key] == "x402"
            yield from array_items(cursor, ITEM_ARRAYS[key])
            continue
        if key == "accepts":
            yield RawItem("", line=cursor.line, problem="it is both a page of listings and a listing")
        paging.note(key, _take_member_value(cursor))


def array_items(cursor: Cursor, surface: Surface | None) -> Iterator[RawItem]:
    cursor.advance(1)
    while (mark := cursor.skip_space(and_commas=True)) != "]":
        if not mark:
            raise cursor.cut_off()
        yield _take_element(cursor, mark)._replace(surface=surface)
    cursor.advance(1)


def _take_element(cursor: Cursor, mark: str) -> RawItem:
    line, found = cursor.line, cursor.value_ahead()
    if isinstance(found, Value):
        cursor.advance(len(found.text))
        return RawItem(found.text, line=line)
    if found is None:
        text = cursor.take_bracketed()
        return RawItem(text or "", line=line, problem=None if text else TOO_BIG)
    if found.cut_off:
        cursor.advance(len(found.error.doc))
        raise cursor.cut_off()
    if mark in "{[":
        # Its brackets may not balance, so the next line that opens an object at the same indent ends it too.
        text = cursor.take_bracketed(stop=re.compile(f"\n{re.escape(cursor.indent[:60])}{{"))
    else:
        text = mark
        cursor.advance(1)
        cursor.skip_to(_END_OF_SCALAR)
    return RawItem(text or "", line=line, problem=syntax_problem(found.error, line))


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
