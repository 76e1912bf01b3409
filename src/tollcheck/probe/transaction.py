"""Changes to the live tables take turns, and all read one clock."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, func, select, text

from tollcheck.db.store import Store

_LIVE_LOCK = 0x746F6C6C_03
_SQLITE_CLOCK = text("SELECT (julianday('now') - 2440587.5) * 86400")
_POSTGRESQL_CLOCK = text("SELECT extract(epoch FROM clock_timestamp())")
# A machine that loses power in mid-transaction would hold the lock until TCP gave up on it.
_END_ABANDONED_TRANSACTION = text("SET LOCAL idle_in_transaction_session_timeout = '30s'")


@contextmanager
def live_transaction(store: Store) -> Iterator[Connection]:
    """One at a time across all workers. A run sends two requests a second at most, so one lock is plenty."""
    with store.write() as connection:
        if not store.file:
            connection.execute(_END_ABANDONED_TRANSACTION)
            connection.execute(select(func.pg_advisory_xact_lock(_LIVE_LOCK)))
        yield connection


def database_time(connection: Connection) -> float:
    """Seconds since 1970. The workers' own clocks may disagree by more than the pace."""
    clock = _SQLITE_CLOCK if connection.dialect.name == "sqlite" else _POSTGRESQL_CLOCK
    return float(connection.execute(clock).scalar_one())
