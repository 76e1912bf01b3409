"""One call of an HTTP session: each hop's request, the 402s on the way, and the reply that the caller gets."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self, TypeVar

from tollcheck.guard.clients.payer import Payer, Payments, Reply
from tollcheck.guard.clients.signing import Payload, Required
from tollcheck.guard.clients.streams import Decoder, ScreenedStream
from tollcheck.guard.given import as_text
from tollcheck.guard.outgoing.body import Purchase, purchase_of
from tollcheck.guard.replies import ReplyScreen
from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.shapes import RawItem

MAX_402_BYTES = 8 * 1024 * 1024
# Parsing so much takes less time than handing it to a thread.
_SMALL_402_BYTES = 32 * 1024
_HEADERS_WITH_TERMS = ("payment-required", "www-authenticate")
_Response = TypeVar("_Response")
_Send = Callable[[Mapping[str, str]], Awaitable[Reply[_Response]]]
"""Sends the request with these headers added, and reads the body of a 402."""

current_call: ContextVar["HttpCall"] = ContextVar("tollcheck_call")


class HttpRequest(NamedTuple):
    method: str
    url: str
    headers: Sequence[tuple[str, str]]
    body: Iterable[bytes]
    """It can be read any number of times."""


class HttpCall:
    def __init__(self, payer: Payer, session: object) -> None:
        self.session = session
        self.payments = Payments()
        self._payer = payer
        self._first: Purchase | None = None
        """The request before any redirect."""

    def __enter__(self) -> Self:
        self._token = current_call.set(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        current_call.reset(self._token)
        if error:
            self.payments.break_off(error)

    def start_request(self) -> None:
        """The next hop is no redirect. An auth flow may send several requests in one call, such as one for a token."""
        self._first = self.payments.after = None

    async def exchange(self, request: HttpRequest, send: _Send[_Response]) -> _Response:
        """One hop."""
        only_fetches = self._first is not None and not any(request.body)
        purchase = await self._payer.off_the_loop(self._admit, request, only_fetches)
        first = self._first = self._first or purchase
        reply = await send({})
        if reply.status == 402:
            if only_fetches:
                await self._payer.off_the_loop(self._payer.context.check_host, purchase.url)
            # The purchase is the caller's request, or a redirect to an ever new URL would hide a repeat and its price.
            digest = (purchase if self.payments.after else first).digest
            reply = await self._answer_402(purchase._replace(digest=digest, first_url=first.url), reply, send)
        if last := self.payments.last:
            # Where a paid request was redirected, what it bought is the last hop's reply.
            last.answer = last.answer._replace(status=reply.status)
        return reply.response

    def read_whole(self, response: Any) -> None:
        """Takes a response of requests or of httpx, as `read_stream` does. Raises ReplyFlagged."""
        reading = self._screen_after_history(response).read(response.content or b"")
        self.payments.finish(reading)
        reading.enforce(response)

    def read_stream(
        self, response: Any, decode: Decoder, as_response: Callable[[dict[str, str], bytes], object]
    ) -> ScreenedStream:
        screen = self._screen_after_history(response)
        # The stream may end late, or never be read.
        self.payments.finish(screen.reading)
        return ScreenedStream(screen, response.headers, decode, self.payments, as_response)

    def _screen_after_history(self, response: Any) -> ReplyScreen:
        """A redirect's own reply reaches the caller too, in the response's history."""
        response.payments = self.payments.receipts
        for hop in response.history:
            if (reading := self._screen_for(hop).read(hop.content or None)).is_blocked:
                self.payments.finish(reading)
                raise reading.error(hop)
        return self._screen_for(response)

    def _screen_for(self, response: Any) -> ReplyScreen:
        reason = getattr(response, "reason", None) or getattr(response, "reason_phrase", "")
        head = "\n\n".join([as_text(reason), *(f"{name}: {value}" for name, value in response.headers.items())])
        return ReplyScreen(self._payer.context.policy, str(response.url), response.headers.get("content-type"), head)

    def _admit(self, request: HttpRequest, only_fetches: bool) -> Purchase:
        method, url, headers, body = request
        self._payer.check_secrets(url, [("method", method), *headers], body)
        self._payer.context.check_host(url, only_fetches=only_fetches)
        return purchase_of(method, url, body, headers)

    async def _answer_402(self, purchase: Purchase, demand: Reply[Any], send: _Send[_Response]) -> Reply[_Response]:
        def send_paid(payload: Payload) -> Awaitable[Reply[_Response]]:
            return send(payer.http.encode_payment_signature_header(payload))

        payer, is_small = self._payer, len(demand.body_of_402) <= _SMALL_402_BYTES
        try:
            terms, required = self._read(demand) if is_small else await payer.off_the_loop(self._read, demand)
        except Exception as error:
            await payer.refuse_unreadable(purchase.url, error)
        if sign_in := await payer.call_sdk(payer.http.handle_payment_required, required, purchase.url):
            reply = await send(sign_in)
            if reply.status != 402:
                return reply
        reply = await payer.pay(terms, required, purchase, self.payments, send_paid)
        self.payments.after = self.payments.last
        return reply

    def _read(self, demand: Reply[Any]) -> tuple[RawItem, Required]:
        if len(demand.body_of_402) > MAX_402_BYTES:
            raise Unreadable402(f"the 402's body is over {MAX_402_BYTES >> 20} MiB")
        headers = [(name, value) for name in _HEADERS_WITH_TERMS if (value := demand.header(name))]
        return terms_in_reply(headers, as_text(demand.body_of_402)), self._payer.required_in(demand)


async def as_async(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


async def body_of_402(chunks: AsyncIterator[bytes]) -> bytes:
    """It stops once the body is too long to be paid."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_402_BYTES:
            break
    return bytes(body)
