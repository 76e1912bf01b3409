"""Reads a stream of text as a sequence of whatever it holds: pages, arrays, listings, replies and broken lines."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from tollcheck.listing.shapes import RawItem
from tollcheck.messages.escaping import quoted
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.cursor import END_OF_LINE, Cursor
from tollcheck.sources.form import Stream
from tollcheck.sources.forms import FORMS
from tollcheck.sources.forms.page import ITEM_ARRAYS, ITEM_KEYS

_HEAD_CHARS = 256
_FIRST_BLOCK_CHARS = 8 * 1024
_BLOCK_CHARS = 128 * 1024
_MAX_BROKEN_LINES_AT_START = 1000
_MAY_HOLD_SEVERAL = re.compile(rf'"(?:{"|".join(ITEM_ARRAYS)})"\s*:\s*[\[{{]|"(?:paths|serverInfo)"\s*:')
_TWO_OBJECTS = re.compile(r"\} ?\{")
_OPENS_WITH_AN_ITEM_KEY = tuple(f'{{"{key}"' for key in ITEM_KEYS)


class Document:
    def __init__(
        self,
        text: Iterator[str],
        *,
        source_url: str | None = None,
        every_operation: bool = False,
        listings_only: bool = False,
    ) -> None:
        self._cursor = Cursor(text)
        self._stream = Stream(self._cursor, self._read_inner, source_url, every_operation, listings_only)
        self.paging = self._stream.paging

    def items(self) -> Iterator[RawItem]:
        """Raises SourceError after the last item if the text ends early, and instead of any if none is readable."""
        broken: list[RawItem] = []
        try:
            for item in self._all_items():
                if self._stream.has_json:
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
        if not self._stream.has_json:
            raise SourceError("it is empty")

    def _all_items(self) -> Iterator[RawItem]:
        cursor, stream = self._cursor, self._stream
        while mark := cursor.skip_space(and_commas=stream.has_json):
            stream.head = cursor.ahead(_HEAD_CHARS)
            stream.json_object = cursor.value_ahead() if mark == "{" else None
            if form := next((form for form in FORMS if form.opens(stream)), None):
                yield from form.items(stream)
            else:
                yield self._stray_line()
            stream.is_at_start = False
            if mark == "{" and stream.has_json and cursor.skip_space() == "{":
                yield from self._plain_lines()

    def _read_inner(self, text: str) -> Iterator[RawItem]:
        inner = Document(iter([text]), source_url=self._stream.source_url)
        inner._stream.paging = self.paging
        return inner.items()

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
        cursor, line, has_json = self._cursor, self._cursor.line, self._stream.has_json
        if cursor.ahead(1) == "<" and not has_json:
            raise SourceError(f"it is an HTML or XML page, not JSON{_title(cursor.ahead(_FIRST_BLOCK_CHARS))}")
        problem = None if has_json else f"line {line} is not a listing, a catalogue page or a 402"
        return RawItem(cursor.take_until(END_OF_LINE), line=line, problem=problem)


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
