"""How the outcome of a live reading reaches a listing's answer."""

from collections.abc import Iterable

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.editing import edit_rows, in_batches
from tollcheck.catalog.rows.row import CatalogRow, LiveReading
from tollcheck.db.packing import pack
from tollcheck.db.store import Store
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
            rows = [row for row in edit.rows.values() if row.entries]
            for row in rows:
                earlier = row.reading or LiveReading("")
                row.reading = earlier._replace(
                    state=str(state), status=status, checked_at=edit.now, cause=cause or None
                )
                if terms:
                    streak = earlier.recipient_streak + 1 if _names_a_new_recipient(row, terms) else 1
                    row.reading = LiveReading(str(LiveState.MATCHED), status, edit.now, edit.now, streak, pack(terms))
        states |= {row.id: LiveState(row.reading.state) for row in rows if row.reading}
    return states


def record_state(store: Store, listing_ids: Iterable[str], state: LiveState) -> None:
    """For a state that took no request, and so has no status or time."""
    for batch in in_batches(listing_ids):
        with edit_rows(store, batch, Cause.LIVE) as edit:
            for row in edit.rows.values():
                # Another worker may have read it since.
                was_asked = row.reading and row.reading.state not in (LiveState.NOT_ELIGIBLE, LiveState.OPTED_OUT)
                if not (was_asked and state is LiveState.NOT_REACHED):
                    earlier = row.reading or LiveReading("")
                    row.reading = earlier._replace(state=str(state), status=None, checked_at=None, cause=None)


def _names_a_new_recipient(row: CatalogRow, terms: RawItem) -> bool:
    earlier = row.live_402()
    seen = {address for _, address in recipients_of(earlier)} if earlier else set()
    return any(address not in seen for _, address in recipients_of(read_listing(terms)))
