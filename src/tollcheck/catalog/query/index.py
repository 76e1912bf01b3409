"""What rows are filtered, counted and sorted by, held in memory and topped up from the rows that changed.

The database finds words. It is too slow for a literal substring, or for an exact total under several filters:
docs/search.md has the figures.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from tollcheck.catalog.facets import Facets, search_form
from tollcheck.catalog.query.overview import overview_of
from tollcheck.catalog.records import Overview, Sort
from tollcheck.catalog.wallets import NamedWallets, named_wallets, wallet_key
from tollcheck.db.tables import catalog_state, listings
from tollcheck.listing.shapes import Surface
from tollcheck.result import Decision

# The rest of a longer text is searched in the database, so that huge listings cannot fill the memory.
_MAX_HELD_TEXT_BYTES = 4096
_ROWS_PER_FETCH = 2000
_MAX_HELD_ORDERS = 6
_CHANGED_ROWS = select(
    *listings.c["number", "facets", "source_id", "seller", "host", "first_seen_at", "wallets"],
    func.substr(listings.c.search_text, 1, _MAX_HELD_TEXT_BYTES).label("text"),
    listings.c.delisted_at.is_not(None) & listings.c.replaced_by.is_(None),
).execution_options(yield_per=_ROWS_PER_FETCH)


class RowOrigin(NamedTuple):
    host: str
    first_seen_at: str
    wallets: NamedWallets
    is_delisted: bool


@dataclass(slots=True)
class SellerRows:
    first_seen_at: str
    listed: set[int] = field(default_factory=set)
    delisted: int = 0
    flagged: int = 0
    tally: Any = None
    """sellers.py keeps its sums here, until one of the rows changes."""


@dataclass(slots=True)
class WalletRows:
    address: str
    listed: set[int] = field(default_factory=set)
    sellers: Counter[str] = field(default_factory=Counter)
    """How many of those each seller has."""


class Index:
    """Rows go by their `number`, which starts at 0 and has no gaps. Not safe for two threads at once."""

    def __init__(self) -> None:
        self._start_over("")

    def _start_over(self, instance: str) -> None:
        self._instance = instance
        self._revision = -1
        self.kinds: list[Facets] = []
        self.kind_of_row: list[int] = []
        self.seller_of_row: list[str | None] = []
        self.origin_of_row: list[RowOrigin] = []
        self.texts: list[str] = []
        """Bytes read as Latin-1: as small as bytes, and `in` is twice as fast."""
        self.sellers: dict[str, SellerRows] = {}
        self.wallets: dict[str, WalletRows] = {}
        """By `wallet_key`."""
        self._kind_numbers: dict[tuple[str, int], int] = {}
        self._counts: defaultdict[int, int] = defaultdict(int)
        self._cut_texts: set[int] = set()
        self._orders: dict[tuple[Sort, str | None], list[int]] = {}
        self._overviews: dict[Surface, Overview] = {}

    def catch_up(self, connection: Connection) -> None:
        instance, revision = connection.execute(select(*catalog_state.c["instance", "revision"])).one()
        if instance != self._instance or revision < self._revision:  # A backup was restored.
            self._start_over(instance)
        if revision == self._revision:
            return
        for row in connection.execute(_CHANGED_ROWS.where(listings.c.revision > self._revision)):
            self._put(row)
        self._revision = revision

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

    def allowed_among(self, numbers: Iterable[int], allowed: list[bool]) -> Iterator[int]:
        kind_of_row = self.kind_of_row
        return (number for number in numbers if allowed[kind_of_row[number]])

    def holding(self, connection: Connection, q: str, allowed: list[bool]) -> list[bool]:
        """For each row, whether it is allowed and holds this literal text."""
        needle = search_form([q])
        held = needle.decode("latin-1")
        matches = [allowed[kind] and held in text for kind, text in zip(self.kind_of_row, self.texts, strict=True)]
        unsure = (number for number in self.allowed_among(self._cut_texts, allowed) if not matches[number])
        while numbers := list(islice(unsure, 50)):
            whole_texts = select(listings.c.number, listings.c.search_text).where(listings.c.number.in_(numbers))
            for number, text in connection.execute(whole_texts):
                matches[number] = needle in text
        return matches

    def order(self, sort: Sort, network: str | None) -> Iterable[int]:
        """Of all rows. Ties keep the default order, so that pages never overlap."""
        numbers = range(len(self.texts))
        if sort is Sort.DEFAULT:
            return numbers
        name = sort, network if sort is Sort.PRICE else None
        if name not in self._orders:
            if len(self._orders) >= _MAX_HELD_ORDERS:
                self._orders.clear()
            self._orders[name] = sorted(numbers, key=self._sort_key(*name))
        return self._orders[name]

    def _sort_key(self, sort: Sort, network: str | None) -> Callable[[int], str | int]:
        if sort is Sort.NAME:
            return self.texts.__getitem__
        if sort is Sort.PRICE:
            prices = [Decimal("inf") if (usd := facets.price_on(network)) is None else usd for facets in self.kinds]
            rank_of = {price: rank for rank, price in enumerate(sorted(set(prices)))}
            ranks = [rank_of[price] for price in prices]
        else:
            ranks = [facets.score if sort is Sort.SCORE_ASC else -facets.score for facets in self.kinds]
        return [ranks[kind] for kind in self.kind_of_row].__getitem__

    def _put(self, row: Sequence[Any]) -> None:
        number, facets, source_id, seller, host, first_seen_at, wallets, text, is_delisted = row
        kind = self._kind_numbers.get((facets, source_id))
        if kind is None:
            self.kinds.append(Facets.from_json(facets))
            kind = self._kind_numbers[facets, source_id] = len(self.kinds) - 1
        origin = RowOrigin(sys.intern(host or ""), sys.intern(first_seen_at), named_wallets(wallets), is_delisted)
        while len(self.texts) <= number:  # Rows come in any order, so this makes room for those still to come.
            self.texts.append("")
            self.kind_of_row.append(kind)
            self.seller_of_row.append(None)
            self.origin_of_row.append(origin._replace(wallets=()))
            self._counts[kind] += 1
        self._count(number, -1)
        self.kind_of_row[number], self.origin_of_row[number] = kind, origin
        self.seller_of_row[number] = seller and sys.intern(seller)
        self._count(number, 1)
        self.texts[number] = text.decode("latin-1")
        if len(text) == _MAX_HELD_TEXT_BYTES:
            self._cut_texts.add(number)
        self._orders.clear()
        self._overviews.clear()

    def _count(self, number: int, step: int) -> None:
        """Adds a row to the sums with a step of 1, and takes it out with -1."""
        self._counts[self.kind_of_row[number]] += step
        facets, origin = self.kinds[self.kind_of_row[number]], self.origin_of_row[number]
        domain = self.seller_of_row[number]
        enter = set.add if step > 0 else set.discard
        if domain:
            seller = self.sellers.get(domain) or self.sellers.setdefault(domain, SellerRows(origin.first_seen_at))
            seller.first_seen_at, seller.tally = min(seller.first_seen_at, origin.first_seen_at), None
            seller.delisted += step * origin.is_delisted
            if facets.listed:
                enter(seller.listed, number)
                seller.flagged += step * (facets.decision is not Decision.SAFE)
        for key, address in {wallet_key(address): address for address, _ in origin.wallets}.items():
            wallet = self.wallets.get(key) or self.wallets.setdefault(key, WalletRows(address))
            if facets.listed:
                enter(wallet.listed, number)
                if domain:
                    wallet.sellers[domain] += step
                    if not wallet.sellers[domain]:
                        del wallet.sellers[domain]
