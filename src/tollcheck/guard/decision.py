"""Decides on one payment. It does no I/O and needs no SDK, so the guard and the HTTP route share it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from typing import Any

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.comparison import CatalogMatch, weigh
from tollcheck.guard.cost import cost_usd
from tollcheck.guard.policy import Policy
from tollcheck.listing.shapes import Listing, Option, Terms
from tollcheck.result import Decision, Result
from tollcheck.severity import Severity


class CannotDecide(Exception):
    """The guard lacks something that it needs. The message says what, and holds no listing text."""


class Code(StrEnum):
    SAFE = "safe"
    APPROVED = "approved"
    REVIEW = "review"
    DO_NOT_CONNECT = "do_not_connect"
    BAD_OPTION = "bad_option"
    UNKNOWN_OPTION = "unknown_option"
    NOT_LISTED = "not_listed"
    UNPRICED = "unpriced"
    OVER_CAP = "over_cap"
    OVER_BUDGET = "over_budget"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class PaymentDecision:
    code: Code
    reason: str
    """Quotes nothing of the 402 or the listing, so it is fit for a log and for a model."""
    result: Result
    """Its price, networks and recipients are those of the selected option."""

    @property
    def pay(self) -> bool:
        return self.code in (Code.SAFE, Code.APPROVED)


def terms_of(option: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of an option that say who is paid, and how much of what."""
    amount_key = "maxAmountRequired" if "maxAmountRequired" in option else "amount"
    return {key: option.get(key) for key in ("scheme", "network", "asset", "payTo", amount_key)}


def offered_as(live: Listing, selected: Mapping[str, Any]) -> list[Option]:
    """The options of the 402 that state the selected terms.

    These are judged in place of the client's copy, from which its parser has dropped what it does not know.
    """
    terms = terms_of(selected).items()
    return [option for option in live.options if all(option.given.get(key) == value for key, value in terms)]


def decide(
    live: Listing, selected: Sequence[Option], matches: Sequence[CatalogMatch], policy: Policy
) -> PaymentDecision:
    """`live` is the 402, read for the URL really requested, and `matches` are the catalog's rows for that URL.

    The code is `review` only where nothing else stands in the way, so that an approval can override nothing else.
    """
    accepted = policy.accepted.get(live.host or "", frozenset())
    result, faults = weigh(live, replace(live, terms=Terms(selected)), matches, accepted)
    cost = cost_usd(selected)
    result = priced(result, cost)

    if result.decision is Decision.DO_NOT_CONNECT:
        return PaymentDecision(Code.DO_NOT_CONNECT, _answer_in_words(result), result)
    if not selected:
        return PaymentDecision(Code.UNKNOWN_OPTION, "The selected option is not one that the 402 offers.", result)
    if faults:
        return PaymentDecision(
            Code.BAD_OPTION, f"The selected option breaks these rules: {', '.join(sorted(faults))}.", result
        )
    if policy.require_listed and not matches:
        return PaymentDecision(
            Code.NOT_LISTED, "The catalog does not list this URL, and require_listed is set.", result
        )
    code = Code.SAFE if result.decision is Decision.SAFE else Code.REVIEW
    return refusal_for_cost(result, cost, policy) or PaymentDecision(code, _answer_in_words(result), result)


def priced(result: Result, cost: Decimal | None) -> Result:
    return replace(result, price_usd=None if cost is None else format_usd(cost))


def refusal_for_cost(result: Result, cost: Decimal | None, policy: Policy) -> PaymentDecision | None:
    if cost is None and (policy.max_usd is not None or policy.budget_usd is not None):
        reason = "The selected token or scheme has no known cost in dollars, so it cannot be held to a limit."
        return PaymentDecision(Code.UNPRICED, reason, result)
    if cost is not None and policy.max_usd is not None and cost > policy.max_usd:
        reason = f"It would sign for ${format_usd(cost)}, and max_usd is ${format_usd(policy.max_usd)}."
        return PaymentDecision(Code.OVER_CAP, reason, result)
    return None


def _answer_in_words(result: Result) -> str:
    rules = ", ".join(found.rule for found in result.top_findings if found.severity is not Severity.INFO)
    return f"{result.answer}{f' ({rules})' if rules else ''}. {result.decision_reason}"
