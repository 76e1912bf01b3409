"""docs/policy.md describes the guard as it is."""

import re
from decimal import Decimal

from tests.support.command import ROOT
from tests.support.docs import code_blocks
from tollcheck.guard import Guard
from tollcheck.guard.decision.objections import PAYING_CODES, Code
from tollcheck.guard.policy import Policy


def names_in_table(heading):
    """Those in the first column."""
    section = (ROOT / "docs/policy.md").read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return sorted(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|([^|]*)\|", section, re.MULTILINE))))


def test_every_option_has_its_row():
    assert names_in_table("Options") == sorted(Policy.model_fields)


def test_every_refusal_code_has_its_row():
    assert names_in_table("Refusals") == sorted(set(Code) - set(PAYING_CODES))


def test_the_example_is_found_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tollcheck.toml").write_text(code_blocks("docs/policy.md", "toml")[0])
    policy = Guard().context.policy
    assert (policy.max_usd, policy.daily_limit_usd) == (Decimal("0.25"), 5)
