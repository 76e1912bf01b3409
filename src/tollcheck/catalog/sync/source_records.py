"""The catalog's record of its sources and of what they list. Only the holder of the sync lock writes it."""

import os.path
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.content import content_digest
from tollcheck.catalog.rows.editing import edit_rows, in_batches
from tollcheck.db.store import Store
from tollcheck.db.tables import entries, sources
from tollcheck.listing.reader import read_listing
from tollcheck.listing.urls import site_of
from tollcheck.sources.names import public_name, shown_name
from tollcheck.sources.source import STANDARD_INPUT, Source, is_file, is_url

_ROWS_PER_FETCH = 2000


class SourceRecord(NamedTuple):
    id: int
    location: str
    name: str
    dropped: bool
    complete_syncs: int
    shrunk_since: str | None
    """When over half of its rows went missing, while they still are."""

    @property
    def round(self) -> int:
        """The number of the next complete sync. One that is interrupted and done again counts once."""
        return self.complete_syncs + 1


def location_of(source: str) -> str:
    """What makes two names one source. Symbolic links stay, so that `latest.json` is one wherever it points."""
    name = public_name(source)
    return os.path.abspath(name) if is_file(name) else name  # noqa: PTH100


def source_named(name: str) -> Source:
    return Source(name if is_url(name) else location_of(name))


def all_sources(store: Store) -> list[SourceRecord]:
    """In the order in which they were added."""
    with store.read() as connection:
        found = connection.execute(select(*sources.c[SourceRecord._fields]).order_by(sources.c.id))
        return [SourceRecord(*row) for row in found]


def sources_in_use(store: Store) -> list[SourceRecord]:
    return [source for source in all_sources(store) if not source.dropped]


def known_sources(store: Store) -> dict[str, SourceRecord]:
    """By location. Where several have come to share one, the first in use stands for it."""
    known: dict[str, SourceRecord] = {}
    for source in sorted(all_sources(store), key=lambda source: source.dropped):
        known.setdefault(source.location, source)
    return known


def add_sources(store: Store, names: Iterable[str]) -> None:
    """A mistyped path or URL is not added, and so takes no place in the order."""
    known = known_sources(store)
    new = [one for one in dict.fromkeys(map(location_of, names)) if one not in known and _could_be_read(one)]
    last_id = max((source.id for source in all_sources(store)), default=0)
    for source_id, location in enumerate(new, last_id + 1):
        with store.write() as connection:
            values = {"id": source_id, "location": location, "name": name_for_the_public(location)}
            connection.execute(sources.insert().values(dropped=False, complete_syncs=0, **values))


def forget_unused_sources(store: Store, named: Collection[str]) -> list[str]:
    """Deletes those that never gave a row and are not named, and gives their locations."""
    others = {source.id: source.location for source in all_sources(store) if source.location not in named}
    gave_a_row = select(entries.c.source_id).where(entries.c.source_id == sources.c.id).exists()
    # A complete sync held a listing, and asking that first spares a walk through the entries.
    unused = sources.delete().where(sources.c.id.in_(others), sources.c.complete_syncs == 0, ~gave_a_row)
    with store.write() as connection:
        return [others[source_id] for source_id in connection.scalars(unused.returning(sources.c.id))]


def earlier_crawls(store: Store, location: str, named: Collection[str]) -> list[SourceRecord]:
    """As monday.json is of tuesday.json: a file that is not `named`, where each holds over half of the other's rows."""
    # This reads the file once more than the sync does, which a pipe does not allow.
    if not is_file(location) or not Path(location).is_file():
        return []
    earlier = takewhile(lambda source: source.location != location, sources_in_use(store))
    listed = {one: _listed_by(store, one) for one in earlier if is_file(one.location) and one.location not in named}
    if not listed:
        return []
    known = {digest: listing_id for rows in listed.values() for listing_id, digest in rows.items()}
    held = {known.get(content_digest(item)) or read_listing(item).id for item in Source(location)}
    return [source for source, rows in listed.items() if 2 * len(held & rows.keys()) > max(len(held), len(rows))]


def relocate_source(store: Store, source: SourceRecord, location: str) -> None:
    _update(store, source, {"location": location, "name": name_for_the_public(location)})


def record_sync(store: Store, source: SourceRecord, count: int, error: str | None, **columns: object) -> None:
    values = columns | {"dropped": False, "last_attempt_at": store.now(), "last_count": count, "last_error": error}
    if error is None:
        values |= {"complete_syncs": source.round, "last_complete_at": values["last_attempt_at"]}
    _update(store, source, values)


def drop_sources_at(store: Store, location: str, *, but: SourceRecord | None = None) -> int:
    """Gives how many rows that delisted. A source keeps its place in the order, in case it is synced again."""
    delisted = 0
    for source in sources_in_use(store):
        if source.location == location and not (but and but.id == source.id):
            delisted += mark_gone(store, source.id, _listed_by(store, source))
            _update(store, source, {"dropped": True})
    return delisted


def mark_gone(store: Store, source_id: int, listing_ids: Iterable[str]) -> int:
    """The source no longer lists these. Gives how many no other source lists either."""
    delisted = 0
    for batch in in_batches(listing_ids):
        with edit_rows(store, batch, Cause.LISTING) as edit:
            for row in edit.rows.values():
                row.entries[source_id] = replace(row.entries[source_id], gone=True)
                delisted += row.entry.gone
    return delisted


def _listed_by(store: Store, source: SourceRecord) -> dict[str, str]:
    """The digest of each listing that it gives, by id."""
    return {entry.listing_id: entry.digest for entry in entries_of(store, source) if not entry.gone}


def entries_of(store: Store, source: SourceRecord) -> Iterator[Row[Any]]:
    columns = entries.c["listing_id", "url_key", "digest", "added_round", "missing_round", "gone"]
    of_source = select(*columns).where(entries.c.source_id == source.id)
    with store.read() as connection:
        yield from connection.execute(of_source.execution_options(yield_per=_ROWS_PER_FETCH))


def set_missing_round(store: Store, source: SourceRecord, listing_ids: Iterable[str], value: int | None) -> None:
    for batch in in_batches(listing_ids):
        with store.write() as connection:
            chosen = entries.update().where(entries.c.source_id == source.id, entries.c.listing_id.in_(batch))
            connection.execute(chosen.values(missing_round=value))


def _update(store: Store, source: SourceRecord, values: dict[str, Any]) -> None:
    with store.write() as connection:
        connection.execute(sources.update().where(sources.c.id == source.id).values(values))


def _could_be_read(location: str) -> bool:
    if is_url(location):
        return site_of(location) is not None
    return location == STANDARD_INPUT or (os.path.exists(location) and not os.path.isdir(location))  # noqa: PTH110, PTH112


def name_for_the_public(location: str) -> str:
    """A query may hold a key under an odd name, and a path the operator's name."""
    if is_url(location):
        return shown_name(location.partition("?")[0])
    return "standard input" if location == STANDARD_INPUT else Path(location.partition("?")[0]).name
