"""Finds the stored listings that stand for a requested URL: by origin and path, however they are spelled."""

import re
import threading
import weakref
from typing import NamedTuple
from urllib.parse import unquote

from sqlalchemy import Connection, bindparam, select

from tollcheck.catalog.details import stored_result
from tollcheck.catalog.routes import route_keys_covering
from tollcheck.db.packing import unpack
from tollcheck.db.schema import known_versions
from tollcheck.db.store import Store, StoreError, open_store
from tollcheck.db.tables import IS_DECIDING_ENTRY, entries, listings
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing
from tollcheck.listing.urls import port_and_path, site_of
from tollcheck.result import Result

_PARAMETER = re.compile(r":[A-Za-z_][A-Za-z0-9_-]*|(?P<before>[^{}]*)\{.+\}(?P<after>[^{}]*)")
# What the official SDK lists in place of a route's `*`, which spans any number of segments.
_WILDCARD = re.compile(r":var[0-9]+")

# Built once, because building a statement takes longer than running it, and a payment waits for these.
_CANDIDATES = select(listings.c.number, listings.c.url).where(
    listings.c.route_key.in_(bindparam("keys", expanding=True)), listings.c.replaced_by.is_(None)
)
_ROW = (
    select(entries.c.packed, listings.c.result)
    .join(listings, IS_DECIDING_ENTRY)
    .where(listings.c.number == bindparam("number"))
)
_SCHEMA_VERSION = "SELECT version_num FROM alembic_version"


class _Route(NamedTuple):
    origin: tuple[str, str, str]
    segments: tuple[str, ...]


def matching(connection: Connection, requested_url: str) -> list[tuple[Listing, Result]]:
    """The rows for exactly this path, or else the templates that cover it. Delisted rows count too.

    A withheld row's listing is given whole, for its terms: show only its result.
    """
    requested = _route_of(requested_url)
    if requested is None:
        return []
    candidates = connection.execute(_CANDIDATES, {"keys": route_keys_covering(requested_url)}).all()
    routes = {number: route for number, url in sorted(candidates) if (route := _route_of(url))}
    numbers = [number for number, route in routes.items() if route == requested]
    numbers = numbers or [number for number, route in routes.items() if _covers(route, requested)]
    rows = (connection.execute(_ROW, {"number": number}).one() for number in numbers)
    return [(read_listing(unpack(row.packed)), stored_result(row.result)) for row in rows]


class LazyStore:
    """A store that is only read, and opened on first use, so that it may be made or mended while its reader runs."""

    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._version = known_versions()[-1]
        self._store: Store | None = None
        self._lock = threading.Lock()

    def open(self) -> Store:
        """Raises StoreError."""
        with self._lock:
            if self._store is None:
                self._store = open_store(self._database_url, read_only=True)
                weakref.finalize(self, self._store.close)
            return self._store

    def matching(self, requested_url: str) -> list[tuple[Listing, Result]]:
        """Raises StoreError."""
        store = self.open()
        with store.explaining_failures(), store.read() as connection:
            # A newer release may key its rows differently, and then every URL would look unlisted.
            if connection.exec_driver_sql(_SCHEMA_VERSION).scalar() != self._version:
                raise StoreError(f"{store} now belongs to another release of Tollcheck; upgrade and restart")
            return matching(connection, requested_url)


def _route_of(url: str) -> _Route | None:
    site = site_of(url)
    if site is None:
        return None
    port, path = port_and_path(url)
    # Decoded after the split, so that %2F stays inside its segment. Most servers route /a/ as they do /a.
    segments = (unquote(segment, errors="surrogateescape") for segment in path.split("/") if segment)
    return _Route((*site, port), tuple(segments))


def _covers(template: _Route, requested: _Route) -> bool:
    given = requested.segments
    if template.segments and _WILDCARD.fullmatch(template.segments[-1]):
        given = given[: len(template.segments)]
    same_shape = template.origin == requested.origin and len(given) == len(template.segments)
    return same_shape and all(map(_fills, template.segments, given))


def _fills(listed: str, given: str) -> bool:
    parameter = _PARAMETER.fullmatch(listed)
    if parameter is None:
        return listed == given
    before, after = parameter["before"] or "", parameter["after"] or ""
    return len(given) > len(before) + len(after) and given.startswith(before) and given.endswith(after)
