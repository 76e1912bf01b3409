"""Keeps the log short while the database is down: each of DBOS's threads would report it, with a traceback, often."""

import logging

from sqlalchemy.exc import DBAPIError

from tollcheck.db.store import Store
from tollcheck.messages.quiet_log import OneLineAMinute

_log = logging.getLogger("tollcheck.jobs")


_outage_log = _log.getChild("database")
for _logger in (_outage_log, logging.getLogger("dbos")):
    _logger.addFilter(OneLineAMinute())


def log_failure(store: Store, what: str, error: Exception) -> None:
    if isinstance(error, DBAPIError):
        _outage_log.error("%s failed: %s", what, store.explain(error))
    else:
        _log.error("%s failed", what, exc_info=error)
