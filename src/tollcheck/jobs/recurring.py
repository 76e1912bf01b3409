"""The jobs that `serve` repeats. Each has a queue of its own, in which its next turn waits as a delayed job."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context

from dbos import DBOS, WorkflowStatus

from tollcheck.catalog.sync.pipeline import announce_sync
from tollcheck.catalog.sync.source_records import location_of
from tollcheck.db.store import Store
from tollcheck.jobs.engine import JobQueue
from tollcheck.jobs.log import log_failure
from tollcheck.listing.identity import key_of
from tollcheck.probe.prober import Prober
from tollcheck.probe.runs import start_weekly_run

_HOUR_SECONDS = 3600
_RETRY_FAULT_SECONDS = 60
_RETRY_SYNC_SECONDS = 15 * 60
_KEEP_RECORDS = timedelta(days=1)

Sync = Callable[[Sequence[str]], None]
"""Syncs these sources in a process of its own, and exits with 0 if any was read to its end. It must pickle."""


@dataclass
class RecurringJob(JobQueue):
    """Cron cannot say "every 5 hours", nor "sooner after a failure", so a turn gives the time of the next."""

    store: Store
    name: str
    turn: Callable[[threading.Event], float]
    """Gives the seconds from its start to the next turn."""
    first_delay_seconds: float = 0
    announce: Callable[[], None] = lambda: None
    """Called at start, where this process is to bring the first turn about."""

    def take_over(self) -> None:
        self.announce()
        if last := self._last_turn():
            DBOS.set_workflow_delay(last.workflow_id, delay_seconds=self.first_delay_seconds)
            if last.status in ("SUCCESS", "ERROR"):
                self._enqueue_after(last, self.first_delay_seconds)

    def top_up(self) -> None:
        last = self._last_turn()
        if last is None:
            self._enqueue_after(None, self.first_delay_seconds)
        elif last.status in ("SUCCESS", "ERROR"):
            self._enqueue_after(last, max(0, (last.output or 0) - time.time()))

    def run(self, argument: str, stop: threading.Event) -> float:
        started_at = time.time()
        try:
            return started_at + self.turn(stop)
        except Exception as error:
            log_failure(self.store, f"the job {self.name}", error)
            return started_at + _RETRY_FAULT_SECONDS

    def _last_turn(self) -> WorkflowStatus | None:
        return next(iter(DBOS.list_workflows(queue_name=self.name, sort_desc=True, limit=1, load_input=False)), None)

    def _enqueue_after(self, last: WorkflowStatus | None, delay_seconds: float) -> None:
        # Every server comes to the same id, and DBOS runs an id once.
        number = int(last.workflow_id.rpartition("#")[2]) + 1 if last else 1
        self.enqueue(workflow_id=f"{self.name}#{number}", delay_seconds=delay_seconds or None)


def recurring_jobs(
    store: Store, sync: Sync, sources: Sequence[str], interval_seconds: float, prober: Prober | None
) -> list[JobQueue]:
    """With no sources, the stored answers are still kept up to date with the rules and the clock."""

    def plan_weekly_run(stop: threading.Event) -> float:
        if prober and not stop.is_set():
            start_weekly_run(store, prober.limits)
        return _HOUR_SECONDS

    def sync_sources(stop: threading.Event) -> float:
        succeeded = _in_own_process(sync, sources, stop)
        plan_weekly_run(stop)
        if not sources:
            return _HOUR_SECONDS
        return interval_seconds if succeeded else min(interval_seconds, _RETRY_SYNC_SECONDS)

    def prune(_: threading.Event) -> float:
        prune_records(datetime.now(UTC) - _KEEP_RECORDS)
        return _HOUR_SECONDS

    # Servers share a sync only where they have the same sources. DBOS never sees these, which may hold passwords.
    syncing = RecurringJob(
        store,
        f"sync-{key_of(*map(location_of, sources))[:12]}",
        sync_sources,
        announce=lambda: announce_sync(store, sources),
    )
    # At start the plan is left to the sync, or it would be made from yesterday's catalog.
    planning = RecurringJob(store, "weekly-run", plan_weekly_run, _HOUR_SECONDS if sources else 0)
    return [syncing, RecurringJob(store, "prune", prune), *([planning] if prober else [])]


def prune_records(before: datetime) -> None:
    while old := DBOS.list_workflows(
        status=["SUCCESS", "ERROR"], completed_before=before.isoformat(), limit=500, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([workflow.workflow_id for workflow in old])


def _in_own_process(sync: Sync, sources: Sequence[str], stop: threading.Event) -> bool:
    """On a thread, a sync would take turns with every request for the interpreter. Ending it early loses nothing."""
    process = get_context("spawn").Process(target=sync, args=(sources,))
    process.start()
    while process.is_alive() and not stop.wait(0.1):
        pass
    process.kill()
    process.join()
    return process.exitcode == 0
