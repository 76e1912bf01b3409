"""A token bucket for each client address, in bounded memory."""

import time
from collections import OrderedDict
from collections.abc import Callable

from tollcheck.web.turns import client_key

MAX_CLIENTS = 10_000


class RateLimit:
    """For use on one event loop. Past MAX_CLIENTS, the client that was quiet for longest is forgotten."""

    def __init__(self, per_second: float, burst: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second = per_second
        self._burst = burst
        self._clock = clock
        self._buckets: OrderedDict[bytes, tuple[float, float]] = OrderedDict()

    def take(self, address: str, tokens: int) -> float:
        """0 if the client had the tokens. Otherwise none is taken, and this is how many seconds it must wait."""
        client, now = client_key(address), self._clock()
        had, then = self._buckets.pop(client, (self._burst, now))
        has = min(self._burst, had + (now - then) * self._per_second)
        self._buckets[client] = (has - tokens if has >= tokens else has, now)
        if len(self._buckets) > MAX_CLIENTS:
            self._buckets.popitem(last=False)
        return max(0, tokens - has) / self._per_second
