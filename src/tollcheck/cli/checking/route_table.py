"""The table that closes `check --site` and `--live`: whether each route can be paid, and what to fix first."""

from collections.abc import Sequence
from typing import TextIO

from tollcheck.chains.dollars import in_dollars
from tollcheck.messages.escaping import visible
from tollcheck.report.terminal import Terminal
from tollcheck.seller.site_check import RouteReport

_HEADINGS = ("Route", "Price", "Answer", "Can be paid", "Note")
_MAX_ROUTE_CHARS = 70


def print_routes(reports: Sequence[RouteReport], out: TextIO) -> None:
    terminal = Terminal(out)
    rows = [_HEADINGS, *map(_cells, reports)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(_HEADINGS))]
    terminal.line()
    for row, report in zip(rows, [None, *reports], strict=True):
        route, price, answer, *rest = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        if report and report.result:
            answer = terminal.paint(answer, report.result.decision)
        line = "  ".join((route, price, answer, *rest)).rstrip()
        terminal.line(line if report else terminal.paint(line, "strong"))
    if paid := [report for report in reports if _verdict(report)]:
        terminal.line(terminal.paint(_last_line(paid), "strong"))


def _verdict(report: RouteReport) -> str:
    """Empty for a route that is not known to be paid."""
    if report.outcome and report.outcome.obstacles:
        return "No"
    if report.was_read:
        return "Yes"
    return "Not read" if report.is_failure or report.route.is_declared_paid else ""


def _last_line(paid: Sequence[RouteReport]) -> str:
    verdicts = list(map(_verdict, paid))
    line = f"{verdicts.count('Yes'):,} of {len(paid):,} route{'s' * (len(paid) != 1)} can be paid"
    line += f", and {verdicts.count('Not read'):,} could not be read." if "Not read" in verdicts else "."
    obstacles = [(report, one) for report in paid if report.outcome for one in report.outcome.obstacles]
    if obstacles:
        report, worst = max(obstacles, key=lambda pair: pair[1].severity.deduction)
        return f"{line} Fix first: {_route(report)}: {worst.rule}: {worst.evidence.removesuffix('.')}. {worst.remedy}"
    unread = next((report for report in paid if _verdict(report) == "Not read"), None)
    return f"{line} Fix first: {_route(unread)}: {visible(unread.remark)}." if unread else line


def _route(report: RouteReport) -> str:
    return visible(f"{report.route.method} {report.route.path}", _MAX_ROUTE_CHARS)


def _cells(report: RouteReport) -> tuple[str, str, str, str, str]:
    result = report.result
    if result is None or report.outcome is None:
        return _route(report), "", "", _verdict(report), visible(report.remark)
    findings = [*report.outcome.obstacles, *(one for one in result.findings if one.severity.deduction)]
    rules = ", ".join(dict.fromkeys(finding.rule for finding in findings))
    notes = rules, "test money only" if result.testnet_only else "", visible(report.remark)
    price = "" if result.price_usd is None else in_dollars(result.price_usd)
    return _route(report), price, result.answer, _verdict(report), "; ".join(filter(None, notes))
