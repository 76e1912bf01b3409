"""Finds a literal part of a text, of any length.

PostgreSQL reads every text, in parallel. SQLite has one thread for that, so it also keeps each text's *grams*, its runs
of up to three characters, in the FTS5 table `listing_grams`.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Integer, MetaData, Select, Table, Text, func

GRAM_CHARS = 3
CREATE_GRAMS = "CREATE VIRTUAL TABLE listing_grams USING fts5(grams, content = '', detail = none, columnsize = 0)"
_GRAMS = Table("listing_grams", MetaData(), Column("rowid", Integer), Column("grams", Text), Column("listing_grams"))
_GRAMS_LOOKED_UP = 6
# LIKE is the quickest, but the longer its pattern, the longer a repetitive text can hold it up.
_LIKE_CHARS = 32
_UNPRINTABLE = re.compile("[^ -~]")
# Control characters spell all but printable ASCII, so no query matches within such a spelling or across two fields.
_CONTROL_DIGITS = str.maketrans("0123456789abcdef", "".join(map(chr, range(1, 17))))


def search_form(fields: Iterable[str]) -> str:
    """Caseless, and in ASCII without NUL, which any database can hold."""
    return "\x1d".join(_UNPRINTABLE.sub(_spelled, field.casefold()) for field in fields)


def holds_text(connection: Connection, column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    wanted = search_form([text])
    holds_start = column.contains(wanted[:_LIKE_CHARS], autoescape=True)
    position = func.instr if connection.dialect.name == "sqlite" else func.strpos
    return holds_start if len(wanted) <= _LIKE_CHARS else holds_start & (position(column, wanted) > 0)


def with_grams_of(text: str, rows: Select[Any]) -> Select[Any]:
    """Of these numbers, those that may hold the text. They all do if its `search_form` is no longer than a gram."""
    wanted = search_form([text])
    starts = range(max(len(wanted) - GRAM_CHARS, 0), -1, -max(len(wanted) // _GRAMS_LOOKED_UP, 1))
    grams = " ".join(wanted[start : start + GRAM_CHARS].encode().hex() for start in starts)
    # With the sum, SQLite cannot start from the other table and run the search again for each of its rows.
    joined = rows.join(_GRAMS, rows.selected_columns.number == _GRAMS.c.rowid + 0)
    return joined.where(_GRAMS.c.listing_grams.match(grams))


def replace_grams(connection: Connection, old: Mapping[int, str], new: Mapping[int, str]) -> None:
    """Takes search forms by number. The table keeps no text, so it has to be told the very grams that it is to drop."""
    if values := [
        {"listing_grams": command, "rowid": number, "grams": _grams(text)}
        for command, texts in [("delete", old), (None, new)]
        for number, text in texts.items()
        if old.get(number) != new.get(number)
    ]:
        connection.execute(_GRAMS.insert(), values)


def _grams(text: str) -> str:
    """In hexadecimal, which the tokenizer leaves whole."""
    digits, lengths = text.encode().hex(), range(2, 2 * GRAM_CHARS + 1, 2)
    return " ".join({digits[start : start + length] for length in lengths for start in range(0, len(digits), 2)})


def _spelled(character: re.Match[str]) -> str:
    return f"\x1e{ord(character[0]):x}\x1f".translate(_CONTROL_DIGITS)
