"""A 402 in hand, for which nothing has been booked: as it came, and once its selected option has been judged."""

import asyncio
import inspect
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from tollcheck.chains.dollars import EXACT, NOTHING
from tollcheck.guard.catalog import CatalogError
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Assessment, Code, History, Objection, PaymentDecision, assess, decide, unjudged
from tollcheck.guard.decision.history import counted_usd, forgetting, must_wait
from tollcheck.guard.ledger.charge import Purchase, charge_for
from tollcheck.guard.ledger.snapshot import read_channels, read_history
from tollcheck.guard.ledger.transaction import LedgerTransaction
from tollcheck.guard.log import log_decision
from tollcheck.guard.options import DEPOSIT_SCHEME, cost_usd, offered_as
from tollcheck.guard.payment.reserved import ReservedPayment
from tollcheck.guard.payment.signed import SignedPayment
from tollcheck.guard.refusal import PaymentRefused, failure_reason
from tollcheck.listing.options import as_python_signs
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, Option, RawItem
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

    def decide(self, selected: _Selected) -> PaymentDecision:
        """Books and records nothing."""
        context, approve = self.context, self.context.policy.approve
        try:
            with context.refusing_on_error(self.purchase, records=False):
                judged = self.judge(selected)
                decision = judged.preview()
                if decision.is_approvable and approve:
                    with context.refusing_on_error(self.purchase, _CALLBACK, records=False):
                        judged.take_answer(approve(decision.result))
                    decision = judged.preview()
        except PaymentRefused as refusal:
            return refusal.decision
        decision = context.with_remedy(decision)
        log_decision(decision, self.purchase.url)
        return decision

    def reserve(self, selected: _Selected) -> ReservedPayment:
        """Decides and books, or raises PaymentRefused."""
        approve = self.context.policy.approve
        with self.context.refusing_on_error(self.purchase):
            judged = self.judge(selected)
        while not isinstance(step := judged.try_to_reserve(), ReservedPayment):
            if step is None or approve is None:
                time.sleep(judged.pause_seconds)
                continue
            with self.context.refusing_on_error(self.purchase, _CALLBACK):
                judged.take_answer(approve(step.result))
        return step

    async def reserve_async(self, selected: _Selected) -> ReservedPayment:
        """As `reserve`. A slow database or a huge 402 does not stall the agent's other tasks."""
        approve = self.context.policy.approve
        with self.context.refusing_on_error(self.purchase):
            judged = await asyncio.to_thread(self.judge, selected)
        try:
            while not isinstance(step := await asyncio.to_thread(judged.try_to_reserve), ReservedPayment):
                if step is None or approve is None:
                    await asyncio.sleep(judged.pause_seconds)
                    continue
                with self.context.refusing_on_error(self.purchase, _CALLBACK):
                    answer = approve(step.result)
                    judged.take_answer(await answer if inspect.isawaitable(answer) else answer)
        except asyncio.CancelledError:
            judged.cancel()
            raise
        return step

    def judge(self, selected: _Selected) -> "JudgedPayment":
        # Otherwise the URL that the 402 claims would be judged in its place.
        if site_of(self.purchase.url) is None:
            reason = "The URL is not a whole one, such as https://api.example.com/forecast."
            self.context.raise_refusal(unjudged(reason), "")
        matches, is_local = self._matches, self.context.allows_loopback and is_loopback(self.purchase.url)
        assessment = assess(
            self.context.policy,
            self._live,
            self._options(selected),
            () if isinstance(matches, CatalogError) else matches,
            also_accepted=frozenset(["plain-http"] if is_local else ()),
            chained_usd=sum((payment.usd for payment in self.earlier), NOTHING),
            shows_payload=self.shows_payload,
        )
        if isinstance(matches, CatalogError):
            unread = Objection(Code.ERROR, f"{failure_reason(matches)} Mend it, or set catalog to another.")
            assessment = replace(assessment, objections=(unread, *assessment.objections))
        return JudgedPayment(self, assessment)

    def refuse_if_no_option_passes(self) -> None:
        """For when the SDK failed before it selected an option.

        The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
        """
        with self.context.refusing_on_error(self.purchase):
            options = [option.given for option in self._live.options[:_MAX_CANDIDATES]]
            candidates = list(map(self.judge, options or [{}]))
            decisions = [decide(self.context.policy, one.assessment, History()) for one in candidates]
        if decisions[0].result.decision is not Decision.SAFE or not any(decisions):
            self.context.refuse(replace(decisions[0], observed=False), candidates[0].charge)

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
                decision = self.judge(candidates[index]).preview()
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

    @property
    def earlier(self) -> tuple[SignedPayment, ...]:
        return (*self.after.earlier, self.after) if self.after else ()

    @cached_property
    def _live(self) -> Listing:
        return read_listing(self.terms, url=self.purchase.url)

    @cached_property
    def _matches(self) -> Sequence[CatalogMatch] | CatalogError:
        catalog = self.context.catalog
        try:
            return catalog.matching(self.context.secrets.masked(self.purchase.url)) if catalog else ()
        except CatalogError as error:
            return error

    def _options(self, selected: _Selected) -> Sequence[Option]:
        options = self._live.options if selected is None else offered_as(self._live, selected)
        return list(map(as_python_signs, options)) if self.by_python_sdk else options


class JudgedPayment:
    """What is left to decide depends on the ledger, and may have to wait for other payments or for a person."""

    def __init__(self, quoted: QuotedPayment, assessment: Assessment) -> None:
        self._quoted, self._context, self._policy = quoted, quoted.context, quoted.context.policy
        self.assessment, selected = assessment, assessment.selected
        self.charge = charge_for(self._policy, self._context.id, quoted.purchase, selected, assessment.offered)
        # Only a payload can tell a voucher from a new deposit.
        self._may_be_voucher = quoted.shows_payload and all(one.scheme == DEPOSIT_SCHEME for one in selected)
        self.may_ask = self._policy.approve is not None
        self._concerns = self._approved = frozenset[str]()
        self._judged_at = time.monotonic()
        # A cancelled task gives the money back while its worker thread may still be about to book it.
        self._lock = threading.Lock()
        self._is_given_up = False
        self._reserved: ReservedPayment | None = None

    @property
    def pause_seconds(self) -> float:
        """Before the next try. It doubles each time."""
        return min(max(time.monotonic() - self._judged_at, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def preview(self) -> PaymentDecision:
        with self._context.ledger.write() as ledger:
            return self._decide(self._history(ledger))

    def try_to_reserve(self) -> ReservedPayment | PaymentDecision | None:
        """Gives the decision if a person should be asked, and None if it must wait its turn. Raises PaymentRefused.

        A limit is checked and taken in one transaction. Money is booked only after a person's answer, so that no other
        payment is refused for one that they decline.
        """
        with self._context.refusing_on_error(self._quoted.purchase), self._lock:
            with self._context.ledger.write() as ledger:
                history = self._history(ledger)
                decision = self._decide(history)
                if self.may_ask and decision.is_approvable:
                    return decision
                if decision.pay and (self._is_given_up or must_wait(self._policy, history.deliveries)):
                    if time.monotonic() - self._judged_at < _MAX_WAIT_SECONDS:
                        return None
                    remedy = forgetting(history.deliveries)
                    decision = PaymentDecision(Code.UNDELIVERED, _STILL_IN_FLIGHT, decision.result, remedy=remedy)
                if decision.pay:
                    row_id = ledger.add_payment(self.charge, decision, counted_usd(self.assessment, history))
                else:
                    row_id = ledger.add_refusal(self.charge, decision)
            decision = replace(decision, id=row_id)
            if not decision.pay:
                self._context.raise_refusal(decision, self.charge.url)
            earlier = self._quoted.earlier
            self._reserved = ReservedPayment(self._context, row_id, self.charge, self.assessment, decision, earlier)
            return self._reserved

    def take_answer(self, answer: object) -> None:
        """A person's, to the last decision."""
        # Only True: a coroutine that nobody awaited, or the string "no", is truthy too.
        self._approved, self.may_ask = self._concerns if answer is True else frozenset(), False

    def cancel(self) -> None:
        with self._lock:
            self._is_given_up = True
            if self._reserved:
                self._reserved.cancel()

    def _decide(self, history: History) -> PaymentDecision:
        decision = decide(self._policy, self.assessment, history, self._approved)
        self._concerns = decision.concerns
        return decision

    def _history(self, ledger: LedgerTransaction) -> History:
        history, price = read_history(ledger, self._policy, self.charge), self.charge.price_usd or 0
        channels = read_channels(ledger, self.charge) if self._may_be_voucher else ()
        has_deposit = any(EXACT.add(one.claimed_usd, price) <= one.covered_usd for one in channels)
        return replace(history, at_stake_usd=NOTHING) if has_deposit else history
