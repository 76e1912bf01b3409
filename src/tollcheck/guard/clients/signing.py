"""Ties a payment to the official client's hooks, so that no route through the SDK yields an unjudged signature."""

import inspect
import re
import weakref
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self, TypeVar

from x402 import x402Client, x402ClientSync
from x402.schemas import PaymentCreatedContext, PaymentCreationContext
from x402.schemas import PaymentPayload as PayloadV2
from x402.schemas import PaymentRequired as RequiredV2
from x402.schemas.v1 import PaymentPayloadV1, PaymentRequiredV1

from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Code, unjudged
from tollcheck.guard.options import terms_of
from tollcheck.guard.outgoing.secrets import key_in
from tollcheck.guard.payment import QuotedPayment, ReservedPayment, SignedPayment
from tollcheck.guard.signed.payload import without_query

SdkClient = x402Client | x402ClientSync
Required = RequiredV2 | PaymentRequiredV1
Payload = PayloadV2 | PaymentPayloadV1

_Requirement = TypeVar("_Requirement")
_BYPASS = "The guard did not see this 402 and its URL. Pay through the guard's session, not with the client itself."
# From a scheme to its options, its signer, the signer's account and the account's key.
_MAX_DEPTH = 5
_KEY_ATTRIBUTE = re.compile(r"_*(?:(?:private|secret)_?)?key(?:_hex|_bytes)?|_*(?:seed|secret)", re.IGNORECASE)

# A second guard on one client would have its own budget, and each would take the other's payments for a bypass.
_ledgers: weakref.WeakKeyDictionary[SdkClient, object] = weakref.WeakKeyDictionary()


@dataclass
class Signing:
    """Stands around one call of the SDK's `create_payment_payload`. If that fails, the money is given back."""

    quoted: QuotedPayment
    required: Required
    selected: dict[str, Any] | None = None
    reserved: ReservedPayment | None = None
    signed: dict[str, Any] | None = None
    is_abandoned: bool = False

    def __enter__(self) -> Self:
        self._token = _signing.set(self)
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        _signing.reset(self._token)
        self.is_abandoned = error_type is not None
        if self.is_abandoned and self.reserved:
            self.reserved.cancel()

    def verify(self, payload: Payload) -> SignedPayment:
        """Hooks that run after the guard's can change the option, or recover from a failure with their own payload."""
        assert self.reserved
        if self.signed is None or payload.payload != self.signed:
            reason = "A hook changed the payment after the guard had judged it. Remove that hook from the client."
            self.reserved.refuse(Code.UNKNOWN_OPTION, reason)
        fields = payload.model_dump(by_alias=True)
        payment = self.reserved.verify_signed(fields)
        payment.resend = type(payload).model_validate(without_query(fields, self.quoted.purchase.url))
        return payment


_signing: ContextVar[Signing | None] = ContextVar("tollcheck_signing", default=None)


def install_hooks(context: GuardContext, client: SdkClient) -> None:
    """From now on the client signs only within a `Signing`."""

    def signing_for(creation: PaymentCreationContext) -> Signing:
        signing = _signing.get()
        if signing is None or signing.required is not creation.payment_required or signing.selected is not None:
            context.refuse_request(unjudged(_BYPASS), "")
        signing.selected = terms_of(_as_option(creation.selected_requirements))
        return signing

    def reserve(creation: PaymentCreationContext) -> None:
        signing = signing_for(creation)
        signing.reserved = signing.quoted.reserve(_as_option(creation.selected_requirements))
        # The task that waited for this thread was cancelled meanwhile.
        if signing.is_abandoned:
            signing.reserved.cancel()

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


def cheapest_allowed(version: int, requirements: Sequence[_Requirement]) -> _Requirement:
    """A selector for the SDK's client: the cheapest option that the guard's policy allows."""
    signing = _signing.get()
    return requirements[signing.quoted.cheapest_allowed(list(map(_as_option, requirements))) if signing else 0]


def keys_held_by(scheme: object) -> Iterator[bytes]:
    """Those of its local signers. The SDK has no way to ask, and builders write their own, so it reads attributes."""
    holders, seen = [scheme], {id(scheme)}
    for _ in range(_MAX_DEPTH):
        attributes = [pair for holder in holders for pair in list(getattr(holder, "__dict__", {}).items())]
        holders = []
        for name, value in attributes:
            if isinstance(value, str | bytes):
                if _KEY_ATTRIBUTE.fullmatch(name) and (key := key_in(value)):
                    yield bytes(key)
            elif type(value).__name__ == "Keypair" and hasattr(value, "__bytes__"):
                yield bytes(value)
            elif id(value) not in seen and not isinstance(value, type | ModuleType):
                seen.add(id(value))
                holders.append(value)


def _note_signed(created: PaymentCreatedContext) -> None:
    signing = _signing.get()
    if signing and terms_of(_as_option(created.selected_requirements)) == signing.selected:
        signing.signed = created.payment_payload.payload


def _as_option(requirement: Any) -> dict[str, Any]:
    option: dict[str, Any] = requirement.model_dump(by_alias=True, exclude={"output_schema"})
    return option
