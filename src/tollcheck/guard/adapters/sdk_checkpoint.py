"""Ties a payment to the SDK's steps, so that no route through the SDK yields a signature that was not judged.

The SDK shows the raw 402, the requested URL and the selected option at three separate steps. The first two are kept
with the parsed 402, which is one object from start to end, so nothing can leak from one request into another.
"""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from x402.schemas import PaymentCreatedContext, PaymentCreationContext
from x402.schemas import PaymentPayload as PayloadV2
from x402.schemas import PaymentRequired as RequiredV2
from x402.schemas.v1 import PaymentPayloadV1, PaymentRequiredV1

from tollcheck.guard.decision import Code, PaymentDecision, terms_of
from tollcheck.guard.payment import Guard, Payment, refusal, unjudged
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.listing.options import object_at
from tollcheck.listing.parsing import to_json
from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.scoring.score import score

Required = RequiredV2 | PaymentRequiredV1
Payload = PayloadV2 | PaymentPayloadV1
GetHeader = Callable[[str], str | None]

_HEADERS = ("payment-required", "www-authenticate")


@dataclass(slots=True)
class _Reply:
    terms: RawItem
    url: str = ""


@dataclass(slots=True)
class SignatureRequest:
    """One call of the SDK's `create_payment_payload`."""

    payment: Payment
    required: Required
    selected: dict[str, Any] | None = None
    signed: dict[str, Any] | None = None

    def release(self, payload: Payload) -> Payload:
        """Hooks that run after the guard's can change the option, or recover from a failure with their own payload."""
        if self.signed is None or payload.payload != self.signed:
            raise self.payment.refused(Code.UNKNOWN_OPTION, "A hook changed the payment after the guard had judged it.")
        is_on_open_channel = self.signed.get("type") == "voucher"
        self.payment.release("0" if is_on_open_channel else object_at(self.signed, "deposit").get("amount"))
        return payload


_signing: ContextVar[SignatureRequest | None] = ContextVar("tollcheck_signing", default=None)


class Checkpoint:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._replies: dict[int, _Reply] = {}

    def read(self, parse: Callable[[GetHeader, Any], Required], get_header: GetHeader, body: Any) -> Required:
        """Parses a 402 with the SDK, and keeps its raw terms for as long as the parsed ones live."""
        headers = [(name, value) for name in _HEADERS if (value := get_header(name.upper()))]
        text = body.decode(errors="surrogateescape") if isinstance(body, bytes) else to_json(body)
        try:
            terms = terms_in_reply(headers, text)
        except Unreadable402 as error:
            raise refusal(unjudged(f"The terms are unreadable: {error}.")) from None
        try:
            required = parse(get_header, body)
        except Exception:
            # The parser's own message quotes the 402.
            reason = "The x402 SDK cannot parse the terms of this 402."
            raise refusal(PaymentDecision(Code.ERROR, reason, score(read_listing(terms)))) from None
        self._replies[id(required)] = _Reply(terms)
        weakref.finalize(required, self._replies.pop, id(required), None)
        return required

    def note_url(self, required: Required, url: str) -> None:
        if reply := self._replies.get(id(required)):
            reply.url = url

    @contextmanager
    def signing(self, required: Required) -> Iterator[SignatureRequest]:
        reply = self._replies.get(id(required))
        if reply is None or not reply.url:
            raise _bypassed()
        signing = SignatureRequest(Payment(self._guard, reply.terms, reply.url), required)
        token = _signing.set(signing)
        try:
            yield signing
        except BaseException as error:
            signing.payment.abandon()
            if signing.selected is None and isinstance(error, Exception):
                signing.payment.judge_unselected()
            raise
        finally:
            _signing.reset(token)


def before_signing(context: PaymentCreationContext) -> tuple[Payment, dict[str, Any]]:
    """The payment under way and its selected terms. A signature that no guarded layer asked for is refused."""
    signing = _signing.get()
    if signing is None or signing.required is not context.payment_required or signing.selected is not None:
        raise _bypassed()
    signing.selected = _selected_terms(context)
    return signing.payment, signing.selected


def after_signing(context: PaymentCreatedContext) -> None:
    signing = _signing.get()
    if signing and _selected_terms(context) == signing.selected:
        signing.signed = context.payment_payload.payload


def _selected_terms(context: PaymentCreationContext) -> dict[str, Any]:
    return terms_of(context.selected_requirements.model_dump(by_alias=True, exclude={"extra", "output_schema"}))


def _bypassed() -> PaymentRefused:
    reason = "The guard did not see this 402 and its URL. Give the session what protect() returned, not the client."
    return refusal(unjudged(reason))
