"""A query's filters and order, as SQL. `table` is the one that the statement starts from."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, exists, select

from tollcheck.catalog.query.pasted import domain_in
from tollcheck.catalog.records import Query, SeverityFilter, Sort
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.counts import sets_with
from tollcheck.db.facets.record import feature_names, short_key
from tollcheck.db.facets.tables import listing_networks, listing_rules, listing_texts, listing_wallets
from tollcheck.db.facets.wallets import wallet_key
from tollcheck.db.search.literal import holds_text

_SORTED_COLUMNS = {Sort.DEFAULT: "number", Sort.SCORE_ASC: "score", Sort.SCORE_DESC: "score", Sort.NAME: "sort_name"}


def filtered(query: Query, table: Table) -> Select[Any]:
    """The `number` and the sorted `key` of the rows that pass all but `q` and `search`, delisted ones too."""
    price = (listing_networks if query.network else table).c.price_usd
    key = price if query.sort is Sort.PRICE else table.c[_SORTED_COLUMNS[query.sort]]
    rows = select(table.c.number, key.label("key")).select_from(table)
    for other, asked in (listing_wallets, query.pay_to), (listing_networks, query.network):
        if asked and other is not table:
            rows = rows.join(other, other.c.number == table.c.number)
    return rows.where(*_filters(query, table, price))


def holding_q(connection: Connection, query: Query, rows: Select[Any]) -> Select[Any]:
    """It looks the text of each row up."""
    its_text = exists().where(listing_texts.c.number == rows.selected_columns.number)
    return rows.where(its_text.where(holds_text(connection, listing_texts.c.search_text, query.q))) if query.q else rows


def order_of(sort: Sort, columns: Any) -> list[ColumnElement[Any]]:
    """Of the columns that `filtered` gives. Ties keep the order of arrival, so that pages never overlap."""
    key = {Sort.SCORE_DESC: columns["key"].desc(), Sort.PRICE: columns["key"].nulls_last()}.get(sort, columns["key"])
    return [key] if sort is Sort.DEFAULT else [key, columns.number]


def _filters(query: Query, table: Table, price: ColumnElement[Any]) -> Iterator[ColumnElement[bool]]:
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
        yield table.c.seller_key == short_key(domain_in(query.seller))
    if query.pay_to:
        yield listing_wallets.c.wallet == wallet_key(query.pay_to)
    if query.network:
        yield listing_networks.c.network == find_network(query.network).id
    if query.rule is not None:
        yield table.c.number.in_(select(listing_rules.c.number).where(listing_rules.c.rule == query.rule))
    if query.discoverable:
        yield table.c.discoverable_as.is_not(None)
    if features := feature_names([query.scheme] if query.scheme else [], query.extensions):
        yield table.c.feature_set.in_(sets_with(features))
    if query.max_price_usd is not None:
        yield price <= query.max_price_usd
    if query.price_above_usd is not None:
        yield price > query.price_above_usd
    if query.unpriced:
        yield price.is_(None)
