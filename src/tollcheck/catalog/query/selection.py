"""Which rows answer a query, and in what order. `table` is always the one that a statement starts from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Table,
    case,
    cast,
    exists,
    false,
    func,
    literal,
    select,
    true,
)

from tollcheck.catalog.query.pasted import domain_in, recognise
from tollcheck.catalog.records import ROWS_PER_SELLER, Page, Query, SeverityFilter, Sort, WordsHeld
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.counts import Facet, counts_of, sets_with
from tollcheck.db.facets.record import feature_names, short_key, wallet_key
from tollcheck.db.facets.tables import facets, listing_networks, listing_rules, listing_texts, listing_wallets
from tollcheck.db.search.full_text import TermSearch, as_list, rarest_term
from tollcheck.db.search.literal import GRAM_CHARS, holds_text, search_form, with_grams_of
from tollcheck.db.search.terms import search_terms

_SORTED_COLUMNS = {Sort.DEFAULT: "number", Sort.SCORE_ASC: "score", Sort.SCORE_DESC: "score", Sort.NAME: "sort_name"}
_MAX_WORDS_COMBINED = 6
_MAX_WORDS_COUNTED = 40
_RAREST_WORD_GAIN = 2
_NUMBERS = 2**31
_SAMPLED_MATCHES = 3000
# The share of these that hold `q` decides how its rows are found.
_SAMPLED_ROWS = 400
_COMMON_SHARE = 0.05
_SHARE_TO_READ_ALL = 0.5
_LOOKUPS_WORTH_A_SCAN = 15_000

Selection = Page[dict[int, int]]
"""The numbers of a page's rows. With a seller's last row is how many of its matches `per_seller` leaves out."""


def select_rows(connection: Connection, query: Query) -> Selection:
    query = replace(query, offset=min(query.offset, _NUMBERS), limit=min(query.limit, _NUMBERS))
    pasted = recognise(connection, query.search)
    if pasted is None:
        return _by_words(connection, query) if query.search.strip() else _listed(connection, query)
    if pasted.destination and pasted.destination.kind == "wallet" and not query.pay_to:
        return _listed(connection, replace(query, search="", pay_to=pasted.destination.key))
    # At one endpoint the worst row counts, even once it is delisted.
    if pasted.is_endpoint and query.sort is Sort.DEFAULT:
        query = replace(query, sort=Sort.SCORE_ASC)
    rows = _holding_q(connection, query, _filtered(query, facets).where(pasted.rows))
    with_delisted = pasted.is_endpoint and not query.discoverable
    return _in_one_scan(connection, query, rows if with_delisted else rows.where(facets.c.listed))


def _listed(connection: Connection, query: Query) -> Selection:
    """Many rows are counted, and their page is read along the order's own index. A few are found first, then sorted."""
    narrowest_first = (query.seller, facets), (query.pay_to, listing_wallets), (query.network, listing_networks)
    table = next((table for asked, table in narrowest_first if asked), facets)
    candidates = _filtered(query, table).where(table.c.listed)
    rows = counted = _holding_q(connection, query, candidates)
    if query.seller:
        return _in_one_scan(connection, query, rows)
    if query.q and not query.pay_to:
        share = _share_holding_q(connection, query, candidates)
        counted = _all_holding_q(connection, query, candidates, share)
        if share < _COMMON_SHARE:
            return _in_one_scan(connection, query, counted)
        # On PostgreSQL, looking up the text of each row before a far page takes longer than reading them all.
        if connection.dialect.name != "sqlite" and query.offset > share * _LOOKUPS_WORTH_A_SCAN:
            return _in_one_scan(connection, query, counted, among=candidates)
    if query == Query(surface=query.surface, sort=query.sort, offset=query.offset, limit=query.limit):
        statuses = counts_of(connection, "surface", [query.surface], [Facet.STATUS])[query.surface][Facet.STATUS]
        total = statuses["listed"] - statuses["testnet_only"]  # The whole list has its total among the sums.
    else:
        total = connection.execute(counted.with_only_columns(func.count())).scalar_one()
    if query.offset >= total:
        return Page({}, total, total)
    page = rows.order_by(*_order_of(query.sort, rows.selected_columns)).offset(query.offset)
    return Page(dict.fromkeys(connection.scalars(page.limit(min(query.limit, total - query.offset))), 0), total, total)


def _share_holding_q(connection: Connection, query: Query, candidates: Select[Any]) -> float:
    """Of the first rows in the order."""
    first = candidates.order_by(*_order_of(query.sort, candidates.selected_columns)).limit(_SAMPLED_ROWS).subquery()
    holding = _holding_q(connection, query, select(first)).with_only_columns(func.count(first.c.number))
    return connection.execute(holding).scalar_one() / _SAMPLED_ROWS


def _all_holding_q(connection: Connection, query: Query, candidates: Select[Any], share: float) -> Select[Any]:
    """In the quickest way: by the grams alone, by the grams and then the texts, or by reading every text."""
    rows = _filtered(query, listing_texts).where(listing_texts.c.listed)
    if len(search_form([query.q])) <= GRAM_CHARS:
        # FTS5 joins to any table, so it takes the narrower.
        return with_grams_of(connection, query.q, candidates if connection.dialect.name == "sqlite" else rows)
    rows = rows.where(holds_text(connection, listing_texts.c.search_text, query.q))
    return with_grams_of(connection, query.q, rows) if share < _SHARE_TO_READ_ALL else rows


def _in_one_scan(
    connection: Connection, query: Query, rows: Select[Any], among: Select[Any] | None = None
) -> Selection:
    """Finds the rows once, to count and to sort them. Many are sooner picked from `among`, whose order has an index."""
    rows = rows if among is None else rows.with_only_columns(rows.selected_columns.number)
    found = rows.cte("found").prefix_with("MATERIALIZED")
    counted = select(func.count().label("total")).select_from(found).cte("counted")
    page = select(found)
    if among is not None:
        page = among.where(among.selected_columns.number.in_(page).is_(true()))  # So worded, it cannot become a join.
    page = page.where(select(counted).scalar_subquery() > query.offset)  # Past the end, nothing needs sorting.
    page = page.order_by(*_order_of(query.sort, page.selected_columns))
    shown = page.offset(query.offset).limit(query.limit).subquery()
    both = select(counted.c.total, shown.c.number).outerjoin_from(counted, shown, true())
    answer = connection.execute(both.order_by(*_order_of(query.sort, shown.c))).all()
    return Page({row.number: 0 for row in answer if row.number is not None}, answer[0].total, answer[0].total)


def _by_words(connection: Connection, query: Query) -> Selection:
    """The rows that hold every word, or else those that hold the most."""
    words, preferred = search_terms(query.search)

    def rows_of(search: TermSearch) -> Select[Any]:
        return _holding_q(connection, query, search.narrow(_filtered(query, search.table).where(search.table.c.listed)))

    def ranked(search: TermSearch, *conditions: ColumnElement[bool], rarest: str = "") -> Selection:
        table, rows = search.table, rows_of(search).where(*conditions)
        rank: ColumnElement[int] = func.row_number().over(order_by=_order_of(query.sort, rows.selected_columns))
        if query.sort is Sort.DEFAULT:
            rank = -table.c.weight * (len(preferred) + 2 * search.held(preferred))
            rank = rank * (1 + _RAREST_WORD_GAIN * search.held([rarest])) if rarest else rank
        # As one integer, its rank and then its number, a match is quickest to fetch and to sort.
        key = cast(rank, BigInteger) * _NUMBERS + table.c.number
        matches = rows.with_only_columns(key.label("key"), table.c.seller_key)
        sample = matches.where(search.number < _SAMPLED_MATCHES if query.sort is Sort.DEFAULT else false())
        return _spread_over_sellers(connection, query, matches, sample)

    selection = ranked(TermSearch(connection, [words])) if words else Page({}, 0, 0)
    if selection.total or len(words) < 2:
        return selection
    counted = words[:_MAX_WORDS_COUNTED]
    # Of "swap tokens", a row with the first word is the better guess.
    rarest = rarest_term(connection, counted)
    # One word too many is the usual cause, and those rows are found without counting.
    if len(words) <= _MAX_WORDS_COMBINED:
        selection = ranked(TermSearch(connection, combinations(words, len(words) - 1)), rarest=rarest)
        if selection.total:
            return replace(selection, words=WordsHeld(len(words) - 1, len(words)))
    any_word = TermSearch(connection, combinations(counted, 1))
    held = any_word.held(counted)
    most = connection.scalar(rows_of(any_word).with_only_columns(func.max(held)))
    if not most:
        return Page({}, 0, 0)
    return replace(ranked(any_word, held == most, rarest=rarest), words=WordsHeld(most, len(words)))


def _spread_over_sellers(
    connection: Connection, query: Query, matches: Select[int, int], sample: Select[int, int]
) -> Selection:
    """A seller's rows past its first few are left out under `per_seller`. Otherwise they follow everyone else's."""
    is_spread = not (query.seller or query.pay_to) and bool(query.per_seller or query.sort is Sort.DEFAULT)
    most, end = (query.per_seller or ROWS_PER_SELLER) if is_spread else _NUMBERS - 1, max(query.offset + query.limit, 1)
    # Each seller's best row is among its first few. So the page can hold only rows of the best so many sellers, and
    # none that is worse than the best rows of so many sellers in a sample.
    key, seller = sample.subquery().c
    worst = select(func.min(key)).group_by(seller).order_by(func.min(key)).offset(end - 1).limit(1).scalar_subquery()
    key, seller = matches.offset(0).subquery().c  # With an offset, the database works out each key only once.
    in_reach = as_list(connection, key).filter(key <= func.coalesce(worst, literal(2**62, BigInteger)))
    first_few = case((seller.is_not(None) & (func.count() > most), most), else_=func.count())
    totals = func.sum(func.count()).over(), func.sum(first_few if query.per_seller else func.count()).over()
    by_seller = select(seller, in_reach, func.count(), *totals).group_by(seller)
    best = connection.execute(by_seller.order_by(func.min(key)).limit(end)).all()
    first: list[int] = []
    later: list[int] = []
    left_out = {}
    for seller_key, keys, count, _, _ in best:
        keys.sort()
        shown = count if seller_key is None else most
        first += keys[:shown]
        if not query.per_seller:
            later += keys[shown:]
        elif len(keys) >= shown:
            left_out[keys[shown - 1]] = count - shown
    page = [*sorted(first), *(sorted(later) if len(first) < end else ())][query.offset : query.offset + query.limit]
    total, pageable = map(int, best[0][3:]) if best else (0, 0)
    return Page({one % _NUMBERS: left_out.get(one, 0) for one in page}, total, pageable)


def _filtered(query: Query, table: Table) -> Select[Any]:
    """The `number` and the sorted `key` of the rows that pass all but `q` and `search`, delisted ones too."""
    price = (listing_networks if query.network else table).c.price_usd
    key = price if query.sort is Sort.PRICE else table.c[_SORTED_COLUMNS[query.sort]]
    rows = select(table.c.number, key.label("key")).select_from(table)
    for other, asked in (listing_wallets, query.pay_to), (listing_networks, query.network):
        if asked and other is not table:
            rows = rows.join(other, other.c.number == table.c.number)
    return rows.where(*_filters(query, table, price))


def _holding_q(connection: Connection, query: Query, rows: Select[Any]) -> Select[Any]:
    """It looks the text of each row up."""
    its_text = exists().where(listing_texts.c.number == rows.selected_columns.number)
    return rows.where(its_text.where(holds_text(connection, listing_texts.c.search_text, query.q))) if query.q else rows


def _order_of(sort: Sort, columns: Any) -> list[ColumnElement[Any]]:
    """Of the columns that `_filtered` gives. Ties keep the order of arrival, so that pages never overlap."""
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
