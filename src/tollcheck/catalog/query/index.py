"""What rows are filtered, counted and sorted by, held in memory and topped up from the rows that changed.

The database finds words. docs/search.md says why the rest is here.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import compress, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from tollcheck.catalog.facets import Facets, search_form
from tollcheck.catalog.query.overview import overview_of
from tollcheck.catalog.records import Overview, Sort
from tollcheck.catalog.wallets import NamedWallets, named_wallets
from tollcheck.db.tables import catalog_state, listings
from tollcheck.listing.shapes import Surface
from tollcheck.result import Decision

# The rest of a longer text is searched in the database, so that huge listings cannot fill the memory.
_MAX_HELD_TEXT_BYTES = 4096
_ROWS_PER_FETCH = 2000
_MAX_HELD_ORDERS = 6
# More rows than this are picked out of the order of all rows sooner than they are sorted.
_SHARE_SORTED_APART = 0.2
# A match counts half as much in a text this long, so padding a listing with words costs it rank.
_HALVING_TEXT_BYTES = 2000
_TESTNET_WEIGHT = 0.8
_NO_KIND = -1
_STATE = select(*catalog_state.c["instance", "revision"])
_CHANGED_ROWS = select(
    *listings.c["number", "facets", "source_id", "seller", "host", "first_seen_at", "wallets"],
    func.substr(listings.c.search_text, 1, _MAX_HELD_TEXT_BYTES).label("text"),
    listings.c.delisted_at.is_not(None) & listings.c.replaced_by.is_(None),
).execution_options(yield_per=_ROWS_PER_FETCH)


@dataclass(slots=True)
class SellerRows:
    first_seen_at: str
    listed: set[int] = field(default_factory=set)
    delisted: set[int] = field(default_factory=set)
    flagged: int = 0
    tally: Any = None
    """sellers.py keeps its sums here, until one of the rows changes."""


@dataclass(slots=True)
class WalletRows:
    address: str
    listed: set[int] = field(default_factory=set)
    sellers: Counter[str] = field(default_factory=Counter)
    """How many of those each seller has."""


class StoreState(NamedTuple):
    instance: str
    revision: int


def state_of(connection: Connection) -> StoreState:
    return StoreState(*connection.execute(_STATE).one())


class Index:
    """Rows go by their `number`, which starts at 0 and has no gaps. Threads share it through `SharedIndex`."""

    def __init__(self) -> None:
        self._start_over("")

    def _start_over(self, instance: str) -> None:
        self.state = StoreState(instance, -1)
        self.kinds: list[Facets] = []
        self.kind_of_row: list[int] = []
        self.seller_of_row: list[str | None] = []
        self.host_of_row: list[str] = []
        self.first_seen_of_row: list[str] = []
        self.wallets_of_row: list[NamedWallets] = []
        self.weight_of_row: list[float] = []
        """What a match of words is worth in it."""
        self.sellers: dict[str, SellerRows] = {}
        self.wallets: dict[str, WalletRows] = {}
        """By `wallet_key`."""
        self._kind_numbers: dict[tuple[str, int], int] = {}
        self._counts: defaultdict[int, int] = defaultdict(int)
        # Bytes read as Latin-1: as small as bytes, and `in` is twice as fast.
        self._texts: list[str] = []
        self._cut_texts: set[int] = set()
        self._orders: dict[tuple[Sort, str | None], list[int]] = {}
        self._overviews: dict[Surface, Overview] = {}

    def catch_up(self, connection: Connection, state: StoreState) -> None:
        if state.instance != self.state.instance or state.revision < self.state.revision:  # A backup was restored.
            self._start_over(state.instance)
        for row in connection.execute(_CHANGED_ROWS.where(listings.c.revision > self.state.revision)):
            self._put(row)
        self.state = state

    def overview(self, surface: Surface) -> Overview:
        if surface not in self._overviews:
            counts = ((self.kinds[kind], count) for kind, count in self._counts.items() if count)
            read = [(facets, count) for facets, count in counts if facets.listed and facets.surface == surface]
            self._overviews[surface] = overview_of(read)
        return self._overviews[surface]

    def overview_among(self, numbers: Iterable[int]) -> tuple[Overview, list[Facets]]:
        """Test networks count in it. Also gives the kinds of these rows."""
        counts = Counter(map(self.kind_of_row.__getitem__, numbers))
        read = [(self.kinds[kind], count) for kind, count in counts.items()]
        return overview_of(read, with_testnets=True), [facets for facets, _ in read]

    def surfaces_by_source(self) -> dict[int | None, set[str]]:
        """Of the listed rows that each source decides."""
        surfaces: dict[int | None, set[str]] = {}
        for (_, source_id), kind in self._kind_numbers.items():
            if self._counts[kind] and self.kinds[kind].listed:
                surfaces.setdefault(source_id, set()).add(self.kinds[kind].surface)
        return surfaces

    def count(self, allowed: list[bool]) -> int:
        """`allowed` says of each kind whether its rows are wanted."""
        return sum(count for kind, count in self._counts.items() if allowed[kind])

    def allowed_among(self, numbers: Collection[int], allowed: list[bool]) -> Iterator[int]:
        return compress(numbers, map(allowed.__getitem__, map(self.kind_of_row.__getitem__, numbers)))

    def holding(self, connection: Connection, q: str, allowed: list[bool]) -> list[bool]:
        """For each row, whether it is allowed and holds this literal text."""
        needle = search_form([q])
        held = needle.decode("latin-1")
        matches = [allowed[kind] and held in text for kind, text in zip(self.kind_of_row, self._texts, strict=True)]
        unsure = (number for number in self.allowed_among(self._cut_texts, allowed) if not matches[number])
        while numbers := list(islice(unsure, 50)):
            whole_texts = select(listings.c.number, listings.c.search_text).where(listings.c.number.in_(numbers))
            for number, text in connection.execute(whole_texts):
                matches[number] = needle in text
        return matches

    def order(self, sort: Sort, network: str | None) -> Sequence[int]:
        """Of all rows. Ties keep the default order, so that pages never overlap."""
        numbers = range(len(self._texts))
        if sort is Sort.DEFAULT:
            return numbers
        name = sort, network if sort is Sort.PRICE else None
        if (order := self._orders.get(name)) is None:
            if len(self._orders) >= _MAX_HELD_ORDERS:
                self._orders.clear()
            order = self._orders[name] = sorted(numbers, key=self._sort_key(*name))
        return order

    def in_order(self, numbers: list[int], sort: Sort, network: str | None) -> list[int]:
        """Some rows, which come in the default order."""
        if len(numbers) < len(self._texts) * _SHARE_SORTED_APART:
            return sorted(numbers, key=self._sort_key(sort, network))
        return list(filter(set(numbers).__contains__, self.order(sort, network)))

    def _sort_key(self, sort: Sort, network: str | None) -> Callable[[int], str | int]:
        if sort is Sort.NAME:
            return self._texts.__getitem__
        if sort is Sort.PRICE:
            prices = [Decimal("inf") if (usd := facets.price_on(network)) is None else usd for facets in self.kinds]
            rank_of = {price: rank for rank, price in enumerate(sorted(set(prices)))}
            ranks = [rank_of[price] for price in prices]
        else:
            ranks = [facets.score if sort is Sort.SCORE_ASC else -facets.score for facets in self.kinds]
        return lambda number: ranks[self.kind_of_row[number]]

    def _put(self, row: Sequence[Any]) -> None:
        number, facets, source_id, seller, host, first_seen_at, wallets, text, is_delisted = row
        kind = self._kind_numbers.get((facets, source_id))
        if kind is None:
            self.kinds.append(Facets.from_json(facets))
            kind = self._kind_numbers[facets, source_id] = len(self.kinds) - 1
        if number >= len(self._texts):
            self._make_room(number + 1 - len(self._texts))
        elif self.kind_of_row[number] != _NO_KIND:
            self._take_out(number)
        self.kind_of_row[number] = kind
        self.seller_of_row[number] = seller and sys.intern(seller)
        self.host_of_row[number] = sys.intern(host or "")
        self.first_seen_of_row[number] = sys.intern(first_seen_at)
        self.wallets_of_row[number] = named_wallets(wallets)
        self.weight_of_row[number] = _weight(self.kinds[kind], len(text))
        self._texts[number] = text.decode("latin-1")
        if len(text) == _MAX_HELD_TEXT_BYTES:
            self._cut_texts.add(number)
        self._count_in(number, is_delisted)
        self._orders.clear()
        self._overviews.clear()

    def _make_room(self, rows: int) -> None:
        """Rows come in any order, so this is also for those still to come."""
        self.kind_of_row += [_NO_KIND] * rows
        self.seller_of_row += [None] * rows
        self.wallets_of_row += [()] * rows
        self.weight_of_row += [0] * rows
        for column in self.host_of_row, self.first_seen_of_row, self._texts:
            column += [""] * rows

    def _count_in(self, number: int, is_delisted: bool) -> None:
        kind, domain, seen = self.kind_of_row[number], self.seller_of_row[number], self.first_seen_of_row[number]
        facets = self.kinds[kind]
        self._counts[kind] += 1
        if domain:
            seller = self.sellers.get(domain) or self.sellers.setdefault(domain, SellerRows(seen))
            seller.first_seen_at, seller.tally = min(seller.first_seen_at, seen), None
            if is_delisted:
                seller.delisted.add(number)
            if facets.listed:
                seller.listed.add(number)
                seller.flagged += facets.decision is not Decision.SAFE
        for key, address, _ in self.wallets_of_row[number]:
            wallet = self.wallets.get(key) or self.wallets.setdefault(key, WalletRows(address))
            if facets.listed:
                wallet.listed.add(number)
                if domain:
                    wallet.sellers[domain] += 1

    def _take_out(self, number: int) -> None:
        kind, domain = self.kind_of_row[number], self.seller_of_row[number]
        facets = self.kinds[kind]
        self._counts[kind] -= 1
        if domain:
            seller = self.sellers[domain]
            seller.tally = None
            seller.delisted.discard(number)
            seller.listed.discard(number)
            seller.flagged -= facets.listed and facets.decision is not Decision.SAFE
        for key, _, _ in self.wallets_of_row[number] if facets.listed else ():
            wallet = self.wallets[key]
            wallet.listed.discard(number)
            if domain:
                wallet.sellers[domain] -= 1
                if not wallet.sellers[domain]:
                    del wallet.sellers[domain]


def _weight(facets: Facets, text_bytes: int) -> float:
    """A score of 0 costs a third."""
    return (200 + facets.score) * (_TESTNET_WEIGHT if facets.testnet_only else 1) / (_HALVING_TEXT_BYTES + text_bytes)
