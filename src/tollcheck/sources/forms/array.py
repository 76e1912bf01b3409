"""A JSON array of items, however big it is."""

import re
from collections.abc import Iterator

from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem, Surface
from tollcheck.sources.cursor import Cursor, Value
from tollcheck.sources.form import Stream

_ARRAY_OF_VALUES = re.compile(r'\[\s*(?:[\[\]{"]|(?:null|true|false|-?[0-9.]+)\s*[,\]]|\Z)')
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*(?:[\]{]|\Z)")
_END_OF_SCALAR = re.compile(r"[,\]\n]")


def opens(stream: Stream) -> bool:
    # Among JSON Lines, `[1, 2]` is one odd item, while an array of objects is another file that was appended.
    return bool((_ARRAY_OF_OBJECTS if stream.has_json else _ARRAY_OF_VALUES).match(stream.head))


def items(stream: Stream, surface: Surface | None = None) -> Iterator[RawItem]:
    cursor = stream.cursor
    stream.has_json = True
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
        text, problem = cursor.take_bracketed()
        return RawItem(text, line=line, problem=problem)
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
    return RawItem(text, line=line, problem=syntax_problem(found.error, line))
