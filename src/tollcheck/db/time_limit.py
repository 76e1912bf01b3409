"""A read that gives up, so that no request can keep a connection for long."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text
from sqlalchemy.exc import OperationalError

from tollcheck.db.store import Store
from tollcheck.messages.errors import UserError

# Each look at the clock waits for the interpreter's lock. This many of SQLite's steps take a few milliseconds.
_STEPS_BETWEEN_LOOKS = 200_000
# A plan that suits a rare word does not suit a common one, and compiling a plan takes longer than running it.
# The costs suit narrow tables that stay in memory: by default it would scan where it could seek, and scan alone.
_POSTGRESQL_SETTINGS = text(
    "SELECT set_config('statement_timeout', :milliseconds, true), set_config('jit', 'off', true),"
    " set_config('plan_cache_mode', 'force_custom_plan', true), set_config('work_mem', '48MB', true),"
    " set_config('random_page_cost', '1.5', true), set_config('parallel_tuple_cost', '0.001', true)"
)


class QueryTimeout(UserError):
    """The database took longer than it was allowed."""


@contextmanager
def read_within(store: Store, seconds: float) -> Iterator[Connection]:
    """As `Store.read`. The limit is on the whole block on SQLite, and on each statement on PostgreSQL."""
    deadline = time.monotonic() + seconds
    with store.read() as connection:
        sqlite = connection.connection.driver_connection if store.file else None
        if sqlite:
            sqlite.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_LOOKS)
        else:
            connection.execute(_POSTGRESQL_SETTINGS, {"milliseconds": str(max(1, round(seconds * 1000)))})
        try:
            yield connection
        except OperationalError as error:
            if type(error.orig).__name__ == "QueryCanceled" or str(error.orig) == "interrupted":
                raise QueryTimeout(f"the query took over {seconds:g} seconds; narrow it, or try again") from None
            raise
        finally:
            if sqlite:
                sqlite.set_progress_handler(None, 0)
