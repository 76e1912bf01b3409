"""Runs a server's recurring jobs as DBOS workflows.

DBOS holds nothing that must survive an upgrade: a workflow carries only a job's name, and each job finds its own place
again in Tollcheck's tables.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from dbos import DBOS, DBOSConfig
from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from tollcheck.db.store import Store

# DBOS leaves another version's workflows waiting for ever. Change this only when the steps of a workflow change.
_APPLICATION_VERSION = "1"
_KEEP_RECORDS = timedelta(days=1)
_PRUNE_EVERY_SECONDS = 3600
_RETRY_SECONDS = 300
_SHUTDOWN_SECONDS = 30

_log = logging.getLogger(__name__)


@dataclass
class Job:
    name: str
    run: Callable[[threading.Event], float]
    """Gives the seconds from its start to its next. It returns soon after the event is set."""
    due_at: float = 0
    """In Unix seconds."""
    running: threading.Lock = field(default_factory=threading.Lock)

    def is_due(self) -> bool:
        return not self.running.locked() and time.time() >= self.due_at


@dataclass
class _Schedule:
    store: Store
    jobs: dict[str, Job]
    stop: threading.Event = field(default_factory=threading.Event)


# DBOS is one to a process, and finds its workflows by their module and name.
_schedule: _Schedule | None = None


@contextmanager
def scheduled(store: Store, jobs: Sequence[Job], *, every_second: bool = False) -> Iterator[None]:
    """Starts each job that is due, now and at every minute, until the block ends."""
    global _schedule
    jobs = [*jobs, Job("prune", _prune)]
    schedule = _schedule = _Schedule(store, {job.name: job for job in jobs})
    DBOS(config=_config(store))
    try:
        DBOS.launch()
        cron = "* * * * * *" if every_second else "* * * * *"
        DBOS.apply_schedules([{"schedule_name": "tick", "workflow_fn": _tick, "schedule": cron, "context": None}])
        DBOS.start_workflow(_tick, datetime.now(UTC), None)
        yield
    finally:
        schedule.stop.set()
        for job in jobs:
            job.running.acquire(timeout=_SHUTDOWN_SECONDS)
        DBOS.destroy(workflow_completion_timeout_sec=2)
        _schedule = None


def prune_records(before: datetime) -> None:
    ended = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
    while old := DBOS.list_workflows(
        status=ended, end_time=before.isoformat(), limit=500, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([workflow.workflow_id for workflow in old])


def _config(store: Store) -> DBOSConfig:
    # On SQLite DBOS gets its own file, so that its polling never waits for a sync's writes.
    url = URL.create("sqlite", database=f"{store.file}-jobs") if store.file else store.url
    return {
        "name": "tollcheck",
        "system_database_url": f"sqlite:///{url.database}" if store.file else url.render_as_string(hide_password=False),
        "application_version": _APPLICATION_VERSION,
        "enable_otlp": False,
        "log_level": "WARNING",
        "scheduler_polling_interval_sec": 2,
    }


@DBOS.workflow(name="tick")
def _tick(scheduled_at: datetime, context: Any) -> None:
    for name in _due_jobs():
        DBOS.start_workflow(_job, name)


@DBOS.step(name="due_jobs")
def _due_jobs() -> list[str]:
    return [name for name, job in _schedule.jobs.items() if job.is_due()] if _schedule else []


@DBOS.workflow(name="job")
def _job(name: str) -> None:
    _run_if_due(name)
    # A job may have made another due.
    for other in _due_jobs():
        if other != name:
            DBOS.start_workflow(_job, other)


@DBOS.step(name="run_if_due")
def _run_if_due(name: str) -> None:
    """After a crash, DBOS resumes a job just as the server starts it afresh. Only one of the two runs."""
    schedule = _schedule
    job = schedule.jobs.get(name) if schedule else None
    if schedule is None or job is None or schedule.stop.is_set() or not job.running.acquire(blocking=False):
        return
    try:
        started_at = time.time()
        if started_at >= job.due_at:
            job.due_at = started_at + _RETRY_SECONDS
            job.due_at = started_at + job.run(schedule.stop)
    except DBAPIError as error:
        _log.error("the %s job failed: %s", name, schedule.store.explain(error))
    except Exception:
        _log.exception("the %s job failed", name)
    finally:
        job.running.release()


def _prune(stop: threading.Event) -> float:
    prune_records(datetime.now(UTC) - _KEEP_RECORDS)
    return _PRUNE_EVERY_SECONDS
