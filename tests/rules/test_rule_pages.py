import copy
import json

import pytest

import tollcheck
from tests.support import command
from tests.support.listings import listing, option, rules_of
from tollcheck.listing.pointers import resolve
from tollcheck.rules.registry import RULES


@pytest.mark.parametrize("rule", [r for r in RULES.values() if isinstance(r.example, dict)], ids=lambda rule: rule.id)
def test_a_rules_example_trips_it(rule):
    item = listing(*[option() for _ in range(2 if "/accepts/1" in str(rule.example) else 1)])
    for pointer, value in rule.example.items():
        parent, _, key = pointer.rpartition("/")
        resolve(item, parent)[key] = copy.deepcopy(value)
    assert rule.id in rules_of(tollcheck.check(item))


def test_the_rules_page_is_current():
    page = command.tollcheck("rules", "--format", "markdown", env={"PYTHONUTF8": "1"}).out
    assert (command.ROOT / "docs/rules.md").read_text("utf-8") == page, "run: tollcheck rules --format markdown"


def test_the_command_lists_every_rule():
    text = command.tollcheck("rules").out
    assert all(f"  {rule}  (" in text for rule in RULES)
    assert [entry["rule"] for entry in json.loads(command.tollcheck("rules", "--format", "json").out)] == list(RULES)
