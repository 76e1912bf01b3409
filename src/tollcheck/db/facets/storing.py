"""Writes the facet tables. Nothing else does, so their sums always agree with their rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Table, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from tollcheck.db.facets.counts import Label, labels_of
from tollcheck.db.facets.record import Facets, search_form
from tollcheck.db.facets.tables import (
    FILTERED_BY,
    facet_counts,
    facets,
    listing_features,
    listing_networks,
    listing_rules,
    listing_texts,
    listing_wallets,
    sellers,
)
from tollcheck.db.facets.wallets import NamedWallet
from tollcheck.db.search.words import unicode_host

_TABLES = facets, listing_texts, listing_networks, listing_rules, listing_features, listing_wallets
_PLAIN_COLUMNS = [column.name for column in facets.c if column.name in Facets.__dataclass_fields__]


def store_facets(connection: Connection, rows: Mapping[int, tuple[str, Facets | None]]) -> None:
    """`rows` has each listing's id and facets by its number. One that has moved has no facets."""
    stored = _stored(connection, rows)
    changed = {number: (listing_id, new) for number, (listing_id, new) in rows.items() if new != stored.get(number)}
    outdated = {number: old for number, old in stored.items() if number in changed}
    values: dict[Table, list[dict[str, Any]]] = defaultdict(list)
    for number, (listing_id, new) in changed.items():
        for table, columns in _table_rows(listing_id, new) if new else ():
            values[table].append(columns | {"number": number})
    for table in _TABLES:
        if outdated:
            connection.execute(table.delete().where(table.c.number.in_(outdated)))
        if values[table]:
            connection.execute(table.insert(), values[table])
    steps = [*((old, -1) for old in outdated.values()), *((new, 1) for _, new in changed.values() if new)]
    _recount_labels(connection, steps)
    _recount_sellers(connection, steps)


def _table_rows(listing_id: str, row: Facets) -> Iterator[tuple[Table, dict[str, Any]]]:
    columns = {column.name: getattr(row, column.name) for column in facets.c if column.name != "number"}
    yield facets, columns
    yield listing_texts, {"search_text": row.search_text}
    for network, price in row.networks.items():
        yield listing_networks, {name: columns[name] for name in FILTERED_BY} | {"network": network, "price_usd": price}
    yield from ((listing_rules, {"rule": rule}) for rule in row.rules)
    yield from ((listing_features, {"kind": kind, "name": name}) for kind, name in row.features)
    yield from ((listing_wallets, wallet._asdict() | {"listing_id": listing_id}) for wallet in row.wallets)


def _stored(connection: Connection, numbers: Collection[int]) -> dict[int, Facets]:
    def rows_of(table: Table) -> Any:
        return connection.execute(select(table).where(table.c.number.in_(numbers))).all()

    texts = {row.number: row.search_text for row in rows_of(listing_texts)}
    found = {
        row.number: Facets(search_text=texts[row.number], **{name: getattr(row, name) for name in _PLAIN_COLUMNS})
        for row in rows_of(facets)
    }
    if found:
        for row in rows_of(listing_networks):
            found[row.number].networks[row.network] = row.price_usd
        for row in rows_of(listing_rules):
            found[row.number].rules.add(row.rule)
        for row in rows_of(listing_features):
            found[row.number].features.add((row.kind, row.name))
        for row in rows_of(listing_wallets):
            found[row.number].wallets.add(NamedWallet(row.wallet, row.address, row.networks))
    return found


def _recount_labels(connection: Connection, steps: list[tuple[Facets, int]]) -> None:
    gains = Counter[Label]()
    for row, step in steps:
        for label in labels_of(row):
            gains[label] += step
    values = [label._asdict() | {"listings": gain} for label, gain in gains.items() if gain]
    _add(connection, facet_counts, values, "listings")
    if lowered := [label._asdict() for label, gain in gains.items() if gain < 0]:
        same_label = [facet_counts.c[name] == bindparam(name) for name in Label._fields]
        connection.execute(facet_counts.delete().where(*same_label, facet_counts.c.listings == 0), lowered)


def _recount_sellers(connection: Connection, steps: list[tuple[Facets, int]]) -> None:
    values: dict[str, dict[str, Any]] = {}
    for row, step in steps:
        if row.seller is None:
            continue
        if row.seller not in values:
            names = {"domain": row.seller, "search_text": search_form([row.seller, unicode_host(row.seller)])}
            values[row.seller] = names | {"first_seen_at": row.first_seen_at, "listed": 0, "flagged": 0}
        values[row.seller]["listed"] += step * row.listed
        values[row.seller]["flagged"] += step * (row.listed and row.decision != "safe")
    _add(connection, sellers, list(values.values()), "listed", "flagged")


def _add(connection: Connection, table: Table, values: list[dict[str, Any]], *counted: str) -> None:
    """Inserts each row, or adds its counts to those of the row that is there."""
    if values:
        insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
        sums = {name: table.c[name] + insert.excluded[name] for name in counted}
        connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=sums), values)
