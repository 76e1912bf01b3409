"""The operator's opt-out list. A host on it gets no request, nor do its subdomains."""

from collections import defaultdict

from sqlalchemy import Connection, delete, func, insert, select

from tollcheck.catalog.readings import record_state
from tollcheck.db.probe_tables import optouts
from tollcheck.db.store import Store
from tollcheck.db.tables import listings, readings
from tollcheck.net.hosts import host_and_parents, is_covered
from tollcheck.probe.plan import IS_LISTED
from tollcheck.probe.transaction import live_transaction
from tollcheck.result.live_state import LiveState


def list_optouts(store: Store) -> dict[str, str]:
    """When each host was added."""
    with store.read() as connection:
        return dict(sorted((row.host, row.added_at) for row in connection.execute(select(optouts))))


def add_optout(store: Store, host: str) -> bool:
    """False if it was on the list already. No worker begins a request to the host after this."""
    with live_transaction(store) as connection:
        is_new = not connection.scalar(select(optouts.c.host).where(optouts.c.host == host))
        if is_new:
            connection.execute(insert(optouts).values(host=host, added_at=store.now()))
    refresh_states(store, opt_outs_only=True)
    return is_new


def remove_optout(store: Store, host: str) -> bool:
    """False if it was not on the list."""
    with live_transaction(store) as connection:
        was_listed = bool(connection.execute(delete(optouts).where(optouts.c.host == host)).rowcount)
    refresh_states(store, opt_outs_only=True)
    return was_listed


def listings_under(store: Store, host: str) -> int:
    """How many listings an entry for this host covers."""
    is_under = (listings.c.host == host) | listings.c.host.endswith(f".{host}", autoescape=True)
    with store.read() as connection:
        return connection.execute(select(func.count()).where(IS_LISTED, is_under)).scalar_one()


def covering_optout(connection: Connection, host: str) -> str | None:
    """The entry that covers a host: its own, or a parent's."""
    covering = select(optouts.c.host).where(optouts.c.host.in_(host_and_parents(host)))
    return min(connection.scalars(covering), key=len, default=None)


def refresh_states(store: Store, *, opt_outs_only: bool = False) -> None:
    """Gives the states that take no request. Until the first run, a listing has none unless its host opts out."""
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
