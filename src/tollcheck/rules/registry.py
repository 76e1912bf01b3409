"""Every rule, in the order of the docs, and the way to run all those of one kind."""

from functools import cache
from typing import Any

from tollcheck.result import Finding
from tollcheck.rules import advice, changes, neighbours, own_check, payment, readability, wording
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE, FlawRule, Rule, Subject, TextRule

GROUPS: dict[str, tuple[Rule, ...]] = {
    "Text rules": wording.RULES,
    "Reading rule": (readability.UNREAD_CONTENT,),
    "Payment rules": payment.RULES,
    "Change rules": changes.RULES,
    "Rules across listings": neighbours.RULES,
    "Rules of a seller's own check": own_check.RULES,
    "Advice": advice.RULES,
}
RULES = {rule.id: rule for group in GROUPS.values() for rule in group}
TEXT_RULE_IDS = frozenset(rule.id for rule in RULES.values() if type(rule) is TextRule)
SCHEME_RULE_IDS = frozenset(rule.id for rule in RULES.values() if rule.judges_scheme)


@cache
def rules_of(kind: object) -> list[Any]:
    return [rule for rule in RULES.values() if type(rule) is kind]


def run_rules(kind: type[FlawRule[Subject]], subject: Subject) -> list[Finding]:
    findings = []
    for rule in rules_of(kind):  # type: ignore[arg-type]
        count = 0
        # Nearly every check yields nothing, and `islice` would cost more than it does.
        for flaw in rule.check(subject):
            findings.append(rule.finding(flaw))
            if (count := count + 1) == MAX_FINDINGS_PER_RULE:
                break
    return findings
