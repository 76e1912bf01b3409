"""How far each source's sync has come, kept where other processes can see it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, select

from tollcheck.catalog.query.details import source_status
from tollcheck.catalog.records import SourceStatus, SyncState
from tollcheck.catalog.sync.source_records import all_sources, name_for_the_public
from tollcheck.db.store import Store, timestamp
from tollcheck.db.tables import sources, sync_attempts
from tollcheck.listing.identity import key_of

_UNDER_WAY = (str(SyncState.READING), str(SyncState.STORING))
# A server has announced the sync, whose process has yet to take the lock. The public sees it as reading.
_QUEUED = "queued"
_LONGEST_START = timedelta(minutes=1)
_MAX_ROWS_EXPECTED = 2**53


def source_statuses(store: Store) -> list[SourceStatus]:
    """The sources in use, in their order, and then the names that the last sync could not find."""
    statuses = _stored_statuses(store)
    if any(one.state in _UNDER_WAY for one in statuses) and not store.sync_lock_is_taken():
        # The sync may have ended well just now, or another begun.
        return _stored_statuses(store, without_a_process={(one.name, one.started_at) for one in statuses})
    return statuses


def begin_attempts(store: Store, locations: Collection[str], *, queued: bool = False) -> None:
    """Call it on taking the sync lock, with the sources about to be read."""
    with store.write() as connection:
        left_over = sync_attempts.update().where(sync_attempts.c.state.in_(_UNDER_WAY))
        connection.execute(left_over.values(state=str(SyncState.CUT_OFF)))
    if not locations:
        return
    fresh = {"state": _QUEUED if queued else str(SyncState.READING), "started_at": store.now(), "rows_done": 0}
    values = [fresh | {"location_key": key_of(place), "name": name_for_the_public(place)} for place in locations]
    is_replaced = sync_attempts.c.location_key.in_(list(map(key_of, locations)))
    has_no_source = sync_attempts.c.location_key.not_in([key_of(one.location) for one in all_sources(store)])
    with store.write() as connection:
        connection.execute(sync_attempts.delete().where(is_replaced | has_no_source))
        connection.execute(sync_attempts.insert(), values)


def forget_attempts(store: Store, locations: Iterable[str]) -> None:
    with store.write() as connection:
        connection.execute(sync_attempts.delete().where(sync_attempts.c.location_key.in_(list(map(key_of, locations)))))


def note_attempt(store: Store, location: str, state: SyncState, done: int = 0, expected: int | None = None) -> None:
    counts = {"rows_done": done, "rows_expected": expected and min(expected, _MAX_ROWS_EXPECTED)}
    with store.write() as connection:
        connection.execute(
            sync_attempts.update().filter_by(location_key=key_of(location)).values(state=str(state), **counts)
        )


def _stored_statuses(store: Store, without_a_process: Collection[object] = ()) -> list[SourceStatus]:
    """`without_a_process` has the name and start of each attempt that was there while nobody held the lock."""
    with store.read() as connection:
        attempts = {one.location_key: one for one in connection.execute(select(sync_attempts).order_by("name"))}
        known = connection.execute(select(sources).order_by(sources.c.id)).all()

    def with_attempt(status: SourceStatus, attempt: Row[Any]) -> SourceStatus:
        state = SyncState.READING if attempt.state == _QUEUED else SyncState(attempt.state)
        is_starting = attempt.state == _QUEUED and attempt.started_at > timestamp(store.clock() - _LONGEST_START)
        if state in _UNDER_WAY and not is_starting and (status.name, attempt.started_at) in without_a_process:
            state = SyncState.CUT_OFF
        progress = {"rows_done": attempt.rows_done, "rows_expected": attempt.rows_expected}
        return replace(status, state=state, started_at=attempt.started_at, **progress)

    statuses = []
    for source in known:
        if attempt := attempts.pop(key_of(source.location), None):
            statuses.append(with_attempt(source_status(source), attempt))
        elif not source.dropped:
            statuses.append(source_status(source))
    unknown = (with_attempt(SourceStatus(one.name, None, one.started_at, 0, True), one) for one in attempts.values())
    return [*statuses, *unknown]
