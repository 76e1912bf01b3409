"""A query's filters and order, as SQL. `table` is the one that the statement starts from."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, select

from tollcheck.catalog.query.pasted import domain_in
from tollcheck.catalog.records import Query, SeverityFilter, Sort
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.counts import sets_with
from tollcheck.db.facets.record import feature_names
from tollcheck.db.facets.tables import facets, listing_networks, listing_rules, listing_texts, listing_wallets
from tollcheck.db.facets.wallets import wallet_key
from tollcheck.db.search.literal import holds_text, may_hold_text


def narrowest_table(query: Query) -> Table:
    """The one from which the fewest rows have to be read, as a rule."""
    asked = (query.seller, facets), (query.pay_to, listing_wallets), (query.q, listing_texts)
    return next((table for value, table in asked if value), listing_networks if query.network else facets)


def matching(connection: Connection, query: Query, table: Table) -> Select[Any]:
    """The numbers of the rows that pass all but `search`, delisted ones too."""
    parts: dict[Table, list[ColumnElement[bool]]] = {table: []}
    if query.pay_to:
        parts[listing_wallets] = [listing_wallets.c.wallet == wallet_key(query.pay_to)]
    if query.q:
        parts[listing_texts] = [*may_hold_text(listing_texts, query.q), holds_text(connection, listing_texts, query.q)]
    if query.network:
        parts[listing_networks] = [listing_networks.c.network == find_network(query.network).id]
    rows = select(table.c.number).select_from(table).where(*parts.pop(table), *_filters(query, table))
    for other, conditions in parts.items():
        rows = rows.join(other, other.c.number == table.c.number).where(*conditions)
    return rows


def price_column(query: Query, table: Table) -> ColumnElement[Any]:
    return (listing_networks if query.network else table).c.price_usd


def sort_key(query: Query, table: Table) -> ColumnElement[Any]:
    names = {Sort.DEFAULT: "number", Sort.SCORE_ASC: "score", Sort.SCORE_DESC: "score", Sort.NAME: "sort_name"}
    return price_column(query, table) if query.sort is Sort.PRICE else table.c[names[query.sort]]


def order_of(sort: Sort, key: ColumnElement[Any], number: ColumnElement[int]) -> list[ColumnElement[Any]]:
    """Ties keep the order of arrival, so that pages never overlap."""
    if sort is Sort.DEFAULT:
        return [number]
    return [{Sort.SCORE_DESC: key.desc(), Sort.PRICE: key.nulls_last()}.get(sort, key), number]


def _filters(query: Query, table: Table) -> Iterator[ColumnElement[bool]]:
    yield table.c.surface == query.surface
    asks_for_them = query.q or query.search or query.seller or query.pay_to or query.network
    if not asks_for_them and query.rule != "testnet-only":
        yield ~table.c.testnet_only
    equal = {"decision": query.decision, "live_state": query.live_state, "discoverable_as": query.kind}
    yield from (table.c[name] == str(value) for name, value in equal.items() if value is not None)
    if query.severity:
        yield {
            SeverityFilter.CRITICAL: table.c.has_critical,
            SeverityFilter.HIGH: table.c.has_high,
            SeverityFilter.CLEAN: ~table.c.has_critical & ~table.c.has_high,
        }[query.severity]
    if query.seller:
        yield table.c.seller == domain_in(query.seller)
    if query.rule is not None:
        yield table.c.number.in_(select(listing_rules.c.number).where(listing_rules.c.rule == query.rule))
    if query.discoverable:
        yield table.c.discoverable_as.is_not(None)
    if features := feature_names([query.scheme] if query.scheme else [], query.extensions):
        yield table.c.feature_set.in_(sets_with(features))
    if query.max_price_usd is not None:
        yield price_column(query, table) <= query.max_price_usd
    if query.price_above_usd is not None:
        yield price_column(query, table) > query.price_above_usd
    if query.unpriced:
        yield price_column(query, table).is_(None)
