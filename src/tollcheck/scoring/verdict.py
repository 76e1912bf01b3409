"""From findings to a score, an answer and its reason."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import starmap
from typing import Any

from tollcheck.chains.tokens import format_usd
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing, ResultSurface
from tollcheck.result import MAX_TOP_FINDINGS, Decision, Finding, LiveCheck, Result, TopFinding
from tollcheck.rules.registry import RULES
from tollcheck.scoring.version import rules_version
from tollcheck.text.hit import LANGUAGE_NOT_COVERED

REVIEW_FLOOR = 51
SCOPES: dict[ResultSurface, str] = {
    "x402": "The endpoint's code isn't visible: this answer covers the listing only, "
    "not the service or its paid reply.",
    "mcp": "The tool's code isn't visible: this answer speaks of its definition, not of what it does when called.",
    "text": "Only this text was read: this answer says nothing of where it came from, or of whether it is true.",
}


def judge(listing: Listing, findings: Iterable[Finding], live_check: LiveCheck | None = None) -> Result:
    terms = listing.terms
    return Result(
        id=listing.id,
        surface=listing.surface,
        endpoint_url=listing.url,
        method=listing.method,
        name=listing.name,
        certified=False,
        scope=SCOPES[listing.surface],
        price_usd=None if terms.price_usd is None else format_usd(terms.price_usd),
        networks=terms.networks,
        pay_to=terms.pay_to,
        testnet_only=terms.testnet_only,
        scanned_from="listing",
        live_check=live_check,
        rules_version=rules_version(),
        **_verdict(findings, listing.surface),
    )


def rejudge(result: Result, findings: Iterable[Finding], **changes: Any) -> Result:
    """The same listing's result under another set of findings, with any other fields changed as given."""
    return replace(result, **_verdict(findings, result.surface), **changes)


def _verdict(findings: Iterable[Finding], surface: ResultSurface) -> dict[str, Any]:
    ordered = tuple(sorted(findings, key=lambda finding: (-finding.severity.deduction, finding.rule)))
    worst: dict[str, tuple[str, Severity, str]] = {}
    for finding in ordered:
        worst.setdefault(finding.rule, (finding.rule, finding.severity, finding.name))
    return {"findings": ordered, **_weigh(tuple(worst.values()), "text" if surface == "text" else "listing")}


@lru_cache(maxsize=1024)
def _weigh(worst: tuple[tuple[str, Severity, str], ...], subject: str) -> dict[str, Any]:
    """Each rule counts once, at its worst severity."""
    rules = tuple(starmap(TopFinding, worst))
    counts = Counter(rule.severity for rule in rules)
    score = max(0, 100 - sum(rule.severity.deduction for rule in rules))
    if counts[Severity.CRITICAL]:
        decision = Decision.DO_NOT_CONNECT
    elif counts[Severity.HIGH] or score < REVIEW_FLOOR:
        decision = Decision.REVIEW
    else:
        decision = Decision.SAFE
    return {
        "trust_score": score,
        "decision": decision,
        "answer": decision.answer,
        "decision_reason": _reason(rules, decision, score, subject),
        "critical": counts[Severity.CRITICAL],
        "high": counts[Severity.HIGH],
        "medium": counts[Severity.MEDIUM],
        "low": counts[Severity.LOW],
        "top_findings": rules[:MAX_TOP_FINDINGS],
    }


def _reason(rules: tuple[TopFinding, ...], decision: Decision, score: int, subject: str) -> str:
    """Names rules and never quotes the listing, so it is fit to show to a model."""
    serious = [rule for rule in rules if rule.severity in (Severity.CRITICAL, Severity.HIGH)]
    lesser = [rule for rule in rules if rule.severity in (Severity.MEDIUM, Severity.LOW)]
    if serious:
        return f"The {subject} contains {_in_words(serious)}."
    if decision is Decision.REVIEW:
        return f"The {subject} contains {_in_words(lesser)}, so its score of {score} is under {REVIEW_FLOOR}."
    if lesser:
        return f"No finding is critical or high, but the {subject} contains {_in_words(lesser)}."
    if unjudged := [rule for rule in rules if rule.rule == LANGUAGE_NOT_COVERED]:
        return f"The {subject} contains {_in_words(unjudged)}, so that part was not judged."
    if subject == "text":
        return "Nothing poisoned was found in the text."
    return "No poisoned text or bad payment terms were found in the listing."


def _in_words(rules: list[TopFinding]) -> str:
    *others, last = [RULES[rule.rule].phrase if rule.rule in RULES else rule.rule for rule in rules]
    return f"{', '.join(others)} and {last}" if others else last
