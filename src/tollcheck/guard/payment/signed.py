"""A payment whose signature may leave. From then on it counts, whatever the seller answers."""

import time
from typing import Any, NamedTuple

from tollcheck.guard.cost import NOTHING
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.decision.history import STRIKES_PER_FAILURE
from tollcheck.guard.ledger.snapshot import DELIVERED, UNREPORTED, maybe_paid_seconds
from tollcheck.guard.ledger.transaction import LedgerTransaction, this_process
from tollcheck.guard.payment.reservation import Reservation
from tollcheck.guard.settlement import Outcome, read_settlement
from tollcheck.guard.signed.payload import Signature
from tollcheck.guard.signed.terms import lifetime_seconds


class Receipt(NamedTuple):
    id: int
    usd: str | None
    network: str | None
    pay_to: str | None
    transaction: str | None


class SignedPayment:
    """Payments that redirects chain together are one purchase, so the loss of the last reply puts all in doubt."""

    def __init__(
        self,
        reservation: Reservation,
        decision: PaymentDecision,
        signature: Signature,
        earlier: "tuple[SignedPayment, ...]",
    ) -> None:
        self.id = reservation.row_id
        self.decision = decision
        self.earlier = earlier
        """Those whose redirects led here."""
        self.usd = reservation.assessment.cost_usd or NOTHING
        self.option = next(iter(reservation.assessment.selected), None)
        self.resend: Any = None
        """What the client would send again, should the reply be lost. It is held in memory only."""
        self._reservation, self._context, self._charge = reservation, reservation.context, reservation.charge
        self._expires_at = time.time() + (lifetime_seconds(self.option) if self.option else 0)
        self._held_until = 0.0
        self._is_lost = self._leads_on = False
        known = {"payer": signature.payer, "nonce": signature.nonce, "approved_token": signature.approves_more}
        known = {name: value for name, value in known.items() if value}
        if decision.observed:
            known |= {"code": decision.code.value, "reason": decision.reason}

        def record(ledger: LedgerTransaction) -> None:
            ledger.amend(self.id, **known, process=this_process())
            self._amend_earlier(ledger, process=this_process())

        # Written now, since the nonce is all that ties the row to the chain if this process dies.
        if known or earlier:
            self._context.note(record)

    def finish(self, outcome: Outcome) -> Receipt:
        """Records what it brought. A later call replaces an earlier one, as a stream's end does its headers."""
        settled, settled_usd, transaction = read_settlement(outcome.settlement, self.option)
        is_fifth = outcome.is_turned_down and not settled
        kind = "flagged" if outcome.reply == "flagged" else "delivered" if outcome.is_delivered else "undelivered"
        self._leads_on |= outcome.leads_on
        # A server's error, to a signature that was sent again, does not tell what became of the first.
        is_unanswered = self._is_lost and (outcome.status or 0) >= 500
        for payment in () if self._leads_on else (*self.earlier, self):
            payment._is_lost = outcome.is_lost or is_unanswered

        def record(ledger: LedgerTransaction) -> None:
            ledger.save_price(self._charge)
            ledger.amend(
                self.id,
                outcome=kind,
                process=None,
                ended_at=ledger.now,
                maybe_paid_until=self._doubted_until(ledger.now),
                strikes=DELIVERED if outcome.is_delivered else 1 if is_fifth else STRIKES_PER_FAILURE,
                status=outcome.status,
                reply="none" if outcome.status is None else outcome.reply,
                reply_rules=" ".join(outcome.reply_rules) or None,
                settled=settled,
                settled_usd=settled_usd,
                transaction_id=transaction,
            )
            self._amend_earlier(ledger)

        self._context.note(record)
        for payment in (*self.earlier, self):
            payment._hold_if_lost()
        pay_to = self.option.pay_to if self.option else None
        return Receipt(self.id, self.decision.result.price_usd, self._charge.network, pay_to, transaction)

    def leave(self) -> None:
        """No outcome will be reported, so other payments need not wait for one."""

        def record(ledger: LedgerTransaction) -> None:
            ledger.save_price(self._charge)
            ledger.amend(self.id, process=None, strikes=UNREPORTED)
            self._amend_earlier(ledger)

        self._context.note(record)

    def cancel(self) -> None:
        """The signature never left."""
        self._reservation.give_back(outcome="dropped")
        if self.earlier:
            self._context.note(self._amend_earlier)

    def take_to_resend(self) -> bool:
        self._leads_on = False
        with self._context.ledger.write() as ledger:
            return not ledger.is_paused and time.time() < self._held_until

    def _amend_earlier(self, ledger: LedgerTransaction, process: str | None = None) -> None:
        """With a process, they are in doubt if it dies."""
        for payment in self.earlier:
            ledger.amend(payment.id, process=process, maybe_paid_until=payment._doubted_until(ledger.now))

    def _doubted_until(self, now: float) -> float | None:
        return now + maybe_paid_seconds(self._charge.method) if self._is_lost else None

    def _hold_if_lost(self) -> None:
        now, held = time.time(), self._context.held
        self._held_until = min(self._expires_at, self._doubted_until(now) or 0)
        if self._is_lost and self.resend is not None:
            held[self._charge.request_digest] = self
        for digest, payment in held.copy().items():
            if payment._held_until < now:
                held.pop(digest, None)
