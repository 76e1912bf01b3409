"""Which rows answer a query, and in what order."""

import json
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, String, case, cast, func, select, true

from tollcheck.catalog.query.filters import filtered, holding_q, order_of
from tollcheck.catalog.query.pasted import recognise
from tollcheck.catalog.records import ROWS_PER_SELLER, Query, Sort, WordsHeld
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.counts import Facet, Label, count_of, counts_of
from tollcheck.db.facets.tables import facets, listing_networks, listing_texts, listing_wallets
from tollcheck.db.facets.wallets import wallet_key
from tollcheck.db.search.full_text import TermSearch, rarest_term
from tollcheck.db.search.literal import GRAM_CHARS, holds_text, search_form, with_grams_of
from tollcheck.db.search.terms import search_terms

_MAX_WORDS_COMBINED = 6
_MAX_WORDS_COUNTED = 40
_RAREST_WORD_GAIN = 2
_NUMBERS = 2**31
_SAMPLED_ROWS = 400
_COMMON_SHARE = 0.05


class Selection(NamedTuple):
    numbers: list[int]
    """The page that was asked for."""
    total: int
    pageable: int
    left_out: dict[int, int]
    """By the last row shown of a seller, how many of its matches `per_seller` leaves out."""
    words: WordsHeld | None = None


_NOTHING = Selection([], 0, 0, {})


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
    rows = holding_q(connection, query, filtered(query, facets).where(pasted.rows))
    with_delisted = pasted.is_endpoint and not query.discoverable
    return _in_one_scan(connection, query, rows if with_delisted else rows.where(facets.c.listed))


def _listed(connection: Connection, query: Query) -> Selection:
    """Many rows are counted, and their page is read along the order's own index. A few are found first, then sorted."""
    narrowest_first = (query.seller, facets), (query.pay_to, listing_wallets), (query.network, listing_networks)
    table = next((table for asked, table in narrowest_first if asked), facets)
    candidates = filtered(query, table).where(table.c.listed)
    rows = counted = holding_q(connection, query, candidates)
    if query.seller:
        return _in_one_scan(connection, query, rows)
    if query.q and not query.pay_to:
        is_common = _is_common(connection, query, candidates)
        counted = _all_holding_q(connection, query, candidates, is_common)
        if not is_common:
            return _in_one_scan(connection, query, counted)
    total = _stored_total(connection, query)
    if total is None:
        total = connection.execute(counted.with_only_columns(func.count())).scalar_one()
    if query.offset >= total:
        return Selection([], total, total, {})
    page = rows.order_by(*order_of(query.sort, rows.selected_columns)).offset(query.offset)
    return Selection(list(connection.scalars(page.limit(min(query.limit, total - query.offset)))), total, total, {})


def _is_common(connection: Connection, query: Query, candidates: Select[Any]) -> bool:
    """Whether enough of the first rows in the order hold `q`."""
    first = candidates.order_by(*order_of(query.sort, candidates.selected_columns)).limit(_SAMPLED_ROWS).subquery()
    holding = holding_q(connection, query, select(first)).with_only_columns(func.count(first.c.number))
    return connection.execute(holding).scalar_one() >= _COMMON_SHARE * _SAMPLED_ROWS


def _all_holding_q(connection: Connection, query: Query, candidates: Select[Any], is_common: bool) -> Select[Any]:
    """In the quickest way: by the grams alone, by the grams and then the texts, or by reading every text."""
    if connection.dialect.name == "sqlite":
        if len(search_form([query.q])) <= GRAM_CHARS:
            return with_grams_of(query.q, candidates)
        if not is_common:
            return holding_q(connection, query, with_grams_of(query.q, candidates))
    holds = holds_text(connection, listing_texts.c.search_text, query.q)
    return filtered(query, listing_texts).where(holds, listing_texts.c.listed)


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


def _in_one_scan(connection: Connection, query: Query, rows: Select[Any]) -> Selection:
    found = rows.cte("found").prefix_with("MATERIALIZED")
    counted = select(func.count().label("total")).select_from(found).subquery()
    page = select(found).order_by(*order_of(query.sort, found.c)).offset(query.offset).limit(query.limit).subquery()
    both = select(counted.c.total, page.c.number).outerjoin_from(counted, page, true())
    shown = connection.execute(both.order_by(*order_of(query.sort, page.c))).all()
    return Selection([row.number for row in shown if row.number is not None], shown[0].total, shown[0].total, {})


def _by_words(connection: Connection, query: Query) -> Selection:
    """The rows that hold every word, or else those that hold the most."""
    words, preferred = search_terms(query.search)

    def rows_of(search: TermSearch) -> Select[Any]:
        return holding_q(connection, query, search.narrow(filtered(query, search.table).where(search.table.c.listed)))

    def ranked(search: TermSearch, *conditions: ColumnElement[bool], rarest: str = "") -> Selection:
        table, rows = search.table, rows_of(search).where(*conditions)
        rank: ColumnElement[int] = func.row_number().over(order_by=order_of(query.sort, rows.selected_columns))
        if query.sort is Sort.DEFAULT:
            rank = -table.c.weight * (len(preferred) + 2 * search.held(preferred))
            rank = rank * (1 + _RAREST_WORD_GAIN * search.held([rarest])) if rarest else rank
        # As one integer, its rank and then its number, a match is quickest to fetch and to sort.
        key = cast(rank, BigInteger) * _NUMBERS + table.c.number
        return _spread_over_sellers(connection, rows.with_only_columns(key.label("key"), table.c.seller_key), query)

    selection = ranked(TermSearch(connection, [words])) if words else _NOTHING
    if selection.total or len(words) < 2:
        return selection
    counted = words[:_MAX_WORDS_COUNTED]
    # Of "swap tokens", a row with the first word is the better guess.
    rarest = rarest_term(connection, counted)
    # One word too many is the usual cause, and those rows are found without counting.
    if len(words) <= _MAX_WORDS_COMBINED:
        selection = ranked(TermSearch(connection, combinations(words, len(words) - 1)), rarest=rarest)
        if selection.total:
            return selection._replace(words=WordsHeld(len(words) - 1, len(words)))
    any_word = TermSearch(connection, combinations(counted, 1))
    held = any_word.held(counted)
    most = connection.scalar(rows_of(any_word).with_only_columns(func.max(held)))
    if not most:
        return _NOTHING
    return ranked(any_word, held == most, rarest=rarest)._replace(words=WordsHeld(most, len(words)))


def _spread_over_sellers(connection: Connection, matches: Select[int, int], query: Query) -> Selection:
    """A seller's rows past its first few are left out under `per_seller`. Otherwise they follow everyone else's."""
    is_spread = not (query.seller or query.pay_to) and bool(query.per_seller or query.sort is Sort.DEFAULT)
    most, end = (query.per_seller or ROWS_PER_SELLER) if is_spread else _NUMBERS - 1, query.offset + query.limit
    key, seller = matches.offset(0).subquery().c  # With an offset, the database works out each key only once.
    first_few = case((seller.is_not(None) & (func.count() > most), most), else_=func.count())
    totals = func.sum(func.count()).over(), func.sum(first_few if query.per_seller else func.count()).over()
    by_seller = select(seller, func.aggregate_strings(cast(key, String), ","), *totals).group_by(seller)
    # Each seller's best row is among its first few, so the page can hold only rows of the best so many sellers.
    best = connection.execute(by_seller.order_by(func.min(key)).limit(max(end, 1))).all()
    first: list[int] = []
    later: list[int] = []
    left_out = {}
    for seller_key, joined, _, _ in best:
        keys = sorted(json.loads(f"[{joined}]"))
        shown = len(keys) if seller_key is None else most
        first += keys[:shown]
        if not query.per_seller:
            later += keys[shown:]
        elif len(keys) > shown:
            left_out[keys[shown - 1] % _NUMBERS] = len(keys) - shown
    page = [*sorted(first), *(sorted(later) if len(first) < end else ())][query.offset : end]
    return Selection([one % _NUMBERS for one in page], int(best[0][2]), int(best[0][3]), left_out) if best else _NOTHING
