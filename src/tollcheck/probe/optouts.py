"""The operator's opt-out list. A host on it gets no request, nor do its subdomains."""

from sqlalchemy import Connection, delete, func, insert, select

from tollcheck.db.probe_tables import optouts
from tollcheck.db.store import Store
from tollcheck.db.tables import listings
from tollcheck.net.hosts import host_and_parents
from tollcheck.probe.plan import IS_LISTED
from tollcheck.probe.transaction import live_transaction
from tollcheck.probe.unasked import refresh_states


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
