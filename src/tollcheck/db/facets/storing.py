"""Writes the facet tables. Nothing else does, so their sums always agree with their rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Insert, Table, bindparam, cast, func, select
from sqlalchemy.dialects import postgresql, sqlite

from tollcheck.db.facets.counts import Facet, Label, labels_of
from tollcheck.db.facets.record import Facets, short_key
from tollcheck.db.facets.tables import (
    facet_counts,
    facet_records,
    facets,
    listing_networks,
    listing_rules,
    listing_texts,
    listing_wallets,
    metadata,
    seller_wallets,
    sellers,
    wallets,
)
from tollcheck.db.search.full_text import CREATE_FTS5, terms_table
from tollcheck.db.search.literal import CREATE_GRAMS, replace_grams, search_form
from tollcheck.db.search.words import unicode_host
from tollcheck.db.store import Store
from tollcheck.db.tables import AnyText, is_among

_TABLES = facet_records, facets, listing_texts, listing_networks, listing_rules, listing_wallets
OTHER_SELLERS_SHOWN = 5
_SELLERS = select(facet_counts.c.value).filter_by(scope="wallet", key=wallets.c.wallet, facet=str(Facet.SELLER))
_FIRST_FEW = _SELLERS.correlate(wallets).order_by(facet_counts.c.value).limit(OTHER_SELLERS_SHOWN + 1).subquery()
_FIRST_SELLERS = select(cast(func.aggregate_strings(_FIRST_FEW.c.value, " "), AnyText)).scalar_subquery()


def create_facet_tables(connection: Connection) -> None:
    metadata.create_all(connection, checkfirst=False)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(CREATE_FTS5)
    else:
        terms_table(connection).create(connection)
    for statement in CREATE_GRAMS[connection.dialect.name]:
        connection.exec_driver_sql(statement)


def refresh_statistics(store: Store) -> None:
    """Until PostgreSQL has looked at many new rows, its plans are poor and its indexes cannot answer alone."""
    if not store.file:
        with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"VACUUM (ANALYZE, SKIP_LOCKED) listing_terms, {', '.join(metadata.tables)}")


def store_facets(connection: Connection, rows: Mapping[int, Facets | None]) -> None:
    """By number. A listing that has moved has no facets."""
    found = connection.execute(select(facet_records).where(facet_records.c.number.in_(rows)))
    stored = {one.number: one.record for one in found}
    changed = {number: new for number, new in rows.items() if (new and new.to_json()) != stored.get(number)}
    outdated = {number: Facets(*json.loads(old)) for number, old in stored.items() if number in changed}
    terms = terms_table(connection)
    values: dict[Table, list[dict[str, Any]]] = defaultdict(list)
    for number, new in changed.items():
        for table, columns in _table_rows(number, new, terms) if new else ():
            values[table].append(columns)
    if connection.dialect.name == "sqlite":
        old_texts = select(*listing_texts.c["number", "search_text"]).where(listing_texts.c.number.in_(outdated))
        new_texts = {one["number"]: one["search_text"] for one in values[listing_texts]}
        replace_grams(connection, dict(connection.execute(old_texts).all()), new_texts)
    for table in (*_TABLES, terms):
        if outdated:
            connection.execute(table.delete().where(table.c.number.in_(outdated)))
        if values[table]:
            names = table.c.keys()
            connection.execute(table.insert(), [{name: one[name] for name in names} for one in values[table]])
    steps = [*((old, -1) for old in outdated.values()), *((new, 1) for new in changed.values() if new)]
    _recount(connection, steps)
    _recount_sellers(connection, steps)


def _table_rows(number: int, row: Facets, terms: Table) -> Iterator[tuple[Table, dict[str, Any]]]:
    """Each table takes those of the values for which it has columns."""
    shared = row._asdict() | {name: getattr(row, name) for name in ("feature_set", "weight", "sort_name")}
    shared |= {"number": number, "seller_key": row.seller and short_key(row.seller)}
    yield facet_records, {"number": number, "record": row.to_json()}
    yield facets, shared
    yield listing_texts, shared | {"search_text": search_form(row.texts)}
    yield terms, shared
    for network, price in row.networks.items():
        yield listing_networks, shared | {"network": network, "price_usd": price}
    for wallet, address, _ in row.wallets:
        yield listing_wallets, shared | {"wallet": wallet, "address": address}
    for rule in row.rules:
        yield listing_rules, {"number": number, "rule": rule}


def _recount(connection: Connection, steps: list[tuple[Facets, int]]) -> None:
    labels, uses = Counter[Label](), Counter[tuple[str | None, ...]]()
    for row, step in steps:
        for label in labels_of(row):
            labels[label] += step
        for wallet, address, networks in row.wallets if row.seller and row.listed else ():
            uses[row.seller, address, networks, wallet] += step
    _add_counts(connection, seller_wallets, uses)
    # A wallet gains a seller with the first of its listings that names it, and loses one with the last.
    joined = Counter[str]()
    for scope, wallet, facet, seller, count in _add_counts(connection, facet_counts, labels):
        if facet == Facet.SELLER and (step := (count > 0) - (count > labels[Label(scope, wallet, facet, seller)])):
            joined[wallet] += step
    if gains := [{"wallet": wallet, "sellers": step} for wallet, step in joined.items()]:
        connection.execute(_adding(connection, wallets, "sellers"), gains)
        connection.execute(
            wallets.update().where(is_among(connection, wallets.c.wallet, joined)).values(first_sellers=_FIRST_SELLERS)
        )


def _add_counts(connection: Connection, table: Table, gains: Mapping[Any, int]) -> Sequence[Any]:
    """The gains are by primary key. Gives the rows that they changed, and deletes those that came to 0."""
    keys = table.primary_key.columns.keys()
    values = [dict(zip(keys, key, strict=True), listings=gain) for key, gain in gains.items() if gain]
    changed = (
        connection.execute(_adding(connection, table, "listings").returning(table), values).all() if values else []
    )
    if emptied := [row._asdict() for row in changed if not row.listings]:
        connection.execute(table.delete().where(*(table.c[name] == bindparam(name) for name in keys)), emptied)
    return changed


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
    if values:
        connection.execute(_adding(connection, sellers, "listed", "flagged"), list(values.values()))


def _adding(connection: Connection, table: Table, *counted: str) -> Insert:
    """Inserts each row, or adds its counts to those of the row that is there."""
    insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
    sums = {name: table.c[name] + insert.excluded[name] for name in counted}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=sums)
