"""Keeps a log short while one failure repeats, as it does when the database is down."""

import logging
import math
import time

_QUIET_SECONDS = 60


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
