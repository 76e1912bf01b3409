"""A sync from end to end."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import select

from tollcheck.catalog.neighbours import mark_neighbours, number_of_next_sync
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import Cause, SyncState
from tollcheck.catalog.rows.endpoints import endpoint_of
from tollcheck.catalog.sync.attempts import begin_attempts, forget_attempts, note_attempt
from tollcheck.catalog.sync.intake import Progress, SyncTally, read_source
from tollcheck.catalog.sync.scratch import Scratch, scratch_file
from tollcheck.catalog.sync.source_records import (
    SourceRecord,
    add_sources,
    drop_sources_at,
    earlier_crawls,
    entries_of,
    forget_unused_sources,
    known_sources,
    location_of,
    record_sync,
    relocate_source,
    source_named,
    sources_in_use,
)
from tollcheck.catalog.sync.upkeep import lapse_recipient_changes, rescore_outdated
from tollcheck.catalog.sync.writer import SyncWriter
from tollcheck.db.facets.storing import refresh_statistics
from tollcheck.db.store import Store, timestamp
from tollcheck.db.tables import entries, listings
from tollcheck.listing.urls import site_of
from tollcheck.messages.errors import UserError
from tollcheck.net.hosts import registrable_domain
from tollcheck.scoring.workers import fewer_collections
from tollcheck.sources.names import shown_name
from tollcheck.sources.source import STANDARD_INPUT, Source, is_file, is_url

# A catalogue that is failing gives few rows, and so does one that has been purged. Only time, or its operator, tells.
_LEAST_ROWS_TO_SHRINK = 100
_SHRINK_BELIEVED_AFTER = timedelta(days=7)
_ROWS_FOR_NEW_STATISTICS = 1000
_SECONDS_BETWEEN_NOTES = 1
# An earlier `lastUpdated` is a placeholder, since x402 is younger.
_EARLIEST_LISTING = datetime(2025, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class SyncReporter:
    """Where a sync says what it is doing."""

    tell: Callable[[str], None] = lambda message: None
    progress: Callable[[str], AbstractContextManager[Progress]] = lambda label: nullcontext(lambda done, total: None)


_NOBODY = SyncReporter()


def sync_sources(
    store: Store, names: Sequence[str], watcher: SyncReporter = _NOBODY, *, accept_shrink: bool = False
) -> list[SyncTally]:
    """With no names, it only brings the stored answers up to date."""
    by_location = {location_of(name): name for name in names}
    with _turn_to_sync(store, watcher, by_location) as number:
        for location in by_location:
            for earlier in earlier_crawls(store, location, by_location):
                relocate_source(store, earlier, location)
                forget_attempts(store, [earlier.location])
                watcher.tell(f"{location} is the next crawl of {earlier.location}, and takes its place")
        add_sources(store, names)
        known = known_sources(store)
        return [
            _sync(store, name, known.get(location), number, watcher, accept_shrink)
            for location, name in by_location.items()
        ]


def announce_sync(store: Store, names: Sequence[str]) -> None:
    """Writes at once what the sync of these sources would write first, for a server that is about to start it."""
    locations = {location_of(name) for name in names}
    if locations and not store.sync_lock_is_taken():
        with store.sync_lock():
            forget_unused_sources(store, locations)
            begin_attempts(store, locations, queued=True)


@contextmanager
def _turn_to_sync(store: Store, watcher: SyncReporter, locations: Collection[str] = ()) -> Iterator[int]:
    """Gives the sync's number. New rules come first, so that history does not blame a listing for what they changed."""
    with store.sync_lock(on_wait=lambda: watcher.tell("waiting for another sync to finish")), fewer_collections():
        for location in forget_unused_sources(store, locations) if locations else ():
            watcher.tell(f"{shown_name(location)} never gave a listing and is no longer named, so it is forgotten")
        begin_attempts(store, locations)
        with watcher.progress("Applying new rules") as progress:
            if rescored := rescore_outdated(store, progress):
                watcher.tell(f"the rules have changed, so {rescored:,} stored listings were scored again")
        lapse_recipient_changes(store)
        number = number_of_next_sync(store)
        mark_neighbours(store, number, Cause.RULES if rescored else Cause.LISTING)
        yield number
        mark_neighbours(store, number, Cause.LISTING)


def drop_sources(store: Store, names: Sequence[str], watcher: SyncReporter = _NOBODY) -> None:
    """Raises UserError, before it drops any, for a name that is not a source."""
    with _turn_to_sync(store, watcher):
        known = known_sources(store)
        locations = list(map(location_of, names))
        for location in locations:
            if location not in known:
                others = ", ".join(map(shown_name, known)) or "none"
                raise UserError(f"{shown_name(location)} is not a source of this catalog; it has {others}")
        for location in locations:
            watcher.tell(f"{shown_name(location)}: dropped; {drop_sources_at(store, location):,} delisted")
        forget_attempts(store, locations)


def reread(store: Store, target: str, names: Sequence[str], watcher: SyncReporter = _NOBODY) -> list[SyncTally]:
    """Reads the sources that list one URL or id, and stores what is at that URL alone. It counts as no sync.

    A URL that the catalog lacks is looked for in every source. `names` supply the passwords that are not stored.
    """
    results = [detail.result for detail in Catalog(store).find(target)]
    listing_ids = [result.id for result in results]
    urls = [result.endpoint_url for result in results if result.endpoint_url] if results else [target]
    wanted = {endpoint_of(url) or url for url in urls}
    with store.read() as connection:
        listing_them = connection.scalars(
            select(entries.c.source_id).where(entries.c.listing_id.in_(listing_ids))
        ).all()
    return _reread(store, listing_ids, lambda url: (endpoint_of(url) or url) in wanted, names, watcher, listing_them)


def reread_seller(store: Store, domain: str, names: Sequence[str], watcher: SyncReporter = _NOBODY) -> list[SyncTally]:
    """As `reread`, for all that any source lists under one registrable domain."""
    with store.read() as connection:
        listing_ids = connection.scalars(select(listings.c.id).filter_by(seller=domain, replaced_by=None)).all()

    def is_wanted(url: str) -> bool:
        return (site := site_of(url)) is not None and registrable_domain(site.host) == domain

    return _reread(store, listing_ids, is_wanted, names, watcher)


def _reread(
    store: Store,
    listing_ids: Sequence[str],
    is_wanted: Callable[[str], bool],
    names: Sequence[str],
    watcher: SyncReporter,
    only_sources: Collection[int] = (),
) -> list[SyncTally]:
    given = {location_of(name): name for name in names}
    tallies = []
    with _turn_to_sync(store, watcher) as number:
        for record in sources_in_use(store):
            if record.location == STANDARD_INPUT or (only_sources and record.id not in only_sources):
                continue
            source = source_named(given.get(record.location, record.location))
            with scratch_file(entries_of(store, record)) as scratch:
                with watcher.progress(source.name) as progress:
                    tally = read_source(source, scratch, progress)
                places = {one.entry.url_key for one in scratch.changed() if is_wanted(one.url or "")}
                scratch.keep_only(listing_ids, places)
                SyncWriter(store, record, scratch, tally, number).store_listings(lambda done, total: None)
                if tally.error or not scratch.count_changed():
                    outcome = "the listing is unchanged" if scratch.met_any() else "it is not listed there"
                    watcher.tell(f"{source.name}: {tally.error or outcome}")
            if tally.error and is_url(record.location) and record.location not in given:
                watcher.tell("no password or key is stored; if the source needs one, name it in TOLLCHECK_SOURCES")
            tallies.append(tally)
    return tallies


def _sync(
    store: Store, name: str, record: SourceRecord | None, number: int, watcher: SyncReporter, accept_shrink: bool
) -> SyncTally:
    source, location = source_named(name), location_of(name)

    @contextmanager
    def stage(state: SyncState, label: str) -> Iterator[Progress]:
        noted_at = -math.inf

        def progress(done: int, total: int | None) -> None:
            nonlocal noted_at
            if time.monotonic() - noted_at >= _SECONDS_BETWEEN_NOTES:
                noted_at = time.monotonic()
                note_attempt(store, location, state, done, total)
            show(done, total)

        with watcher.progress(label) as show:
            yield progress

    with scratch_file(entries_of(store, record) if record else ()) as scratch:
        with stage(SyncState.READING, source.name) as progress:
            tally = read_source(source, scratch, progress)
        if record:
            shrunk_since = None if accept_shrink else _refuse_shrink(store, record, scratch, tally)
            writer = SyncWriter(store, record, scratch, tally, number)
            with stage(SyncState.STORING, "Storing") as progress:
                writer.store_listings(progress)
            if tally.error is None:
                writer.count_absences()
                tally.delisted += drop_sources_at(store, record.location, but=record)
            mark_neighbours(store, number, Cause.LISTING)  # Before the sync counts, and the next source is read.
            about = _about_file(store, record, scratch, source) if tally.listings else {}
            record_sync(store, record, tally.listings, tally.error, shrunk_since=shrunk_since, **about)
            forget_attempts(store, [record.location])
            if tally.new + tally.changed >= _ROWS_FOR_NEW_STATISTICS:
                refresh_statistics(store)
        else:
            note_attempt(store, location, SyncState.NOT_FOUND)
    for message in (*tally.warnings, _summary(tally)):
        watcher.tell(message)
    return tally


def _refuse_shrink(store: Store, record: SourceRecord, scratch: Scratch, tally: SyncTally) -> str | None:
    """Makes the read partial where too many rows went missing at once. Gives since when they have been missing."""
    missing, of_rows = scratch.shrinkage()
    if of_rows < _LEAST_ROWS_TO_SHRINK or 2 * missing <= of_rows:
        return None
    if tally.error:
        return record.shrunk_since
    since = record.shrunk_since or store.now()
    believed_at = datetime.fromisoformat(since) + _SHRINK_BELIEVED_AFTER
    if store.clock() >= believed_at:
        return None
    tally.error = tally.source.error = (
        f"{missing:,} of its {of_rows:,} rows went missing at once; they count as missing from {believed_at:%Y-%m-%d}, "
        "or after `tollcheck sync --accept-shrink`"
    )
    return since


def _about_file(store: Store, record: SourceRecord, scratch: Scratch, source: Source) -> dict[str, object]:
    """A file can be read to its end and still be one page of a catalogue, or an old one."""
    if is_url(record.location):
        return {}
    saved_at = store.clock().timestamp()
    with suppress(OSError):
        saved_at = min(saved_at, Path(record.location).stat().st_mtime) if is_file(record.location) else saved_at
    updated_at = scratch.last_updated(not_after=saved_at)
    data_at = updated_at if updated_at >= _EARLIEST_LISTING.timestamp() else saved_at
    lacks_rows = source.count < 0.95 * (source.total or 0)
    return {
        "stated_rows": source.total if lacks_rows else None,
        "data_at": timestamp(datetime.fromtimestamp(data_at, UTC)),
    }


def _summary(tally: SyncTally) -> str:
    if not tally.listings:
        return f"{tally.source.name}: {tally.error}"
    counts = {"new": tally.new, "changed": tally.changed, "delisted": tally.delisted}
    counts |= {"not stored": tally.skipped} if tally.skipped else {}
    return f"{tally.source.describe()}; " + ", ".join(f"{count:,} {label}" for label, count in counts.items())
