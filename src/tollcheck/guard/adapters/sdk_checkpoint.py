"""Ties a payment to the official client's hooks, so that no route through the SDK yields an unjudged signature."""

import inspect
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NoReturn

from x402 import x402Client, x402ClientSync
from x402.schemas import PaymentCreatedContext, PaymentCreationContext
from x402.schemas import PaymentPayload as PayloadV2
from x402.schemas import PaymentRequired as RequiredV2
from x402.schemas.v1 import PaymentPayloadV1, PaymentRequiredV1

from tollcheck.guard.decision import Code, PaymentDecision, unjudged
from tollcheck.guard.log import log_decision
from tollcheck.guard.payment import Payment, Purse, raise_refusal
from tollcheck.guard.selection import terms_of
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.scoring.score import score

Required = RequiredV2 | PaymentRequiredV1
Payload = PayloadV2 | PaymentPayloadV1

# A second guard on one client would have its own budget, and each would take the other's payments for a bypass.
_purses: weakref.WeakKeyDictionary[x402Client | x402ClientSync, Purse] = weakref.WeakKeyDictionary()


@dataclass(slots=True)
class _SignatureRequest:
    """One call of the SDK's `create_payment_payload`."""

    payment: Payment
    required: Required
    selected: dict[str, Any] | None = None
    signed: dict[str, Any] | None = None

    def release(self, payload: Payload) -> Payload:
        """Hooks that run after the guard's can change the option, or recover from a failure with their own payload."""
        if self.signed is None or payload.payload != self.signed:
            self.payment.refuse((Code.UNKNOWN_OPTION, "A hook changed the payment after the guard had judged it."))
        else:
            self.payment.hold(payload.model_dump(by_alias=True))
        self.payment.enforce()
        return payload


_signing: ContextVar[_SignatureRequest | None] = ContextVar("tollcheck_signing", default=None)


def enlist(purse: Purse, client: object, *kinds: type[x402Client | x402ClientSync]) -> None:
    """From now on the client signs only through `sign` or `sign_async`."""
    if not isinstance(client, kinds):
        wanted = " or an ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"this takes an {wanted}, not {type(client).__name__}")
    if client in _purses:
        if _purses[client] is not purse:
            raise ValueError("this client is already protected; reuse its guard or layer, or make a new client")
        return
    if isinstance(client, x402Client):
        client.on_before_payment_creation(_judge_async).on_after_payment_creation(_after_signing)
    elif inspect.iscoroutinefunction(purse.policy.approve):
        raise TypeError("an async approve callback needs the async x402Client")
    else:
        client.on_before_payment_creation(_judge).on_after_payment_creation(_after_signing)
    _purses[client] = purse


def sign(client: x402ClientSync, payment: Payment, required: Required) -> Payload:
    with _requesting(payment, required) as request:
        return request.release(client.create_payment_payload(required))


async def sign_async(client: x402Client, payment: Payment, required: Required) -> Payload:
    with _requesting(payment, required) as request:
        return await payment.in_ledger(request.release, await client.create_payment_payload(required))


def refuse_unparsed(terms: RawItem) -> NoReturn:
    """The parser's own message quotes the 402."""
    _refuse(PaymentDecision(Code.ERROR, "The x402 SDK cannot parse the terms of this 402.", score(read_listing(terms))))


def refuse_unread(cause: Exception) -> NoReturn:
    _refuse(unjudged(f"The terms are unreadable: {cause}."))


def refuse_bypass() -> NoReturn:
    advice = "Pay through the guard's session, or give the SDK's session what protect() returned, not the client."
    _refuse(unjudged(f"The guard did not see this 402 and its URL. {advice}"))


def _refuse(decision: PaymentDecision) -> NoReturn:
    log_decision(decision, "")
    raise_refusal(decision)


@contextmanager
def _requesting(payment: Payment, required: Required) -> Iterator[_SignatureRequest]:
    payment.is_signed_by_python_sdk = True
    request = _SignatureRequest(payment, required)
    token = _signing.set(request)
    try:
        yield request
    except BaseException as error:
        if request.selected is None and isinstance(error, Exception) and payment.refuse_if_hopeless():
            raise_refusal(payment.decision)
        payment.cancel()
        raise
    finally:
        _signing.reset(token)


def _judge(context: PaymentCreationContext) -> None:
    payment = _payment_for(context)
    payment.authorize(_selected(context))
    payment.enforce()


async def _judge_async(context: PaymentCreationContext) -> None:
    payment = _payment_for(context)
    await payment.authorize_async(_selected(context))
    payment.enforce()


def _payment_for(context: PaymentCreationContext) -> Payment:
    request = _signing.get()
    if request is None or request.required is not context.payment_required or request.selected is not None:
        refuse_bypass()
    request.selected = terms_of(_selected(context))
    return request.payment


def _after_signing(context: PaymentCreatedContext) -> None:
    request = _signing.get()
    if request and terms_of(_selected(context)) == request.selected:
        request.signed = context.payment_payload.payload


def _selected(context: PaymentCreationContext) -> dict[str, Any]:
    return context.selected_requirements.model_dump(by_alias=True, exclude={"output_schema"})
