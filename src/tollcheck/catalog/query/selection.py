"""Which rows answer a query, and in what order."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, String, cast, func, select

from tollcheck.catalog.query.pasted import PastedMatch, domain_in, naming_wallet, recognise
from tollcheck.catalog.records import ROWS_PER_SELLER, Query, SeverityFilter, Sort, WordsHeld
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.record import search_form
from tollcheck.db.facets.tables import facets, listing_features, listing_networks, listing_rules
from tollcheck.db.search.full_text import holds_bytes, rows_holding
from tollcheck.db.search.terms import search_terms

_MAX_OFFSET = 2**62
# Up to this many matches of a literal text are paged by their numbers, which spares a second scan of every text.
_FEW_MATCHES = 2000
_MAX_WORDS_COUNTED = 16
_SEVERITIES = {
    SeverityFilter.CRITICAL: facets.c.has_critical,
    SeverityFilter.HIGH: facets.c.has_high,
    SeverityFilter.CLEAN: ~facets.c.has_critical & ~facets.c.has_high,
}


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
    if query.network:
        network = listing_networks.c.network == find_network(query.network).id
        rows = rows.join(listing_networks, network & (listing_networks.c.number == facets.c.number))
    return rows


def select_rows(connection: Connection, query: Query) -> Selection:
    pasted = recognise(connection, query.search)
    rows = on_network(query).where(facets.c.surface == query.surface, *_filters(query))
    if query.discoverable or not (pasted and pasted.is_endpoint):
        rows = rows.where(facets.c.listed)
    if pasted:
        rows = rows.where(pasted.rows)
    holds_q = [holds_bytes(connection, facets.c.search_text, search_form([query.q]))] if query.q else []
    if query.search.strip() and not pasted:
        return _by_words(connection, rows.where(*holds_q), query)
    if holds_q:
        matches = _numbers(connection.scalar(rows.where(*holds_q).with_only_columns(_joined(facets.c.number))))
        total = len(matches)
        rows = rows.where(facets.c.number.in_(matches) if total <= _FEW_MATCHES else holds_q[0])
    else:
        total = connection.execute(rows.with_only_columns(func.count(facets.c.number))).scalar_one()
    page = rows.order_by(*_order(query, pasted)).offset(min(query.offset, _MAX_OFFSET)).limit(min(query.limit, total))
    return Selection(list(connection.scalars(page)) if query.offset < total else [], total, total, {})


def _filters(query: Query) -> Iterator[ColumnElement[bool]]:
    asks_for_them = query.q or query.search or query.seller or query.pay_to or query.network
    if not asks_for_them and query.rule != "testnet-only":
        yield ~facets.c.testnet_only
    for name, value in {
        "decision": query.decision,
        "live_state": query.live_state,
        "discoverable_as": query.kind,
    }.items():
        if value is not None:
            yield facets.c[name] == str(value)
    if query.severity:
        yield _SEVERITIES[query.severity]
    if query.seller:
        yield facets.c.seller == domain_in(query.seller)
    if query.pay_to:
        yield naming_wallet(query.pay_to)
    if query.rule is not None:
        yield facets.c.number.in_(select(listing_rules.c.number).where(listing_rules.c.rule == query.rule))
    if query.discoverable:
        yield facets.c.discoverable_as.is_not(None)
    for kind, names in {"scheme": filter(None, [query.scheme]), "extension": query.extensions}.items():
        if wanted := set(names):
            having = select(listing_features.c.number).where(listing_features.c.kind == kind)
            having = having.where(listing_features.c.name.in_(wanted)).group_by(listing_features.c.number)
            yield facets.c.number.in_(having.having(func.count() == len(wanted)))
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
    if not words:
        return Selection([], 0, 0, {})
    found = rows_holding(connection, words, preferred, every=True).subquery()
    rows_found = rows.join(found, found.c.number == facets.c.number)
    selection = _ranked(connection, rows_found, found.c.held / float(len(preferred)), query)
    if selection.total or len(words) == 1:
        return selection
    counted = words[:_MAX_WORDS_COUNTED]
    some = rows_holding(connection, counted, counted, every=False).subquery()
    rows_of_some = rows.join(some, some.c.number == facets.c.number)
    most = connection.scalar(rows_of_some.with_only_columns(func.max(some.c.held)))
    if not most:
        return selection
    found = rows_holding(connection, counted, preferred, every=False).subquery()
    rows_found = rows_of_some.where(some.c.held == most).join(found, found.c.number == facets.c.number)
    selection = _ranked(connection, rows_found, found.c.held / float(len(preferred)), query)
    return selection._replace(words=WordsHeld(most, len(words)))


def _ranked(connection: Connection, rows: Select[Any], share_preferred: ColumnElement[Any], query: Query) -> Selection:
    best_first = [(facets.c.weight * (1 + 2 * share_preferred)).desc()] if query.sort is Sort.DEFAULT else []
    ordered = rows.add_columns(facets.c.seller).order_by(*best_first, *_order(query)).subquery()
    numbers, sellers = connection.execute(select(_joined(ordered.c.number), _joined(ordered.c.seller))).one()
    matches = _numbers(numbers)
    if query.seller or query.pay_to or not (query.per_seller or best_first):
        return Selection(matches[query.offset : query.offset + query.limit], len(matches), len(matches), {})
    return _spread_over_sellers(matches, sellers.split(" ") if matches else [], query)


def _spread_over_sellers(numbers: list[int], sellers: list[str], query: Query) -> Selection:
    """A seller's rows past its first few are left out under `per_seller`. Otherwise they follow everyone else's."""
    most = query.per_seller or ROWS_PER_SELLER
    later: list[int] = []
    last_shown: dict[int, str] = {}

    def first_few() -> Iterator[int]:
        met = Counter[str]()
        for number, seller in zip(numbers, sellers, strict=True):
            met[seller] += 1
            if seller and met[seller] > most:
                later.append(number)
                continue
            if seller and met[seller] == most:
                last_shown[number] = seller
            yield number

    total, start = len(numbers), min(query.offset, len(numbers))
    ordered = first_few() if query.per_seller else chain(first_few(), later)
    page = list(islice(ordered, start, min(start + query.limit, total)))
    if not query.per_seller:
        return Selection(page, total, total, {})
    matches = Counter(sellers)
    pageable = sum(min(count, most) if seller else count for seller, count in matches.items())
    return Selection(page, total, pageable, {number: matches[seller] - most for number, seller in last_shown.items()})


def _joined(column: ColumnElement[Any]) -> ColumnElement[str]:
    """A column as one value, which is many times faster to fetch than a row for each match."""
    return func.aggregate_strings(func.coalesce(cast(column, String), ""), " ")


def _numbers(joined: str | None) -> list[int]:
    return list(json.loads(f"[{(joined or '').replace(' ', ',')}]"))
