"""The work that `check` does for each item. It runs in worker processes, so it returns only what the parent needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tollcheck.listing.reader import read_listing
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing, RawItem
from tollcheck.listing.urls import path_of
from tollcheck.report.baseline import Baseline, baseline_entry, decision_beyond
from tollcheck.report.text_report import place_of
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.own_check import Expectation, ExpectationRule
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import run_rules
from tollcheck.scoring.score import findings_in, findings_in_each
from tollcheck.scoring.verdict import judge
from tollcheck.seller.options import CheckOptions, FailOn, Ignore, route_shape
from tollcheck.seller.payability import obstacles
from tollcheck.seller.public_url import as_deployed

_ITEMS_AT_ONCE = 64


class CheckOutcome(NamedTuple):
    entries: list[Any]
    """The result as each report wants it."""
    baseline_entry: dict[str, Any] | None
    fails: bool = False
    is_excused: bool = False
    """By the baseline."""
    ignores: Sequence[Ignore] = ()
    """Those that matched."""
    warning: str | None = None
    obstacles: Sequence[Finding] = ()
    """Why a route that was asked cannot be paid as its seller meant, but for what is ignored."""
    is_unpayable: bool = False
    """It would be so under any baseline."""


@dataclass(frozen=True, slots=True)
class Checker:
    options: CheckOptions
    renderers: Sequence[Callable[[Result, RawItem], Any]]
    baseline: Baseline

    def __call__(self, batch: list[RawItem]) -> Iterator[CheckOutcome]:
        """Each step is taken for some items at once, as in `findings_in_each`."""
        for start in range(0, len(batch), _ITEMS_AT_ONCE):
            items = batch[start : start + _ITEMS_AT_ONCE]
            listings = list(map(self.read, items))
            results = list(map(judge, listings, map(self._with_unexpected, listings, findings_in_each(listings))))
            yield from list(map(self.finish, results, listings, items))

    def read(self, item: RawItem) -> Listing:
        public_url = self.options.public_url
        return read_listing(as_deployed(item, public_url, None) if public_url else item)

    def findings(self, listing: Listing) -> list[Finding]:
        return self._with_unexpected(listing, findings_in(listing))

    def _with_unexpected(self, listing: Listing, found: list[Finding]) -> list[Finding]:
        expected = self.options.expect_pay_to, self.options.expect_networks
        return found + run_rules(ExpectationRule, Expectation(listing, *expected)) if any(expected) else found

    def finish(
        self, result: Result, listing: Listing, item: RawItem, *, asked_url: str = "", former_id: str | None = None
    ) -> CheckOutcome:
        """`asked_url` is that of a route that answered. A baseline may also know the result under `former_id`."""
        entries = [render(result, item) for render in self.renderers]
        entry = baseline_entry(result, listing, is_live=bool(asked_url)) if self.options.write_baseline else None
        if not result.findings:
            return CheckOutcome(entries, entry)
        ignores = self._ignores_for(result)
        ignored = [finding for finding in result.findings if any(finding.rule == one.rule for one in ignores)]
        standing = [finding for finding in result.findings if finding not in ignored] if ignored else result.findings
        ids = {result.id, former_id or result.id}
        known = [found for one in ids for found in self.baseline.known_findings(one, listing, result.findings)]
        in_the_way = obstacles(listing, standing, known, self.options, asked_url) if asked_url else []
        fails = self._fails(result, [*ignored, *known], in_the_way)
        is_excused = bool(known) and not fails and self._fails(result, ignored, in_the_way)

        unread = next((finding for finding in result.findings if finding.rule == UNREAD_CONTENT.id), None)
        warning = f"{place_of(item) or result.name[:100]}: not fully read: {unread.evidence}" if unread else None
        is_unpayable = bool(in_the_way and obstacles(listing, standing, standing, self.options, asked_url))
        return CheckOutcome(entries, entry, fails, is_excused, ignores, warning, in_the_way, is_unpayable)

    def _ignores_for(self, result: Result) -> list[Ignore]:
        if not self.options.ignore:
            return []
        url, rules = result.endpoint_url or "", {finding.rule for finding in result.findings}
        path = route_shape(path_of(url) or url).rstrip("/")
        return [one for one in self.options.ignore if one.rule in rules and route_shape(one.route).rstrip("/") == path]

    def _fails(self, result: Result, accepted: list[Finding], in_the_way: list[Finding]) -> bool:
        fail_on = self.options.fail_on
        if fail_on is FailOn.NEVER:
            return False
        if fail_on is not FailOn.DO_NOT_CONNECT and in_the_way:
            return True
        decision = decision_beyond(result, accepted) if accepted else result.decision
        if fail_on in (FailOn.DO_NOT_CONNECT, FailOn.REVIEW):
            return decision.rank >= Decision(fail_on).rank
        least = Severity(fail_on).deduction
        new = (finding for finding in result.findings if finding not in accepted)
        return decision is not Decision.SAFE or any(finding.severity.deduction >= least for finding in new)
