"""Which rows answer a query, and in what order."""

import heapq
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, String, Table, cast, func, select

from tollcheck.catalog.query.pasted import PastedMatch, domain_in, naming_wallet, recognise
from tollcheck.catalog.records import ROWS_PER_SELLER, Query, SeverityFilter, Sort, WordsHeld
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.counts import Facet, Label, count_of, counts_of, sets_with
from tollcheck.db.facets.record import search_form
from tollcheck.db.facets.tables import facets, listing_networks, listing_rules, listing_texts
from tollcheck.db.facets.wallets import wallet_key
from tollcheck.db.search.full_text import TermSearch, holds_text
from tollcheck.db.search.terms import search_terms

# Up to this many matches of a literal text are paged by their numbers, which spares a second scan of every text.
_FEW_MATCHES = 2000
_MAX_WORDS_COMBINED = 6
_MAX_WORDS_COUNTED = 40
_NUMBERS = 2**31


class Selection(NamedTuple):
    numbers: list[int]
    """The page that was asked for."""
    total: int
    pageable: int
    left_out: dict[int, int]
    """By the last row shown of a seller, how many of its matches `per_seller` leaves out."""
    words: WordsHeld | None = None


def price_column(query: Query) -> ColumnElement[Any]:
    return listing_networks.c.price_usd if query.network else facets.c.price_usd


def on_network(query: Query, among: list[int] | None = None) -> Select[Any]:
    """The numbers of all rows or of some, joined to the query's network."""
    rows = select(facets.c.number) if among is None else select(facets.c.number).where(facets.c.number.in_(among))
    if not query.network:
        return rows
    return rows.join(listing_networks, _is_network(query.network) & (facets.c.number == listing_networks.c.number))


def _is_network(name: str) -> ColumnElement[bool]:
    return listing_networks.c.network == find_network(name).id


def select_rows(connection: Connection, query: Query) -> Selection:
    pasted = recognise(connection, query.search)
    conditions = [*_filters(query, facets), *([pasted.rows] if pasted else [])]
    if query.discoverable or not (pasted and pasted.is_endpoint):
        conditions.append(facets.c.listed)
    rows = on_network(query).where(*conditions)
    holding_q = _holding(connection, rows, query.q) if query.q else rows
    if query.search.strip() and not pasted:
        return _by_words(connection, holding_q, query)
    if query.q:
        matches = connection.scalar(holding_q.with_only_columns(_joined(facets.c.number)))
        total = matches.count(",") + 1 if matches else 0
        rows = on_network(query, among=_numbers(matches)) if total <= _FEW_MATCHES else holding_q
    elif (stored := _stored_total(connection, query)) is not None:
        total = stored
    elif query.network and not (pasted or query.seller or query.pay_to):
        matching = _is_network(query.network), listing_networks.c.listed, *_filters(query, listing_networks)
        total = connection.execute(select(func.count()).where(*matching)).scalar_one()
    else:
        total = connection.execute(rows.with_only_columns(func.count(facets.c.number))).scalar_one()
    if query.offset >= total:
        return Selection([], total, total, {})
    page = rows.order_by(*_order(query, pasted)).offset(query.offset).limit(min(query.limit, total - query.offset))
    return Selection(list(connection.scalars(page)), total, total, {})


def _stored_total(connection: Connection, query: Query) -> int | None:
    """The whole list has its total among the sums, and so has one network's or one wallet's."""
    plain = Query(surface=query.surface, sort=query.sort, offset=query.offset, limit=query.limit)
    if query.pay_to and query == replace(plain, surface="x402", pay_to=query.pay_to):
        return count_of(connection, Label("wallet", wallet_key(query.pay_to), Facet.STATUS, "listed"))
    if query.network and query == replace(plain, network=query.network):
        return count_of(connection, Label("surface", query.surface, Facet.NETWORK, find_network(query.network).id))
    if query != plain:
        return None
    statuses = counts_of(connection, "surface", [query.surface], [Facet.STATUS])[query.surface][Facet.STATUS]
    return statuses["listed"] - statuses["testnet_only"]


def _holding(connection: Connection, rows: Select[Any], q: str) -> Select[Any]:
    holds = holds_text(connection, listing_texts.c.search_text, search_form([q]))
    return rows.join(listing_texts, listing_texts.c.number == facets.c.number).where(holds)


def _filters(query: Query, table: Table) -> Iterator[ColumnElement[bool]]:
    """`table` is `facets`, or `listing_networks` for a query that names no seller or wallet."""
    yield table.c.surface == query.surface
    asks_for_them = query.q or query.search or query.seller or query.pay_to or query.network
    if not asks_for_them and query.rule != "testnet-only":
        yield ~table.c.testnet_only
    for name, value in {
        "decision": query.decision,
        "live_state": query.live_state,
        "discoverable_as": query.kind,
    }.items():
        if value is not None:
            yield table.c[name] == str(value)
    if query.severity:
        yield {
            SeverityFilter.CRITICAL: table.c.has_critical,
            SeverityFilter.HIGH: table.c.has_high,
            SeverityFilter.CLEAN: ~table.c.has_critical & ~table.c.has_high,
        }[query.severity]
    if query.seller:
        yield facets.c.seller == domain_in(query.seller)
    if query.pay_to:
        yield naming_wallet(query.pay_to)
    if query.rule is not None:
        yield table.c.number.in_(select(listing_rules.c.number).where(listing_rules.c.rule == query.rule))
    if query.discoverable:
        yield table.c.discoverable_as.is_not(None)
    features = {("extension", name) for name in query.extensions} | (
        {("scheme", query.scheme)} if query.scheme else set()
    )
    if features:
        yield table.c.feature_set.in_(sets_with(features))
    if query.max_price_usd is not None:
        yield price_column(query) <= query.max_price_usd
    if query.price_above_usd is not None:
        yield price_column(query) > query.price_above_usd
    if query.unpriced:
        yield price_column(query).is_(None)


def _order(query: Query, pasted: PastedMatch | None = None) -> list[ColumnElement[Any]]:
    """Ties keep the order of arrival, so that pages never overlap. At one endpoint, the worst row counts."""
    keys: dict[Sort, list[ColumnElement[Any]]] = {
        Sort.DEFAULT: [facets.c.score] if pasted and pasted.is_endpoint else [],
        Sort.SCORE_ASC: [facets.c.score],
        Sort.SCORE_DESC: [facets.c.score.desc()],
        Sort.NAME: [facets.c.sort_name],
        Sort.PRICE: [price_column(query).nulls_last()],
    }
    return [*keys[query.sort], facets.c.number]


def _by_words(connection: Connection, rows: Select[Any], query: Query) -> Selection:
    """The rows that hold every word, or else those that hold the most."""
    words, preferred = search_terms(query.search)

    def ranked(search: TermSearch, *conditions: ColumnElement[bool]) -> Selection:
        worth = facets.c.weight * (len(preferred) + 2 * search.held(preferred))
        return _ranked(connection, search.narrow(rows, facets.c.number).where(*conditions), worth, query)

    selection = ranked(TermSearch(connection, [words])) if words else Selection([], 0, 0, {})
    if selection.total or len(words) < 2:
        return selection
    # One word too many is the usual cause, and those rows are found without counting.
    if len(words) <= _MAX_WORDS_COMBINED:
        selection = ranked(TermSearch(connection, combinations(words, len(words) - 1)))
        if selection.total:
            return selection._replace(words=WordsHeld(len(words) - 1, len(words)))
    counted = words[:_MAX_WORDS_COUNTED]
    any_word = TermSearch(connection, combinations(counted, 1))
    held = any_word.held(counted)
    most = connection.scalar(any_word.narrow(rows, facets.c.number).with_only_columns(func.max(held)))
    return ranked(any_word, held == most)._replace(words=WordsHeld(most, len(words))) if most else selection


def _ranked(connection: Connection, rows: Select[Any], worth: ColumnElement[int], query: Query) -> Selection:
    """A match comes as one integer, its rank and then its number, since Python sorts those fastest."""
    if query.sort is Sort.DEFAULT:
        rank: ColumnElement[int] = -worth
    else:
        rank = func.row_number().over(order_by=_order(query))
    key = cast(rank, BigInteger) * _NUMBERS + facets.c.number
    found = rows.with_only_columns(key.label("key"), func.coalesce(facets.c.seller, "").label("seller")).subquery()
    keys, sellers = connection.execute(select(_joined(found.c.key), func.aggregate_strings(found.c.seller, " "))).one()
    if keys is None:
        return Selection([], 0, 0, {})
    seller_of = dict(zip(_numbers(keys), sellers.split(" "), strict=True))
    if query.seller or query.pay_to or not (query.per_seller or query.sort is Sort.DEFAULT):
        page = sorted(seller_of)[query.offset : query.offset + query.limit]
        return Selection([key % _NUMBERS for key in page], len(seller_of), len(seller_of), {})
    return _spread_over_sellers(seller_of, query)


def _spread_over_sellers(seller_of: dict[int, str], query: Query) -> Selection:
    """A seller's rows past its first few are left out under `per_seller`. Otherwise they follow everyone else's."""
    most = query.per_seller or ROWS_PER_SELLER
    later: list[int] = []
    last_shown: dict[int, str] = {}

    def first_few() -> Iterator[int]:
        met = Counter[str]()
        waiting = list(seller_of)
        heapq.heapify(waiting)
        while waiting:
            key = heapq.heappop(waiting)
            number, seller = key % _NUMBERS, seller_of[key]
            met[seller] += 1
            if seller and met[seller] > most:
                later.append(number)
                continue
            if seller and met[seller] == most:
                last_shown[number] = seller
            yield number

    total, start = len(seller_of), min(query.offset, len(seller_of))
    ordered = first_few() if query.per_seller else chain(first_few(), later)
    page = list(islice(ordered, start, min(start + query.limit, total)))
    if not query.per_seller:
        return Selection(page, total, total, {})
    matches = Counter(seller_of.values())
    pageable = total - sum(count - most for seller, count in matches.items() if seller and count > most)
    return Selection(page, total, pageable, {number: matches[seller] - most for number, seller in last_shown.items()})


def _joined(column: ColumnElement[Any]) -> ColumnElement[str]:
    """A column as one value, which is many times faster to fetch than a row for each match."""
    return func.aggregate_strings(cast(column, String), ",")


def _numbers(joined: str | None) -> list[int]:
    return list(json.loads(f"[{joined or ''}]"))
