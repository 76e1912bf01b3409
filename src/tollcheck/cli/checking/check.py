"""`tollcheck check`."""

import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.errors import UserError
from tollcheck.report.base import Report
from tollcheck.report.baseline import read_baseline, write_baseline
from tollcheck.report.formats import Format, open_report
from tollcheck.report.item_check import Checker, CheckOutcome
from tollcheck.result import Decision
from tollcheck.scoring.workers import map_items
from tollcheck.sources.source import BAZAAR_URL, STANDARD_INPUT, Source, is_url

_MAX_WARNINGS = 20


class FailOn(StrEnum):
    DO_NOT_CONNECT = "do_not_connect"
    REVIEW = "review"
    NEVER = "never"


def check(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...",
            help="Files, discovery URLs, or - for standard input. The default is Coinbase's Bazaar.",
            show_default=False,
        ),
    ] = None,
    output_format: Annotated[Format, typer.Option("--format", help="How to print the results.")] = Format.TEXT,
    fail_on: Annotated[FailOn, typer.Option(help="Exit 1 on this answer or a worse one.")] = FailOn.REVIEW,
    show_all: Annotated[bool, typer.Option("--all", help="In text, show every result of a big source.")] = False,
    baseline: Annotated[Path | None, typer.Option(help="Do not fail on the findings in this file.")] = None,
    new_baseline: Annotated[
        Path | None, typer.Option("--write-baseline", help="Accept today's findings, and save them in this file.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Each SOURCE is a paid endpoint: ask it once for its 402. Never pays.")
    ] = False,
    method: Annotated[str | None, typer.Option(help="With --live: the HTTP method, if not GET.")] = None,
    allow_loopback: Annotated[
        bool, typer.Option("--allow-loopback", help="With --live: allow a server on this machine, over http:// too.")
    ] = False,
) -> None:
    """Score listings. Nothing is stored, and without --live nothing is sent to the endpoints."""
    if live and not sources:
        raise UserError("--live needs the URL of an endpoint")
    if not live and (method or allow_loopback):
        raise UserError("--method and --allow-loopback go with --live")
    known = read_baseline(baseline) if baseline else frozenset()
    report = open_report(output_format, sys.stdout, show_all=show_all)
    run = _Run(report, Checker(report.render, known, writes_baseline=new_baseline is not None))
    for name in sources or [BAZAAR_URL]:
        if live:
            run.ask(name, method or "GET", allow_loopback=allow_loopback)
        else:
            # A bar would tangle with results that stream to the same terminal.
            run.read(Source(name), with_bar=output_format is Format.TEXT or not sys.stdout.isatty())
    run.close()
    _conclude(run, fail_on, new_baseline)


def _conclude(run: "_Run", fail_on: FailOn, new_baseline: Path | None) -> None:
    if not run.decisions:
        raise typer.Exit(ExitCode.UNUSABLE)
    if run.failures:
        if new_baseline:
            tell(f"{new_baseline} was not written, because not everything was read")
        raise typer.Exit(ExitCode.PARTIAL)
    if new_baseline:
        write_baseline(new_baseline, run.baseline_entries)
        tell(f"wrote the findings of {len(run.baseline_entries):,} listings to {new_baseline}")
    elif fail_on is not FailOn.NEVER and max(d.rank for d in run.decisions) >= Decision(fail_on).rank:
        raise typer.Exit(ExitCode.FLAGGED)


class _Run:
    """Feeds one report from several sources, and keeps what the exit code depends on."""

    def __init__(self, report: Report[Any], checker: Checker) -> None:
        self.decisions: set[Decision] = set()
        self.failures: list[str] = []
        self.baseline_entries: list[dict[str, Any]] = []
        self._report = report
        self._checker = checker
        self._notes: list[str] = []
        self._counts: Counter[str] = Counter()

    def read(self, source: Source, *, with_bar: bool) -> None:
        with progress_bar(source.name, wanted=with_bar and source.name != STANDARD_INPUT) as show:
            for done, checked in enumerate(map_items(self._checker, source, may_fork=True), 1):
                self._add(checked)
                if done % 100 == 0:
                    show(done, source.total)
        if source.error:
            self.failures.append(source.describe())
        elif is_url(source.name):
            self._notes.append(source.describe())

    def ask(self, url: str, method: str, *, allow_loopback: bool) -> None:
        from tollcheck.cli.checking.endpoints import NoTerms, score_endpoint

        try:
            result, terms, note = score_endpoint(url, method, allow_loopback=allow_loopback)
        except NoTerms as error:
            self.failures.append(str(error))
            return
        self._add(self._checker.finish(result, terms))
        self._notes += [note] if note else []

    def close(self) -> None:
        """Messages come after the report, where a long one does not scroll them away."""
        self._report.close()
        if self._counts["warnings"] > _MAX_WARNINGS:
            self._notes.append(f"{self._counts['warnings'] - _MAX_WARNINGS:,} more items were not fully read")
        if self._counts["excused"]:
            self._notes.append(f"the baseline covers the findings of {self._counts['excused']:,} flagged listings")
        for message in (*self._notes, *self.failures):
            tell(message)

    def _add(self, checked: CheckOutcome) -> None:
        self._report.add(checked.entry)
        self.decisions.add(checked.decision)
        if checked.is_excused:
            self._counts["excused"] += 1
        if checked.baseline_entry:
            self.baseline_entries.append(checked.baseline_entry)
        if checked.warning:
            self._counts["warnings"] += 1
            if self._counts["warnings"] <= _MAX_WARNINGS:
                self._notes.append(checked.warning)
