"""Every question that the API, the pages and the commands ask of the store. Nothing here writes."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from sqlalchemy import select, text

from tollcheck.catalog.details import change_from, details_of, history_of, stored_result
from tollcheck.catalog.facets import Facets
from tollcheck.catalog.query.index import state_of
from tollcheck.catalog.query.pasted import domain_in, recognise
from tollcheck.catalog.query.selection import filter_of, network_of, select_rows
from tollcheck.catalog.query.sellers import seller_page, sellers_named, wallet_named
from tollcheck.catalog.query.shared_index import SharedIndex
from tollcheck.catalog.query.small_reads import rows_in_order
from tollcheck.catalog.records import (
    Change,
    Destination,
    Detail,
    DiscoveryRow,
    FeedItem,
    Field,
    LazyPage,
    ListRow,
    Overview,
    Page,
    Query,
    SourceStatus,
)
from tollcheck.catalog.routes import route_key
from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet
from tollcheck.catalog.sync.attempts import source_statuses
from tollcheck.catalog.wallets import wallet_key
from tollcheck.chains.tokens import format_usd
from tollcheck.db.store import Store
from tollcheck.db.tables import IS_DECIDING_ENTRY, changes, entries, listings, sources
from tollcheck.listing.shapes import Surface

_ID = re.compile(r"[0-9a-f]{32}")
_ROWS_PER_FETCH = 500
# Each reply in progress holds this many, and one can be 16 KB.
_CHANGES_PER_READ = 8
_LIST_COLUMNS = select(*listings.c["facets", "description", "withheld", "seller"], sources.c.name).join_from(
    listings, sources, sources.c.id == listings.c.source_id
)
_DISCOVERY_COLUMNS = select(*listings.c["facets", "seller"]).join_from(listings, entries, IS_DECIDING_ENTRY)


class Catalog:
    """Keep one for as long as the store is open: the first list builds an index. Threads may share it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._index = SharedIndex(store)

    def version(self) -> str:
        """Changes whenever a row does. It tags a streamed reply, whose body cannot be digested in advance."""
        with self.store.read() as connection:
            instance, revision = state_of(connection)
        return f"{instance[:12]}-{revision}"

    def sources(self, surface: Surface | None = None) -> list[SourceStatus]:
        """With a surface, those behind its list: any that decides one of its rows, or that has given no row yet.

        A sync's state and progress can change while `version` stays.
        """
        statuses = source_statuses(self.store)
        if surface is None:
            return statuses
        with self._index.current() as (index, _):
            deciding = index.surfaces_by_source()
        return [
            one for one in statuses if (surface in deciding[one.id] if one.id in deciding else not one.last_complete_at)
        ]

    def last_complete_sync(self, surface: Surface = "x402") -> str | None:
        """The age of a list: that of its oldest source. Each row's own is in its `Detail.source`."""
        return min(filter(None, (source.last_complete_at for source in self.sources(surface))), default=None)

    def search(self, query: Query) -> Page[ListRow]:
        page = self.search_lazily(query)
        return Page(list(page.rows), page.total)

    def search_lazily(self, query: Query) -> LazyPage[ListRow]:
        with self._index.current() as (index, connection):
            selection = select_rows(index, connection, query)

        def rows() -> Iterator[ListRow]:
            fits, network = filter_of(query), network_of(query)
            for row in rows_in_order(self.store, _LIST_COLUMNS, listings.c.result, selection.numbers):
                if fits(facets := Facets.from_json(row.facets)):
                    usd = facets.price_on(network)
                    yield ListRow(
                        result=stored_result(row.large),
                        description=row.description,
                        withheld=row.withheld,
                        source=row.name,
                        seller=row.seller,
                        price_usd=None if usd is None else format_usd(usd),
                        more_from_seller=selection.left_out.get(row.number, 0),
                    )

        return LazyPage(rows(), selection.total)

    def discoverable(self, query: Query) -> LazyPage[DiscoveryRow]:
        """Of the listings that the discovery routes serve."""
        query = replace(query, surface="x402", discoverable=True)
        with self._index.current() as (index, connection):
            selection = select_rows(index, connection, query)
        fits = filter_of(query)
        rows = (
            DiscoveryRow(row.large, row.seller, selection.left_out.get(row.number, 0))
            for row in rows_in_order(self.store, _DISCOVERY_COLUMNS, entries.c.packed, selection.numbers)
            if fits(Facets.from_json(row.facets))
        )
        return LazyPage(rows, selection.total)

    def destination(self, pasted: str) -> Destination | None:
        """The page of a URL, host or wallet that the catalog holds."""
        with self._index.current() as (index, connection):
            match = recognise(index, connection, pasted)
        return match.destination if match else None

    def overview(self, surface: Surface) -> Overview:
        with self._index.current() as (index, _):
            return index.overview(surface)

    def totals(self) -> dict[Surface, int]:
        """How many rows of each surface are not delisted."""
        with self._index.current() as (index, _):
            return {"mcp": index.overview("mcp").read, "x402": index.overview("x402").read}

    def sellers(
        self,
        q: str = "",
        sort: SellerSort = SellerSort.LISTINGS,
        offset: int = 0,
        limit: int = 50,
        *,
        with_wallets: bool = True,
    ) -> Page[Seller]:
        """Those that list something now, and whose domain holds `q`. Their wallets cost a query each."""
        with self._index.current() as (index, connection):
            return seller_page(index, connection, q, sort, offset, limit, with_wallets)

    def seller(self, domain: str) -> Seller | None:
        """By its domain, or any host or URL under it. One whose rows are all delisted too."""
        domain = domain_in(domain)
        with self._index.current() as (index, connection):
            return sellers_named(index, connection, [domain])[0] if domain in index.sellers else None

    def wallet(self, address: str) -> Wallet | None:
        """In any letter case."""
        with self._index.current() as (index, connection):
            return wallet_named(index, connection, address)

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
        with self.store.read() as connection:
            row = connection.execute(select(listings).where(listings.c.id == listing_id)).first()
            while row and row.replaced_by:
                row = connection.execute(select(listings).where(listings.c.id == row.replaced_by)).first()
            if row is None:
                return None
            return details_of(
                connection,
                [row],
                with_listings=with_listings,
                history_limit=history_limit,
                history_before=history_before,
            )[0]

    def history(self, detail: Detail) -> Iterator[Change]:
        """The changes that `detail` holds and all older ones, read a few at a time."""
        yield from detail.history
        before = detail.history_next
        while before is not None:
            with self.store.read() as connection:
                rows = connection.execute(history_of([detail.result.id], before).limit(_CHANGES_PER_READ)).all()
            yield from (change_from(row, detail.withheld) for row in rows)
            before = rows[-1].number if len(rows) == _CHANGES_PER_READ else None

    def find(self, id_or_url: str) -> list[Detail]:
        """The row with this id, or the rows with exactly this URL: one for each method and tool.

        A URL that has moved gives its present rows.
        """
        if detail := self.get(id_or_url):
            return [detail]
        at_url = select(listings).where(listings.c.route_key == route_key(id_or_url), listings.c.url == id_or_url)
        with self.store.read() as connection:
            rows = connection.execute(at_url.order_by(listings.c.number)).all()
            if present := [row for row in rows if not row.replaced_by]:
                return details_of(connection, present, with_listings=True)
        moved = filter(None, (self.get(row.id) for row in rows))
        return list({detail.result.id: detail for detail in moved}.values())

    def everything(self) -> Iterator[Detail]:
        """Every row of one moment, hidden ones too, in bounded memory and without the listings' own text."""
        rows = select(listings).where(listings.c.replaced_by.is_(None)).order_by(listings.c.number)
        with self.store.read() as connection:
            for batch in connection.execute(rows.execution_options(yield_per=_ROWS_PER_FETCH)).partitions():
                yield from details_of(connection, batch, with_listings=False)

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
            with self._index.current() as (index, _):
                wallet = index.wallets.get(wallet_key(pay_to))
                numbers = ",".join(map(str, sorted(wallet.listed))) if wallet else ""
            # Written into the statement, since PostgreSQL takes only 65,535 parameters.
            feed = feed.where(text(f"listings.number IN ({numbers or 'NULL'})"))
        if before is not None:
            feed = feed.where(changes.c.number < max(0, min(before, 2**62)))
        with self.store.read() as connection:
            rows = connection.execute(feed.order_by(changes.c.number.desc()).limit(limit)).all()
        return [FeedItem(change_from(row, row.withheld), stored_result(row.result)) for row in rows]

    def all_changes(self, *, surface: Surface, fields: Collection[Field], worsened_only: bool) -> Iterator[FeedItem]:
        """As `changes`, to the end and with test networks."""
        page_before = partial(
            self.changes,
            surface=surface,
            fields=fields,
            worsened_only=worsened_only,
            with_testnets=True,
            limit=_ROWS_PER_FETCH,
        )
        before = None
        while page := page_before(before=before):
            yield from page
            before = page[-1].change.number
