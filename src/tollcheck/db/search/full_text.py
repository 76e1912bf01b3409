"""The table `listing_terms`: FTS5 on SQLite, and a `tsvector` under a GIN index on PostgreSQL."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, text

from tollcheck.db.search.terms import SearchTerms

_STORE = {
    "sqlite": text("INSERT OR REPLACE INTO listing_terms (rowid, terms) VALUES (:number, :terms)"),
    "postgresql": text(
        "INSERT INTO listing_terms (number, terms) VALUES (:number, CAST(:terms AS tsvector)) ON CONFLICT (number) "
        "DO UPDATE SET terms = excluded.terms WHERE listing_terms.terms <> excluded.terms"
    ),
}
# Each list of numbers comes as one value, which is many times faster to fetch than a row for each.
_FTS5_NUMBERS = "(SELECT group_concat(rowid) FROM listing_terms WHERE listing_terms MATCH :{})"
_GIN_NUMBERS = "array_to_string(array_agg(number) FILTER (WHERE terms @@ CAST(:{} AS tsquery)), ',')"


class TermMatches(NamedTuple):
    numbers: list[int]
    """The rows that hold every required term, in no order."""
    preferred: list[int]
    """Each of those, once for each preferred term that it holds."""


def store_terms(connection: Connection, by_number: Mapping[int, list[str]]) -> None:
    if by_number:
        rows = [{"number": number, "terms": " ".join(terms)} for number, terms in by_number.items()]
        connection.execute(_STORE[connection.dialect.name], rows)


def rows_holding(connection: Connection, terms: SearchTerms) -> TermMatches:
    if not terms.required:
        return TermMatches([], [])
    if connection.dialect.name == "sqlite":
        required = " ".join(terms.required)
        queries = {"required": required} | {f"p{n}": f"{one} {required}" for n, one in enumerate(terms.preferred)}
        statement = f"SELECT {', '.join(map(_FTS5_NUMBERS.format, queries))}"
    else:
        preferred = {f"p{n}": one for n, one in enumerate(terms.preferred)}
        queries = {"required": " & ".join(terms.required)} | preferred
        statement = (
            f"SELECT array_to_string(array_agg(number), ','), {', '.join(map(_GIN_NUMBERS.format, preferred))} "
            "FROM listing_terms WHERE terms @@ CAST(:required AS tsquery)"
        )
    numbers, *others = connection.execute(text(statement), queries).one()
    return TermMatches(json.loads(f"[{numbers or ''}]"), json.loads(f"[{','.join(filter(None, others))}]"))
