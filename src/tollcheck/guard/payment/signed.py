"""A payment whose signature may leave. From then on it counts, whatever the seller answers."""

import time
from typing import Any, NamedTuple

from tollcheck.guard.cost import NOTHING
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.decision.history import STRIKES_PER_FAILURE
from tollcheck.guard.ledger.snapshot import DELIVERED, UNREPORTED, maybe_paid_seconds
from tollcheck.guard.ledger.transaction import LedgerTransaction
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
    def __init__(self, reservation: Reservation, decision: PaymentDecision, signature: Signature) -> None:
        self.id = reservation.row_id
        self.decision = decision
        self.usd = reservation.assessment.cost_usd or NOTHING
        self.option = next(iter(reservation.assessment.selected), None)
        self.resend: Any = None
        """What the client would send again, should the reply be lost. It is held in memory only."""
        self._reservation = reservation
        self._expires_at = time.time() + (lifetime_seconds(self.option) if self.option else 0)
        self._held_until = 0.0
        self._was_lost = False
        # Written now, since the nonce is all that ties the row to the chain if this process dies.
        known = {"payer": signature.payer, "nonce": signature.nonce, "approved_token": signature.approves_more}
        if any(known.values()):
            observed = {"code": decision.code.value, "reason": decision.reason} if decision.observed else {}
            reservation.context.note(lambda ledger: ledger.amend(self.id, **known, **observed))

    def finish(self, outcome: Outcome) -> Receipt:
        """Records what it brought. A later call replaces an earlier one, as a stream's end does its headers."""
        context, charge = self._reservation.context, self._reservation.charge
        settled, settled_usd, transaction = read_settlement(outcome.settlement, self.option)
        is_fifth = outcome.is_turned_down and not settled
        kind = "flagged" if outcome.reply == "flagged" else "delivered" if outcome.is_delivered else "undelivered"
        wait = maybe_paid_seconds(charge.method)
        # A server's error, to a signature that was sent again, does not tell what became of the first.
        is_lost = self._was_lost = outcome.is_lost or (self._was_lost and (outcome.status or 0) >= 500)

        def record(ledger: LedgerTransaction) -> None:
            ledger.save_price(charge)
            ledger.amend(
                self.id,
                outcome=kind,
                process=None,
                ended_at=ledger.now,
                maybe_paid_until=ledger.now + wait if is_lost else None,
                strikes=DELIVERED if outcome.is_delivered else 1 if is_fifth else STRIKES_PER_FAILURE,
                status=outcome.status,
                reply="none" if outcome.status is None else outcome.reply,
                reply_rules=" ".join(outcome.reply_rules) or None,
                settled=settled,
                settled_usd=settled_usd,
                transaction_id=transaction,
            )

        context.note(record)
        if is_lost and self.resend is not None:
            self._hold(wait)
        pay_to = self.option.pay_to if self.option else None
        return Receipt(self.id, self.decision.result.price_usd, charge.network, pay_to, transaction)

    def leave(self) -> None:
        """No outcome will be reported, so other payments need not wait for one."""

        def record(ledger: LedgerTransaction) -> None:
            ledger.save_price(self._reservation.charge)
            ledger.amend(self.id, process=None, strikes=UNREPORTED)

        self._reservation.context.note(record)

    def cancel(self) -> None:
        """The signature never left."""
        self._reservation.give_back(outcome="dropped")

    def may_be_resent(self) -> bool:
        with self._reservation.context.ledger.write() as ledger:
            return not ledger.is_paused and time.time() < self._held_until

    def _hold(self, seconds: float) -> None:
        now, held = time.time(), self._reservation.context.held
        for digest, payment in held.copy().items():
            if payment._held_until < now:
                held.pop(digest, None)
        self._held_until = min(self._expires_at, now + seconds)
        held[self._reservation.charge.request_digest] = self
