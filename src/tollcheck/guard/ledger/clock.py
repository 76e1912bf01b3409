"""The ledger's own time, which never goes back and never stands still.

A clock that is behind the ledger has been set back, or was ahead before. Nothing tells which, so the ledger goes on
from its last row, by the time that has surely passed since it noticed.
"""

from typing import NamedTuple

from tollcheck.guard.ledger.databases import Database

DAY_SECONDS = 24 * 60 * 60
MONTH_SECONDS = 30 * DAY_SECONDS
# Machines that share a ledger never agree on the time exactly.
_SLACK_SECONDS = 60


class Clocks(NamedTuple):
    wall: float
    uptime: float


class Behind(NamedTuple):
    """The moment at which the clock was found to be behind."""

    from_id: int
    """Of the first row that has been written since."""
    ledger_time: float
    wall: float
    uptime: float


def ledger_time(database: Database, clocks: Clocks, last_id: int, last_at: float, behind: Behind | None) -> float:
    # The wall clock may have jumped, and the uptime may be another machine's.
    passed = min(clocks.wall - behind.wall, clocks.uptime - behind.uptime) if behind else -1
    reckoned = max(last_at, behind.ledger_time + passed) if behind else last_at
    if is_behind(clocks, reckoned):
        if passed < 0:
            noticed = Behind(behind.from_id if behind else last_id + 1, reckoned, *clocks)
            changes = ", ".join(f"behind_{name} = :{name}" for name in Behind._fields)
            database.run(f"UPDATE ledger_state SET {changes}", noticed._asdict())
        return reckoned
    now = max(clocks.wall, reckoned)
    if behind:
        # Those rows may be younger than they seemed, by as much as the clock has just gained.
        database.run(
            "UPDATE ledger_payments SET counted_at = counted_at + :gain WHERE id >= :from_id AND counted_at > :since",
            {"gain": now - reckoned, "from_id": behind.from_id, "since": reckoned - MONTH_SECONDS},
        )
        database.run("UPDATE ledger_state SET behind_from_id = NULL")
    return now


def is_behind(clocks: Clocks, ledger_time: float) -> bool:
    return clocks.wall + _SLACK_SECONDS < ledger_time
