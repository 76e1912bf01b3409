"""How long to wait after each reply, and when to leave a host alone."""

from typing import NamedTuple

from tollcheck.net.limits import Limits
from tollcheck.net.reply import Fault, Reply
from tollcheck.net.retry_after import retry_after_seconds

_SLOW_DOWN_STATUSES = (429, 503)
# `Retry-After` has no upper bound, and one mistaken header should not end a host's readings for good.
_LONGEST_PAUSE_SECONDS = 7 * 24 * 3600


class HostCounts(NamedTuple):
    """How a host has fared in this run."""

    asked: int
    """Endpoints. Requests for robots.txt do not count."""
    slow_downs: int
    timeouts_in_a_row: int
    pause_seconds: float
    """What is left of a wait that was too long to sit out. It outlasts the run."""

    def must_leave(self, limits: Limits) -> bool:
        return (
            self.asked >= limits.endpoints_per_host
            or self.slow_downs >= limits.slow_downs_per_host
            or self.timeouts_in_a_row >= limits.timeouts_in_a_row
            or self.pause_seconds > 0
        )


def after_reply(counts: HostCounts, reply: Reply, limits: Limits) -> tuple[HostCounts, float]:
    """The host's new counts, and the seconds until its domain's next request."""
    timeouts = counts.timeouts_in_a_row + 1 if reply.fault is Fault.TIMEOUT else 0
    counts = counts._replace(timeouts_in_a_row=timeouts)
    if reply.status not in _SLOW_DOWN_STATUSES:
        return counts, limits.pace_seconds
    counts = counts._replace(slow_downs=counts.slow_downs + 1)
    wanted = retry_after_seconds(reply.header("retry-after"))
    if wanted is None:
        wanted = limits.default_wait_seconds
    if wanted > limits.longest_wait_seconds:
        return counts._replace(pause_seconds=min(wanted, _LONGEST_PAUSE_SECONDS)), limits.pace_seconds
    return counts, max(wanted, limits.pace_seconds)
