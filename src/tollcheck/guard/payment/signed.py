"""A payment whose signature may leave. From then on it counts, whatever the seller answers."""

import base64
import json
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from tollcheck.chains.dollars import NOTHING
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.decision.history import STRIKES_PER_FAILURE
from tollcheck.guard.given import as_json
from tollcheck.guard.ledger.charge import MAX_TERM_CHARS
from tollcheck.guard.ledger.snapshot import DELIVERED, UNREPORTED, maybe_paid_seconds
from tollcheck.guard.ledger.store import warning_on_failure
from tollcheck.guard.ledger.transaction import LedgerTransaction, this_process
from tollcheck.guard.replies import UNREAD, ReplyReading
from tollcheck.guard.signed.terms import Signature, lifetime_seconds
from tollcheck.listing.options import parse_amount
from tollcheck.listing.shapes import Option
from tollcheck.messages.escaping import visible

if TYPE_CHECKING:
    from tollcheck.guard.payment.reserved import ReservedPayment

_GATEWAY_STATUSES = (502, 504, 524)
_TRANSACTION_ID = re.compile(r"[\w:./=+@-]{1,200}", re.ASCII)
_LACK_OF_FUNDS = re.compile(r"(?:insufficient|not enough)[\W_]{1,3}(?:\w{1,8} )?(?:funds|balance)", re.IGNORECASE)


class Answer(NamedTuple):
    """What the seller said to a payment, apart from the reply itself."""

    status: int | None = None
    """None where no reply came."""
    settlement: object = None
    """A PAYMENT-RESPONSE value, or the decoded object."""
    error: str = ""
    """Why it answered 402 again."""

    @property
    def is_turned_down(self) -> bool:
        """As an honest seller answers the buyer's own mistake."""
        if self.status == 402:
            return bool(_LACK_OF_FUNDS.search(f"{self.error}\n{_fields_of(self.settlement).get('errorReason')}"))
        return 400 <= (self.status or 0) < 500


class Receipt(NamedTuple):
    id: int
    usd: str | None
    network: str | None
    pay_to: str | None
    transaction: str | None


class SignedPayment:
    """Payments that redirects chain together are one purchase, so the loss of the last reply puts all in doubt."""

    def __init__(self, reserved: "ReservedPayment", decision: PaymentDecision, signature: Signature) -> None:
        self.id, self.earlier, self.decision = reserved.id, reserved.earlier, decision
        self.usd = reserved.assessment.cost_usd or NOTHING
        self.answer = Answer()
        """The client sets it when the seller has answered."""
        self.resend: Any = None
        """What the client would send again, should the reply be lost. It is held in memory only."""
        self._reserved, self._ledger, self._charge = reserved, reserved.context.ledger, reserved.charge
        self._option = next(iter(reserved.assessment.selected), None)
        self._expires_at = time.time() + (lifetime_seconds(self._option) if self._option else 0)
        self._held_until = 0.0
        self._is_lost = self._leads_on = False
        named = {"payer": signature.payer, "nonce": signature.nonce}
        known: dict[str, object] = {name: visible(str(one), MAX_TERM_CHARS) for name, one in named.items() if one}
        if signature.approves_more:
            known["approved_token"] = True
        if decision.observed:
            known |= {"code": decision.code.value, "reason": decision.reason}
        # Written now, since the nonce is all that ties the row to the chain if this process dies.
        if known or self.earlier:
            with warning_on_failure(), self._ledger.write() as ledger:
                if known:
                    ledger.amend(self.id, **known)
                self._amend_earlier(ledger, process=this_process())

    def finish(self, reading: ReplyReading = UNREAD, *, is_cut_off: bool = False, leads_on: bool = False) -> Receipt:
        """Records what it brought. A later call replaces an earlier one, as a stream's end does its headers.

        `leads_on` says that the same call goes on to another payment.
        """
        status, is_flagged = self.answer.status, reading.state == "flagged"
        settlement = _settlement_columns(_fields_of(self.answer.settlement), self._option)
        # The seller may have taken the money and done the work, though the buyer has nothing to show for it.
        is_lost = status is None or is_cut_off or status in _GATEWAY_STATUSES
        is_delivered = not is_lost and 200 <= (status or 0) < 300 and not is_flagged
        is_fifth = self.answer.is_turned_down and not is_flagged and not settlement["settled"]
        # A server's error, to a signature that was sent again, does not tell what became of the first.
        is_in_doubt = is_lost or (self._is_lost and (status or 0) >= 500)
        self._leads_on |= leads_on
        for payment in () if self._leads_on else (*self.earlier, self):
            payment._is_lost = is_in_doubt
        with warning_on_failure(), self._ledger.write() as ledger:
            ledger.save_price(self._charge)
            ledger.amend(
                self.id,
                outcome="flagged" if is_flagged else "delivered" if is_delivered else "undelivered",
                process=None,
                ended_at=ledger.now,
                maybe_paid_until=self._doubted_until(ledger.now),
                strikes=DELIVERED if is_delivered else 1 if is_fifth else STRIKES_PER_FAILURE,
                status=status,
                reply="none" if status is None else reading.state,
                reply_rules=" ".join(reading.rules) or None,
                **settlement,
            )
            self._amend_earlier(ledger)
        for payment in (*self.earlier, self):
            payment._hold_if_lost()
        usd, pay_to = self.decision.result.price_usd, self._option.pay_to if self._option else None
        return Receipt(self.id, usd, self._charge.network, pay_to, settlement["transaction_id"])

    def leave(self) -> None:
        """No outcome will be reported, so other payments need not wait for one."""
        with warning_on_failure(), self._ledger.write() as ledger:
            ledger.save_price(self._charge)
            ledger.amend(self.id, process=None, strikes=UNREPORTED)
            self._amend_earlier(ledger)

    def cancel(self) -> None:
        """The signature never left."""
        self._reserved.cancel()
        if self.earlier:
            with warning_on_failure(), self._ledger.write() as ledger:
                self._amend_earlier(ledger)

    def take_to_resend(self) -> bool:
        self.answer, self._leads_on = Answer(), False
        with self._ledger.write() as ledger:
            return not ledger.is_paused and time.time() < self._held_until

    def _amend_earlier(self, ledger: LedgerTransaction, process: str | None = None) -> None:
        """With a process, they are in doubt if it dies."""
        for payment in self.earlier:
            ledger.amend(payment.id, process=process, maybe_paid_until=payment._doubted_until(ledger.now))

    def _doubted_until(self, now: float) -> float | None:
        return now + maybe_paid_seconds(self._charge.method) if self._is_lost else None

    def _hold_if_lost(self) -> None:
        now, held = time.time(), self._reserved.context.held
        self._held_until = min(self._expires_at, self._doubted_until(now) or 0)
        if self._is_lost and self.resend is not None:
            held[self._charge.request_digest] = self
        for digest, payment in held.copy().items():
            if payment._held_until < now:
                held.pop(digest, None)


def _fields_of(settlement: object) -> dict[str, Any]:
    fields = as_json(settlement)
    if isinstance(fields, str):
        with suppress(ValueError, RecursionError):
            fields = json.loads(fields if fields.startswith("{") else base64.b64decode(fields))
    return fields if isinstance(fields, dict) else {}


def _settlement_columns(fields: dict[str, Any], option: Option | None) -> dict[str, Any]:
    """They are the seller's word, so they are kept only in the form that they should have."""
    settled, transaction, usd = fields.get("success"), fields.get("transaction"), None
    if not isinstance(settled, bool):
        settled = transaction = None
    if settled and option and option.token and option.scheme == "upto":
        amount = parse_amount(fields.get("amount"), option.network, option.asset)
        usd = None if amount is None else option.token.usd(min(amount, option.amount or amount))
    is_id = isinstance(transaction, str) and _TRANSACTION_ID.fullmatch(transaction)
    return {"settled": settled, "settled_usd": usd, "transaction_id": transaction if is_id else None}
