"""One signature, from the 402 that asks for it until it leaves the client or is dropped."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Any

from tollcheck.chains.tokens import format_usd
from tollcheck.escaping import visible
from tollcheck.guard.budget import Budget
from tollcheck.guard.comparison import CatalogMatch
from tollcheck.guard.cost import cost_usd
from tollcheck.guard.decision import CannotDecide, Code, PaymentDecision, decide, offered_as, priced, refusal_for_cost
from tollcheck.guard.policy import Policy
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, Option, RawItem
from tollcheck.listing.urls import site_of
from tollcheck.result import Decision, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.scoring.verdict import judge

_log = logging.getLogger("tollcheck.guard")
_MAX_HOST_CHARS = 253
_NOTHING = Decimal(0)


@dataclass(frozen=True, slots=True)
class Guard:
    """What all payments of one client share."""

    policy: Policy
    budget: Budget | None
    find_listed: Callable[[str], Sequence[CatalogMatch]] | None
    approve: Callable[[Result], object] | None


class Payment:
    """Call `judge`, then `clear` before signing, then `release` once signed, or else `abandon`.

    Each step raises PaymentRefused to stop the payment.
    """

    def __init__(self, guard: Guard, terms: RawItem, url: str) -> None:
        self._guard = guard
        self._terms = terms
        self._url = url
        self._decision = unjudged("The payment was not judged.")
        self._selected: Sequence[Option] = []
        self._cost_usd: Decimal | None = None
        self._held_usd = _NOTHING

    def judge(self, selected: dict[str, Any]) -> None:
        guard = self._guard
        self._decide(selected)
        if not self._decision.pay and not (self._decision.code is Code.REVIEW and guard.approve):
            raise refusal(self._decision, self._url)
        # Nobody should be asked to approve what cannot be paid. The money is held later, so that no other
        # payment is refused for the sake of one that a person then declines.
        if guard.budget and not guard.budget.covers(self._cost_usd or _NOTHING):
            raise self._over_budget()

    def ask_for_approval(self) -> object:
        """The callback's answer, which may be awaitable, or None where none is needed."""
        approve = self._guard.approve
        return approve(self._decision.result) if approve and self._decision.code is Code.REVIEW else None

    def clear(self, answer: object) -> None:
        decision = self._decision
        if decision.code is Code.REVIEW:
            # Only True: a coroutine that nobody awaited, or the string "no", is truthy too.
            if answer is not True:
                raise refusal(replace(decision, reason=f"{decision.reason} It was not approved."), self._url)
            self._decision = PaymentDecision(Code.APPROVED, f"{decision.reason} It was approved.", decision.result)
        self._hold_money()

    def release(self, deposit: object) -> None:
        """The signer chooses a deposit's size, so the limits are applied again to what it really signed."""
        cost = cost_usd(self._selected, deposit)
        if cost != self._cost_usd:
            self._cost_usd = cost
            self._decision = replace(self._decision, result=priced(self._decision.result, cost))
            if too_dear := refusal_for_cost(self._decision.result, cost, self._guard.policy):
                raise refusal(too_dear, self._url)
            self._hold_money()
        _write_log(self._decision, self._url)

    def abandon(self) -> None:
        if self._guard.budget:
            self._guard.budget.exchange(self._held_usd, _NOTHING)
        self._held_usd = _NOTHING

    def judge_unselected(self) -> None:
        """For when the SDK failed before it selected an option: refuses if no option would have passed here either.

        The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
        """
        options = self._decide(None).options
        result, policy = self._decision.result, self._guard.policy
        none_is_affordable = all(refusal_for_cost(result, cost_usd([option]), policy) for option in options)
        if result.decision is not Decision.SAFE or none_is_affordable:
            raise refusal(self._decision, self._url) from None

    def refused(self, code: Code, reason: str) -> PaymentRefused:
        return refusal(PaymentDecision(code, reason, self._decision.result), self._url)

    @contextmanager
    def refusing_on_error(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Any other error's message may quote the 402, so it is left to `__cause__`.
            reason = str(error) if isinstance(error, CannotDecide) else f"{part} failed with {type(error).__name__}."
            result = replace(self._decision.result, endpoint_url=self._url)
            raise refusal(PaymentDecision(Code.ERROR, reason, result), self._url) from error

    def _decide(self, selected: dict[str, Any] | None) -> Listing:
        """Rules on the selected terms, or else on the first option. Gives the 402 as it was read."""
        guard = self._guard
        with self.refusing_on_error("The guard"):
            live = read_listing(self._terms, url=self._url)
            self._selected = live.options[:1] if selected is None else offered_as(live, selected)
            self._cost_usd = cost_usd(self._selected)
            matches = guard.find_listed(self._url) if guard.find_listed else ()
            self._decision = decide(live, self._selected, matches, guard.policy)
            return live

    def _hold_money(self) -> None:
        if self._guard.budget and self._cost_usd is not None:
            if not self._guard.budget.exchange(self._held_usd, self._cost_usd):
                raise self._over_budget()
            self._held_usd = self._cost_usd

    def _over_budget(self) -> PaymentRefused:
        total = format_usd(self._guard.policy.budget_usd or _NOTHING)
        reason = f"It would sign for ${self._decision.result.price_usd}, more than is left of the ${total} budget."
        return self.refused(Code.OVER_BUDGET, reason)


def refusal(decision: PaymentDecision, url: str | None = None) -> PaymentRefused:
    """Logs a refusal, and gives the error to raise."""
    _write_log(decision, url)
    return PaymentRefused(decision.code.value, decision.reason, decision.result)


def unjudged(reason: str) -> PaymentDecision:
    return PaymentDecision(Code.ERROR, reason, _unread_result())


@cache
def _unread_result() -> Result:
    """What could not be judged is never Safe."""
    nothing = read_listing(RawItem("", problem="the guard could not judge this 402"))
    return judge(nothing, UNREAD_CONTENT.findings(nothing))


def _write_log(decision: PaymentDecision, url: str | None) -> None:
    """Of the URL only the host is written: a seller words the path, and the query may hold the buyer's secrets."""
    site = site_of(url) if url else None
    _log.log(
        logging.INFO if decision.pay else logging.WARNING,
        "%s host=%s usd=%s code=%s: %s",
        "paying" if decision.pay else "refused",
        visible(site.host, _MAX_HOST_CHARS) if site else "unknown",
        decision.result.price_usd or "unknown",
        decision.code.value,
        decision.reason,
    )
