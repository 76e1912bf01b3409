"""How the outcome of a live reading reaches a listing's answer."""

from collections.abc import Iterable

from sqlalchemy import select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.editing import edit_rows, in_batches
from tollcheck.catalog.rows.row import CatalogRow, LiveReading
from tollcheck.db.packing import pack
from tollcheck.db.store import Store
from tollcheck.db.tables import readings
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.result.live_state import LiveState


def record_reading(
    store: Store,
    listing_ids: Iterable[str],
    state: LiveState,
    status: int | None = None,
    terms: RawItem | None = None,
    cause: str = "",
) -> dict[str, LiveState]:
    """Gives each listing's state: with `terms`, matched or differs. Without, the last readable 402 still counts."""
    states: dict[str, LiveState] = {}
    for batch in in_batches(listing_ids):
        with edit_rows(store, batch, Cause.LIVE) as edit:
            for row in edit.rows.values():
                if row.entries:
                    _note(row, state, status, edit.now, cause)
                    if terms:
                        _keep_terms(row, terms, edit.now)
        states |= {key: one.live_check.state for key, one in edit.results.items() if one.live_check}
    return states


def record_state(store: Store, listing_ids: Iterable[str], state: LiveState) -> None:
    """For a state that took no request, and so has no status or time. Rows that have it already are left alone."""
    for batch in in_batches(listing_ids):
        same = select(readings.c.listing_id).where(readings.c.listing_id.in_(batch), readings.c.state == str(state))
        with store.read() as connection:
            others = set(batch).difference(connection.scalars(same))
        if others:
            with edit_rows(store, sorted(others), Cause.LIVE) as edit:
                for row in edit.rows.values():
                    # Another worker may have read it since.
                    was_asked = row.reading and row.reading.state not in (LiveState.NOT_ELIGIBLE, LiveState.OPTED_OUT)
                    if not (was_asked and state is LiveState.NOT_REACHED):
                        _note(row, state, None, None)


def _note(row: CatalogRow, state: LiveState, status: int | None, checked_at: str | None, cause: str = "") -> None:
    earlier = row.reading or LiveReading("")
    row.reading = earlier._replace(state=str(state), status=status, checked_at=checked_at, cause=cause or None)


def _keep_terms(row: CatalogRow, terms: RawItem, now: str) -> None:
    earlier = row.live_402()
    seen = {address for _, address in recipients_of(earlier)} if earlier else set()
    has_new = any(address not in seen for _, address in recipients_of(read_listing(terms)))
    streak = row.reading.recipient_streak + 1 if row.reading and has_new else 1
    status = row.reading.status if row.reading else None
    row.reading = LiveReading(str(LiveState.MATCHED), status, now, now, streak, pack(terms))
