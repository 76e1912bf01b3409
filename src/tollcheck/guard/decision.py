"""Decides on one payment. It does no I/O and needs no SDK, so every way of paying and the HTTP route share it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from functools import cache

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING, cost_usd
from tollcheck.guard.policy import Policy
from tollcheck.guard.signed.evm import asks_for_approval
from tollcheck.listing.reader import read_listing
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing, Option, RawItem, Terms
from tollcheck.messages.escaping import quoted
from tollcheck.result import Decision, Result
from tollcheck.rules.changes.live_402 import LIVE_RECIPIENT_CHANGED
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.scoring.catalog_match import CatalogMatch
from tollcheck.scoring.comparison import weigh
from tollcheck.scoring.verdict import judge, rejudge


class Code(StrEnum):
    SAFE = "safe"
    APPROVED = "approved"
    REVIEW = "review"
    NEEDS_APPROVAL = "needs_approval"
    DO_NOT_CONNECT = "do_not_connect"
    BAD_OPTION = "bad_option"
    UNKNOWN_OPTION = "unknown_option"
    NOT_LISTED = "not_listed"
    HOST_NOT_ALLOWED = "host_not_allowed"
    NETWORK_NOT_ALLOWED = "network_not_allowed"
    TOKEN_APPROVAL = "token_approval"
    UNDELIVERED = "undelivered"
    UNPRICED = "unpriced"
    OVER_CAP = "over_cap"
    OVER_BUDGET = "over_budget"
    SIGNED_MISMATCH = "signed_mismatch"
    ERROR = "error"


PAYING_CODES = (Code.SAFE, Code.APPROVED)
APPROVABLE_CODES = (Code.REVIEW, Code.NEEDS_APPROVAL)
Objection = tuple[Code, str]


@dataclass(frozen=True, slots=True)
class PaymentDecision:
    code: Code
    reason: str
    """Quotes nothing of the 402 or the listing, so it is fit for a log and for a model."""
    result: Result
    """Its price, networks and recipients are those of the selected option."""
    observed: bool = False
    """`code` is a refusal's, and `mode="observe"` pays all the same."""
    may_approve_token: bool = False
    """The 402 may have the client approve the token without limit."""

    @property
    def pay(self) -> bool:
        return self.observed or self.code in PAYING_CODES

    def __bool__(self) -> bool:
        return self.pay

    def to_dict(self) -> dict[str, object]:
        return {"pay": self.pay, "code": self.code.value, "reason": self.reason, "result": self.result.to_dict()}


def decide(
    live: Listing,
    selected: Sequence[Option],
    matches: Sequence[CatalogMatch],
    policy: Policy,
    chained_usd: Decimal = NOTHING,
) -> PaymentDecision:
    """`live` is the 402, read for the URL really requested, and `matches` are the catalog's rows for that URL.

    The code is an approvable one only where nothing else stands in the way, so that an approval lifts nothing else.
    """
    result, faults = weigh(live, replace(live, terms=Terms(selected)), matches, policy.accepted_at(live.host))
    cost = cost_usd(selected)
    result = priced(result, cost)

    if result.decision is Decision.DO_NOT_CONNECT:
        return PaymentDecision(Code.DO_NOT_CONNECT, _answer_in_words(result), result)
    if not selected:
        reason = "The selected option is not one that the 402 offers." if live.options else "No terms could be read."
        return PaymentDecision(Code.UNKNOWN_OPTION, reason, result)
    if faults:
        reason = f"The selected option breaks these rules: {', '.join(sorted(faults))}."
        return PaymentDecision(Code.BAD_OPTION, reason, result)
    if objection := _policy_objection(live, selected, matches, policy) or cost_objection(cost, policy, chained_usd):
        return PaymentDecision(*objection, result)

    reason, needs_approval = _answer_in_words(result), approval_objection(cost, policy)
    if needs_approval:
        reason = f"{needs_approval[1]} {reason}"
    if may_approve := _would_approve_token(live, selected):
        reason += " The 402 may have the client approve the token without limit."
    code = Code.REVIEW if result.decision is Decision.REVIEW else Code.NEEDS_APPROVAL if needs_approval else Code.SAFE
    return PaymentDecision(code, reason, result, may_approve_token=may_approve)


def with_new_recipient(decision: PaymentDecision, option: Option) -> PaymentDecision:
    """`pin_recipients` makes a Review of it, under the rule that compares a 402's recipient with a known one."""
    reason = "This seller was paid at another address before (pin_recipients)."
    found = LIVE_RECIPIENT_CHANGED.finding(Flaw(option.pointer_to("payTo"), f"{quoted(option.pay_to)} is new"))
    result = rejudge(decision.result, [*decision.result.findings, found])
    if decision.result.decision is Decision.SAFE:
        result = replace(result, decision_reason=reason)
    if decision.code is not Code.SAFE:
        reason += f" {decision.reason}"
    return replace(decision, code=Code.REVIEW, reason=reason, result=result)


def priced(result: Result, cost: Decimal | None) -> Result:
    return replace(result, price_usd=None if cost is None else format_usd(cost))


def cost_objection(cost: Decimal | None, policy: Policy, chained_usd: Decimal) -> Objection | None:
    """`chained_usd` has been signed for already, by payments whose redirects led to this one."""
    if cost is None:
        reason = "The selected token or scheme has no known cost in dollars, so it cannot be held to a limit."
        return (Code.UNPRICED, reason) if policy.limits_dollars else None
    if policy.max_usd is None or EXACT.add(cost, chained_usd) <= policy.max_usd:
        return None
    chained = f" after ${format_usd(chained_usd)} paid before a redirect" if chained_usd else ""
    return (
        Code.OVER_CAP,
        f"It would sign for ${format_usd(cost)}{chained}, and max_usd is ${format_usd(policy.max_usd)}.",
    )


def approval_objection(cost: Decimal | None, policy: Policy) -> Objection | None:
    if policy.ask_above_usd is None or (cost is not None and cost <= policy.ask_above_usd):
        return None
    asked = "an unknown sum" if cost is None else f"${format_usd(cost)}"
    limit = format_usd(policy.ask_above_usd)
    return Code.NEEDS_APPROVAL, f"It would sign for {asked}, and over ${limit} (ask_above_usd) needs approval."


TOKEN_APPROVAL: Objection = (
    Code.TOKEN_APPROVAL,
    'It would have the client approve the token for more than the payment, and approvals is "refuse".',
)


def unjudged(reason: str) -> PaymentDecision:
    return PaymentDecision(Code.ERROR, reason, _unread_result())


@cache
def _unread_result() -> Result:
    """What could not be judged is never Safe."""
    nothing = read_listing(RawItem("", problem="the guard could not judge this 402"))
    return judge(nothing, UNREAD_CONTENT.findings(nothing))


def _policy_objection(
    live: Listing, selected: Sequence[Option], matches: Sequence[CatalogMatch], policy: Policy
) -> Objection | None:
    if not policy.allows_host(live.host or ""):
        return Code.HOST_NOT_ALLOWED, "The host is not one that allow_hosts and deny_hosts permit."
    if policy.networks is not None and any(option.network.id not in policy.networks for option in selected):
        return Code.NETWORK_NOT_ALLOWED, "The selected option is on a network that networks does not name."
    if policy.require_listed and not matches:
        return Code.NOT_LISTED, "The catalog does not list this URL, and require_listed is set."
    if policy.approvals == "refuse" and _would_approve_token(live, selected):
        return TOKEN_APPROVAL
    return None


def _would_approve_token(live: Listing, selected: Sequence[Option]) -> bool:
    return live.offer is not None and any(asks_for_approval(live.offer.fields, option) for option in selected)


def _answer_in_words(result: Result) -> str:
    rules = ", ".join(found.rule for found in result.top_findings if found.severity is not Severity.INFO)
    return f"{result.answer}{f' ({rules})' if rules else ''}. {result.decision_reason}"
