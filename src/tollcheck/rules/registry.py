"""Every rule, in the order of the docs, and the way to run all those of one kind."""

from functools import cache
from types import ModuleType
from typing import Any

from tollcheck.result import Finding
from tollcheck.rules import own_check, readability, wording
from tollcheck.rules.advice import bazaar, options, own_402, reply
from tollcheck.rules.changes import live_402, past
from tollcheck.rules.neighbours import bulk, copies, look_alikes
from tollcheck.rules.payment import fine_print, prices, recipients, transport, usability
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE, FlawRule, Rule, Subject, TextRule


def _rules_in(*modules: ModuleType) -> list[Rule]:
    return [value for module in modules for value in vars(module).values() if isinstance(value, Rule)]


GROUPS = {
    "Text rules": _rules_in(wording),
    "Reading rule": _rules_in(readability),
    "Payment rules": _rules_in(transport, recipients, usability, fine_print, prices),
    "Change rules": _rules_in(live_402, past),
    "Rules across listings": _rules_in(copies, look_alikes, bulk),
    "Rules of a seller's own check": _rules_in(own_check),
    "Advice": _rules_in(reply, options, own_402, bazaar),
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
