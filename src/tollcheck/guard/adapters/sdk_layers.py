"""`protect`, and the SDK's two HTTP layers with the guard in them.

The SDK shows the raw 402, the requested URL and the selected option at three separate steps. The first two are kept
with the parsed 402, which is one object from start to end, so nothing can leak from one request into another.
"""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack, overload

from x402 import x402Client, x402ClientSync
from x402.http import x402HTTPClient, x402HTTPClientSync
from x402.http.x402_http_client_base import ProcessPaymentResult

from tollcheck.guard.adapters.http_call import GetHeader, HttpCall, call_reaching, current_call
from tollcheck.guard.adapters.sdk_checkpoint import (
    Payload,
    Required,
    enlist,
    refuse_bypass,
    refuse_unparsed,
    refuse_unread,
    sign,
    sign_async,
)
from tollcheck.guard.given import as_text
from tollcheck.guard.payment import Payment, Purse
from tollcheck.guard.policy import FilePath, Options, OptionTypeError, read_policy
from tollcheck.listing.parsing import to_json
from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.shapes import RawItem

_HEADERS = ("payment-required", "www-authenticate")


@overload
def protect(client: x402Client, *, policy: FilePath | None = None, **options: Unpack[Options]) -> x402HTTPClient: ...
@overload
def protect(
    client: x402ClientSync, *, policy: FilePath | None = None, **options: Unpack[Options]
) -> x402HTTPClientSync: ...
def protect(
    client: x402Client | x402ClientSync, *, policy: FilePath | None = None, **options: Unpack[Options]
) -> x402HTTPClient | x402HTTPClientSync:
    """Guard an x402 client, and return the HTTP layer to hand to one of the SDK's own sessions.

    From now on the client signs only through that layer, and a payment that is refused raises PaymentRefused.
    It takes the options of `Guard`, but for `replies`: the SDK never shows its layer a paid reply's body.
    """
    if "replies" in options:
        raise OptionTypeError("protect() cannot read replies; use Guard(...).requests(client) or .httpx(client)")
    purse = Purse.open(read_policy(policy, options))
    enlist(purse, client, x402Client, x402ClientSync)
    return AsyncLayer(purse, client) if isinstance(client, x402Client) else SyncLayer(purse, client)


@dataclass(slots=True)
class _Reply:
    terms: RawItem
    url: str = ""
    call: HttpCall | None = None


class _Checkpoint:
    def __init__(self, purse: Purse) -> None:
        self._purse = purse
        self._replies: dict[int, _Reply] = {}

    def read(self, parse: Callable[[GetHeader, Any], Required], get_header: GetHeader, body: Any) -> Required:
        """Parses a 402 with the SDK, and keeps its raw terms for as long as the parsed ones live."""
        headers = [(name, value) for name in _HEADERS if (value := get_header(name.upper()))]
        call, raw_body = current_call.get(), body
        if call and call.body_of_402 is not None:
            raw_body, call.body_of_402 = call.body_of_402, None
        text = as_text(raw_body) if isinstance(raw_body, bytes) else "" if body is None else to_json(body)
        try:
            terms = terms_in_reply(headers, text)
        except Unreadable402 as error:
            refuse_unread(error)
        try:
            required = parse(get_header, body)
        except Exception:
            refuse_unparsed(terms)
        self._replies[id(required)] = _Reply(terms)
        weakref.finalize(required, self._replies.pop, id(required), None)
        return required

    def note_url(self, required: Required, url: str) -> None:
        if reply := self._replies.get(id(required)):
            reply.url, reply.call = url, call_reaching(url)

    def payment_for(self, required: Required) -> tuple[Payment, Callable[[Payload], Payload]]:
        """And what to call with its payload as that leaves."""
        reply = self._replies.get(id(required))
        if reply is None or reply.call is None or not reply.url:
            refuse_bypass()
        call, url = reply.call, reply.url
        payment = Payment(self._purse, reply.terms, url, call.redirects, shows_payload=True)

        def leaving(payload: Payload) -> Payload:
            call.note_sent(payment, payload, url)
            return payload

        return payment, leaving


class AsyncLayer(x402HTTPClient):
    def __init__(self, purse: Purse, client: x402Client) -> None:
        super().__init__(client)
        self._checkpoint = _Checkpoint(purse)

    def get_payment_required_response(self, get_header: GetHeader, body: Any = None) -> Required:
        return self._checkpoint.read(super().get_payment_required_response, get_header, body)

    async def handle_payment_required(self, payment_required: Required, request_url: str) -> dict[str, str] | None:
        self._checkpoint.note_url(payment_required, request_url)
        return await super().handle_payment_required(payment_required, request_url)

    async def create_payment_payload(self, payment_required: Required) -> Payload:
        payment, leaving = self._checkpoint.payment_for(payment_required)
        return leaving(await sign_async(self._client, payment, payment_required))

    async def process_payment_result(
        self, payment_payload: Payload, get_header: GetHeader, status: int
    ) -> ProcessPaymentResult:
        if (call := current_call.get()) and call.payment:
            await call.payment.in_ledger(call.note_answer, payment_payload, get_header, status)
        # A plain layer reads the reply to a payment: an odd 402 there must not be reported as a refusal to pay.
        return await x402HTTPClient(self._client).process_payment_result(payment_payload, get_header, status)


class SyncLayer(x402HTTPClientSync):
    def __init__(self, purse: Purse, client: x402ClientSync) -> None:
        super().__init__(client)
        self._checkpoint = _Checkpoint(purse)

    def get_payment_required_response(self, get_header: GetHeader, body: Any = None) -> Required:
        return self._checkpoint.read(super().get_payment_required_response, get_header, body)

    def handle_payment_required(self, payment_required: Required, request_url: str) -> dict[str, str] | None:
        self._checkpoint.note_url(payment_required, request_url)
        return super().handle_payment_required(payment_required, request_url)

    def create_payment_payload(self, payment_required: Required) -> Payload:
        payment, leaving = self._checkpoint.payment_for(payment_required)
        return leaving(sign(self._client, payment, payment_required))

    def process_payment_result(
        self, payment_payload: Payload, get_header: GetHeader, status: int
    ) -> ProcessPaymentResult:
        if call := current_call.get():
            call.note_answer(payment_payload, get_header, status)
        return x402HTTPClientSync(self._client).process_payment_result(payment_payload, get_header, status)
