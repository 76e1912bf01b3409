"""Gives listings the live states that take no request: not eligible, opted out and not reached."""

from collections import defaultdict

from sqlalchemy import select

from tollcheck.catalog.readings import record_state
from tollcheck.db.probe_tables import optouts
from tollcheck.db.store import Store
from tollcheck.db.tables import listings, readings
from tollcheck.net.hosts import is_covered
from tollcheck.probe.plan import IS_LISTED
from tollcheck.result.live_state import LiveState


def refresh_states(store: Store, *, opt_outs_only: bool = False) -> None:
    """Until the first run, a listing has no live state unless its host opts out."""
    rows = (
        select(listings.c.id, listings.c.host, listings.c.live_eligible, readings.c.state)
        .outerjoin(readings, readings.c.listing_id == listings.c.id)
        .where(IS_LISTED)
    )
    changes = defaultdict(list)
    with store.read() as connection:
        opted_out = set(connection.scalars(select(optouts.c.host)))
        for listing_id, host, is_eligible, state in connection.execute(rows):
            if not is_eligible:
                wanted = LiveState.NOT_ELIGIBLE
            elif is_covered(host, opted_out):
                wanted = LiveState.OPTED_OUT
            elif state in (None, LiveState.NOT_ELIGIBLE, LiveState.OPTED_OUT):
                wanted = LiveState.NOT_REACHED
            else:
                continue
            if wanted != state and (not opt_outs_only or LiveState.OPTED_OUT in (wanted, state)):
                changes[wanted].append(listing_id)
    for wanted, listing_ids in changes.items():
        record_state(store, listing_ids, wanted)
