"""The report that a person reads: worst first, then the counts. A big source gets a summary."""

import heapq
from collections import Counter
from typing import TextIO

from tollcheck.listing.shapes import RawItem
from tollcheck.report.base import Report
from tollcheck.report.terminal import Terminal
from tollcheck.result import Decision, Result

_SMALL_SOURCE_RESULTS = 25
_MAX_FLAGGED_SHOWN = 50

_Entry = tuple[Result, str]


def place_of(origin: RawItem | None) -> str:
    if origin is None or origin.line is None:
        return ""
    return f"line {origin.line}" if origin.source == "-" else f"{origin.source}:{origin.line}"


class TextReport(Report[_Entry]):
    def __init__(self, out: TextIO, *, show_all: bool = False) -> None:
        super().__init__(out)
        self._terminal = Terminal(out)
        self._show_all = show_all
        self._worst: list[tuple[tuple[int, int, int], _Entry]] = []
        self._answers: Counter[Decision] = Counter()
        self._rules: Counter[str] = Counter()
        self._scopes: dict[str, None] = {}

    @staticmethod
    def render(result: Result, origin: RawItem | None = None) -> _Entry:
        return result, place_of(origin)

    def add(self, entry: _Entry) -> None:
        result = entry[0]
        self._answers[result.decision] += 1
        self._rules.update({finding.rule for finding in result.findings})
        self._scopes[result.scope] = None
        heapq.heappush(self._worst, ((result.decision.rank, -result.trust_score, -self._answers.total()), entry))
        if len(self._worst) > _MAX_FLAGGED_SHOWN and not self._show_all:
            heapq.heappop(self._worst)

    def close(self) -> None:
        total = self._answers.total()
        shown = [entry for _, entry in sorted(self._worst, reverse=True)]
        if total > _SMALL_SOURCE_RESULTS and not self._show_all:
            shown = [entry for entry in shown if entry[0].decision is not Decision.SAFE]
        for result, place in shown:
            self._terminal.result(result, place)
        if len(shown) < total:
            self._summary(total - len(shown), total - self._answers[Decision.SAFE] - len(shown))
        if total:
            self._closing_count(total)
        super().close()

    def _summary(self, left_out: int, flagged_left_out: int) -> None:
        terminal = self._terminal
        if self._rules:
            terminal.line(terminal.paint("Listings by finding", "strong"))
            for rule, count in sorted(self._rules.items(), key=lambda pair: (-pair[1], pair[0])):
                terminal.line(f"{count:>9,}  {rule}")
            terminal.line()
        which = f"{flagged_left_out:,} of them flagged" if flagged_left_out else "all of them Safe"
        terminal.prose(f"{left_out:,} results are not shown, {which}. Add --all, or use --format jsonl, to see them.")

    def _closing_count(self, total: int) -> None:
        terminal = self._terminal
        counts = (terminal.paint(f"{self._answers[d]:,} {d.answer}", d) for d in reversed(Decision))
        terminal.line(f"Checked {total:,} listing{'s' * (total != 1)}: {', '.join(counts)}.")
        for scope in self._scopes:
            terminal.prose(scope)
