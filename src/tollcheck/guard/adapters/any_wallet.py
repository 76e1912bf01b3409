"""`Guard.decide` and `Guard.payment`, for a wallet that does its own signing and sending."""

import asyncio
from typing import Self

from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.given import as_json, option_given, terms_given
from tollcheck.guard.payment import Payment, Purse
from tollcheck.guard.replies import ReplyReading


class WalletPayment:
    """The booking stays counted when the block ends, even by an error, unless `cancel` was called."""

    def __init__(
        self, purse: Purse, url: str, payment_required: object, selected: object, body: str | bytes, *, books: bool
    ) -> None:
        self._payment = Payment(purse, terms_given(payment_required, body), str(url), books=books)
        self._selected = option_given(selected)
        self._is_used = self._has_outcome = False

    @property
    def decision(self) -> PaymentDecision:
        return self._payment.decision

    def decide(self) -> PaymentDecision:
        self._use_once()
        self._payment.authorize(self._selected)
        return self.decision

    def signed(self, payload: object) -> None:
        """Give it the whole PaymentPayload before that is sent. Raises PaymentRefused if it must not be."""
        self._payment.hold(as_json(payload))
        self._payment.enforce()

    def cancel(self) -> None:
        """Gives the money back to the budgets. Call it only if no signature left."""
        self._payment.cancel()

    def outcome(
        self, status: int | None, body: object = None, *, settlement: object = None, content_type: str | None = None
    ) -> ReplyReading:
        """Records the reply's status (None if none came) and PAYMENT-RESPONSE, and reads its body.

        Raises ReplyFlagged under `replies="block"`.
        """
        self._has_outcome = True
        reading = self._payment.conclude(status, settlement, body, content_type)
        reading.enforce(body)
        return reading

    def __enter__(self) -> Self:
        self.decide()
        self._payment.enforce()
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type and not self._has_outcome:
            self._payment.conclude(None)

    async def __aenter__(self) -> Self:
        self._use_once()
        try:
            await self._payment.authorize_async(self._selected)
        except asyncio.CancelledError:
            self._payment.cancel()
            raise
        self._payment.enforce()
        return self

    async def __aexit__(self, error_type: object, *_: object) -> None:
        self.__exit__(error_type)

    def _use_once(self) -> None:
        if self._is_used:
            raise RuntimeError("a payment is made once; call guard.payment() for each")
        self._is_used = True
