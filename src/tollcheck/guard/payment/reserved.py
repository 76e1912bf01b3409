"""A payment that has been judged and booked, and may now be signed."""

from dataclasses import replace
from typing import Any, NoReturn

from tollcheck.guard.decision import Code, PaymentDecision, refusal
from tollcheck.guard.decision.terms import TOKEN_APPROVAL
from tollcheck.guard.ledger.transaction import refusal_columns
from tollcheck.guard.log import host_of, log, log_decision
from tollcheck.guard.payment.reservation import Reservation
from tollcheck.guard.payment.signed import SignedPayment
from tollcheck.guard.refusal import failure_reason
from tollcheck.guard.signed.payload import Signature, hold_payload
from tollcheck.guard.signed.terms import Mismatch


class ReservedPayment:
    def __init__(self, reservation: Reservation, decision: PaymentDecision, earlier: tuple[SignedPayment, ...]) -> None:
        self.id = reservation.row_id
        self.decision = decision
        self._reservation = reservation
        self._earlier = earlier

    def verify_signed(self, payload: dict[str, Any]) -> SignedPayment:
        """Holds what was really signed to what was judged. Raises PaymentRefused, and then it must not be sent."""
        try:
            signature = hold_payload(self._reservation.assessment.selected, payload)
            decision = self._decide_on(signature)
        except Mismatch as term:
            reason = f"The {term} that was signed is not the one that was judged. Check the client's signer and hooks."
            self.refuse(Code.SIGNED_MISMATCH, reason)
        except Exception as error:
            self._refuse(PaymentDecision(Code.ERROR, failure_reason(error), self.decision.result), error)
        if not decision.pay:
            self._refuse(decision)
        if not signature.is_read:
            log.debug("the payload for host=%s is of a form that the guard cannot read", host_of(self._url))
        return self._signed(decision, signature)

    def assume_signed(self) -> SignedPayment:
        """For a wallet that does not show its payload."""
        may_approve = self._reservation.assessment.may_approve_token
        return self._signed(self.decision, Signature(is_read=False, voucher=None, approves_more=may_approve))

    def cancel(self) -> None:
        self._reservation.give_back(outcome="dropped")

    def refuse(self, code: Code, reason: str) -> NoReturn:
        self._refuse(PaymentDecision(code, reason, self.decision.result))

    @property
    def _url(self) -> str:
        return self._reservation.charge.url

    def _decide_on(self, signature: Signature) -> PaymentDecision:
        policy, decision = self._reservation.context.policy, self.decision
        if signature.approves_more and policy.approvals == "refuse" and not decision.observed:
            decision = replace(refusal(policy, [TOKEN_APPROVAL], decision.result), id=self.id)
        if signature.voucher and decision.pay:
            return self._reservation.book_voucher(signature.voucher, decision)
        return decision

    def _signed(self, decision: PaymentDecision, signature: Signature) -> SignedPayment:
        if signature.approves_more:
            log.warning("approving host=%s: the token is approved for more than the payment", host_of(self._url))
        log_decision(decision, self._url)
        return SignedPayment(self._reservation, decision, signature, self._earlier)

    def _refuse(self, decision: PaymentDecision, cause: Exception | None = None) -> NoReturn:
        self._reservation.give_back(**refusal_columns(self._reservation.charge, decision))
        self._reservation.context.raise_refusal(replace(decision, id=self.id), self._url, cause)
