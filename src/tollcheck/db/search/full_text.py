"""Finds text in SQL. The table `listing_terms` is FTS5 on SQLite, and a `tsvector` under a GIN index on PostgreSQL."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    cast,
    column,
    func,
    select,
    table,
    text,
)
from sqlalchemy.dialects.postgresql import TSQUERY

_STORE = {
    "sqlite": text("INSERT OR REPLACE INTO listing_terms (rowid, terms) VALUES (:number, :terms)"),
    "postgresql": text(
        "INSERT INTO listing_terms (number, terms) VALUES (:number, CAST(:terms AS tsvector)) ON CONFLICT (number) "
        "DO UPDATE SET terms = excluded.terms WHERE listing_terms.terms <> excluded.terms"
    ),
}
_TERMS = table("listing_terms", column("rowid"), column("number"), column("terms"), column("listing_terms"))


def store_terms(connection: Connection, by_number: Mapping[int, list[str]]) -> None:
    if by_number:
        rows = [{"number": number, "terms": " ".join(terms)} for number, terms in by_number.items()]
        connection.execute(_STORE[connection.dialect.name], rows)


class TermSearch:
    """The rows that hold every term of at least one of some groups."""

    def __init__(self, connection: Connection, groups: Iterable[Sequence[str]]) -> None:
        self._is_fts5 = connection.dialect.name == "sqlite"
        both, either = (" AND ", " OR ") if self._is_fts5 else (" & ", " | ")
        self._query = either.join(f"({both.join(terms)})" for terms in groups)

    def narrow(self, rows: Select[Any], number: ColumnElement[int]) -> Select[Any]:
        if self._is_fts5:
            # With the sum, SQLite cannot start from the other table and run the search again for each of its rows.
            return rows.join(_TERMS, number == _TERMS.c.rowid + 0).where(_TERMS.c.listing_terms.match(self._query))
        return rows.join(_TERMS, number == _TERMS.c.number).where(_gin_holds(self._query))

    def held(self, terms: Sequence[str]) -> ColumnElement[int]:
        """How many of these a narrowed row holds."""
        if self._is_fts5:
            holds = [_TERMS.c.rowid.in_(_fts5_rows(f"{term} AND ({self._query})")) for term in terms]
        else:
            holds = [_gin_holds(term) for term in terms]  # type: ignore[misc]
        return reduce(add, (cast(one, Integer) for one in holds))


def holds_text(connection: Connection, value: ColumnElement[bytes], part: bytes) -> ColumnElement[bool]:
    position = func.instr if connection.dialect.name == "sqlite" else func.pg_catalog.position
    return position(value, part) > 0


def _fts5_rows(query: str) -> Select[Any]:
    return select(_TERMS.c.rowid).where(_TERMS.c.listing_terms.match(query)).correlate(None)


def _gin_holds(query: str) -> ColumnElement[bool]:
    return _TERMS.c.terms.bool_op("@@")(cast(query, TSQUERY))
