"""The catalog's record of its sources and of what they list."""

import os.path
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.editing import edit_rows, in_batches, mark_gone
from tollcheck.db.store import Store
from tollcheck.db.tables import entries, sources
from tollcheck.listing.urls import site_of
from tollcheck.sources.names import public_name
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


def sources_to_reread(store: Store, listing_ids: list[str]) -> list[SourceRecord]:
    """Those that have listed any of these, or all if there are no ids. Standard input cannot be read twice."""
    with store.read() as connection:
        listing_them = set(connection.scalars(select(entries.c.source_id).where(entries.c.listing_id.in_(listing_ids))))
    readable = (one for one in sources_in_use(store) if one.location != STANDARD_INPUT)
    return [one for one in readable if one.id in listing_them or not listing_ids]


def add_sources(store: Store, names: Iterable[str]) -> None:
    """Call it under the sync lock. A mistyped path or URL is not added, and so takes no place in the order."""
    known = known_sources(store)
    new = [one for one in dict.fromkeys(map(location_of, names)) if one not in known and _could_be_read(one)]
    last_id = max((source.id for source in all_sources(store)), default=0)
    for source_id, location in enumerate(new, last_id + 1):
        with edit_rows(store, (), Cause.LISTING) as edit:
            values = {"id": source_id, "location": location, "name": name_for_the_public(location)}
            edit.connection.execute(sources.insert().values(dropped=False, complete_syncs=0, **values))


def forget_unused_sources(store: Store, named: Collection[str]) -> list[str]:
    """Call it under the sync lock. Deletes those that never gave a row and are not named, and gives their locations."""
    others = {source.id: source.location for source in all_sources(store) if source.location not in named}
    gave_a_row = select(entries.c.source_id).where(entries.c.source_id == sources.c.id).exists()
    # A complete sync held a listing, and asking that first spares a walk through the entries.
    unused = sources.delete().where(sources.c.id.in_(others), sources.c.complete_syncs == 0, ~gave_a_row)
    with store.write() as connection:
        return [others[source_id] for source_id in connection.scalars(unused.returning(sources.c.id))]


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
            delisted += mark_gone(store, source.id, listed_by(store, source))
            _update(store, source, {"dropped": True})
    return delisted


def listed_by(store: Store, source: SourceRecord) -> dict[str, str]:
    """The digest of each listing that it gives, by id."""
    listed = select(*entries.c["listing_id", "digest"]).where(entries.c.source_id == source.id, ~entries.c.gone)
    with store.read() as connection:
        return {listing_id: digest for listing_id, digest in connection.execute(listed)}  # noqa: C416


def entries_of(store: Store, source: SourceRecord) -> Iterator[tuple[Any, ...]]:
    columns = entries.c["listing_id", "url_key", "digest", "added_round", "missing_round", "gone"]
    of_source = select(*columns).where(entries.c.source_id == source.id)
    with store.read() as connection:
        yield from map(tuple, connection.execute(of_source.execution_options(yield_per=_ROWS_PER_FETCH)))


def set_missing_round(store: Store, source: SourceRecord, listing_ids: Iterable[str], value: int | None) -> None:
    for batch in in_batches(listing_ids):
        with edit_rows(store, (), Cause.LISTING) as edit:
            chosen = entries.update().where(entries.c.source_id == source.id, entries.c.listing_id.in_(batch))
            edit.connection.execute(chosen.values(missing_round=value))


def _update(store: Store, source: SourceRecord, values: dict[str, Any]) -> None:
    with edit_rows(store, (), Cause.LISTING) as edit:
        edit.connection.execute(sources.update().where(sources.c.id == source.id).values(values))


def _could_be_read(location: str) -> bool:
    if is_url(location):
        return site_of(location) is not None
    return location == STANDARD_INPUT or (os.path.exists(location) and not os.path.isdir(location))  # noqa: PTH110, PTH112


def name_for_the_public(location: str) -> str:
    """A query may hold a key under an odd name, and a path the operator's name."""
    if is_url(location):
        return location.partition("?")[0]
    return "standard input" if location == STANDARD_INPUT else Path(location.partition("?")[0]).name
