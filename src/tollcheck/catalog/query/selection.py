"""Which rows answer a query, and in what order."""

import json
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, String, Table, case, cast, func, select, true

from tollcheck.catalog.query.filters import matching, narrowest_table, order_of, sort_key
from tollcheck.catalog.query.pasted import recognise
from tollcheck.catalog.records import ROWS_PER_SELLER, Query, Sort, WordsHeld
from tollcheck.chains.networks import find_network
from tollcheck.db.facets.counts import Facet, Label, count_of, counts_of
from tollcheck.db.facets.tables import facets
from tollcheck.db.facets.wallets import wallet_key
from tollcheck.db.search.full_text import TermSearch, rarest_term
from tollcheck.db.search.terms import search_terms

_MAX_WORDS_COMBINED = 6
_MAX_WORDS_COUNTED = 40
_RAREST_WORD_GAIN = 2
_NUMBERS = 2**31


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
        if query.search.strip():
            return _by_words(connection, query)
        table = narrowest_table(query)
        return _page(connection, query, table, table.c.listed)
    if pasted.destination and pasted.destination.kind == "wallet" and not query.pay_to:
        return select_rows(connection, replace(query, search="", pay_to=pasted.destination.key))
    # At one endpoint the worst row counts, even once it is delisted.
    if pasted.is_endpoint and query.sort is Sort.DEFAULT:
        query = replace(query, sort=Sort.SCORE_ASC)
    with_delisted = pasted.is_endpoint and not query.discoverable
    return _page(connection, query, facets, pasted.rows if with_delisted else pasted.rows & facets.c.listed)


def _page(connection: Connection, query: Query, table: Table, condition: ColumnElement[bool]) -> Selection:
    rows, key = matching(connection, query, table).where(condition), sort_key(query, table)
    if query.q or query.seller or query.search:
        return _in_one_scan(connection, rows.add_columns(key.label("key")), query)
    total = _stored_total(connection, query)
    if total is None:
        total = connection.execute(rows.with_only_columns(func.count())).scalar_one()
    if query.offset >= total:
        return Selection([], total, total, {})
    page = rows.order_by(*order_of(query.sort, key, table.c.number)).offset(query.offset)
    return Selection(list(connection.scalars(page.limit(min(query.limit, total - query.offset)))), total, total, {})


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


def _in_one_scan(connection: Connection, rows: Select[Any], query: Query) -> Selection:
    """Finds the rows first and then sorts them, where a walk along the order's own index would test every row."""
    found = rows.cte("found").prefix_with("MATERIALIZED")
    counted = select(func.count().label("total")).select_from(found).subquery()
    in_order = select(found).order_by(*order_of(query.sort, found.c.key, found.c.number))
    page = in_order.offset(query.offset).limit(query.limit).subquery()
    both = select(counted.c.total, page.c.number).outerjoin_from(counted, page, true())
    shown = connection.execute(both.order_by(*order_of(query.sort, page.c.key, page.c.number))).all()
    return Selection([row.number for row in shown if row.number is not None], shown[0].total, shown[0].total, {})


def _by_words(connection: Connection, query: Query) -> Selection:
    """The rows that hold every word, or else those that hold the most."""
    words, preferred = search_terms(query.search)

    def rows_of(search: TermSearch) -> Select[Any]:
        return search.narrow(matching(connection, query, search.table).where(search.table.c.listed))

    def ranked(search: TermSearch, *conditions: ColumnElement[bool], rarest: str = "") -> Selection:
        table = search.table
        rank: ColumnElement[int] = -table.c.weight * (len(preferred) + 2 * search.held(preferred))
        if rarest:
            rank *= 1 + _RAREST_WORD_GAIN * search.held([rarest])
        if query.sort is not Sort.DEFAULT:
            rank = func.row_number().over(order_by=order_of(query.sort, sort_key(query, table), table.c.number))
        # As one integer, its rank and then its number, a match is quickest to fetch and to sort.
        key = cast(rank, BigInteger) * _NUMBERS + table.c.number
        matches = rows_of(search).where(*conditions).with_only_columns(key.label("key"), table.c.seller)
        return _spread_over_sellers(connection, matches, query)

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


def _spread_over_sellers(connection: Connection, matches: Select[int, str], query: Query) -> Selection:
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
    for domain, joined, _, _ in best:
        keys = sorted(json.loads(f"[{joined}]"))
        shown = most if domain else len(keys)
        first += keys[:shown]
        if not query.per_seller:
            later += keys[shown:]
        elif len(keys) > shown:
            left_out[keys[shown - 1] % _NUMBERS] = len(keys) - shown
    page = [*sorted(first), *(sorted(later) if len(first) < end else ())][query.offset : end]
    return Selection([one % _NUMBERS for one in page], int(best[0][2]), int(best[0][3]), left_out) if best else _NOTHING
