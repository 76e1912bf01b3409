"""The work that `check` does for each item. It runs in worker processes, so it returns only what the parent needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.report.baseline import baseline_entry, decision_beyond
from tollcheck.report.text_report import place_of
from tollcheck.result import Decision, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.scoring.score import score


class CheckOutcome(NamedTuple):
    entry: Any
    """The result as its report wants it."""
    decision: Decision
    """The answer that counts for the exit code, given the baseline."""
    is_excused: bool
    warning: str | None
    baseline_entry: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class Checker:
    render: Callable[[Result, RawItem], Any]
    baseline: frozenset[str] = frozenset()
    writes_baseline: bool = False

    def __call__(self, item: RawItem) -> CheckOutcome:
        return self.finish(score(read_listing(item)), item)

    def finish(self, result: Result, item: RawItem) -> CheckOutcome:
        decision, warning = result.decision, None
        if decision is not Decision.SAFE:
            decision = decision_beyond(result, self.baseline) if self.baseline else decision
            if unread := next((finding for finding in result.findings if finding.rule == UNREAD_CONTENT.id), None):
                warning = f"{place_of(item) or result.name[:100]}: not fully read: {unread.evidence}"
        entry = baseline_entry(result) if self.writes_baseline else None
        return CheckOutcome(self.render(result, item), decision, decision is not result.decision, warning, entry)
