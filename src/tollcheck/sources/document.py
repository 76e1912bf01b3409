"""Reads a stream of text as a sequence of whatever it holds: pages, arrays, listings, replies and broken lines."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from tollcheck.escaping import quoted
from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, CutOff, SourceError
from tollcheck.sources.cursor import Cursor, MalformedValue, Value
from tollcheck.sources.forms import containers, saved_replies
from tollcheck.sources.forms.containers import ITEM_KEYS, Paging

_FIRST_BLOCK_CHARS = 8 * 1024
_BLOCK_CHARS = 128 * 1024
_MAX_BROKEN_LINES_AT_START = 1000
_ARRAY_OF_VALUES = re.compile(r'\[\s*(?:[\[\]{"]|(?:null|true|false|-?[0-9.]+)\s*[,\]]|\Z)')
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*(?:[\]{]|\Z)")
_MAY_HOLD_SEVERAL = re.compile(r'"(?:items|resources|data|tools)"\s*:\s*\[')
_OPENS_WITH_AN_ITEM_KEY = tuple(f'{{"{key}"' for key in ITEM_KEYS)
_END_OF_LINE = re.compile(r"[\r\n]")
_NEXT_UNINDENTED_OBJECT = re.compile(r"\n\{")


class Document:
    def __init__(self, text: Iterator[str], *, listings_only: bool = False) -> None:
        """With `listings_only`, a document that opens with other JSON, such as an error body, is refused."""
        self.paging = Paging()
        self._cursor = Cursor(text)
        self._listings_only = listings_only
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
        cursor = self._cursor
        while mark := cursor.skip_space(and_commas=self._has_json):
            if mark == "{":
                yield from self._object()
                if self._has_json and cursor.skip_space() == "{":
                    yield from self._plain_lines()
            else:
                yield from self._other(cursor.ahead(256))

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

    def _object(self) -> Iterator[RawItem]:
        cursor = self._cursor
        found = cursor.value_ahead()
        if isinstance(found, Value):
            is_container = containers.is_container(found.parsed)
        else:
            is_container = containers.opens_a_container(found.error.doc if found else cursor.ahead(MAX_KEPT_ITEM_CHARS))
        if is_container:
            self._has_json = True
            yield from containers.container_items(cursor, self.paging)
        else:
            yield from self._one_item(found)

    def _other(self, head: str) -> Iterator[RawItem]:
        cursor = self._cursor
        # Among JSON Lines, `[1, 2]` is one odd item, while an array of objects is another file that was appended.
        if (_ARRAY_OF_OBJECTS if self._has_json else _ARRAY_OF_VALUES).match(head):
            self._has_json = True
            yield from containers.array_items(cursor, None)
        elif saved_replies.STATUS_LINE.match(head):
            if item := saved_replies.take_reply(cursor):
                self._has_json = True
                yield item
        elif saved_replies.HEADER_VALUE.match(head):
            item = saved_replies.take_header_value(cursor)
            self._has_json |= item.problem is None
            yield item
        elif head.startswith("<") and not self._has_json:
            raise SourceError(f"it is an HTML or XML page, not JSON{_title(cursor.ahead(_FIRST_BLOCK_CHARS))}")
        else:
            # `2026-01-01 fetch failed` starts with a JSON number, so here the whole line is the item.
            line, text = cursor.line, self._take_line()
            problem = None if self._has_json else f"line {line} is not a listing, a catalogue page or a 402"
            yield RawItem(text, line=line, problem=problem)

    def _one_item(self, found: Value | MalformedValue | None) -> Iterator[RawItem]:
        cursor, line = self._cursor, self._cursor.line
        if isinstance(found, MalformedValue):
            yield RawItem(self._take_broken_object(), line=line, problem=syntax_problem(found.error, line))
            if found.cut_off and not cursor.skip_space() and not _is_one_whole_line(found.error.doc):
                raise cursor.failure or CutOff(f"it is cut off in the item at line {line}")
            return
        if found and self._listings_only and not self._has_json and found.parsed.keys().isdisjoint({*ITEM_KEYS, "url"}):
            raise SourceError(f"it is JSON but no catalogue: {quoted(found.text)}")
        self._has_json = True
        if found:
            cursor.advance(len(found.text))
        text = found.text if found else cursor.take_bracketed(stop=_NEXT_UNINDENTED_OBJECT)
        yield RawItem(text or "", line=line, problem=None if text else containers.TOO_BIG)

    def _take_broken_object(self) -> str:
        """Takes its line and, if it is pretty-printed, the lines that continue it."""
        cursor, indent = self._cursor, self._cursor.indent
        first_line = self._take_line()
        while (mark := cursor.skip_space()) and (mark in "}]" or len(cursor.indent) > len(indent)):
            self._take_line()
        return first_line

    def _take_line(self) -> str:
        distance = self._cursor.find(_END_OF_LINE, MAX_KEPT_ITEM_CHARS)
        text = self._cursor.ahead(MAX_KEPT_ITEM_CHARS if distance is None else distance)
        self._cursor.skip_to(_END_OF_LINE)
        return text


def _is_one_item(line_and_next: tuple[str, str]) -> bool:
    line, following = line_and_next
    # No JSON value has `}` straight before `{`, so a line break between the two ends one.
    if not (line.startswith("{") and line.endswith(("}", "}\r")) and following.startswith("{")):
        return False
    if "}{" in line or "} {" in line:
        return False
    return line.startswith(_OPENS_WITH_AN_ITEM_KEY) or not _MAY_HOLD_SEVERAL.search(line)


def _is_one_whole_line(text: str) -> bool:
    """A broken last line that still has its newline was written that way. It was not cut."""
    return text.endswith("\n") and "\n" not in text.rstrip()


def _title(html: str) -> str:
    title = re.search(r"(?i)<title>([^<]{1,200})", html)
    return f" (its title is {quoted(title[1].strip())})" if title else ""
