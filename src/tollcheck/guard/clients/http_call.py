"""One call of an HTTP session: each hop's request, the 402s on the way, and the reply that the caller gets."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple, Self, TypeVar

from tollcheck.guard.clients.payer import Payer, Payments, Reply
from tollcheck.guard.clients.signing import Payload, Required
from tollcheck.guard.clients.streams import Decoder, ScreenedStream
from tollcheck.guard.given import as_text
from tollcheck.guard.outgoing.checks import check_host
from tollcheck.guard.outgoing.digest import request_digest
from tollcheck.guard.payment import Purchase, SignedPayment
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.guard.replies import ReplyReading, ReplyScreen, screen_reply
from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.shapes import RawItem

MAX_402_BYTES = 8 * 1024 * 1024
_HEADERS_WITH_TERMS = ("payment-required", "www-authenticate")
_Response = TypeVar("_Response")

current_call: ContextVar["HttpCall"] = ContextVar("tollcheck_call")


class HttpRequest(NamedTuple):
    method: str
    url: str
    headers: Sequence[tuple[str, str]]
    body: Iterable[bytes]
    """It can be read any number of times."""

    def digest(self) -> str:
        content_type = next((value for name, value in self.headers if name.lower() == "content-type"), None)
        return request_digest(self.method, self.url, self.body, content_type)


class HttpCall:
    def __init__(self, payer: Payer, session: object) -> None:
        self.session = session
        self.payments = Payments()
        self._payer = payer
        self._first: HttpRequest | None = None
        self._after: SignedPayment | None = None

    def __enter__(self) -> Self:
        self._token = current_call.set(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        current_call.reset(self._token)
        if error:
            # An error that holds a response, as a hook's `raise_for_status` does, shows that the reply came.
            is_answered = isinstance(error, PaymentRefused) or getattr(error, "response", None) is not None
            self.payments.finish(is_cut_off=not is_answered)

    def start_request(self) -> None:
        """The next hop is no redirect. An auth flow may send several requests in one call, such as one for a token."""
        self._first = self._after = None

    async def exchange(
        self, request: HttpRequest, send: Callable[[Mapping[str, str]], Awaitable[Reply[_Response]]]
    ) -> _Response:
        """One hop. `send` sends the request with these headers added, and reads the body of a 402."""
        payer, is_redirect = self._payer, self._first is not None
        only_fetches = is_redirect and not any(request.body)
        await payer.off_the_loop(self._check, request, only_fetches)
        request = request._replace(url=request.url.partition("#")[0])
        first = self._first = self._first or request
        reply = await send({})
        if reply.status == 402:
            if only_fetches:
                await payer.off_the_loop(check_host, payer.context, request.url)
            reply = await self._answer_402(first, request, reply, send)
        if self.payments.last:
            # Where a paid request was redirected, what it bought is the last hop's reply.
            self.payments.last.status = reply.status
        return reply.response

    def read_hop(self, url: str, headers: Mapping[str, str], body: bytes, response: object) -> None:
        """A redirect's own body reaches the caller too, in the response's history."""
        reading = screen_reply(self._payer.context.policy, url, body or None, headers.get("content-type"))
        if reading.is_blocked:
            self.payments.finish(reading)
            raise reading.error(response)

    def read_whole(self, url: str, headers: Mapping[str, str], body: bytes, response: object) -> None:
        reading = screen_reply(self._payer.context.policy, url, body, headers.get("content-type"))
        self.payments.finish(reading)
        reading.enforce(response)

    def read_stream(
        self,
        url: str,
        headers: Mapping[str, str],
        decode: Decoder,
        as_response: Callable[[dict[str, str], bytes], object],
    ) -> ScreenedStream:
        def record(reading: ReplyReading, is_cut_off: bool) -> None:
            self.payments.finish(reading, is_cut_off=is_cut_off)

        # The stream may end late, or never be read.
        self.payments.finish()
        screen = ReplyScreen(self._payer.context.policy, url, headers.get("content-type"))
        return ScreenedStream(screen, headers, decode, record, as_response)

    def _check(self, request: HttpRequest, only_fetches: bool) -> None:
        self._payer.check_secrets(request.url, [("method", request.method), *request.headers], request.body)
        check_host(self._payer.context, request.url, only_fetches=only_fetches)

    async def _answer_402(
        self,
        first: HttpRequest,
        request: HttpRequest,
        demand: Reply[_Response],
        send: Callable[[Mapping[str, str]], Awaitable[Reply[_Response]]],
    ) -> Reply[_Response]:
        def send_paid(payload: Payload) -> Awaitable[Reply[_Response]]:
            return send(payer.http.encode_payment_signature_header(payload))

        payer = self._payer
        # The purchase is the caller's request, or a redirect to an ever new URL would hide a repeat and its old price.
        bought = request if self._after else first
        terms, required, digest = await payer.off_the_loop(lambda: (*self._read_402(request, demand), bought.digest()))
        if sign_in := await payer.call_sdk(payer.http.handle_payment_required, required, request.url):
            reply = await send(sign_in)
            if reply.status != 402:
                return reply
        purchase = Purchase(request.url, request.method, digest, first.url, self._after)
        reply = await payer.pay(terms, required, purchase, self.payments, send_paid)
        self._after = self.payments.last.payment if self.payments.last else None
        return reply

    def _read_402(self, request: HttpRequest, demand: Reply[_Response]) -> tuple[RawItem, Required]:
        if len(demand.body_of_402) > MAX_402_BYTES:
            self._payer.refuse(f"The 402's body is over {MAX_402_BYTES >> 20} MiB. Choose another seller.", request.url)
        headers = [(name, value) for name in _HEADERS_WITH_TERMS if (value := demand.headers.get(name))]
        try:
            terms = terms_in_reply(headers, as_text(demand.body_of_402))
        except Unreadable402 as error:
            self._payer.refuse(f"The terms are unreadable: {error}. Choose another seller.", request.url)
        return terms, self._payer.parse(request.url, partial(self._payer.required_in, demand))
