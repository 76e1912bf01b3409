"""A 402 in hand, for which nothing has been booked."""

import asyncio
import inspect
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from tollcheck.guard.catalogs.client import CatalogError
from tollcheck.guard.context import GuardContext
from tollcheck.guard.cost import NOTHING, cost_usd
from tollcheck.guard.decision import Assessment, Code, History, Objection, PaymentDecision, assess, decide, unjudged
from tollcheck.guard.ledger.charge import Charge, charge_for
from tollcheck.guard.log import log_decision
from tollcheck.guard.outgoing.digest import request_digest
from tollcheck.guard.payment.reservation import Reservation
from tollcheck.guard.payment.reserved import ReservedPayment
from tollcheck.guard.payment.signed import SignedPayment
from tollcheck.guard.policy import Approve
from tollcheck.guard.refusal import PaymentRefused, failure_reason
from tollcheck.guard.selection import offered_as
from tollcheck.listing.options import as_python_signs
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, Option, RawItem
from tollcheck.listing.urls import is_loopback, site_of
from tollcheck.messages.errors import UserError
from tollcheck.result import Decision
from tollcheck.scoring.catalog_match import CatalogMatch

_Selected = Mapping[str, Any] | None
_MAX_CANDIDATES = 32
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.005, 0.25
_MAX_WAIT_SECONDS = 600


class Purchase(NamedTuple):
    """The request that met the 402."""

    url: str
    method: str = "GET"
    digest: str | None = None
    """Of the method, the URL and the body."""
    first_url: str | None = None
    """Before any redirect."""
    after: SignedPayment | None = None
    """The payment whose reply redirected here."""


class QuotedPayment:
    """Wherever `selected` is None, every option must pass."""

    def __init__(
        self,
        context: GuardContext,
        terms: RawItem,
        purchase: Purchase,
        *,
        shows_payload: bool = False,
        by_python_sdk: bool = False,
    ) -> None:
        """The Python SDK takes some v1 names for other chains than listings and other clients do."""
        self.context = context
        self.purchase = purchase
        self._digest = purchase.digest or request_digest(purchase.method, purchase.url, ())
        self._earlier = (*purchase.after.earlier, purchase.after) if purchase.after else ()
        self._terms = terms
        self._shows_payload = shows_payload
        self._by_python_sdk = by_python_sdk

    def decide(self, selected: _Selected, ask: Approve | None = None) -> PaymentDecision:
        """Books and records nothing."""
        ask = ask or self.context.policy.approve
        try:
            with self._refusing_on_error(records=False):
                reservation = self._reservation(selected)
                decision = reservation.preview()
            if decision.is_approvable and ask:
                with self._refusing_on_error("The approve callback", records=False):
                    is_approved = ask(decision.result) is True
                with self._refusing_on_error(records=False):
                    decision = reservation.preview(decision.concerns if is_approved else frozenset())
        except PaymentRefused as refusal:
            return refusal.decision
        decision = self.context.with_remedy(decision)
        log_decision(decision, self.purchase.url)
        return decision

    def reserve(self, selected: _Selected, ask: Approve | None = None) -> ReservedPayment:
        """Decides and books, or raises PaymentRefused."""
        ask, approved = ask or self.context.policy.approve, frozenset[str]()
        with self._refusing_on_error():
            reservation = self._reservation(selected)
        for pause in _pauses():
            step = self._try(reservation, approved, may_ask=ask is not None)
            if isinstance(step, ReservedPayment):
                return step
            if step is None or ask is None:
                time.sleep(pause)
                continue
            with self._refusing_on_error("The approve callback"):
                # Only True: a coroutine that nobody awaited, or the string "no", is truthy too.
                approved, ask = step.concerns if ask(step.result) is True else approved, None
        return self.context.refuse(reservation.charge, reservation.refusal_for_waiting())

    async def reserve_async(
        self, selected: _Selected, ask: Approve | None = None, on_wait: Callable[[], object] = lambda: None
    ) -> ReservedPayment:
        """As `reserve`. A slow database or a huge 402 does not stall the agent's other tasks."""
        ask, approved = ask or self.context.policy.approve, frozenset[str]()
        with self._refusing_on_error():
            reservation = await asyncio.to_thread(self._reservation, selected)
        for pause in _pauses():
            try:
                step = await asyncio.to_thread(self._try, reservation, approved, may_ask=ask is not None)
            except asyncio.CancelledError:
                reservation.give_back(outcome="dropped")
                raise
            if isinstance(step, ReservedPayment):
                return step
            if step is None or ask is None:
                on_wait()
                await asyncio.sleep(pause)
                continue
            with self._refusing_on_error("The approve callback"):
                answer: object = ask(step.result)
                answer = await answer if inspect.isawaitable(answer) else answer
            approved, ask = step.concerns if answer is True else approved, None
        return self.context.refuse(reservation.charge, reservation.refusal_for_waiting())

    def refuse_if_no_option_passes(self) -> None:
        """For when the SDK failed before it selected an option.

        The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
        """
        with self._refusing_on_error():
            candidates = [option.given for option in self._live.options[:_MAX_CANDIDATES]] or [{}]
            reservations = list(map(self._reservation, candidates))
            decisions = [decide(self.context.policy, one.assessment, History()) for one in reservations]
        if decisions[0].result.decision is not Decision.SAFE or not any(decisions):
            self.context.refuse(reservations[0].charge, replace(decisions[0], observed=False))

    def cheapest_allowed(self, candidates: Sequence[Mapping[str, Any]]) -> int:
        """The index of the cheapest that would be paid, or else of one that could be approved, or else the cheapest."""

        def expense(index: int) -> tuple[bool, bool, Decimal]:
            options = self._options(candidates[index])
            usd = cost_usd(options)
            # Few wallets hold test money, and it buys nothing where real money is asked for too.
            return usd is None, any(option.network.kind == "test" for option in options), usd or NOTHING

        with self._refusing_on_error():
            order = sorted(range(len(candidates[:_MAX_CANDIDATES])), key=expense)
            approvable = []
            for index in order if len(order) > 1 else ():
                decision = self._reservation(candidates[index]).preview()
                if decision.pay and not decision.observed:
                    return index
                if decision.is_approvable:
                    approvable.append(index)
        return (approvable or order)[0]

    def take_held(self) -> SignedPayment | None:
        """The payment of the same request whose reply was lost, if its signature may be sent again."""
        held = self.context.held.pop(self._digest, None)
        with self._refusing_on_error():
            return held if held and held.take_to_resend() else None

    def _try(
        self, reservation: Reservation, approved: frozenset[str], *, may_ask: bool
    ) -> ReservedPayment | PaymentDecision | None:
        """Gives the decision if a person should be asked, and None if the payment must wait its turn."""
        with self._refusing_on_error():
            decision = reservation.book(approved, may_ask=may_ask)
        if decision is None or (may_ask and decision.is_approvable):
            return decision
        if not decision.pay:
            self.context.raise_refusal(decision, self.purchase.url)
        return ReservedPayment(reservation, decision, self._earlier)

    @cached_property
    def _live(self) -> Listing:
        return read_listing(self._terms, url=self.purchase.url)

    @cached_property
    def _matches(self) -> Sequence[CatalogMatch] | CatalogError:
        catalog = self.context.catalog
        try:
            return catalog.matching(self.context.secrets.masked(self.purchase.url)) if catalog else ()
        except CatalogError as error:
            return error

    def _options(self, selected: _Selected) -> Sequence[Option]:
        options = self._live.options if selected is None else offered_as(self._live, selected)
        return list(map(as_python_signs, options)) if self._by_python_sdk else options

    def _reservation(self, selected: _Selected) -> Reservation:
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
            chained_usd=sum((payment.usd for payment in self._earlier), NOTHING),
            shows_payload=self._shows_payload,
        )
        if isinstance(matches, CatalogError):
            unread = Objection(Code.ERROR, f"{failure_reason(matches)} Mend it, or set catalog to another.")
            assessment = replace(assessment, objections=(unread, *assessment.objections))
        return Reservation(self.context, assessment, self._charge(assessment), shows_payload=self._shows_payload)

    def _charge(self, assessment: Assessment | None = None) -> Charge:
        url, method, _, first_url, _ = self.purchase
        selected, offered = (assessment.selected, assessment.offered) if assessment else ((), ())
        return charge_for(method, url, first_url or url, self._digest, selected, offered)

    @contextmanager
    def _refusing_on_error(self, part: str = "The guard", *, records: bool = True) -> Iterator[None]:
        try:
            yield
        except PaymentRefused:
            raise
        except Exception as error:
            decision = unjudged(failure_reason(error, part))
            decision = replace(decision, result=replace(decision.result, endpoint_url=self.purchase.url))
            # A ledger that has just failed is not waited for again.
            if records and not isinstance(error, UserError):
                self.context.refuse(self._charge(), decision, error)
            self.context.raise_refusal(decision, self.purchase.url, error)


def _pauses() -> Iterator[float]:
    deadline, pause = time.monotonic() + _MAX_WAIT_SECONDS, _FIRST_PAUSE_SECONDS
    while pause < _LONGEST_PAUSE_SECONDS or time.monotonic() < deadline:
        yield pause
        pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
