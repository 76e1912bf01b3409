"""Every question that the API, the pages and the commands ask of the store. Nothing here writes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import CompoundSelect, Connection, select

from tollcheck.catalog.query.details import WHOLE_ROWS, change_from, details_of, stored_result, with_its_listings
from tollcheck.catalog.query.pasted import domain_in, recognise, rows_named
from tollcheck.catalog.query.selection import select_rows
from tollcheck.catalog.query.sellers import (
    WALLETS_SHOWN,
    overview_from,
    seller_page,
    sellers_from,
    wallet_counts,
    wallet_named,
    wallet_uses,
)
from tollcheck.catalog.records import (
    Destination,
    Detail,
    DiscoveryRow,
    FeedItem,
    Field,
    ListRow,
    Overview,
    Page,
    Query,
    SourceStatus,
)
from tollcheck.catalog.rows.editing import in_batches
from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet, WalletUse
from tollcheck.catalog.sync.attempts import source_statuses
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.db.facets.counts import Facet, counts_of
from tollcheck.db.facets.record import wallet_key
from tollcheck.db.facets.tables import facets, listing_networks, listing_wallets, sellers
from tollcheck.db.store import Store
from tollcheck.db.tables import IS_DECIDING_ENTRY, changes, entries, former_wallets, is_among, listings, sources
from tollcheck.db.time_limit import read_within
from tollcheck.listing.shapes import Surface

_ID = re.compile(r"[0-9a-f]{32}")
_ROWS_PER_FETCH = 500
# A listing can hold 1 MiB.
_LISTINGS_PER_READ = 25
_SURFACES: tuple[Surface, ...] = ("mcp", "x402")
_FACETED = facets.join(listings, listings.c.number == facets.c.number)
_LIST_ROWS = select(
    *facets.c["number", "highest_usd", "listed"],
    *listings.c["result", "description", "withheld", "seller"],
    sources.c.name,
).join_from(_FACETED, sources, sources.c.id == listings.c.source_id)
_DISCOVERY_ROWS = (
    select(facets.c.number, entries.c.packed, listings.c.seller)
    .join_from(_FACETED, entries, IS_DECIDING_ENTRY)
    .where(facets.c.listed, facets.c.discoverable_as.is_not(None))
)


class Catalog:
    """It holds nothing of the store, and threads may share it. A read past the time limit raises QueryTimeout."""

    def __init__(self, store: Store, time_limit_seconds: float = 600) -> None:
        self.store = store
        self._time_limit_seconds = time_limit_seconds

    def _read(self) -> AbstractContextManager[Connection]:
        return read_within(self.store, self._time_limit_seconds)

    def sources(self) -> list[SourceStatus]:
        return source_statuses(self.store)

    def behind_each_list(self, statuses: list[SourceStatus]) -> dict[Surface, list[SourceStatus]]:
        """Those of the sources that decide one of its rows, or that have given no row yet."""
        deciding = {surface: set(map(int, counts)) for surface, counts in self._by_surface(Facet.SOURCE).items()}
        anywhere = set().union(*deciding.values())
        return {
            surface: [one for one in statuses if one.id in here or not (one.id in anywhere or one.last_complete_at)]
            for surface, here in deciding.items()
        }

    def last_complete_sync(self, surface: Surface = "x402") -> str | None:
        """The age of a list: that of its oldest source. Each row's own is in its `Detail.source`."""
        behind = self.behind_each_list(self.sources())[surface]
        return min(filter(None, (source.last_complete_at for source in behind)), default=None)

    def totals(self) -> dict[Surface, int]:
        """How many rows of each surface are not delisted."""
        return {surface: counts["listed"] for surface, counts in self._by_surface(Facet.STATUS).items()}

    def _by_surface(self, facet: Facet) -> dict[Surface, Counter[str]]:
        with self._read() as connection:
            counts = counts_of(connection, "surface", _SURFACES, [facet])
        return {surface: counts[surface][facet] for surface in _SURFACES}

    def search(self, query: Query) -> Page[list[ListRow]]:
        with self._read() as connection:
            page = select_rows(connection, query)
            price: Any = facets.c.price_usd
            if query.network:
                on_network = select(listing_networks.c.price_usd).filter_by(network=find_network(query.network).id)
                price = on_network.where(listing_networks.c.number == facets.c.number).scalar_subquery()
            shown = _LIST_ROWS.add_columns(price.label("price")).where(is_among(connection, facets.c.number, page.rows))
            found = {row.number: row for row in connection.execute(shown).all()}
        rows = [
            ListRow(
                result=stored_result(row.result),
                description=row.description,
                withheld=row.withheld,
                source=row.name,
                seller=row.seller,
                price_usd=None if row.price is None else format_usd(row.price),
                highest_usd=format_usd(row.highest_usd) if (row.highest_usd or 0) > (row.price or 0) else None,
                delisted=not row.listed,
                more_from_seller=page.rows[row.number],
            )
            for row in map(found.__getitem__, page.rows)
        ]
        return Page(rows, page.total, page.pageable, page.words)

    def discoverable(self, query: Query) -> Page[Iterator[DiscoveryRow]]:
        """Of those that the discovery routes serve. Rows are read as they are taken, if they still pass by then."""
        with self._read() as connection:
            page = select_rows(connection, replace(query, surface="x402", discoverable=True))

        def rows() -> Iterator[DiscoveryRow]:
            for numbers in in_batches(page.rows, _LISTINGS_PER_READ):
                with self._read() as connection:
                    found = connection.execute(_DISCOVERY_ROWS.where(facets.c.number.in_(numbers))).all()
                for number, packed, seller in sorted(found, key=lambda row: numbers.index(row.number)):
                    yield DiscoveryRow(packed, seller, page.rows[number])

        return Page(rows(), page.total, page.pageable, page.words)

    def destination(self, pasted: str) -> Destination | None:
        """The page of a URL, host or wallet that the catalog holds."""
        with self._read() as connection:
            match = recognise(connection, pasted)
        return match.destination if match else None

    def overview(self, surface: Surface) -> Overview:
        with self._read() as connection:
            return overview_from(counts_of(connection, "surface", [surface])[surface])

    def sellers(
        self,
        q: str = "",
        sort: SellerSort = SellerSort.LISTINGS,
        offset: int = 0,
        limit: int = 50,
        wallets: int = WALLETS_SHOWN,
    ) -> Page[list[Seller]]:
        """Those that list something now, and whose domain holds `q`. Each comes with so many of its wallets."""
        with self._read() as connection:
            return seller_page(connection, q, sort, offset, limit, wallets)

    def seller(self, domain: str) -> Seller | None:
        """By its domain, or any host or URL under it. One whose rows are all delisted too."""
        with self._read() as connection:
            rows = connection.execute(select(sellers).where(sellers.c.domain == domain_in(domain))).all()
            return sellers_from(connection, rows, WALLETS_SHOWN)[0] if rows else None

    def seller_wallets(self, domain: str, offset: int = 0, limit: int = 50) -> Page[list[WalletUse]]:
        """Those that it names most first."""
        with self._read() as connection:
            seller = domain_in(domain)
            total = wallet_counts(connection, [seller])[seller]
            return Page(wallet_uses(connection, [seller], min(offset, total), min(limit, total))[seller], total, total)

    def wallet(self, address: str) -> Wallet | None:
        """In any letter case."""
        with self._read() as connection:
            return wallet_named(connection, address)

    def get(
        self,
        listing_id: str,
        *,
        history_limit: int | None = None,
        history_before: int | None = None,
        with_listings: bool = True,
    ) -> Detail | None:
        """Delisted rows too. The id that a URL had before it changed method leads to its present row."""
        if not _ID.fullmatch(listing_id):
            return None
        with self._read() as connection:
            row = connection.execute(WHOLE_ROWS.where(listings.c.id == listing_id)).first()
            while row and row.replaced_by:
                row = connection.execute(WHOLE_ROWS.where(listings.c.id == row.replaced_by)).first()
            if row is None:
                return None
            [detail] = details_of(connection, [row], history_limit, history_before)
            return with_its_listings(connection, row, detail) if with_listings else detail

    def find(self, id_or_url: str) -> list[Detail]:
        """The row with this id, or the rows at this URL's endpoint, delisted ones too."""
        if detail := self.get(id_or_url):
            return [detail]
        with self._read() as connection:
            named = rows_named(connection, id_or_url)
        return list(filter(None, (self.get(row.id) for row in sorted(named))))

    def everything(self) -> Iterator[Detail]:
        """Every row of one moment, hidden ones too, in bounded memory and without the listings' own text."""
        rows = WHOLE_ROWS.where(listings.c.replaced_by.is_(None)).order_by(listings.c.number)
        with self.store.read() as connection:
            for batch in connection.execute(rows.execution_options(yield_per=_ROWS_PER_FETCH)).partitions():
                yield from details_of(connection, batch)

    def changes(
        self,
        *,
        surface: Surface | None = "x402",
        fields: Collection[Field] = (),
        worsened_only: bool = False,
        with_testnets: bool = False,
        seller: str | None = None,
        pay_to: str | None = None,
        before: int | None = None,
        limit: int = 50,
    ) -> list[FeedItem]:
        """Newest first. For the next page, give the last change's `number` as `before`."""
        feed = select(changes, *listings.c["result", "withheld"]).join(listings, listings.c.id == changes.c.listing_id)
        if surface:
            feed = feed.where(listings.c.surface == surface)
        if fields:
            feed = feed.where(changes.c.field.in_(list(map(str, fields))))
        if worsened_only:
            feed = feed.where(changes.c.worsened)
        if not with_testnets:
            feed = feed.where(~listings.c.testnet_only | changes.c.was_on_mainnet)
        if seller:
            # Two indexes answer this alone, where a plain filter would read each of the seller's rows.
            own, changed = listings.alias(), changes.alias()
            of_seller = select(changed.c.number).join(own, own.c.id == changed.c.listing_id)
            feed = feed.where(changes.c.number.in_(of_seller.where(own.c.seller == domain_in(seller))))
        if pay_to:
            feed = feed.where(changes.c.number.in_(_changes_of_wallet(wallet_key(pay_to))))
        if before is not None:
            feed = feed.where(changes.c.number < max(0, min(before, 2**62)))
        with self._read() as connection:
            rows = connection.execute(feed.order_by(changes.c.number.desc()).limit(limit)).all()
        return [FeedItem(change_from(row, row.withheld), stored_result(row.result)) for row in rows]

    def all_changes(self, *, surface: Surface, fields: Collection[Field], worsened_only: bool) -> Iterator[FeedItem]:
        """As `changes`, to the end and with test networks."""
        page_of = partial(self.changes, surface=surface, fields=fields, worsened_only=worsened_only, with_testnets=True)
        before = None
        while page := page_of(before=before, limit=_ROWS_PER_FETCH):
            yield from page
            before = page[-1].change.number


def _changes_of_wallet(wallet: str) -> CompoundSelect[Any]:
    """Of the listings that name it, and of those that once did, up to the change that replaced it."""
    changed = changes.alias()
    now = select(changed.c.number).join(listing_wallets, listing_wallets.c.listing_id == changed.c.listing_id)
    once = select(changed.c.number).join(former_wallets, former_wallets.c.listing_id == changed.c.listing_id)
    once = once.where(former_wallets.c.wallet == wallet, changed.c.number <= former_wallets.c.last_change)
    return now.where(listing_wallets.c.wallet == wallet).union_all(once)
