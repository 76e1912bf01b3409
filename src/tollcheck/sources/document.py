"""Reads a stream of text as a sequence of whatever it holds: pages, arrays, listings, replies and broken lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Any

from tollcheck.listing.options import object_at
from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem
from tollcheck.messages.escaping import quoted
from tollcheck.sources import saved_replies
from tollcheck.sources.bounds import CutOff, SourceError
from tollcheck.sources.cursor import END_OF_LINE, Cursor, MalformedValue, Value
from tollcheck.sources.openapi import files as openapi
from tollcheck.sources.openapi.operations import OpenApiFile, operation_items
from tollcheck.sources.pages import ITEM_ARRAYS, ITEM_KEYS, Paging, array_items, is_page, page_items

_HEAD_CHARS = 256
_FIRST_BLOCK_CHARS = 8 * 1024
_BLOCK_CHARS = 128 * 1024
_MAX_BROKEN_LINES_AT_START = 1000
_MAY_HOLD_SEVERAL = re.compile(rf'"(?:{"|".join(ITEM_ARRAYS)})"\s*:\s*[\[{{]|"(?:paths|serverInfo)"\s*:')
_TWO_OBJECTS = re.compile(r"\} ?\{")
_OPENS_WITH_AN_ITEM_KEY = tuple(f'{{"{key}"' for key in ITEM_KEYS)
_ARRAY_OF_VALUES = re.compile(r'\[\s*(?:[\[\]{"]|(?:null|true|false|-?[0-9.]+)\s*[,\]]|\Z)')
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*(?:[\]{]|\Z)")
_LINE_THAT_ENDS_IN_A_RETURN = re.compile(r"\r*[^\r\n]+\r+[^\r\n]")
_NEXT_UNINDENTED_OBJECT = re.compile(r"\n\{")


@dataclass
class Document:
    text: Iterator[str]
    source_url: str | None = None
    """Where the text came from, which says whose a bare path is."""
    every_operation: bool = False
    """Of an OpenAPI file, give the operations that are not marked as paid too."""
    listings_only: bool = False
    """Refuse a text that opens with other JSON, such as an error body."""
    paging: Paging = field(default_factory=Paging)

    def __post_init__(self) -> None:
        self._cursor = Cursor(self.text)
        # Until something readable has been met, broken items are held back.
        self._has_json = False

    def items(self) -> Iterator[RawItem]:
        """Raises SourceError after the last item if the text ends early, and instead of any if none is readable."""
        broken: list[RawItem] = []
        try:
            for item in self._all_items():
                if self._has_json:
                    yield from broken
                    broken.clear()
                    yield item
                elif len(broken) < _MAX_BROKEN_LINES_AT_START:
                    broken.append(item)
                else:
                    break
        except SourceError:
            if not broken:
                raise
        if broken:
            raise self._cursor.failure or SourceError(f"{broken[0].problem}; it starts {quoted(broken[0].text[:40])}")
        if self._cursor.failure:
            raise self._cursor.failure
        if not self._has_json:
            raise SourceError("it is empty")

    def _all_items(self) -> Iterator[RawItem]:
        cursor, is_at_start = self._cursor, True
        if _LINE_THAT_ENDS_IN_A_RETURN.match(cursor.ahead(_HEAD_CHARS)):
            cursor.read_returns_as_line_feeds()
        while mark := cursor.skip_space(and_commas=self._has_json):
            for item in self._next_items(cursor.ahead(_HEAD_CHARS), is_at_start):
                self._has_json |= item.problem is None
                yield item
            is_at_start = False
            if mark == "{" and self._has_json and cursor.skip_space() == "{":
                yield from self._plain_lines()

    def _next_items(self, head: str, is_at_start: bool) -> Iterable[RawItem]:
        """Those of whatever starts at the cursor."""
        cursor = self._cursor
        if head[0] == "{":
            return self._object(head)
        # Among JSON Lines, `[1, 2]` is one odd item, while an array of objects is another file that was appended.
        if (_ARRAY_OF_OBJECTS if self._has_json else _ARRAY_OF_VALUES).match(head):
            self._has_json = True
            return array_items(cursor)
        if saved_replies.STATUS_LINE.match(head):
            return saved_replies.take_http_reply(cursor)
        if saved_replies.HEADER_VALUE.match(head):
            return [saved_replies.take_header_value(cursor)]
        if is_at_start and openapi.is_in_yaml(head, cursor):
            return self._operations(openapi.take_yaml(cursor))
        if saved_replies.EVENT_FIELD.match(head):
            return self._event()
        return [self._stray_line()]

    def _object(self, head: str) -> Iterable[RawItem]:
        cursor, line, found = self._cursor, self._cursor.line, self._cursor.value_ahead()
        if found is None and not is_page(cursor, None):
            found = openapi.large_json_ahead(cursor)
        if openapi.is_in_json(head, found):
            return self._operations(openapi.take_json(cursor, found))
        if isinstance(found, Value) and _is_initialize_reply(found.parsed):
            return _initialize_result(cursor)
        if is_page(cursor, found):
            self._has_json = True
            return page_items(cursor, found if isinstance(found, Value) else None, self.paging, self.source_url)
        if isinstance(found, MalformedValue):
            return _broken_object(cursor, found)
        if found is None:
            self._has_json = True
            text, problem = cursor.take_bracketed(stop=_NEXT_UNINDENTED_OBJECT)
            return [RawItem(text, line=line, problem=problem)]
        if self.listings_only and not self._has_json and found.parsed.keys().isdisjoint({*ITEM_KEYS, "url"}):
            raise SourceError(f"it is JSON but no catalogue: {quoted(found.text)}")
        cursor.advance(len(found.text))
        return [RawItem(found.text, line=line)]

    def _operations(self, file: OpenApiFile) -> Iterator[RawItem]:
        self._has_json = True
        return operation_items(file, self.source_url, every_operation=self.every_operation)

    def _event(self) -> Iterator[RawItem]:
        event = saved_replies.take_event(self._cursor)
        if event and event.problem:
            yield event
        elif event and event.line:
            try:
                for item in Document(iter([event.text]), self.source_url, paging=self.paging).items():
                    self._has_json = True
                    yield item._replace(line=event.line + (item.line or 1) - 1)
            except SourceError as error:
                raise SourceError(f"in the event at line {event.line}, {error}") from None

    def _plain_lines(self) -> Iterator[RawItem]:
        """The fast path for JSON Lines: a run of lines that can each only be one item needs no parsing here."""
        cursor = self._cursor
        window = _FIRST_BLOCK_CHARS
        while True:
            lines = cursor.ahead(window).split("\n")
            items = [
                RawItem(line, line=number)
                for number, (line, _) in enumerate(takewhile(_is_one_item, pairwise(lines)), cursor.line)
            ]
            if not items:
                return
            cursor.advance(sum(len(item.text) + 1 for item in items))
            yield from items
            window = _BLOCK_CHARS if len(items) >= len(lines) - 2 else _FIRST_BLOCK_CHARS

    def _stray_line(self) -> RawItem:
        """`2026-01-01 fetch failed` starts with a JSON number, so the whole line is the item."""
        cursor, line, has_json = self._cursor, self._cursor.line, self._has_json
        if cursor.ahead(1) == "<" and not has_json:
            raise SourceError(f"it is an HTML or XML page, not JSON{_title(cursor.ahead(_FIRST_BLOCK_CHARS))}")
        problem = None if has_json else f"line {line} is not a listing, a catalogue page or a 402"
        return RawItem(cursor.take_until(END_OF_LINE), line=line, problem=problem)


def _is_initialize_reply(reply: dict[str, Any]) -> bool:
    """An MCP server's, in its JSON-RPC envelope."""
    result = object_at(reply, "result")
    is_envelope = reply.keys() <= {"jsonrpc", "id", "result"}
    return is_envelope and "protocolVersion" in result and "serverInfo" in result and "accepts" not in result


def _initialize_result(cursor: Cursor) -> Iterator[RawItem]:
    for key in cursor.member_keys():
        line, value = cursor.line, cursor.take_value()
        if key == "result" and value:
            yield RawItem(value.text, line=line, surface="mcp", kind="server")


def _broken_object(cursor: Cursor, found: MalformedValue) -> Iterator[RawItem]:
    """Takes its line and, if it is pretty-printed, the lines that continue it."""
    line, indent, first_line = cursor.line, cursor.indent, cursor.take_until(END_OF_LINE)
    while (mark := cursor.skip_space()) and (mark in "}]" or len(cursor.indent) > len(indent)):
        cursor.take_until(END_OF_LINE)
    yield RawItem(first_line, line=line, problem=syntax_problem(found.error, line))
    # A broken last line that still has its newline was written that way. It was not cut.
    is_one_whole_line = found.error.doc.endswith("\n") and "\n" not in found.error.doc.rstrip()
    if found.cut_off and not mark and not is_one_whole_line:
        raise cursor.failure or CutOff(f"it is cut off in the item at line {line}")


def _is_one_item(line_and_next: tuple[str, str]) -> bool:
    line, following = line_and_next
    # No JSON value has `}` straight before `{`, so a line break between the two ends one.
    if not (line.startswith("{") and line.endswith(("}", "}\r")) and following.startswith("{")):
        return False
    if _TWO_OBJECTS.search(line):
        return False
    return line.startswith(_OPENS_WITH_AN_ITEM_KEY) or not _MAY_HOLD_SEVERAL.search(line)


def _title(html: str) -> str:
    title = re.search(r"(?i)<title>([^<]{1,200})", html)
    return f" (its title is {quoted(title[1].strip())})" if title else ""
