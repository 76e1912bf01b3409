"""What the operator sees of a live run: its plan, its progress and its outcomes."""

import signal
import sys
import threading
import time
from collections.abc import Sequence

import typer

from tollcheck.catalog.records import Detail
from tollcheck.catalog.rows.eligibility import why_not_eligible
from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.jobs.engine import working_on
from tollcheck.jobs.visits import VisitQueue
from tollcheck.messages.errors import UserError
from tollcheck.probe.outcomes import causes_of, failure_of, outcomes_of
from tollcheck.probe.plan import make_plan, remaining_plan
from tollcheck.probe.prober import Prober
from tollcheck.probe.runs import (
    Run,
    awaited_source,
    is_open,
    latest_runs,
    progress_of,
    start_single_run,
    start_weekly_run,
    this_weeks_run,
)
from tollcheck.result.live_state import LiveState

_PROGRESS_SECONDS = 0.2
_LOGGED_PROGRESS_SECONDS = 60


def show_plan(prober: Prober, *, force: bool) -> None:
    run = None if force else this_weeks_run(prober.store)
    if run and run.finished_at:
        tell(f"{_how_it_ended(run)}, so nothing would be sent; --force starts another")
        return
    limits = prober.limits
    with prober.store.read() as connection:
        plan = remaining_plan(connection, run.id, run.not_eligible) if run else make_plan(connection)
    requests = [request for host in plan.hosts for request in host.requests(limits)]
    for request in requests:
        print(f"GET {request.url}")
    endpoints = [endpoint for host in plan.hosts for endpoint in host.endpoints(limits)]
    later = sum(len(host.queue) for host in plan.hosts if not host.opted_out) - len(endpoints)
    print(f"\nUser-Agent: {prober.egress.user_agent}")
    _print_counts(
        {
            "hosts": len({endpoint.host for endpoint in endpoints}),
            "requests for robots.txt": len(requests) - len(endpoints),
            "requests to endpoints, if robots.txt allows them": len(endpoints),
            "endpoints left for later runs": later,
            "endpoints opted out": sum(len(host.queue) for host in plan.hosts if host.opted_out),
            "listings not eligible": plan.not_eligible,
        }
    )
    print(f"It would take at least {_duration(plan.least_seconds(limits))}. Nothing was sent.")


def do_run(prober: Prober, *, force: bool) -> None:
    earlier = this_weeks_run(prober.store)
    run = start_weekly_run(
        prober.store, prober.limits, force=force, on_wait=lambda: tell("waiting for a sync to finish")
    )
    if run is None and not force and (source := awaited_source(prober.store)):
        tell(f"{source} has not been read to its end yet, so nothing was sent; sync it again, or add --force")
        raise typer.Exit(ExitCode.PARTIAL)
    if run is None:
        tell("no listing in the catalog is eligible for a live reading, so nothing was sent")
        return
    if run.finished_at:
        tell(f"{_how_it_ended(run)}, so nothing was sent; --force starts another")
    else:
        tell(f"resuming the run of {run.started_at}" if run == earlier else "starting this week's run")
        _work_on(prober, run)
    counts = outcomes_of(prober.store, run.id)
    print("Listings by outcome:")
    _print_counts({str(state): counts[state] for state in LiveState})
    if latest_runs(prober.store)[0].has_failed:
        raise UserError(failure_of(prober.store, run.id))


def read_again(prober: Prober, rows: Sequence[Detail]) -> None:
    """For `rescore --live`. It is a run of its own, and takes its turn among the weekly run's hosts."""
    reasons = [_why_not_readable(row) for row in rows]
    if all(reasons):
        raise UserError(f"it is not read live: {reasons[0]}")
    run = start_single_run(prober.store, prober.limits, [row.result.id for row in rows])
    _work_on(prober, run)
    for state, cause in causes_of(prober.store, run.id) or [(LiveState.NOT_ELIGIBLE, "")]:
        if state is LiveState.NOT_REACHED:
            cause = "it was not read this time; most likely its host's Retry-After has not run out"
        tell(f"{state}: {cause or state.meaning}")


def stop_on_signal() -> threading.Event:
    """The first Ctrl-C or SIGTERM lets the requests that are out finish. A second ends the process at once."""
    stop = threading.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # On another thread, since this one may have been interrupted while it held the event's lock.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    return stop


def _how_it_ended(run: Run) -> str:
    return (
        f"today's run failed at {run.finished_at}"
        if run.has_failed
        else f"this week's run finished at {run.finished_at}"
    )


def _work_on(prober: Prober, run: Run) -> None:
    stop = stop_on_signal()
    logged_at = time.monotonic()
    visits = VisitQueue(prober, None if run.weekly else run.id)
    with progress_bar("Endpoints") as show, working_on(prober.store, [visits]):
        while _is_open(prober, run) and not stop.wait(_PROGRESS_SECONDS):
            done, planned = progress_of(prober.store, run)
            show(done, planned)
            if not sys.stderr.isatty() and time.monotonic() - logged_at > _LOGGED_PROGRESS_SECONDS:
                logged_at = time.monotonic()
                tell(f"{done:,} of {planned:,} endpoints done")
    if stop.is_set():
        tell("stopped early; `tollcheck probe` resumes the run" if run.weekly else "stopped early")
        raise typer.Exit(ExitCode.PARTIAL)


def _is_open(prober: Prober, run: Run) -> bool:
    with prober.store.read() as connection:
        return is_open(connection, run.id)


def _why_not_readable(row: Detail) -> str | None:
    if row.delisted_at:
        return "it is delisted"
    # A withheld listing is not at hand here, and the plan leaves it out if it is not eligible.
    return why_not_eligible(row.listing) if row.listing else None


def _print_counts(counts: dict[str, int]) -> None:
    for label, count in counts.items():
        print(f"{count:>9,}  {label}")


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
