"""Decides on one payment. It does no I/O and needs no SDK, so every way of paying and the HTTP route share it.

`assess` judges the 402, which takes a while. `decide` then weighs that with the policy and a snapshot of the ledger,
which is quick enough to do while the ledger is locked.
"""

from collections.abc import Sequence
from dataclasses import replace

from tollcheck.guard.decision.history import History, history_objections
from tollcheck.guard.decision.limits import limit_objections
from tollcheck.guard.decision.objections import APPROVABLE_CODES, Code, Objection, PaymentDecision, unjudged
from tollcheck.guard.decision.terms import Assessment, answer_in_words, assess
from tollcheck.guard.policy import Policy
from tollcheck.listing.identity import key_of
from tollcheck.listing.severity import Severity
from tollcheck.result import Decision, Result
from tollcheck.rules.registry import TEXT_RULE_IDS
from tollcheck.scoring.verdict import rejudge

__all__ = ["Assessment", "Code", "History", "Objection", "PaymentDecision", "assess", "decide", "refusal", "unjudged"]

_NEVER_OBSERVED = (
    *(Code.PAUSED, Code.SECRET_IN_REQUEST, Code.SIGNED_MISMATCH),
    *(Code.UNPRICED, Code.OVER_CAP, Code.OVER_BUDGET),
)
_PRECEDENCE = list(Code)


def decide(
    policy: Policy, assessment: Assessment, history: History, approved: frozenset[str] = frozenset()
) -> PaymentDecision:
    """`approved` holds the `concerns` that a person has just agreed to.

    The code is an approvable one only where nothing else stands in the way, so that an approval lifts nothing else.
    """
    objections = [
        *assessment.objections,
        *limit_objections(policy, assessment, history),
        *history_objections(policy, assessment, history),
    ]
    result = _with_findings(assessment.result, objections)
    if not objections:
        return PaymentDecision(Code.SAFE, answer_in_words(result), result)
    objections.sort(key=lambda objection: _PRECEDENCE.index(objection.code))
    if objections[0].code not in APPROVABLE_CODES:
        return refusal(policy, objections, result)

    concerns = _concerns(objections, result)
    covering = (one.id for one in history.approvals if concerns <= one.concerns and one.covers(assessment.cost_usd))
    approval_id = None if concerns <= approved else next(covering, None)
    reason, details = _reasons(objections), tuple(one.detail for one in objections if one.detail)
    if concerns <= approved or approval_id is not None:
        return PaymentDecision(
            Code.APPROVED, f"{reason} It was approved.", result, concerns=concerns, approval_id=approval_id
        )
    return replace(refusal(policy, objections, result), concerns=concerns, details=details)


def refusal(policy: Policy, objections: Sequence[Objection], result: Result) -> PaymentDecision:
    """The first objection gives the code. Here alone does `mode="observe"` turn a refusal into a payment."""
    is_observing = policy.mode == "observe"
    binding = [one for one in objections if not is_observing or one.code in _NEVER_OBSERVED]
    first = (binding or objections)[0]
    reason = _reasons(objections) if first.code in APPROVABLE_CODES else first.reason
    if binding:
        return PaymentDecision(first.code, reason, result, remedy=first.remedy)
    return PaymentDecision(first.code, f'{reason} It goes ahead, since mode is "observe".', result, observed=True)


def _reasons(objections: Sequence[Objection]) -> str:
    return " ".join(objection.reason for objection in objections)


def _with_findings(result: Result, objections: Sequence[Objection]) -> Result:
    """A person who is asked sees only the result, so it must say what the ledger holds against the payment."""
    adding = [one for one in objections if one.finding or one.code is Code.MAYBE_PAID]
    if not adding:
        return result
    changed = rejudge(result, [*result.findings, *(one.finding for one in adding if one.finding)])
    return replace(changed, decision_reason=_reasons(adding)) if result.decision is Decision.SAFE else changed


def _concerns(objections: Sequence[Objection], result: Result) -> frozenset[str]:
    """What an approval is of. Other words under the same text rule are a new finding, but a lower price is not."""
    findings = (found for found in result.findings if found.severity is not Severity.INFO)
    named = (key_of(one.rule, one.evidence) if one.rule in TEXT_RULE_IDS else one.rule for one in findings)
    return frozenset([*(objection.code.value for objection in objections), *named])
