"""Shares the processor fairly: cheap routes before dear ones, and each address in its turn.

Python runs one thread at a time, so fifty busy threads would do no more than one, and slow every other request.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from weakref import WeakValueDictionary

from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tollcheck.web.responses import JSON

_CHEAP_PATHS = ("/healthz", "/static/", "/badge/")
_LOOKUP_PATH = "/api/v1/public/lookup"
_LIST_PATHS = ("/", "/api/v1/public/scan-catalog")
_MAX_CHEAP_ROWS = 50
# So that a steady run of cheap requests cannot stop the dear ones.
_MAX_GIVING_WAY_SECONDS = 0.05
# A request waits on after its client has hung up, so without a limit one address could fill the memory.
MAX_WAITING_PER_ADDRESS = 200


def client_key(address: str) -> bytes:
    """The same for all addresses of one subscriber, who holds a whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return b""
    if isinstance(parsed, IPv6Address):
        return parsed.ipv4_mapped.packed if parsed.ipv4_mapped else parsed.packed[:8]
    return parsed.packed


def address_of(scope: Scope) -> str:
    return str(scope["client"][0]) if scope.get("client") else ""


@dataclass
class _Caller:
    places: asyncio.Semaphore
    present: int = 0


class Lane:
    """A queue for one kind of work, on one event loop. An address has only a few places in it, however much it asks."""

    def __init__(self, at_once: int, per_address: int = 1, gives_way_to: "Lane | None" = None) -> None:
        self._places = asyncio.Semaphore(at_once)
        self._per_address = per_address
        self._callers: WeakValueDictionary[bytes, _Caller] = WeakValueDictionary()
        self._gives_way_to = gives_way_to
        self._idle = asyncio.Event()
        self._idle.set()
        self.present = 0
        """How many are at work or waiting."""

    def is_full_for(self, address: str) -> bool:
        caller = self._callers.get(client_key(address))
        return caller is not None and caller.present >= MAX_WAITING_PER_ADDRESS

    @asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        caller = self._callers.setdefault(client_key(address), _Caller(asyncio.Semaphore(self._per_address)))
        caller.present += 1
        self.present += 1
        self._idle.clear()
        try:
            async with caller.places, self._places:
                if self._gives_way_to and self._gives_way_to.present:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_MAX_GIVING_WAY_SECONDS):
                            await self._gives_way_to._idle.wait()
                yield
        finally:
            caller.present -= 1
            self.present -= 1
            if not self.present:
                self._idle.set()


class Lanes:
    def __init__(self) -> None:
        self.cheap = Lane(4, per_address=2)
        self.dear = Lane(1, gives_way_to=self.cheap)
        # A payment waits for a check or a lookup, so those never queue behind a download.
        self.checks = Lane(2, gives_way_to=self.cheap)

    def for_read(self, scope: Scope) -> Lane:
        if scope["path"] == _LOOKUP_PATH:
            return self.checks
        return self.cheap if _is_cheap(scope) else self.dear


class FairReads:
    """Each read works only in its turn, and gives that up while it sends: a slow reader holds up nobody."""

    def __init__(self, app: ASGIApp, lanes: Lanes) -> None:
        self._app = app
        self._lanes = lanes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] not in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        lane, address = self._lanes.for_read(scope), address_of(scope)
        if lane.is_full_for(address):
            problem = {"error": "Too many requests from this address are waiting.", "parameter": None}
            await JSON(problem, 429, {"Retry-After": "1"})(scope, receive, send)
            return
        async with AsyncExitStack() as turn:

            async def send_between_turns(message: Message) -> None:
                if message["type"] == "http.response.body":
                    await turn.aclose()
                await send(message)
                if message.get("more_body"):
                    await turn.enter_async_context(lane.turn(address))

            await turn.enter_async_context(lane.turn(address))
            await self._app(scope, receive, send_between_turns)


def _is_cheap(scope: Scope) -> bool:
    if scope["path"] not in _LIST_PATHS:
        return bool(scope["path"].startswith(_CHEAP_PATHS))
    asked = QueryParams(scope["query_string"])
    limit = asked.get("limit") or "1"
    is_short = len(limit) <= 2 and limit.isdecimal() and int(limit) <= _MAX_CHEAP_ROWS
    return is_short and not (asked.get("q") or asked.get("search"))
