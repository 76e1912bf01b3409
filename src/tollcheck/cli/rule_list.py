"""`tollcheck rules`."""

import json
import sys
from typing import Annotated, Literal

import typer

from tollcheck.report.rule_docs import rules_page, severity_in_words
from tollcheck.report.terminal import Terminal
from tollcheck.rules.registry import GROUPS, RULES
from tollcheck.scoring.version import rules_version


def register(app: typer.Typer) -> None:
    app.command()(rules)


def rules(
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="How to print them.")] = "text",
) -> None:
    """List the rules."""
    if format == "markdown":
        sys.stdout.write(rules_page())
    elif format == "json":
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
