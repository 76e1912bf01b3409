"""One run of `check`: it feeds the reports from its sources, and keeps what the exit code depends on."""

import io
import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.report.baseline import Baseline, read_baseline, write_baseline
from tollcheck.report.files import replace_file
from tollcheck.report.formats import Format, open_report
from tollcheck.scoring.workers import map_batches
from tollcheck.seller.item_check import Checker, CheckOutcome
from tollcheck.seller.options import CheckOptions, Ignore
from tollcheck.sources.names import public_name
from tollcheck.sources.source import STANDARD_INPUT, Source, is_url

if TYPE_CHECKING:
    from tollcheck.seller.site_check import RouteReport

_MAX_WARNINGS = 20


class CheckRun:
    def __init__(self, options: CheckOptions) -> None:
        self._options = options
        self._sarif = io.StringIO()
        if options.sarif_file:
            # Left from an earlier run, it would be uploaded as this one's.
            options.sarif_file.unlink(missing_ok=True)
        # A new baseline starts afresh: the old one may not exist yet, or hold a route that has become free.
        known = read_baseline(options.baseline) if options.baseline and not options.write_baseline else Baseline()
        self._reports = [open_report(options.format, sys.stdout, show_all=options.all)]
        self._reports += [open_report(Format.SARIF, self._sarif)] if options.sarif_file else []
        self._checker = Checker(options, [report.render for report in self._reports], known)
        self._failures: list[str] = []
        self._notes: list[str] = []
        self._counts: Counter[str] = Counter()
        self._used_ignores: set[Ignore] = set()
        self._baseline_entries: list[dict[str, Any]] = []
        self._routes: list[RouteReport] = []
        # A bar would tangle with results that stream to the same terminal.
        self._with_bar = options.format is Format.TEXT or not sys.stdout.isatty()

    def read_source(self, source: Source) -> None:
        with progress_bar(source.name, wanted=self._with_bar and source.name != STANDARD_INPUT) as show:
            for done, outcome in enumerate(map_batches(self._checker, source, may_fork=True), 1):
                self._add(outcome)
                if done % 100 == 0:
                    show(done, source.total)
        if source.error:
            self._failures.append(source.describe())
        elif is_url(source.name):
            self._notes.append(source.describe())

    def ask_endpoint(self, url: str) -> None:
        from tollcheck.seller.site_check import SiteCheck

        try:
            report = SiteCheck(self._checker).report_on_url(url)
        except ValueError as error:
            self._failures.append(f"{public_name(url)}: {error}")
            return
        self._routes.append(report)
        if report.outcome:
            self._add(report.outcome)
            self._note_plain_http(url)
        else:
            self._failures.append(f"{report.route.path}: {report.remark}")

    def ask_site(self) -> None:
        from tollcheck.seller.site_check import SiteCheck
        from tollcheck.seller.site_routes import SiteMap

        check = SiteCheck(self._checker)
        site = SiteMap(check.egress, self._options, self._checker.baseline)
        with progress_bar(site.origin, wanted=self._with_bar) as show:
            routes = site.routes()
            for done, route in enumerate(routes, 1):
                self._routes.append(report := check.report_on(route, site.origin))
                if report.outcome:
                    self._add(report.outcome)
                if report.is_failure:
                    self._failures.append(f"{route.method} {route.path}: {report.remark}")
                show(done, len(routes))
        self._notes += site.notes
        self._failures += site.failures
        if self._counts["results"]:
            self._note_plain_http(site.origin)
        else:
            looked = "in its /openapi.json or /.well-known/x402; name them in [[check.route]] tables of tollcheck.toml"
            self._failures.append(f"{site.origin}: no paid route was found {looked}")

    def finish(self) -> int:
        """Gives the exit code. Messages come after the report, where a long one does not scroll them away."""
        for report in self._reports:
            report.failures = self._failures
            report.close()
        if self._routes and (self._options.site or self._counts["results"]):
            from tollcheck.cli.checking.route_table import print_routes

            print_routes(self._routes, sys.stdout if self._options.format is Format.TEXT else sys.stderr)
        for message in (*self._notes, *self._closing_notes(), *self._failures):
            tell(message)

        baseline, sarif = self._options.write_baseline, self._options.sarif_file
        if self._failures:
            for path in filter(None, (baseline, sarif)):
                tell(f"{path} was not written, because not everything was read")
            return ExitCode.PARTIAL if self._counts["results"] else ExitCode.UNUSABLE
        if sarif:
            replace_file(sarif, self._sarif.getvalue())
        if baseline:
            write_baseline(baseline, self._baseline_entries)
            tell(f"wrote what is known of {len(self._baseline_entries):,} listings to {baseline}")
            if any(route.outcome and route.outcome.is_unpayable for route in self._routes):
                tell("a baseline does not accept a route that cannot be paid; fix it, or add a [[check.ignore]]")
        return ExitCode.FLAGGED if self._counts["failing"] and not baseline else 0

    def _add(self, outcome: CheckOutcome) -> None:
        for report, entry in zip(self._reports, outcome.entries, strict=True):
            report.add(entry)
        self._counts["results"] += 1
        self._counts["failing"] += outcome.fails
        self._counts["excused"] += outcome.is_excused
        self._used_ignores.update(outcome.ignores)
        if outcome.baseline_entry:
            self._baseline_entries.append(outcome.baseline_entry)
        if outcome.warning:
            self._counts["warnings"] += 1
            if self._counts["warnings"] <= _MAX_WARNINGS:
                self._notes.append(outcome.warning)

    def _note_plain_http(self, url: str) -> None:
        if self._options.skips_plain_http(url):
            advice = "add --public-url, or check the deployed URL too"
            self._notes.append(f"{public_name(url)}: plain-http was not judged on a development server; {advice}")

    def _closing_notes(self) -> list[str]:
        notes = []
        if self._counts["warnings"] > _MAX_WARNINGS:
            notes.append(f"{self._counts['warnings'] - _MAX_WARNINGS:,} more items were not fully read")
        if self._counts["excused"]:
            notes.append(f"the baseline covers the findings of {self._counts['excused']:,} flagged listings")
        for ignore in self._options.ignore:
            if ignore in self._used_ignores:
                notes.append(f"{ignore.rule} on {ignore.route} is ignored: {ignore.reason}")
            elif not self._failures:  # Else its route may be one that was not read.
                notes.append(f"{ignore.rule} on {ignore.route} is listed to ignore, and matches nothing checked here")
        return notes
