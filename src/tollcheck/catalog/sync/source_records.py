"""The catalog's record of its sources and of what they list."""

import os.path
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.editing import edit_rows, in_batches, mark_gone
from tollcheck.db.store import Store
from tollcheck.db.tables import entries, sources
from tollcheck.listing.urls import site_of
from tollcheck.sources.source import STANDARD_INPUT, is_url, public_name

_ROWS_PER_FETCH = 2000


class SourceRecord(NamedTuple):
    id: int
    location: str
    name: str
    dropped: bool
    complete_syncs: int

    @property
    def round(self) -> int:
        """The number of the next complete sync. One that is interrupted and done again counts once."""
        return self.complete_syncs + 1


def absolute(source: str) -> str:
    """Symbolic links stay, so that `latest.json` is one source wherever it points."""
    return source if is_url(source) or source == STANDARD_INPUT else os.path.abspath(source)  # noqa: PTH100


def location_of(source: str) -> str:
    """What makes two names one source."""
    return public_name(absolute(source))


def known_sources(store: Store) -> dict[str, SourceRecord]:
    """By location, in the order in which they were added."""
    with store.read() as connection:
        found = connection.execute(select(*sources.c[SourceRecord._fields]).order_by(sources.c.id))
        return {row.location: SourceRecord(*row) for row in found}


def sources_to_reread(store: Store, listing_ids: list[str]) -> list[SourceRecord]:
    """Those that have listed any of these, or all if there are no ids. Standard input cannot be read twice."""
    with store.read() as connection:
        listing_them = set(connection.scalars(select(entries.c.source_id).where(entries.c.listing_id.in_(listing_ids))))
    in_use = (one for one in known_sources(store).values() if not one.dropped and one.location != STANDARD_INPUT)
    return [one for one in in_use if one.id in listing_them or not listing_ids]


def add_sources(store: Store, names: Iterable[str]) -> None:
    """Call it under the sync lock. A mistyped path or URL is not added, and so takes no place in the order."""
    known = known_sources(store)
    new = [one for one in dict.fromkeys(map(location_of, names)) if one not in known and _could_be_read(one)]
    for source_id, location in enumerate(new, len(known) + 1):
        with edit_rows(store, (), Cause.LISTING) as edit:
            values = {"id": source_id, "location": location, "name": name_for_the_public(location)}
            edit.connection.execute(sources.insert().values(dropped=False, complete_syncs=0, **values))


def record_sync(store: Store, source: SourceRecord, count: int, error: str | None) -> None:
    values: dict[str, Any] = {
        "dropped": False,
        "last_attempt_at": store.now(),
        "last_count": count,
        "last_error": error,
    }
    if error is None:
        values |= {"complete_syncs": source.round, "last_complete_at": values["last_attempt_at"]}
    _update(store, source, values)


def drop_source(store: Store, source: SourceRecord) -> int:
    """Gives how many rows that delisted. The source keeps its place in the order, in case it is synced again."""
    with store.read() as connection:
        listed = select(entries.c.listing_id).where(entries.c.source_id == source.id, ~entries.c.gone)
        listing_ids = connection.scalars(listed).all()
    delisted = mark_gone(store, source.id, listing_ids)
    _update(store, source, {"dropped": True})
    return delisted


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
    """A query may hold a key, and a path the operator's name."""
    bare = location.partition("?")[0].partition("#")[0]
    if is_url(location):
        return bare
    if location == STANDARD_INPUT:
        return "standard input"
    # A mistyped URL is taken for a path, with its password.
    return Path(location).name if _could_be_read(location) else Path(bare).name.rpartition("@")[2]
