"""How far each source's sync has come, kept where other processes can see it."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Row, select

from tollcheck.catalog.details import source_status
from tollcheck.catalog.records import SourceStatus, SyncState
from tollcheck.db.store import Store
from tollcheck.db.tables import sources, sync_attempts
from tollcheck.listing.identity import key_of

_UNDER_WAY = (str(SyncState.READING), str(SyncState.STORING))
_SECONDS_BETWEEN_NOTES = 1
_MAX_ROWS_EXPECTED = 2**53


def source_statuses(store: Store) -> list[SourceStatus]:
    """The sources in use, in their order, and then the names that the last sync could not find."""
    statuses = _stored_statuses(store)
    if any(one.state in _UNDER_WAY for one in statuses) and not store.sync_lock_is_taken():
        # The sync may have ended well just now, or another begun.
        left = {(one.name, one.started_at) for one in statuses}
        return [
            replace(one, state=SyncState.CUT_OFF)
            if one.state in _UNDER_WAY and (one.name, one.started_at) in left
            else one
            for one in _stored_statuses(store)
        ]
    return statuses


def begin_attempts(store: Store, public_names: Mapping[str, str]) -> None:
    """Call it on taking the sync lock, with the sources about to be read, by location."""
    fresh = {"state": str(SyncState.READING), "started_at": store.now(), "rows_done": 0}
    state = sync_attempts.c.state
    with store.write() as connection:
        connection.execute(sync_attempts.update().where(state.in_(_UNDER_WAY)).values(state=str(SyncState.CUT_OFF)))
        if public_names:
            again = sync_attempts.c.location_key.in_(list(map(key_of, public_names)))
            connection.execute(sync_attempts.delete().where(again | (state == str(SyncState.NOT_FOUND))))
            values = [fresh | {"location_key": key_of(place), "name": name} for place, name in public_names.items()]
            connection.execute(sync_attempts.insert(), values)


def forget_attempts(store: Store, locations: Iterable[str]) -> None:
    with store.write() as connection:
        connection.execute(sync_attempts.delete().where(sync_attempts.c.location_key.in_(list(map(key_of, locations)))))


class AttemptLog:
    def __init__(self, store: Store, location: str) -> None:
        self._store = store
        self._key = key_of(location)
        self._state: SyncState | None = None
        self._noted_at = 0.0

    def note(self, state: SyncState, done: int, expected: int | None) -> None:
        if state is self._state and time.monotonic() - self._noted_at < _SECONDS_BETWEEN_NOTES:
            return
        self._state, self._noted_at = state, time.monotonic()
        expected = expected and min(expected, _MAX_ROWS_EXPECTED)
        with self._store.write() as connection:
            this = sync_attempts.update().where(sync_attempts.c.location_key == self._key)
            connection.execute(this.values(state=str(state), rows_done=done, rows_expected=expected))


def _stored_statuses(store: Store) -> list[SourceStatus]:
    with store.read() as connection:
        attempts = {one.location_key: one for one in connection.execute(select(sync_attempts).order_by("name"))}
        known = connection.execute(select(sources).order_by(sources.c.id)).all()
    statuses = []
    for source in known:
        if attempt := attempts.pop(key_of(source.location), None):
            statuses.append(_with_attempt(source_status(source), attempt))
        elif not source.dropped:
            statuses.append(source_status(source))
    unknown = (_with_attempt(SourceStatus(one.name, None, one.started_at, 0, True), one) for one in attempts.values())
    return [*statuses, *unknown]


def _with_attempt(status: SourceStatus, attempt: Row[Any]) -> SourceStatus:
    return replace(
        status,
        state=SyncState(attempt.state),
        started_at=attempt.started_at,
        rows_done=attempt.rows_done,
        rows_expected=attempt.rows_expected,
    )
