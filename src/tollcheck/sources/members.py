"""Walks the members of a JSON object of any size."""

from collections.abc import Iterator

from tollcheck.listing.reader import syntax_problem
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.cursor import Cursor, MalformedValue, Value

WRAPPERS = ("result", "data")
MAX_WRAPPER_LEVELS = 3


def member_keys(cursor: Cursor, levels: int = MAX_WRAPPER_LEVELS) -> Iterator[str]:
    """Each key of an object and of the wrappers in it. The caller moves past the value."""
    cursor.advance(1)
    while cursor.skip_space(and_commas=True) != "}":
        key = take_value(cursor)
        if not (mark := cursor.skip_space()):
            raise cursor.cut_off()
        if mark != ":" or key is None or not isinstance(key.parsed, str):
            raise SourceError(f"it is not valid JSON at line {cursor.line}: expecting a key and a colon")
        cursor.advance(1)
        if cursor.skip_space() == "{" and key.parsed in WRAPPERS and levels:
            yield from member_keys(cursor, levels - 1)
        else:
            yield key.parsed
    cursor.advance(1)


def take_value(cursor: Cursor) -> Value | None:
    """None if it is too big or too deep to parse."""
    found = cursor.value_ahead()
    if found is None:
        cursor.take_bracketed()
        return None
    if isinstance(found, MalformedValue):
        raise cursor.cut_off() if found.cut_off else SourceError(syntax_problem(found.error, cursor.line))
    cursor.advance(len(found.text))
    return found
