"""A token bucket for each client address, in bounded memory."""

import time
from collections import OrderedDict
from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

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
        client, now = _client_at(address), self._clock()
        had, then = self._buckets.pop(client, (self._burst, now))
        has = min(self._burst, had + (now - then) * self._per_second)
        self._buckets[client] = (has - tokens if has >= tokens else has, now)
        if len(self._buckets) > MAX_CLIENTS:
            self._buckets.popitem(last=False)
        return max(0, tokens - has) / self._per_second


def _client_at(address: str) -> bytes:
    try:
        parsed = ip_address(address)
    except ValueError:
        return b""
    if isinstance(parsed, IPv6Address):
        # One subscriber holds a whole /64.
        return parsed.ipv4_mapped.packed if parsed.ipv4_mapped else parsed.packed[:8]
    return parsed.packed
