"""Which rows answer a query, and in what order."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, compress, islice
from typing import NamedTuple

from sqlalchemy import Connection

from tollcheck.catalog.facets import Facets
from tollcheck.catalog.query.index import Index
from tollcheck.catalog.query.pasted import domain_in, recognise
from tollcheck.catalog.records import ROWS_PER_SELLER, Query, Sort
from tollcheck.catalog.wallets import wallet_key
from tollcheck.chains.networks import find_network
from tollcheck.db.search.full_text import rows_holding
from tollcheck.db.search.terms import search_terms


class Selection(NamedTuple):
    numbers: list[int]
    """The page that was asked for."""
    total: int
    left_out: dict[int, int]
    """By the last row shown of a seller, how many of its matches `per_seller` leaves out."""


def network_of(query: Query) -> str | None:
    return find_network(query.network).id if query.network else None


def filter_of(query: Query) -> Callable[[Facets], bool]:
    network = network_of(query)
    with_testnets = bool(query.q or query.search or query.seller or query.pay_to) or query.rule == "testnet-only"

    def is_priced_right(row: Facets) -> bool:
        usd, most, floor = row.price_on(network), query.max_price_usd, query.price_above_usd
        if usd is None:
            return most is None and floor is None
        return not query.unpriced and (most is None or usd <= most) and (floor is None or usd > floor)

    return lambda row: (
        row.listed
        and row.surface == query.surface
        and (with_testnets or not row.testnet_only)
        and query.decision in (None, row.decision)
        and (query.severity is None or query.severity in row.severities)
        and (query.rule is None or query.rule in row.rules)
        and (network is None or network in row.networks)
        and query.live_state in (None, row.live_state)
        and (not query.discoverable or row.discoverable_as is not None)
        and query.kind in (None, row.discoverable_as)
        and (query.scheme is None or query.scheme in row.schemes)
        and all(extension in row.extensions for extension in query.extensions)
        and is_priced_right(row)
    )


def select_rows(index: Index, connection: Connection, query: Query) -> Selection:
    allowed = list(map(filter_of(query), index.kinds))
    if not any(allowed):
        return Selection([], 0, {})
    if query.search.strip() or query.seller or query.pay_to:
        return _select_among_few(index, connection, query, allowed)
    order = index.order(query.sort, network_of(query))
    if not query.q:
        return _page(index.allowed_among(order, allowed), index.count(allowed), query)
    matches = index.holding(connection, query.q, allowed)
    ordered = compress(order, matches) if query.sort is Sort.DEFAULT else filter(matches.__getitem__, order)
    return _page(ordered, matches.count(True), query)


def _select_among_few(index: Index, connection: Connection, query: Query, allowed: list[bool]) -> Selection:
    """A seller, a wallet or words name the candidates, so no step has to look at every row."""
    candidates: list[Collection[int]] = []
    if query.seller:
        seller = index.sellers.get(domain_in(query.seller))
        candidates.append(seller.listed if seller else ())
    if query.pay_to:
        wallet = index.wallets.get(wallet_key(query.pay_to))
        candidates.append(wallet.listed if wallet else ())
    if pasted := recognise(index, connection, query.search):
        candidates.append(pasted.numbers)
    names_one_party = bool(candidates)
    terms = found = None
    if query.search.strip() and not pasted:
        terms = search_terms(query.search)
        found = rows_holding(connection, terms)
        candidates.append(found.numbers)
    first, *others = candidates
    numbers = sorted(index.allowed_among(set(first).intersection(*others) if others else first, allowed))
    if query.q:
        numbers = list(filter(index.holding(connection, query.q, allowed).__getitem__, numbers))

    if query.sort is not Sort.DEFAULT:
        numbers = index.in_order(numbers, query.sort, network_of(query))
    elif terms and found:
        _rank(index, numbers, Counter(found.preferred), len(terms.preferred))
    if names_one_party or not (query.per_seller or query.sort is Sort.DEFAULT):
        return _page(numbers, len(numbers), query)
    return _spread_over_sellers(index, numbers, query)


def _rank(index: Index, numbers: list[int], preferred_held: Counter[int], preferred: int) -> None:
    """Sorts them, the best match first."""
    scores = index.weight_of_row.copy()
    for number, held in preferred_held.items():
        scores[number] *= 1 + 2 * held / preferred
    numbers.sort(key=scores.__getitem__, reverse=True)


def _spread_over_sellers(index: Index, numbers: list[int], query: Query) -> Selection:
    """A seller's rows past its first few are left out under `per_seller`. Otherwise they follow everyone else's."""
    most, seller_of_row = query.per_seller or ROWS_PER_SELLER, index.seller_of_row
    later: list[int] = []
    last_shown: list[int] = []

    def first_few() -> Iterator[int]:
        met: dict[str | None, int] = {}
        for number in numbers:
            seller = seller_of_row[number]
            count = met[seller] = met.get(seller, 0) + 1
            if count > most and seller:
                later.append(number)
                continue
            if count == most and seller:
                last_shown.append(number)
            yield number

    if not query.per_seller:
        return _page(chain(first_few(), later), len(numbers), query)
    matches = Counter(map(seller_of_row.__getitem__, numbers))
    total = sum(min(count, most) if seller else count for seller, count in matches.items())
    page = _page(first_few(), total, query)
    return page._replace(left_out={number: matches[seller_of_row[number]] - most for number in last_shown})


def _page(ordered: Iterable[int], total: int, query: Query) -> Selection:
    start = min(query.offset, total)
    return Selection(list(islice(ordered, start, min(start + query.limit, total))), total, {})
