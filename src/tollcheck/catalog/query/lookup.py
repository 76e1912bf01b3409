"""Finds the stored listings that stand for a requested URL: by host, port and path, however they are spelled."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import Connection, Row, bindparam, exists, select

from tollcheck.catalog.details import stored_result
from tollcheck.catalog.routes import route_keys_covering
from tollcheck.db.packing import unpack
from tollcheck.db.schema import known_versions
from tollcheck.db.store import Store, StoreError, open_store, parse_database_url
from tollcheck.db.tables import IS_DECIDING_ENTRY, entries, listings, overrules, readings
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing
from tollcheck.listing.urls import port_and_path, site_of
from tollcheck.rules.registry import run_rules
from tollcheck.rules.rule import LivePair, LiveRule
from tollcheck.scoring.catalog_match import CatalogMatch, overrule_key
from tollcheck.scoring.score import findings_in

_PARAMETER = re.compile(r":[A-Za-z_][A-Za-z0-9_-]*|(?P<before>[^{}]*)\{.+\}(?P<after>[^{}]*)")
# What the official SDK lists in place of a route's `*`, which spans any number of segments.
_WILDCARD = re.compile(r":var[0-9]+")

# Built once, because building a statement takes longer than running it, and a payment waits for these.
_CANDIDATES = (
    select(listings.c.number, listings.c.url, listings.c.id, listings.c.result, entries.c.packed)
    .add_columns(exists().where(overrules.c.listing_id == listings.c.id).label("has_overrules"))
    .join_from(listings, entries, IS_DECIDING_ENTRY)
    .where(listings.c.route_key.in_(bindparam("keys", expanding=True)), listings.c.replaced_by.is_(None))
)
_SCHEMA_VERSION = "SELECT version_num FROM alembic_version"


class _Route(NamedTuple):
    scheme: str
    host_and_port: tuple[str, str]
    segments: tuple[str, ...]


def matching(connection: Connection, requested_url: str) -> list[CatalogMatch]:
    """The rows for exactly this path, or else the templates that cover it. Delisted rows count too.

    A row under another scheme counts only where none has this one.
    A withheld row's listing is given whole, for its terms: show only its result.
    """
    requested = _route_of(requested_url)
    if requested is None:
        return []
    candidates = connection.execute(_CANDIDATES, {"keys": route_keys_covering(requested_url)}).all()
    routes = ((row, _route_of(row.url)) for row in sorted(candidates))
    covering = [(row, _closeness(route, requested)) for row, route in routes if route and _covers(route, requested)]
    closest = max((closeness for _, closeness in covering), default=None)
    return [_match(connection, row) for row, closeness in covering if closeness == closest]


def _match(connection: Connection, row: Row[Any]) -> CatalogMatch:
    listing = read_listing(unpack(row.packed))
    overruled = frozenset(_overruled(connection, row.id, listing) if row.has_overrules else ())
    return CatalogMatch(listing, stored_result(row.result), overruled)


def _overruled(connection: Connection, listing_id: str, listing: Listing) -> Iterator[str]:
    """A stored result leaves overruled findings out, so they are found again here."""
    places = select(*overrules.c["rule", "pointer", "is_live"]).where(overrules.c.listing_id == listing_id)
    overruled = set(map(tuple, connection.execute(places)))
    subjects = [(listing, False, findings_in(listing))]
    if packed := connection.scalar(select(readings.c.packed_terms).where(readings.c.listing_id == listing_id)):
        live = read_listing(unpack(packed), url=listing.url)
        subjects.append((live, True, findings_in(live) + run_rules(LiveRule, LivePair(listing, live))))
    for subject, is_live, findings in subjects:
        yield from (overrule_key(subject, one) for one in findings if (one.rule, one.pointer, is_live) in overruled)


class LazyStore:
    """A store that is only read, and opened on first use, so that it may be made or mended while its reader runs."""

    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._version = known_versions()[-1]
        self._opened: _OpenStore | None = None
        # By process, since a fork may inherit a lock that is held.
        self._locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    @cached_property
    def _file(self) -> Path | None:
        url = parse_database_url(self._database_url)
        return Path(url.database or "") if url.get_backend_name() == "sqlite" else None

    def open(self) -> Store:
        """Raises StoreError."""
        with self._locks[os.getpid()]:
            # An open connection goes on reading a file that was deleted or replaced, and cannot be shared with a fork.
            state = _state_of(self._file)
            if self._opened is None or self._opened.state != state:
                self._opened = None
                self._opened = _OpenStore(open_store(self._database_url, read_only=True), state)
            return self._opened.store

    def matching(self, requested_url: str) -> list[CatalogMatch]:
        """Raises StoreError."""
        store = self.open()
        with store.explaining_failures(), store.read() as connection:
            # A newer release may key its rows differently, and then every URL would look unlisted.
            if connection.exec_driver_sql(_SCHEMA_VERSION).scalar() != self._version:
                raise StoreError(f"{store} now belongs to another release of Tollcheck; upgrade and restart")
            return matching(connection, requested_url)


class _OpenStore:
    def __init__(self, store: Store, state: tuple[int, ...]) -> None:
        self.store, self.state, self._process = store, state, os.getpid()

    def __del__(self) -> None:
        # To close a server's connection in a fork would close it for the parent too.
        self.store.engine.dispose(close=self.store.file is not None or self._process == os.getpid())


def _state_of(path: Path | None) -> tuple[int, ...]:
    """The process, and what tells one SQLite file from another."""
    if path:
        with suppress(OSError):
            file = path.stat()
            return os.getpid(), file.st_ino, file.st_size, file.st_mtime_ns
    return (os.getpid(),)


@lru_cache(maxsize=256)
def _route_of(url: str) -> _Route | None:
    site = site_of(url)
    if site is None:
        return None
    port, path = port_and_path(url)
    # Decoded after the split, so that %2F stays inside its segment. Most servers route /a/ as they do /a.
    segments = (unquote(segment, errors="surrogateescape") for segment in path.split("/") if segment)
    return _Route(site.scheme, (site.host, port), tuple(segments))


def _closeness(listed: _Route, requested: _Route) -> tuple[bool, bool]:
    return listed.scheme == requested.scheme, listed.segments == requested.segments


def _covers(template: _Route, requested: _Route) -> bool:
    given = requested.segments
    if template.segments and _WILDCARD.fullmatch(template.segments[-1]):
        given = given[: len(template.segments)]
    same_shape = template.host_and_port == requested.host_and_port and len(given) == len(template.segments)
    return same_shape and all(map(_fills, template.segments, given))


def _fills(listed: str, given: str) -> bool:
    parameter = _PARAMETER.fullmatch(listed)
    if parameter is None or listed == given:
        return listed == given
    before, after = parameter["before"] or "", parameter["after"] or ""
    return len(given) > len(before) + len(after) and given.startswith(before) and given.endswith(after)
