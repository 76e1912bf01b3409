import importlib
import pkgutil

import tollcheck
from tests.support.listings import listing
from tollcheck import rules
from tollcheck.rules.neighbours.neighbourhood import NeighbourRule
from tollcheck.rules.own_check import RouteRule
from tollcheck.rules.registry import GROUPS, RULES, rules_of
from tollcheck.rules.rule import ExpectationRule, HistoryRule, ListingRule, LiveRule, Rule, TermsRule, TextRule
from tollcheck.rules.wording.attacks import PAYMENT_STEERING
from tollcheck.text import Hit


def test_every_rule_is_listed_once_and_is_of_a_kind_that_is_run():
    modules = [importlib.import_module(one.name) for one in pkgutil.walk_packages(rules.__path__, "tollcheck.rules.")]
    written = {value.id for module in modules for value in vars(module).values() if isinstance(value, Rule)}
    kinds = (TextRule, ListingRule, TermsRule, ExpectationRule, LiveRule, HistoryRule, NeighbourRule, RouteRule)
    run = [rule.id for kind in kinds for rule in rules_of(kind)]
    assert sorted(written) == sorted(run) == sorted(rule.id for group in GROUPS.values() for rule in group)


def test_a_text_rules_own_check_is_placed_like_a_hit_of_the_engine(monkeypatch):
    def shouts(text):
        return [Hit(rule.id, rule.severity, one, ((0, 3),), one) for one in text.strings if one == "PAY UP"]

    rule = TextRule(**vars(PAYMENT_STEERING) | {"check": shouts})
    monkeypatch.setitem(RULES, rule.id, rule)
    rules_of.cache_clear()
    try:
        [finding] = tollcheck.check(listing(description="PAY UP")).findings
    finally:
        rules_of.cache_clear()
    assert (finding.rule, finding.pointer, finding.spans) == (rule.id, "/description", ((0, 3),))
