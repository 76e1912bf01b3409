"""`tollcheck diff`."""

import json
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tollcheck.chains.dollars import in_dollars
from tollcheck.cli.console import ExitCode, tell
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import visible
from tollcheck.report.terminal import Terminal
from tollcheck.sources.source import STANDARD_INPUT, Source

if TYPE_CHECKING:
    from tollcheck.catalog.history.source_diff import ListingDifference

_MAX_VALUE_CHARS = 300
# A value of these has a line for each thing that changed, and one line may not push another out of sight.
_MAX_LINES_CHARS = 8000
_FIELDS_OF_LINES = ("terms", "text", "recipient")


def register(app: typer.Typer) -> None:
    app.command()(diff)


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The earlier source: a file, a discovery URL or -.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The later source.")],
    output_format: Annotated[Literal["text", "jsonl"], typer.Option("--format", help="How to print it.")] = "text",
) -> None:
    """Print what changed between two sources, recipients and prices first. Nothing is stored."""
    from tollcheck.catalog.history.source_diff import compare, read_crawl

    if old == new == STANDARD_INPUT:
        raise UserError("standard input can be only one of the two sources")
    sources = Source(old), Source(new)
    crawls = []
    for source in sources:
        crawl = read_crawl(source, known_as=sources[1].identity)
        if not crawl.copies:
            raise UserError(f"{source.name}: {source.error or 'it holds no listings that could be read'}")
        tell(source.describe() + (f"; {crawl.skipped:,} with no URL or tool name left out" if crawl.skipped else ""))
        crawls.append(crawl)

    found = compare(*crawls)
    terminal = Terminal(sys.stdout)
    for one in found:
        if output_format == "jsonl":
            terminal.line(_as_json(one))
        else:
            _print(terminal, one)
    counts = Counter(map(_heading, found))
    tell(", ".join(f"{heading}: {count:,}" for heading, count in counts.items()) or "nothing changed")
    if any(source.error for source in sources):
        tell("what a partly read source lacks is not reported as added or removed")
        raise typer.Exit(ExitCode.PARTIAL)


def _heading(one: "ListingDifference") -> str:
    if one.difference.field == "status":
        return "added" if one.difference.after == "listed" else "removed"
    return str(one.difference.field)


def _as_json(one: "ListingDifference") -> str:
    result, (field, before, after, _, findings, option) = one
    listing = {name: getattr(result, name) for name in ("id", "surface", "endpoint_url", "method", "name", "decision")}
    change = {"field": field, "before": before, "after": after, "option": option}
    return json.dumps(listing | change | {"findings": [found.to_dict() for found in findings]})


def _print(terminal: Terminal, one: "ListingDifference") -> None:
    from tollcheck.catalog.history.differences import shortened

    result, (field, before, after, _, findings, option) = one
    call = " ".join(filter(None, (result.method, result.endpoint_url))) or result.name
    terminal.line(f"{terminal.paint(f'{_heading(one):<11}', 'strong')}  {visible(call, _MAX_VALUE_CHARS)}")
    if field == "price":
        before, after = before and in_dollars(before), after and in_dollars(after)
    if field != "status":
        max_chars = _MAX_LINES_CHARS if field in _FIELDS_OF_LINES else _MAX_VALUE_CHARS
        for sign, value in zip("-+", shortened(before or "", after or "", max_chars), strict=True):
            lines = (value or "(none)").split("\n") if field in _FIELDS_OF_LINES else [value or "(none)"]
            for line in lines:
                terminal.line(f"  {sign} {visible(line)}" + (f" in {option}" if option else ""))
    for finding in findings:
        terminal.line(f"  {terminal.paint(finding.severity, finding.severity)} {finding.rule}: {finding.evidence}")
