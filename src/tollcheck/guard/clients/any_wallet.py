"""`Guard.decide` and `Guard.payment`, for a wallet that does its own signing and sending."""

from collections.abc import Mapping
from typing import Any, Self

from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import PaymentDecision, unjudged
from tollcheck.guard.given import as_json, terms_given
from tollcheck.guard.outgoing.body import request_digest
from tollcheck.guard.payment import Answer, Purchase, QuotedPayment, ReservedPayment, SignedPayment
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.guard.replies import NO_REPLY, ReplyReading, ReplyScreen


def quote(
    context: GuardContext, url: str, payment_required: object, body: str | bytes, method: str, request_body: str | bytes
) -> QuotedPayment:
    sent = request_body.encode(errors="replace") if isinstance(request_body, str) else request_body
    purchase = Purchase(str(url), method, request_digest(method, str(url), [sent]))
    return QuotedPayment(context, terms_given(payment_required, body), purchase)


class WalletPayment:
    """The booking stays counted when the block ends, even by an error, unless `cancel` was called."""

    decision: PaymentDecision
    _reserved: ReservedPayment

    def __init__(self, quoted: QuotedPayment, selected: Mapping[str, Any] | None) -> None:
        self._quoted = quoted
        self._selected = selected
        self._signed: SignedPayment | None = None
        self._is_used = self._has_outcome = self._is_dropped = False

    def signed(self, payload: object) -> None:
        """Give it the whole PaymentPayload before that is sent. Raises PaymentRefused if it must not be."""
        if self._is_dropped or self._signed:
            raise PaymentRefused(unjudged("This payment is over. Call guard.payment() for each signature."))
        try:
            self._signed = self._reserved.verify_signed(as_json(payload))
        except PaymentRefused as refusal:
            self.decision, self._is_dropped = refusal.decision, True
            raise
        self.decision = self._signed.decision

    def cancel(self) -> None:
        """Gives the money back to the budgets. Call it only if no signature left."""
        self._reserved.cancel()
        self._is_dropped = True

    def outcome(
        self, status: int | None, body: object = None, *, settlement: object = None, content_type: str | None = None
    ) -> ReplyReading:
        """Records the reply's status (None if none came) and PAYMENT-RESPONSE, and reads its body.

        Raises ReplyFlagged under `replies="block"`.
        """
        self._has_outcome = True
        policy, url = self._quoted.context.policy, self._quoted.purchase.url
        reading = NO_REPLY if status is None else ReplyScreen(policy, url, content_type).read(body)
        if not self._is_dropped:
            self._sent().answer = Answer(status, settlement, str(body) if status == 402 else "")
            self._sent().finish(reading)
        reading.enforce(body)
        return reading

    def __enter__(self) -> Self:
        self._use_once()
        return self._with(self._quoted.reserve(self._selected))

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._has_outcome or self._is_dropped:
            return
        if error_type:
            self._sent().finish()
        else:
            self._sent().leave()

    async def __aenter__(self) -> Self:
        self._use_once()
        return self._with(await self._quoted.reserve_async(self._selected))

    async def __aexit__(self, error_type: object, *_: object) -> None:
        self.__exit__(error_type)

    def _with(self, reserved: ReservedPayment) -> Self:
        self._reserved, self.decision = reserved, reserved.decision
        return self

    def _sent(self) -> SignedPayment:
        self._signed = self._signed or self._reserved.assume_signed()
        return self._signed

    def _use_once(self) -> None:
        if self._is_used:
            raise RuntimeError("a payment is made once; call guard.payment() for each")
        self._is_used = True
