"""The table of routes that closes `check --site`."""

from collections.abc import Sequence
from typing import TextIO

from tollcheck.messages.escaping import visible
from tollcheck.report.terminal import Terminal
from tollcheck.seller.site_check import RouteReport

_HEADINGS = ("Route", "Price", "Answer", "Note")
_MAX_ROUTE_CHARS = 70


def print_routes(reports: Sequence[RouteReport], out: TextIO) -> None:
    terminal = Terminal(out)
    rows = [_HEADINGS, *map(_cells, reports)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(_HEADINGS))]
    terminal.line()
    for row, report in zip(rows, [None, *reports], strict=True):
        route, price, answer, note = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        if report and report.result:
            answer = terminal.paint(answer, report.result.decision)
        line = "  ".join((route, price, answer, note)).rstrip()
        terminal.line(line if report else terminal.paint(line, "strong"))


def _cells(report: RouteReport) -> tuple[str, str, str, str]:
    route, result = visible(f"{report.route.method} {report.route.path}", _MAX_ROUTE_CHARS), report.result
    if result is None:
        return route, "", "", visible(report.remark)
    rules = ", ".join(dict.fromkeys(finding.rule for finding in result.findings if finding.severity.deduction))
    price = "" if result.price_usd is None else f"${result.price_usd}"
    return route, price, result.answer, "; ".join(filter(None, (rules, visible(report.remark))))
