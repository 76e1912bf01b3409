"""Finds words in SQL. The table `listing_terms` is FTS5 on SQLite, and a `tsvector` under a GIN index on PostgreSQL."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    MetaData,
    Select,
    Table,
    Text,
    cast,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects.postgresql import TSQUERY, TSVECTOR

from tollcheck.db.facets.tables import facets, list_columns, number_column

_COMMON_ROWS = 1000
_FTS5 = Table("listing_terms", MetaData(), Column("rowid", Integer, key="number"), Column("terms", Text))
_FTS5_OPTIONS = "tokenize = \"ascii tokenchars '_'\", detail = none, columnsize = 0"
_GIN = Table(
    "listing_terms",
    MetaData(),
    number_column(),
    *list_columns(),
    Column("terms", TSVECTOR, nullable=False),
    # Every search reads the whole pending list, which by default grows to 4 MB.
    Index("ix_listing_terms", "terms", postgresql_using="gin", postgresql_with={"gin_pending_list_limit": 512}),
)


def terms_table(connection: Connection) -> Table:
    return _FTS5 if connection.dialect.name == "sqlite" else _GIN


def create_terms_table(connection: Connection) -> None:
    if terms_table(connection) is _FTS5:
        connection.exec_driver_sql(f"CREATE VIRTUAL TABLE listing_terms USING fts5(terms, {_FTS5_OPTIONS})")
    else:
        _GIN.create(connection)


class TermSearch:
    """The rows that hold every term of at least one of some groups."""

    def __init__(self, connection: Connection, groups: Iterable[Sequence[str]]) -> None:
        self._is_fts5 = terms_table(connection) is _FTS5
        both, either = (" AND ", " OR ") if self._is_fts5 else (" & ", " | ")
        self._query = either.join(f"({both.join(terms)})" for terms in groups)
        self.table = facets if self._is_fts5 else _GIN
        """It has the rows' `list_columns`."""

    def narrow(self, rows: Select[Any]) -> Select[Any]:
        """`rows` are from `table`."""
        if self._is_fts5:
            # With the sum, SQLite cannot start from the other table and run the search again for each of its rows.
            return rows.join(_FTS5, facets.c.number == _FTS5.c.number + 0).where(_fts5_holds(self._query))
        return rows.where(_gin_holds(self._query))

    def held(self, terms: Sequence[str]) -> ColumnElement[int]:
        """How many of these a narrowed row holds."""
        return reduce(add, (cast(self._holds(term), Integer) for term in terms))

    def _holds(self, term: str) -> ColumnElement[bool]:
        if self._is_fts5:
            holding = select(_FTS5.c.number).where(_fts5_holds(f"{term} AND ({self._query})"))
            return _FTS5.c.number.in_(holding.correlate(None))
        return _gin_holds(term)


def rarest_term(connection: Connection, terms: Sequence[str]) -> str:
    """Of those that any row holds. Terms that are common enough count as equally so."""
    table = terms_table(connection)
    holds = _fts5_holds if table is _FTS5 else _gin_holds
    rows = (select(table.c.number).where(holds(term)).limit(_COMMON_ROWS).subquery() for term in terms)
    counts = connection.execute(select(*(select(func.count()).select_from(one).scalar_subquery() for one in rows)))
    return min(zip(terms, counts.one(), strict=True), key=lambda pair: pair[1] or _COMMON_ROWS + 1)[0]


def _fts5_holds(query: str) -> ColumnElement[bool]:
    return literal_column(_FTS5.name).match(query)


def _gin_holds(query: str) -> ColumnElement[bool]:
    return _GIN.c.terms.bool_op("@@")(cast(query, TSQUERY))
