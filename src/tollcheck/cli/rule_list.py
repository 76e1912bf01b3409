"""`tollcheck rules`."""

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from tollcheck.report.rule_docs import rules_page, severity_in_words
from tollcheck.report.terminal import Terminal
from tollcheck.rules.registry import GROUPS, RULES
from tollcheck.scoring.version import rules_version


class RulesFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def register(app: typer.Typer) -> None:
    app.command()(rules)


def rules(
    output_format: Annotated[RulesFormat, typer.Option("--format", help="How to print them.")] = RulesFormat.TEXT,
) -> None:
    """List the rules."""
    if output_format is RulesFormat.MARKDOWN:
        sys.stdout.write(rules_page())
    elif output_format is RulesFormat.JSON:
        fields = ("name", "severity", "fires_on", "risk", "remedy")
        print(json.dumps([{"rule": r.id} | {f: getattr(r, f) for f in fields} for r in RULES.values()], indent=2))
    else:
        _print_for_a_person(Terminal(sys.stdout))


def _print_for_a_person(terminal: Terminal) -> None:
    for title, group in GROUPS.items():
        terminal.line(terminal.paint(title, "strong"))
        for rule in group:
            terminal.line(f"  {rule.id}  ({terminal.paint(severity_in_words(rule), rule.severity)})")
            terminal.prose(rule.fires_on, 6)
        terminal.line()
    terminal.line(f"Rules version {rules_version()}")
