"""A sync from end to end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from tollcheck.catalog.neighbours.marking import mark_neighbours, number_of_next_sync
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import Cause, SyncState
from tollcheck.catalog.rows.places import as_https
from tollcheck.catalog.sync.attempts import AttemptLog, begin_attempts, forget_attempts
from tollcheck.catalog.sync.intake import Progress, SyncTally, read_source
from tollcheck.catalog.sync.scratch import scratch_file
from tollcheck.catalog.sync.source_records import (
    SourceRecord,
    absolute,
    add_sources,
    drop_source,
    entries_of,
    known_sources,
    location_of,
    name_for_the_public,
    record_sync,
    sources_to_reread,
)
from tollcheck.catalog.sync.upkeep import lapse_recipient_changes, rescore_outdated
from tollcheck.catalog.sync.writer import SyncWriter
from tollcheck.db.store import Store
from tollcheck.messages.errors import UserError
from tollcheck.scoring.workers import fewer_collections
from tollcheck.sources.source import Source


@dataclass(frozen=True)
class SyncReporter:
    """Where a sync says what it is doing."""

    tell: Callable[[str], None] = lambda message: None
    progress: Callable[[str], AbstractContextManager[Progress]] = lambda label: nullcontext(lambda done, total: None)


_NOBODY = SyncReporter()


def sync_sources(store: Store, names: Sequence[str], watcher: SyncReporter = _NOBODY) -> list[SyncTally]:
    """With no names, it only brings the stored answers up to date."""
    by_location = {location_of(name): name for name in names}
    with _turn_to_sync(store, watcher, by_location) as number:
        add_sources(store, names)
        known = known_sources(store)
        return [_sync(store, name, known.get(location), number, watcher) for location, name in by_location.items()]


@contextmanager
def _turn_to_sync(store: Store, watcher: SyncReporter, locations: Iterable[str] = ()) -> Iterator[int]:
    """Gives the sync's number. New rules come first, so that history does not blame a listing for what they changed."""
    with store.sync_lock(on_wait=lambda: watcher.tell("waiting for another sync to finish")), fewer_collections():
        begin_attempts(store, {location: name_for_the_public(location) for location in locations})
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
                raise UserError(f"{location} is not a source of this catalog; it has {', '.join(known) or 'none'}")
        for location in locations:
            watcher.tell(f"{location}: dropped; {drop_source(store, known[location]):,} delisted")
        forget_attempts(store, locations)


def reread(store: Store, target: str, names: Sequence[str], watcher: SyncReporter = _NOBODY) -> list[SyncTally]:
    """Reads the sources that list one URL or id, and stores what is at that URL alone. It counts as no sync.

    A URL that the catalog lacks is looked for in every source. `names` supply the passwords that are not stored.
    """
    with _turn_to_sync(store, watcher):
        results = [detail.result for detail in Catalog(store).find(target)]
        listing_ids = [result.id for result in results]
        urls = {as_https(url) for url in [result.endpoint_url for result in results] or [target] if url}
        given = {location_of(name): name for name in names}
        tallies = []
        for record in sources_to_reread(store, listing_ids):
            source = Source(absolute(given.get(record.location, record.location)))
            with scratch_file(entries_of(store, record)) as scratch:
                with watcher.progress(source.name) as progress:
                    tally = read_source(source, scratch, progress)
                at_url = {one.url_key for one in scratch.changed() if as_https(one.url or "") in urls}
                scratch.keep_only(listing_ids, at_url)
                SyncWriter(store, record, scratch, tally).store_listings(lambda done, total: None)
                if tally.error or not scratch.count_changed():
                    outcome = "the listing is unchanged" if scratch.met_any() else "it is not listed there"
                    watcher.tell(f"{source.name}: {tally.error or outcome}")
            tallies.append(tally)
        return tallies


def _sync(store: Store, name: str, record: SourceRecord | None, number: int, watcher: SyncReporter) -> SyncTally:
    source, log = Source(absolute(name)), AttemptLog(store, location_of(name))

    @contextmanager
    def stage(state: SyncState, label: str) -> Iterator[Progress]:
        with watcher.progress(label) as show:

            def progress(done: int, total: int | None) -> None:
                log.note(state, done, total)
                show(done, total)

            yield progress

    with scratch_file(entries_of(store, record) if record else ()) as scratch:
        with stage(SyncState.READING, source.name) as progress:
            tally = read_source(source, scratch, progress)
        if record:
            writer = SyncWriter(store, record, scratch, tally)
            with stage(SyncState.STORING, "Storing") as progress:
                writer.store_listings(progress)
            if tally.error is None:
                writer.count_absences()
            mark_neighbours(store, number, Cause.LISTING)  # Before the sync counts, and the next source is read.
            record_sync(store, record, tally.listings, tally.error)
            forget_attempts(store, [record.location])
        else:
            log.note(SyncState.NOT_FOUND, 0, None)
    for message in (*tally.warnings, _summary(tally)):
        watcher.tell(message)
    return tally


def _summary(tally: SyncTally) -> str:
    if not tally.listings:
        return f"{tally.source.name}: {tally.error}"
    counts = {"new": tally.new, "changed": tally.changed, "delisted": tally.delisted}
    counts |= {"not stored": tally.skipped} if tally.skipped else {}
    return f"{tally.source.describe()}; " + ", ".join(f"{count:,} {label}" for label, count in counts.items())
