"""The work that `check` does for each item. It runs in worker processes, so it returns only what the parent needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tollcheck.listing.reader import read_listing
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing, RawItem
from tollcheck.listing.urls import path_of
from tollcheck.report.baseline import baseline_entry, decision_beyond, is_known
from tollcheck.report.text_report import place_of
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import run_rules
from tollcheck.rules.rule import Expectation, ExpectationRule
from tollcheck.scoring.score import findings_in
from tollcheck.scoring.verdict import judge
from tollcheck.seller.options import CheckOptions, FailOn, Ignore
from tollcheck.seller.public_url import as_deployed


class CheckOutcome(NamedTuple):
    entries: list[Any]
    """The result as each report wants it."""
    fails: bool
    is_excused: bool
    """By the baseline."""
    ignores: list[Ignore]
    """Those that matched."""
    warning: str | None
    baseline_entry: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class Checker:
    options: CheckOptions
    renderers: Sequence[Callable[[Result, RawItem], Any]]
    baseline: frozenset[str] = frozenset()

    def __call__(self, item: RawItem) -> CheckOutcome:
        listing = self.read(item)
        return self.finish(judge(listing, self.findings(listing)), item)

    def read(self, item: RawItem) -> Listing:
        public_url = self.options.public_url
        return read_listing(as_deployed(item, public_url, None) if public_url else item)

    def findings(self, listing: Listing) -> list[Finding]:
        expected = self.options.expect_pay_to
        return findings_in(listing) + (run_rules(ExpectationRule, Expectation(listing, expected)) if expected else [])

    def finish(self, result: Result, item: RawItem, former_id: str | None = None) -> CheckOutcome:
        """`former_id` is the id under which a baseline may also know the result."""
        ignores = self._ignores_for(result)
        ignored = [finding for finding in result.findings if any(finding.rule == one.rule for one in ignores)]
        ids = (result.id, former_id or result.id) if self.baseline else ()
        known = [found for found in result.findings if any(is_known(self.baseline, one, found) for one in ids)]
        fails = self._fails(result, [*ignored, *known])
        is_excused = bool(known) and not fails and self._fails(result, ignored)

        unread = next((finding for finding in result.findings if finding.rule == UNREAD_CONTENT.id), None)
        warning = f"{place_of(item) or result.name[:100]}: not fully read: {unread.evidence}" if unread else None
        entry = baseline_entry(result) if self.options.write_baseline else None
        entries = [render(result, item) for render in self.renderers]
        return CheckOutcome(entries, fails, is_excused, ignores, warning, entry)

    def _ignores_for(self, result: Result) -> list[Ignore]:
        if not self.options.ignore:
            return []
        url, rules = result.endpoint_url or "", {finding.rule for finding in result.findings}
        path = path_of(url) or url
        return [one for one in self.options.ignore if one.rule in rules and one.route.rstrip("/") == path.rstrip("/")]

    def _fails(self, result: Result, accepted: list[Finding]) -> bool:
        fail_on = self.options.fail_on
        if fail_on is FailOn.NEVER or not result.findings:
            return False
        decision = decision_beyond(result, accepted) if accepted else result.decision
        if fail_on in (FailOn.DO_NOT_CONNECT, FailOn.REVIEW):
            return decision.rank >= Decision(fail_on).rank
        least = Severity(fail_on).deduction
        new = (finding for finding in result.findings if finding not in accepted)
        return decision is not Decision.SAFE or any(finding.severity.deduction >= least for finding in new)
