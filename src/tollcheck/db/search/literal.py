"""Finds a literal part of a text, of any length.

Each text's *grams*, its runs of up to three characters, are indexed: on SQLite in the FTS5 table `listing_grams`, and
on PostgreSQL under GIN. Their own trigram indexes find nothing shorter than three, and one is an extension.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    Table,
    Text,
    func,
    literal_column,
)
from sqlalchemy.dialects.postgresql import ARRAY

GRAM_CHARS = 3
# The empty string has a long text unpacked once, and not for each gram.
_GRAMS_OF_A_ROW = "grams_in(search_text || ''::bytea)"
CREATE_GRAMS = {
    "sqlite": ["CREATE VIRTUAL TABLE listing_grams USING fts5(grams, content = '', detail = none, columnsize = 0)"],
    "postgresql": [
        f"""CREATE OR REPLACE FUNCTION grams_in(bytea) RETURNS bytea[] LANGUAGE sql IMMUTABLE COST 10000 AS $$
            SELECT array(
                SELECT DISTINCT substr(gram, 1, length) FROM generate_series(1, {GRAM_CHARS}) AS length,
                (SELECT DISTINCT substr($1, n, {GRAM_CHARS}) FROM generate_series(1, length($1)) AS n) AS _ (gram)
            ) $$""",
        f"CREATE INDEX ix_listing_grams ON listing_texts USING gin ({_GRAMS_OF_A_ROW})",
        # Told that every row holds a gram, the planner would pass the index over and work out each row's grams again.
        "ALTER INDEX ix_listing_grams ALTER COLUMN 1 SET STATISTICS 0",
    ],
}
_GRAMS = Table("listing_grams", MetaData(), Column("rowid", Integer), Column("grams", Text), Column("listing_grams"))
_GRAMS_LOOKED_UP = 6
# On SQLite LIKE is the quickest, but the longer its pattern, the longer a repetitive text can hold it up.
_LIKE_CHARS = 32
_UNPRINTABLE = re.compile("[^ -~]")
# Control characters spell all but printable ASCII, so no query matches within such a spelling or across two fields.
_CONTROL_DIGITS = str.maketrans("0123456789abcdef", "".join(map(chr, range(1, 17))))


def search_form(fields: Iterable[str]) -> str:
    """Caseless, and in ASCII without NUL, as LIKE needs."""
    return "\x1d".join(_UNPRINTABLE.sub(_spelled, field.casefold()) for field in fields)


def holds_text(connection: Connection, column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    wanted = search_form([text])
    if connection.dialect.name != "sqlite":
        return func.pg_catalog.position(column, wanted.encode()) > 0
    return column.contains(wanted, autoescape=True) if len(wanted) <= _LIKE_CHARS else func.instr(column, wanted) > 0


def with_grams_of(connection: Connection, text: str, rows: Select[Any]) -> Select[Any]:
    """Those of the rows that may hold it. They all do, if its `search_form` is no longer than a gram."""
    wanted = search_form([text]).encode()
    starts = range(max(len(wanted) - GRAM_CHARS, 0), -1, -max(len(wanted) // _GRAMS_LOOKED_UP, 1))
    grams = [wanted[start : start + GRAM_CHARS] for start in starts]
    if connection.dialect.name != "sqlite":
        return rows.where(literal_column(_GRAMS_OF_A_ROW, ARRAY(LargeBinary)).contains(grams))
    # With the sum, SQLite cannot start from the other table and run the search again for each of its rows.
    joined = rows.join(_GRAMS, rows.selected_columns.number == _GRAMS.c.rowid + 0)
    return joined.where(_GRAMS.c.listing_grams.match(" ".join(map(bytes.hex, grams))))


def replace_grams(connection: Connection, old: Mapping[int, str], new: Mapping[int, str]) -> None:
    """For SQLite, from search forms by number. Its table keeps no text, so it has to be told which grams to drop."""
    if values := [
        {"listing_grams": command, "rowid": number, "grams": _grams(text)}
        for command, texts in [("delete", old), (None, new)]
        for number, text in texts.items()
        if old.get(number) != new.get(number)
    ]:
        connection.execute(_GRAMS.insert(), values)


def _grams(text: str) -> str:
    """In hexadecimal, which the tokenizer leaves whole."""
    digits = text.encode().hex()
    longest = {digits[start : start + 2 * GRAM_CHARS] for start in range(0, len(digits), 2)}
    return " ".join({gram[: 2 * length] for length in range(1, GRAM_CHARS + 1) for gram in longest})


def _spelled(character: re.Match[str]) -> str:
    return f"\x1e{ord(character[0]):x}\x1f".translate(_CONTROL_DIGITS)
