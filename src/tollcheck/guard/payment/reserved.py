"""A payment that has been judged and booked, and may now be signed."""

import threading
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NoReturn

from tollcheck.chains.dollars import EXACT, NOTHING
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Assessment, Code, History, PaymentDecision, decide, refusal
from tollcheck.guard.decision.terms import TOKEN_APPROVAL
from tollcheck.guard.ledger.charge import Charge
from tollcheck.guard.ledger.snapshot import covered_usd, read_spent
from tollcheck.guard.ledger.store import warning_on_failure
from tollcheck.guard.ledger.tables import CHANNELS
from tollcheck.guard.ledger.transaction import refusal_columns
from tollcheck.guard.log import host_of, log, log_decision
from tollcheck.guard.payment.signed import SignedPayment
from tollcheck.guard.refusal import failure_reason
from tollcheck.guard.signed.payload import verify_payload
from tollcheck.guard.signed.terms import Mismatch, Signature, Voucher


@dataclass(slots=True)
class ReservedPayment:
    context: GuardContext
    id: int
    """Of its row in the ledger."""
    charge: Charge
    assessment: Assessment
    decision: PaymentDecision
    earlier: tuple[SignedPayment, ...]
    """Those whose redirects led here."""
    _given_back: threading.Lock = field(default_factory=threading.Lock)

    def verify_signed(self, payload: dict[str, Any]) -> SignedPayment:
        """Holds what was really signed to what was judged. Raises PaymentRefused, and then it must not be sent."""
        policy, decision = self.context.policy, self.decision
        try:
            signature = verify_payload(self.assessment.selected, payload)
            if signature.approves_more and policy.approvals == "refuse" and not decision.observed:
                decision = replace(refusal(policy, [TOKEN_APPROVAL], decision.result), id=self.id)
            if signature.voucher and decision.pay:
                decision = self._book_voucher(signature.voucher, decision)
        except Mismatch as term:
            reason = f"The {term} that was signed is not the one that was judged. Check the client's signer and hooks."
            self.refuse(Code.SIGNED_MISMATCH, reason)
        except Exception as error:
            self._refuse(PaymentDecision(Code.ERROR, failure_reason(error), decision.result), error)
        if not decision.pay:
            self._refuse(decision)
        return self._signed(decision, signature)

    def assume_signed(self) -> SignedPayment:
        """For a wallet that does not show its payload."""
        return self._signed(self.decision, Signature(approves_more=self.assessment.may_approve_token))

    def cancel(self) -> None:
        self._give_back(outcome="dropped")

    def refuse(self, code: Code, reason: str) -> NoReturn:
        self._refuse(PaymentDecision(code, reason, self.decision.result))

    def _book_voucher(self, voucher: Voucher, booked: PaymentDecision) -> PaymentDecision:
        """The signer sizes a deposit, so what it newly puts at stake is decided on again, in place of the estimate."""
        charge, cost = self.charge, max(voucher.deposit_usd, voucher.price_usd)
        approved = booked.concerns if cost <= (self.assessment.cost_usd or NOTHING) else frozenset()
        assessment = replace(self.assessment.at_cost(cost), objections=())
        with self.context.ledger.write() as ledger:
            if (before := covered_usd(ledger, charge, voucher.channel_id)) is None:
                # Of a channel that was funded before this ledger, only the calls from here on are counted.
                before = max(EXACT.subtract(voucher.claim_usd, voucher.price_usd), NOTHING)
            covered = max(EXACT.add(before, voucher.deposit_usd), voucher.claim_usd)
            at_stake, counted = EXACT.subtract(covered, before), Decimal(ledger.row(self.id)["counted_usd"])
            spent = read_spent(ledger, charge.scopes, is_test=charge.is_test, domain=charge.domain)
            history = History(spent=spent, at_stake_usd=EXACT.subtract(at_stake, counted))
            decision = decide(self.context.policy, assessment, history, approved)
            if not decision.pay:
                ledger.amend(self.id, usd=cost)
                return decision
            channel = {"network": charge.network, "recipient": charge.recipient, "id": voucher.channel_id}
            ledger.save(CHANNELS, **channel, covered_usd=covered, claimed_usd=voucher.claim_usd)
            ledger.recount(self.id, charge, at_stake, usd=max(at_stake, voucher.price_usd))
        self.assessment = assessment
        return replace(booked, result=replace(booked.result, price_usd=assessment.result.price_usd))

    def _signed(self, decision: PaymentDecision, signature: Signature) -> SignedPayment:
        if signature.approves_more:
            log.warning("approving host=%s: the token is approved for more than the payment", host_of(self.charge.url))
        log_decision(decision, self.charge.url)
        return SignedPayment(self, decision, signature)

    def _refuse(self, decision: PaymentDecision, cause: Exception | None = None) -> NoReturn:
        self._give_back(**refusal_columns(self.charge, decision))
        self.context.raise_refusal(replace(decision, id=self.id), self.charge.url, cause)

    def _give_back(self, **columns: object) -> None:
        """No signature left, so the money goes back to the budgets. Only the first call, of any thread, counts."""
        if self._given_back.acquire(blocking=False):
            with warning_on_failure(), self.context.ledger.write() as ledger:
                ledger.count_pins(self.charge, -1)
                ledger.recount(self.id, self.charge, NOTHING, process=None, **columns)
