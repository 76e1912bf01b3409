"""Keeps the log short while the database is down: each of DBOS's threads would report it, with a traceback, often."""

import logging
import math
import time

from sqlalchemy.exc import DBAPIError

from tollcheck.db.store import Store

_QUIET_SECONDS = 60

_log = logging.getLogger("tollcheck.jobs")


class OneLineAMinute(logging.Filter):
    """For each place in the code that logs."""

    def __init__(self) -> None:
        self._logged_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place, now = (record.pathname, record.lineno), time.monotonic()
        if now - self._logged_at.get(place, -math.inf) < _QUIET_SECONDS:
            return False
        self._logged_at[place] = now
        first_line = record.getMessage().strip().partition("\n")[0].partition(": Traceback")[0]
        record.msg, record.args, record.exc_info = first_line, (), None
        return True


_outage_log = _log.getChild("database")
for _logger in (_outage_log, logging.getLogger("dbos")):
    _logger.addFilter(OneLineAMinute())


def log_failure(store: Store, what: str, error: Exception) -> None:
    if isinstance(error, DBAPIError):
        _outage_log.error("%s failed: %s", what, store.explain(error))
    else:
        _log.error("%s failed", what, exc_info=error)
