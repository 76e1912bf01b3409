"""Sellers whose replies follow a script."""

import asyncio
import json

from starlette.responses import JSONResponse, RedirectResponse, StreamingResponse

from tests.guard.market import v2_402


class Shop:
    """`paid` are its replies to paid requests, in turn, and the last is repeated. `unpaid` takes the request."""

    def __init__(self, market, *paid, unpaid=lambda request: v2_402(request.target)):
        self._paid, self._unpaid = paid or [JSONResponse({"paid": True})], unpaid
        self.url = market.open(lambda url: self)
        self.arrivals = market.arrivals(self.url)

    @property
    def signatures(self):
        """Each that arrived, repeats included."""
        return [json.dumps(arrival.signature) for arrival in self.arrivals if arrival.signature]

    async def __call__(self, scope, receive, send):
        arrival, turn = self.arrivals[-1], min(len(self.signatures), len(self._paid)) - 1
        await (self._paid[turn] if arrival.signature else self._unpaid(arrival))(scope, receive, send)


def free(market, reply=None):
    return Shop(market, unpaid=lambda request: reply or JSONResponse({"free": True}))


def moved(market, location, status=307):
    return free(market, RedirectResponse(location, status)).url


def elsewhere(url):
    """The same server, under another host's name."""
    return url.replace("127.0.0.1", "localhost")


def streaming(content_type, *pieces):
    """A piece may be an asyncio.Event, which is waited for."""

    async def reply(scope, receive, send):
        async def chunks():
            for piece in pieces:
                if isinstance(piece, asyncio.Event):
                    await piece.wait()
                else:
                    yield piece

        await StreamingResponse(chunks(), media_type=content_type)(scope, receive, send)

    return reply


def opener(market, event):
    """The URL of a seller that sets the event when it is asked."""
    return Shop(market, unpaid=lambda request: event.set() or JSONResponse({})).url


def waiter(market, event):
    """The URL of a seller that answers once the event is set."""
    return market.open(lambda url: answering_after(event))


def answering_after(event):
    async def reply(*exchange):
        await event.wait()
        await JSONResponse({})(*exchange)

    return reply


async def hanging_up(scope, receive, send):
    send.__self__.transport.abort()
    await until_disconnected(receive)


def breaking_off(content_type):
    async def reply(scope, receive, send):
        await send(
            {"type": "http.response.start", "status": 200, "headers": [(b"content-type", content_type.encode())]}
        )
        await send({"type": "http.response.body", "body": b"data: Sunny\n\n", "more_body": True})
        send.__self__.transport.close()
        await until_disconnected(receive)

    return reply


async def until_disconnected(receive):
    while (await receive())["type"] != "http.disconnect":
        pass
