"""Ties a payment to the official client's hooks, so that no route through the SDK yields an unjudged signature."""

import asyncio
import inspect
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from x402 import x402Client, x402ClientSync
from x402.schemas import PaymentCreatedContext, PaymentCreationContext
from x402.schemas import PaymentPayload as PayloadV2
from x402.schemas import PaymentRequired as RequiredV2
from x402.schemas.v1 import PaymentPayloadV1, PaymentRequiredV1

from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Code
from tollcheck.guard.payment import QuotedPayment, ReservedPayment, SignedPayment
from tollcheck.guard.selection import terms_of

SdkClient = x402Client | x402ClientSync
Required = RequiredV2 | PaymentRequiredV1
Payload = PayloadV2 | PaymentPayloadV1

_Requirement = TypeVar("_Requirement")
_BYPASS = "The guard did not see this 402 and its URL. Pay through the guard's session, not with the client itself."

# A second guard on one client would have its own budget, and each would take the other's payments for a bypass.
_ledgers: weakref.WeakKeyDictionary[SdkClient, object] = weakref.WeakKeyDictionary()


@dataclass(slots=True)
class _Signing:
    """One call of the SDK's `create_payment_payload`."""

    quoted: QuotedPayment
    required: Required
    selected: dict[str, Any] | None = None
    reserved: ReservedPayment | None = None
    signed: dict[str, Any] | None = None
    is_abandoned: bool = False

    def verify(self, payload: Payload) -> tuple[SignedPayment, Payload]:
        """Hooks that run after the guard's can change the option, or recover from a failure with their own payload."""
        assert self.reserved
        if self.signed is None or payload.payload != self.signed:
            reason = "A hook changed the payment after the guard had judged it. Remove that hook from the client."
            self.reserved.refuse(Code.UNKNOWN_OPTION, reason)
        return self.reserved.verify_signed(payload.model_dump(by_alias=True)), payload

    def abandon(self) -> None:
        self.is_abandoned = True
        if self.reserved:
            self.reserved.cancel()


_signing: ContextVar[_Signing | None] = ContextVar("tollcheck_signing", default=None)


def install_hooks(context: GuardContext, client: SdkClient) -> None:
    """From now on the client signs only through `sign` or `sign_async`."""

    def signing_for(creation: PaymentCreationContext) -> _Signing:
        signing = _signing.get()
        if signing is None or signing.required is not creation.payment_required or signing.selected is not None:
            context.stop_request(Code.ERROR, _BYPASS, "")
        assert signing
        signing.selected = terms_of(_as_option(creation.selected_requirements))
        return signing

    def reserve(creation: PaymentCreationContext) -> None:
        signing = signing_for(creation)
        signing.reserved = signing.quoted.reserve(_as_option(creation.selected_requirements))
        # The task that waited for this thread was cancelled meanwhile.
        if signing.is_abandoned:
            signing.abandon()

    async def reserve_async(creation: PaymentCreationContext) -> None:
        signing = signing_for(creation)
        signing.reserved = await signing.quoted.reserve_async(_as_option(creation.selected_requirements))

    if client in _ledgers:
        if _ledgers[client] is not context.ledger:
            raise ValueError("this client belongs to another guard; reuse that guard, or make a new client")
        return
    if isinstance(client, x402Client):
        client.on_before_payment_creation(reserve_async).on_after_payment_creation(_note_signed)
    elif inspect.iscoroutinefunction(context.policy.approve):
        raise TypeError("an async approve callback needs the async x402Client")
    else:
        client.on_before_payment_creation(reserve).on_after_payment_creation(_note_signed)
    _ledgers[client] = context.ledger


def sign(client: x402ClientSync, quoted: QuotedPayment, required: Required) -> tuple[SignedPayment, Payload]:
    """Raises PaymentRefused, and what the SDK raises."""
    return copy_context().run(_sign, client, _Signing(quoted, required))


async def sign_async(client: SdkClient, quoted: QuotedPayment, required: Required) -> tuple[SignedPayment, Payload]:
    signing = _Signing(quoted, required)
    token = _signing.set(signing)
    try:
        if isinstance(client, x402Client):
            return await asyncio.to_thread(signing.verify, await client.create_payment_payload(required))
        # It may wait for other payments to finish, so it must not take a thread that they need.
        thread = ThreadPoolExecutor(1)
        signed = thread.submit(copy_context().run, _sign, client, signing)
        thread.shutdown(wait=False)
        return await asyncio.wrap_future(signed)
    except BaseException as error:
        signing.abandon()
        if isinstance(client, x402Client) and signing.selected is None and isinstance(error, Exception):
            await asyncio.to_thread(quoted.refuse_if_no_option_passes)
        raise
    finally:
        _signing.reset(token)


def cheapest_allowed(version: int, requirements: Sequence[_Requirement]) -> _Requirement:
    """A selector for the SDK's client: the cheapest option that the guard's policy allows."""
    signing = _signing.get()
    return requirements[signing.quoted.cheapest_allowed(list(map(_as_option, requirements))) if signing else 0]


def _sign(client: x402ClientSync, signing: _Signing) -> tuple[SignedPayment, Payload]:
    _signing.set(signing)
    try:
        return signing.verify(client.create_payment_payload(signing.required))
    except BaseException as error:
        signing.abandon()
        # The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
        if signing.selected is None and isinstance(error, Exception):
            signing.quoted.refuse_if_no_option_passes()
        raise


def _note_signed(created: PaymentCreatedContext) -> None:
    signing = _signing.get()
    if signing and terms_of(_as_option(created.selected_requirements)) == signing.selected:
        signing.signed = created.payment_payload.payload


def _as_option(requirement: Any) -> dict[str, Any]:
    option: dict[str, Any] = requirement.model_dump(by_alias=True, exclude={"output_schema"})
    return option
