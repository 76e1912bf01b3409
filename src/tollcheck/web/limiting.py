"""What keeps a busy client from slowing the others."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from ipaddress import IPv6Address, IPv6Network, ip_address

from anyio import CapacityLimiter
from fastapi import Depends, FastAPI, HTTPException, Request
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

CHECK_RATE = "100 per 10 seconds"
# A client that is refused at once asks again at once, and sixty such connections would keep the server busy.
_REFUSAL_DELAY_SECONDS = 1
_SHORT_PAGE_ROWS = 50
_LONGEST_PAUSE_SECONDS = 0.02


class _Turns:
    """Python runs one thread at a time, so fifty busy ones would do no more than one, and slow every other request."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._last_seconds = 0.0

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        has_to_wait = self._lock.locked()
        async with self._lock:
            if has_to_wait:
                # Beside even one busy thread, a cheap request waits 5 ms for the interpreter at each row that it reads.
                await asyncio.sleep(min(self._last_seconds, _LONGEST_PAUSE_SECONDS))
            started = time.monotonic()
            yield
            self._last_seconds = time.monotonic() - started


def add_limits(app: FastAPI) -> None:
    app.state.slow_requests = _Turns()
    app.state.checks_at_once = CapacityLimiter(2)
    app.state.rate_limiter = FixedWindowRateLimiter(MemoryStorage())


async def _one_at_a_time(request: Request) -> AsyncIterator[None]:
    async with request.app.state.slow_requests.take():
        yield


async def _one_at_a_time_unless_plain(request: Request) -> AsyncIterator[None]:
    asked = request.query_params
    limit = asked.get("limit") or "1"
    is_short = len(limit) <= 2 and limit.isdecimal() and int(limit) <= _SHORT_PAGE_ROWS
    is_plain = is_short and not (asked.get("q") or asked.get("search"))
    async with nullcontext() if is_plain else request.app.state.slow_requests.take():
        yield


# The turn ends before the reply is sent, so a client that reads slowly holds up nobody.
SLOW = Depends(_one_at_a_time, scope="function")
SLOW_UNLESS_PLAIN = Depends(_one_at_a_time_unless_plain, scope="function")


async def charge(request: Request, cost: int) -> None:
    """Counts `cost` checks against the client's rate, or answers 429."""
    limiter, rate = request.app.state.rate_limiter, parse(CHECK_RATE)
    client = _client_key(request.client.host if request.client else "")
    if cost and not limiter.hit(rate, client, cost=cost):
        await asyncio.sleep(_REFUSAL_DELAY_SECONDS)
        wait_seconds = max(1, math.ceil(limiter.get_window_stats(rate, client).reset_time - time.time()))
        raise HTTPException(429, "Too many checks from this address.", {"Retry-After": str(wait_seconds)})


def _client_key(address: str) -> str:
    """The same for all addresses of one subscriber, who holds a whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return ""
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)
