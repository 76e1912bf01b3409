import importlib
import pkgutil

from tollcheck import rules
from tollcheck.rules.neighbours.neighbourhood import NeighbourRule
from tollcheck.rules.own_check import ExpectationRule, RouteRule
from tollcheck.rules.registry import GROUPS, rules_of
from tollcheck.rules.rule import (
    HistoryRule,
    ListingRule,
    LiveRule,
    PaymentRequiredRule,
    Rule,
    TermsRule,
    TextRule,
)


def test_every_rule_is_listed_once_and_is_of_a_kind_that_is_run():
    modules = [importlib.import_module(one.name) for one in pkgutil.walk_packages(rules.__path__, "tollcheck.rules.")]
    written = {value.id for module in modules for value in vars(module).values() if isinstance(value, Rule)}
    kinds = (TextRule, ListingRule, PaymentRequiredRule, TermsRule)
    kinds += (ExpectationRule, LiveRule, HistoryRule, NeighbourRule, RouteRule)
    run = [rule.id for kind in kinds for rule in rules_of(kind)]
    assert sorted(written) == sorted(run) == sorted(rule.id for group in GROUPS.values() for rule in group)
