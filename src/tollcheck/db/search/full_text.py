"""Finds words in SQL. The table `listing_terms` is FTS5 on SQLite, and a `tsvector` under a GIN index on PostgreSQL."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import add
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Function,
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

from tollcheck.db.facets.tables import facets, list_columns

_COMMON_ROWS = 1000
_FTS5_OPTIONS = "tokenize = \"ascii tokenchars '_'\", detail = none, columnsize = 0"
CREATE_FTS5 = f"CREATE VIRTUAL TABLE listing_terms USING fts5(terms, {_FTS5_OPTIONS})"
_FTS5 = Table("listing_terms", MetaData(), Column("rowid", Integer, key="number"), Column("terms", Text))
_GIN = Table(
    "listing_terms",
    MetaData(),
    *list_columns(),
    Column("terms", TSVECTOR, nullable=False),
    # Every search reads the whole pending list, which by default grows to 4 MB.
    Index("ix_listing_terms", "terms", postgresql_using="gin", postgresql_with={"gin_pending_list_limit": 512}),
)


def terms_table(connection: Connection) -> Table:
    return _FTS5 if connection.dialect.name == "sqlite" else _GIN


class TermSearch:
    """The rows that hold every term of at least one of some groups."""

    def __init__(self, connection: Connection, groups: Iterable[Sequence[str]]) -> None:
        self._connection, self._terms = connection, terms_table(connection)
        both, either = (" AND ", " OR ") if self._terms is _FTS5 else (" & ", " | ")
        self._query = either.join(f"({both.join(terms)})" for terms in groups)
        self.table = facets if self._terms is _FTS5 else _GIN
        """It has the rows' `list_columns`."""
        self.number = self._terms.c.number

    def narrow(self, rows: Select[Any]) -> Select[Any]:
        """`rows` are from `table`."""
        if self._terms is _FTS5:
            # With the sum, SQLite cannot start from the other table and run the search again for each of its rows.
            rows = rows.join(_FTS5, facets.c.number == _FTS5.c.number + 0)
        return rows.where(_holds(self._terms, self._query))

    def held(self, terms: Sequence[str]) -> ColumnElement[int]:
        """How many of these a narrowed row holds."""
        if self._terms is _GIN:
            return reduce(add, (cast(_holds(_GIN, term), Integer) for term in terms))
        return reduce(add, (self._held_of_nine(terms[start : start + 9]) for start in range(0, len(terms), 9)))

    def _held_of_nine(self, terms: Sequence[str]) -> ColumnElement[int]:
        """FTS5 is quick to list a term's rows and slow to test one row, so it gets the counts back, a digit a row."""
        numbers = select(as_list(self._connection, _FTS5.c.number))
        narrowing = f" AND ({self._query})" if " " in self._query else ""  # One word's own terms imply it.
        lists = (numbers.where(_holds(_FTS5, term + narrowing)).scalar_subquery() for term in terms)
        last, *found = self._connection.execute(select(func.max(facets.c.number), *lists)).one()
        digits = bytearray(b"0" * ((last or 0) + 1))
        for number in chain(*found):
            digits[number] += 1
        return cast(func.substr(bytes(digits), facets.c.number + 1, 1), Integer)


def as_list(connection: Connection, numbers: ColumnElement[int]) -> Function[Any]:
    """An aggregate that gives them as one list, which is much quicker to fetch than a row each."""
    return (
        func.json_group_array(numbers, type_=JSON) if connection.dialect.name == "sqlite" else func.array_agg(numbers)
    )


def rarest_term(connection: Connection, terms: Sequence[str]) -> str:
    """Of those that any row holds. Terms that are common enough count as equally so."""
    table = terms_table(connection)
    rows = (select(table.c.number).where(_holds(table, term)).limit(_COMMON_ROWS).subquery() for term in terms)
    counts = connection.execute(select(*(select(func.count()).select_from(one).scalar_subquery() for one in rows)))
    return min(zip(terms, counts.one(), strict=True), key=lambda pair: pair[1] or _COMMON_ROWS + 1)[0]


def _holds(table: Table, query: str) -> ColumnElement[bool]:
    if table is _FTS5:
        return literal_column(table.name).match(query)
    return table.c.terms.bool_op("@@")(cast(query, TSQUERY))
