"""One JSON object, whole or broken: a listing, a decoded 402 or a tool definition."""

import re
from collections.abc import Iterator

from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem
from tollcheck.messages.escaping import quoted
from tollcheck.sources.bounds import CutOff, SourceError
from tollcheck.sources.cursor import END_OF_LINE, Cursor, MalformedValue
from tollcheck.sources.form import Stream
from tollcheck.sources.forms.page import ITEM_KEYS

_NEXT_UNINDENTED_OBJECT = re.compile(r"\n\{")


def opens(stream: Stream) -> bool:
    return stream.head[0] == "{"


def items(stream: Stream) -> Iterator[RawItem]:
    cursor, line, found = stream.cursor, stream.cursor.line, stream.json_object
    if isinstance(found, MalformedValue):
        yield RawItem(_take_broken_object(cursor), line=line, problem=syntax_problem(found.error, line))
        if found.cut_off and not cursor.skip_space() and not _is_one_whole_line(found.error.doc):
            raise cursor.failure or CutOff(f"it is cut off in the item at line {line}")
        return
    if found and stream.listings_only and not stream.has_json and found.parsed.keys().isdisjoint({*ITEM_KEYS, "url"}):
        raise SourceError(f"it is JSON but no catalogue: {quoted(found.text)}")
    stream.has_json = True
    if found:
        cursor.advance(len(found.text))
    text, problem = (found.text, None) if found else cursor.take_bracketed(stop=_NEXT_UNINDENTED_OBJECT)
    yield RawItem(text, line=line, problem=problem)


def _take_broken_object(cursor: Cursor) -> str:
    """Takes its line and, if it is pretty-printed, the lines that continue it."""
    indent = cursor.indent
    first_line = cursor.take_until(END_OF_LINE)
    while (mark := cursor.skip_space()) and (mark in "}]" or len(cursor.indent) > len(indent)):
        cursor.take_until(END_OF_LINE)
    return first_line


def _is_one_whole_line(text: str) -> bool:
    """A broken last line that still has its newline was written that way. It was not cut."""
    return text.endswith("\n") and "\n" not in text.rstrip()
