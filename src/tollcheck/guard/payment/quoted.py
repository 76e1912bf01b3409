"""A 402 in hand, for which nothing has been booked: as it came, and once an option has been selected."""

import asyncio
import inspect
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from typing import Any

from tollcheck.chains.dollars import NOTHING
from tollcheck.guard.catalog import CatalogError
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Assessment, Code, History, Objection, PaymentDecision, assess, decide, unjudged
from tollcheck.guard.decision.history import counted_usd, forgetting, must_wait
from tollcheck.guard.ledger.charge import Charge, charge_for
from tollcheck.guard.ledger.snapshot import has_deposit_for, read_history
from tollcheck.guard.ledger.transaction import LedgerTransaction
from tollcheck.guard.log import log_decision
from tollcheck.guard.options import DEPOSIT_SCHEME, cost_usd, offered_as
from tollcheck.guard.outgoing.body import Purchase
from tollcheck.guard.payment.reserved import ReservedPayment
from tollcheck.guard.payment.signed import SignedPayment
from tollcheck.guard.refusal import PaymentRefused, failure_reason
from tollcheck.listing.options import as_python_signs
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Option, RawItem
from tollcheck.listing.urls import is_loopback, site_of
from tollcheck.result import Decision
from tollcheck.scoring.catalog_match import CatalogMatch

_Selected = Mapping[str, Any] | None
_MAX_CANDIDATES = 32
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.005, 0.25
_MAX_WAIT_SECONDS = 600
_CALLBACK = "The approve callback"
_STILL_IN_FLIGHT = "Earlier payments to this seller are still in flight."


@dataclass
class QuotedPayment:
    """Wherever `selected` is None, every option must pass."""

    context: GuardContext
    terms: RawItem
    purchase: Purchase
    after: SignedPayment | None = None
    """The payment whose reply redirected here."""
    shows_payload: bool = False
    by_python_sdk: bool = False
    """That SDK takes some v1 names for other chains than listings and other clients do."""

    def __post_init__(self) -> None:
        # Each is done when it is first needed, which is off the event loop.
        self._live = cache(partial(read_listing, self.terms, url=self.purchase.url))
        self._matches = cache(partial(_look_up, self.context, self.purchase.url))
        self.earlier = (*self.after.earlier, self.after) if self.after else ()

    def decide(self, selected: _Selected) -> PaymentDecision:
        """Books and records nothing."""
        context, approve, payment = self.context, self.context.policy.approve, SelectedPayment(self, selected)
        try:
            with context.refusing_on_error(self.purchase, records=False):
                decision = payment.preview()
                if decision.is_approvable and approve:
                    with context.refusing_on_error(self.purchase, _CALLBACK, records=False):
                        payment.take_answer(approve(decision.result))
                    decision = payment.preview()
        except PaymentRefused as refusal:
            return refusal.decision
        decision = context.with_remedy(decision)
        log_decision(decision, self.purchase.url)
        return decision

    def reserve(self, selected: _Selected) -> ReservedPayment:
        """Decides and books, or raises PaymentRefused."""
        approve, payment = self.context.policy.approve, SelectedPayment(self, selected)
        while not isinstance(step := payment.try_to_reserve(), ReservedPayment):
            if step is None or approve is None:
                time.sleep(payment.pause_seconds)
                continue
            with self.context.refusing_on_error(self.purchase, _CALLBACK):
                payment.take_answer(approve(step.result))
        return step

    async def reserve_async(self, selected: _Selected) -> ReservedPayment:
        """As `reserve`. A slow database or a huge 402 does not stall the agent's other tasks."""
        approve, payment = self.context.policy.approve, SelectedPayment(self, selected)
        try:
            while not isinstance(step := await asyncio.to_thread(payment.try_to_reserve), ReservedPayment):
                if step is None or approve is None:
                    await asyncio.sleep(payment.pause_seconds)
                    continue
                with self.context.refusing_on_error(self.purchase, _CALLBACK):
                    answer = approve(step.result)
                    payment.take_answer(await answer if inspect.isawaitable(answer) else answer)
        except asyncio.CancelledError:
            payment.cancel()
            raise
        return step

    def judge(self, selected: _Selected) -> tuple[Assessment, Charge]:
        # Otherwise the URL that the 402 claims would be judged in its place.
        if site_of(self.purchase.url) is None:
            reason = "The URL is not a whole one, such as https://api.example.com/forecast."
            self.context.raise_refusal(unjudged(reason), "")
        matches, is_local = self._matches(), self.context.allows_loopback and is_loopback(self.purchase.url)
        assessment = assess(
            self.context.policy,
            self._live(),
            self._options(selected),
            () if isinstance(matches, CatalogError) else matches,
            also_accepted=frozenset(["plain-http"] if is_local else ()),
            chained_usd=sum((payment.usd for payment in self.earlier), NOTHING),
            shows_payload=self.shows_payload,
        )
        if isinstance(matches, CatalogError):
            unread = Objection(Code.ERROR, f"{failure_reason(matches)} Mend it, or set catalog to another.")
            assessment = replace(assessment, objections=(unread, *assessment.objections))
        policy, options = self.context.policy, (assessment.selected, self._live().options)
        return assessment, charge_for(policy, self.context.id, self.purchase, *options)

    def refuse_if_no_option_passes(self) -> None:
        """For when the SDK failed before it selected an option.

        The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
        """
        with self.context.refusing_on_error(self.purchase):
            options = [option.given for option in self._live().options[:_MAX_CANDIDATES]]
            candidates = list(map(self.judge, options or [{}]))
            decisions = [decide(self.context.policy, assessment, History()) for assessment, _ in candidates]
        if decisions[0].result.decision is not Decision.SAFE or not any(decisions):
            self.context.refuse(replace(decisions[0], observed=False), candidates[0][1])

    def cheapest_allowed(self, candidates: Sequence[Mapping[str, Any]]) -> int:
        """The index of the cheapest that would be paid, or else of one that could be approved, or else the cheapest."""

        def expense(index: int) -> tuple[bool, bool, Decimal]:
            options = self._options(candidates[index])
            usd = cost_usd(options)
            # Few wallets hold test money, and it buys nothing where real money is asked for too.
            return usd is None, any(option.network.kind == "test" for option in options), usd or NOTHING

        with self.context.refusing_on_error(self.purchase):
            order = sorted(range(len(candidates[:_MAX_CANDIDATES])), key=expense)
            approvable = []
            for index in order if len(order) > 1 else ():
                decision = SelectedPayment(self, candidates[index]).preview()
                if decision.pay and not decision.observed:
                    return index
                if decision.is_approvable:
                    approvable.append(index)
        return (approvable or order)[0]

    def take_held(self) -> SignedPayment | None:
        """The payment of the same request whose reply was lost, if its signature may be sent again."""
        held = self.context.held.pop(self.purchase.digest or "", None)
        with self.context.refusing_on_error(self.purchase):
            return held if held and held.take_to_resend() else None

    def _options(self, selected: _Selected) -> Sequence[Option]:
        options = self._live().options if selected is None else offered_as(self._live(), selected)
        return list(map(as_python_signs, options)) if self.by_python_sdk else options


class SelectedPayment:
    """Before it is booked, it may have to wait for other payments or for a person."""

    def __init__(self, quoted: QuotedPayment, selected: _Selected) -> None:
        self._quoted, self._context, self._policy = quoted, quoted.context, quoted.context.policy
        self._judged = cache(partial(quoted.judge, selected))
        self.may_ask = self._policy.approve is not None
        self._concerns = self._approved = frozenset[str]()
        self._selected_at = time.monotonic()
        # A cancelled task gives the money back while its worker thread may still be about to book it.
        self._lock = threading.Lock()
        self._is_cancelled = False
        self._reserved: ReservedPayment | None = None

    @property
    def pause_seconds(self) -> float:
        """Before the next try. It doubles each time."""
        return min(max(time.monotonic() - self._selected_at, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def preview(self) -> PaymentDecision:
        self._judged()  # Before the ledger is locked, since it takes a while.
        with self._context.ledger.write() as ledger:
            return self._decide(ledger)[0]

    def try_to_reserve(self) -> ReservedPayment | PaymentDecision | None:
        """Gives the decision if a person should be asked, and None if it must wait its turn. Raises PaymentRefused."""
        with self._context.refusing_on_error(self._quoted.purchase):
            assessment, charge = self._judged()
            with self._lock:
                decision = self._book(assessment, charge)
                if decision is None or decision.id is None:
                    return decision
                if not decision.pay:
                    self._context.raise_refusal(decision, charge.url)
                earlier = self._quoted.earlier
                self._reserved = ReservedPayment(self._context, decision.id, charge, assessment, decision, earlier)
                return self._reserved

    def take_answer(self, answer: object) -> None:
        """A person's, to the last decision."""
        # Only True: a coroutine that nobody awaited, or the string "no", is truthy too.
        self._approved, self.may_ask = self._concerns if answer is True else frozenset(), False

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            if self._reserved:
                self._reserved.cancel()

    def _book(self, assessment: Assessment, charge: Charge) -> PaymentDecision | None:
        """A limit is checked and taken in one transaction."""
        with self._context.ledger.write() as ledger:
            decision, history = self._decide(ledger)
            # Money is booked only after their answer, so that no other payment is refused for one that they decline.
            if self.may_ask and decision.is_approvable:
                return decision
            if decision.pay and (self._is_cancelled or must_wait(self._policy, history.deliveries)):
                if time.monotonic() - self._selected_at < _MAX_WAIT_SECONDS:
                    return None
                remedy = forgetting(history.deliveries)
                decision = PaymentDecision(Code.UNDELIVERED, _STILL_IN_FLIGHT, decision.result, remedy=remedy)
            if not decision.pay:
                return replace(decision, id=ledger.add_refusal(charge, decision))
            return replace(decision, id=ledger.add_payment(charge, decision, counted_usd(assessment, history)))

    def _decide(self, ledger: LedgerTransaction) -> tuple[PaymentDecision, History]:
        assessment, charge = self._judged()
        history = read_history(ledger, self._policy, charge)
        # Only a payload can tell a voucher from a new deposit.
        may_be_voucher = self._quoted.shows_payload and all(one.scheme == DEPOSIT_SCHEME for one in assessment.selected)
        if may_be_voucher and has_deposit_for(ledger, charge):
            history = replace(history, at_stake_usd=NOTHING)
        decision = decide(self._policy, assessment, history, self._approved)
        self._concerns = decision.concerns
        return decision, history


def _look_up(context: GuardContext, url: str) -> Sequence[CatalogMatch] | CatalogError:
    try:
        return context.catalog.matching(context.secrets.masked(url)) if context.catalog else ()
    except CatalogError as error:
        return error
