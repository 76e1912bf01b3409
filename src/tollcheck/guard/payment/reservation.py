"""One payment's row in the ledger. A limit is checked and taken in one transaction."""

import threading
from dataclasses import replace

from tollcheck.guard.context import GuardContext
from tollcheck.guard.cost import DEPOSIT_SCHEME, EXACT, NOTHING
from tollcheck.guard.decision import Assessment, Code, History, PaymentDecision, decide
from tollcheck.guard.decision.history import forgetting, must_wait
from tollcheck.guard.decision.limits import counted_usd
from tollcheck.guard.ledger.charge import Charge
from tollcheck.guard.ledger.snapshot import Scopes, read_channels, read_history, read_spent
from tollcheck.guard.ledger.transaction import LedgerTransaction
from tollcheck.guard.signed.terms import Voucher


class Reservation:
    def __init__(self, context: GuardContext, assessment: Assessment, charge: Charge, *, shows_payload: bool) -> None:
        self.context = context
        self.assessment = assessment
        self.charge = charge
        self.row_id = 0
        """Of its booking, while it has one."""
        # Only a payload can tell a voucher from a new deposit.
        self._may_be_voucher = shows_payload and all(one.scheme == DEPOSIT_SCHEME for one in assessment.selected)
        self._scopes = Scopes.of(context.policy, context.id, charge.is_test)
        self._counted_usd = NOTHING
        # A cancelled task gives the money back while its worker thread may still be about to book it.
        self._lock = threading.Lock()
        self._is_given_up = False

    def preview(self, approved: frozenset[str] = frozenset()) -> PaymentDecision:
        with self.context.ledger.write() as ledger:
            return decide(self.context.policy, self.assessment, self._history(ledger), approved)

    def book(self, approved: frozenset[str], *, may_ask: bool) -> PaymentDecision | None:
        """Records the payment or its refusal, unless it must wait (None) or a person is first to be asked.

        Money is booked only after their answer, so that no other payment is refused for one that they decline.
        """
        policy = self.context.policy
        with self._lock:
            with self.context.ledger.write() as ledger:
                history = self._history(ledger)
                decision = decide(policy, self.assessment, history, approved)
                if may_ask and decision.is_approvable:
                    return decision
                if not decision.pay:
                    return replace(decision, id=ledger.add_refusal(self.charge, policy.task, decision))
                if self._is_given_up or must_wait(policy, history.deliveries):
                    return None
                self._counted_usd = counted_usd(self.assessment, history)
                row_id = ledger.add_payment(self.charge, policy.task, decision, self._counted_usd, self._scopes.used)
            self.row_id = row_id
        return replace(decision, id=row_id)

    def book_voucher(self, voucher: Voucher, booked: PaymentDecision) -> PaymentDecision:
        """The signer sizes a deposit, so what it newly puts at stake is decided on again, in place of the estimate."""
        cost = max(voucher.deposit_usd, voucher.price_usd)
        approved = booked.concerns if cost <= (self.assessment.cost_usd or NOTHING) else frozenset()
        assessment = replace(self.assessment.at_cost(cost), objections=())
        with self.context.ledger.write() as ledger:
            known = (one.covered_usd for one in read_channels(ledger, self.charge) if one.id == voucher.channel_id)
            # Of a channel that was funded before this ledger, only the calls from here on are counted.
            before = next(known, max(EXACT.subtract(voucher.claim_usd, voucher.price_usd), NOTHING))
            covered = max(EXACT.add(before, voucher.deposit_usd), voucher.claim_usd)
            at_stake = EXACT.subtract(covered, before)
            spent = read_spent(ledger, self._scopes, is_test=self.charge.is_test, domain=self.charge.domain)
            history = History(spent=spent, at_stake_usd=EXACT.subtract(at_stake, self._counted_usd))
            decision = decide(self.context.policy, assessment, history, approved)
            if not decision.pay:
                ledger.amend(self.row_id, usd=cost)
                return decision
            ledger.save_channel(self.charge, voucher.channel_id, covered, voucher.claim_usd)
            ledger.recount(self.row_id, at_stake, self._scopes.used, usd=max(at_stake, voucher.price_usd))
        self.assessment = self.assessment.at_cost(cost)
        return replace(booked, result=replace(booked.result, price_usd=assessment.result.price_usd))

    def give_back(self, **columns: object) -> None:
        """No signature left, so the money goes back to the budgets."""

        def release(ledger: LedgerTransaction) -> None:
            ledger.count_pins(self.charge, -1)
            ledger.recount(self.row_id, NOTHING, self._scopes.used, process=None, **columns)

        with self._lock:
            if self.row_id and not self._is_given_up:
                self.context.note(release)
            self._is_given_up = True

    def refusal_for_waiting(self) -> PaymentDecision:
        cause, remedy = "Earlier payments to this seller are still in flight.", forgetting(self.charge.first_domain)
        return PaymentDecision(Code.UNDELIVERED, cause, self.assessment.result, remedy=remedy)

    def _history(self, ledger: LedgerTransaction) -> History:
        history = read_history(ledger, self.context.policy, self.charge, self._scopes)
        channels = read_channels(ledger, self.charge) if self._may_be_voucher else ()
        has_deposit = any(EXACT.add(one.claimed_usd, self.charge.price_usd or 0) <= one.covered_usd for one in channels)
        return replace(history, at_stake_usd=NOTHING) if has_deposit else history
