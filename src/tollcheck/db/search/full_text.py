"""Finds text in SQL. The table `listing_terms` is FTS5 on SQLite, and a `tsvector` under a GIN index on PostgreSQL."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Integer, Select, cast, column, func, literal, select, table, text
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


def rows_holding(connection: Connection, terms: Sequence[str], counted: Sequence[str], *, every: bool) -> Select[Any]:
    """The `number` of each row that holds every term, or else any, and how many of `counted` it has `held`."""
    if connection.dialect.name == "sqlite":
        wanted = (" AND " if every else " OR ").join(terms)
        holds = [_TERMS.c.rowid.in_(_fts5_rows(f"{term} AND ({wanted})").correlate(None)) for term in counted]
        rows = _fts5_rows(wanted)
    else:
        holds = [cast(_gin_holds(term), Integer) for term in counted]  # type: ignore[misc]
        rows = select(_TERMS.c.number).where(_gin_holds((" & " if every else " | ").join(terms)))
    return rows.add_columns(sum(holds, literal(0)).label("held"))


def holds_bytes(connection: Connection, value: ColumnElement[bytes], part: bytes) -> ColumnElement[bool]:
    position = func.instr if connection.dialect.name == "sqlite" else func.pg_catalog.position
    return position(value, part) > 0


def _fts5_rows(query: str) -> Select[Any]:
    return select(_TERMS.c.rowid.label("number")).where(_TERMS.c.listing_terms.match(query))


def _gin_holds(query: str) -> ColumnElement[bool]:
    return _TERMS.c.terms.bool_op("@@")(cast(query, TSQUERY))
