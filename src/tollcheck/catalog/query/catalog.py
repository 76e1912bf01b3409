"""Every question that the API, the pages and the commands ask of the store. Nothing here writes."""

import re
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from tollcheck.catalog.details import change_from, details_of, stored_result
from tollcheck.catalog.facets import Facets
from tollcheck.catalog.query.index import Index
from tollcheck.catalog.records import (
    Detail,
    FeedItem,
    Field,
    ListRow,
    Overview,
    Page,
    Query,
    Sort,
    SourceStatus,
)
from tollcheck.catalog.routes import route_key
from tollcheck.catalog.sync.attempts import source_statuses
from tollcheck.chains.networks import find_network
from tollcheck.db.packing import unpack
from tollcheck.db.store import Store
from tollcheck.db.tables import IS_DECIDING_ENTRY, catalog_state, changes, entries, listings
from tollcheck.listing.shapes import Surface

_ID = re.compile(r"[0-9a-f]{32}")
_ROWS_PER_FETCH = 500


class Catalog:
    """Keep one for as long as the store is open: the first list builds an index. Threads may share it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._index = Index()
        self._index_lock = threading.Lock()

    def version(self) -> str:
        """Changes whenever any answer of this class may."""
        with self.store.read() as connection:
            instance, revision = connection.execute(select(catalog_state)).one()
        return f"{instance[:12]}-{revision}"

    def sources(self) -> list[SourceStatus]:
        """A sync's state and progress can change while `version` stays."""
        return source_statuses(self.store)

    def last_complete_sync(self) -> str | None:
        """Of any source. Each row's own is in its `Detail.source`."""
        return max(filter(None, (source.last_complete_at for source in self.sources())), default=None)

    def search(self, query: Query) -> Page[ListRow]:
        network = find_network(query.network).id if query.network else None

        def wanted(row: Facets) -> bool:
            return (
                row.listed
                and row.surface == query.surface
                and (bool(query.q) or not row.testnet_only)
                and query.decision in (None, row.decision)
                and (query.severity is None or query.severity in row.severities)
                and (network is None or network in row.networks)
                and (
                    query.max_price_usd is None or (row.price_usd is not None and row.price_usd <= query.max_price_usd)
                )
            )

        with self._indexed() as connection:
            page = self._index.find(connection, wanted, query.q, query.sort, query.offset, query.limit)
            rows = _in_order(connection, select(*listings.c["result", "description", "withheld"]), page.rows)
        return Page([ListRow(stored_result(row.result), row.description, row.withheld) for row in rows], page.total)

    def discoverable(
        self, *, offset: int, limit: int, kind: str | None = None, network: str | None = None
    ) -> Page[str]:
        """The JSON text of the listings that /discovery/resources serves. `kind` is their `type`."""
        network_id = find_network(network).id if network else None

        def wanted(row: Facets) -> bool:
            return (
                row.listed
                and row.discoverable_as is not None
                and kind in (None, row.discoverable_as)
                and network_id in (None, *row.networks)
            )

        with self._indexed() as connection:
            page = self._index.find(connection, wanted, "", Sort.DEFAULT, offset, limit)
            rows = _in_order(
                connection, select(entries.c.packed).join_from(listings, entries, IS_DECIDING_ENTRY), page.rows
            )
        return Page([unpack(row.packed).text for row in rows], page.total)

    def overview(self, surface: Surface) -> Overview:
        with self._indexed():
            return self._index.overview(surface)

    def get(self, listing_id: str) -> Detail | None:
        """Delisted rows too. The id that a URL had before it changed method leads to its present row."""
        if not _ID.fullmatch(listing_id):
            return None
        with self.store.read() as connection:
            row = connection.execute(select(listings).where(listings.c.id == listing_id)).first()
            while row and row.replaced_by:
                row = connection.execute(select(listings).where(listings.c.id == row.replaced_by)).first()
            return details_of(connection, [row], with_listings=True)[0] if row else None

    def find(self, id_or_url: str) -> list[Detail]:
        """The row with this id, or the rows with exactly this URL: one for each method and tool."""
        if detail := self.get(id_or_url):
            return [detail]
        key = route_key(id_or_url)
        at_url = select(listings).where(listings.c.route_key == key, listings.c.url == id_or_url)
        with self.store.read() as connection:
            rows = connection.execute(at_url.where(listings.c.replaced_by.is_(None)).order_by(listings.c.number)).all()
            return details_of(connection, rows, with_listings=True)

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

    @contextmanager
    def _indexed(self) -> Iterator[Connection]:
        """The index and the connection show the same moment, so a row always fits the filter that found it."""
        with self._index_lock, self.store.read() as connection:
            self._index.catch_up(connection)
            yield connection


def _in_order(connection: Connection, columns: Select[Any], numbers: list[int]) -> list[Row[Any]]:
    rows: dict[int, Row[Any]] = {}
    for start in range(0, len(numbers), _ROWS_PER_FETCH):
        wanted = listings.c.number.in_(numbers[start : start + _ROWS_PER_FETCH])
        rows |= {row.number: row for row in connection.execute(columns.add_columns(listings.c.number).where(wanted))}
    return [rows[number] for number in numbers]
