"""Runs DBOS in this process, as one worker among all that share the store.

DBOS holds nothing that must survive an upgrade: a job carries only names, and finds its place in Tollcheck's tables.
"""

import logging
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dbos import DBOS, DBOSConfig
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from tollcheck.db.store import Store
from tollcheck.jobs.log import log_failure
from tollcheck.jobs.presence import Presence
from tollcheck.messages.errors import UserError

# Change this when a job's arguments or result change. Jobs of any other version are deleted.
_JOBS_VERSION = "2"
_POLL_SECONDS = 0.5
_RETRY_SECONDS = 5
# Long enough for a request that is out to end.
_SHUTDOWN_SECONDS = 15

_log = logging.getLogger(__name__)


class JobQueue(ABC):
    """A DBOS queue that this process takes jobs from."""

    name: str
    global_limit = 1

    def take_over(self) -> None:  # noqa: B027
        """Called at start if no other live process serves the queue."""

    @abstractmethod
    def top_up(self) -> None:
        """Enqueues what is missing. Every process calls it, often, so it must never enqueue a job twice."""

    @abstractmethod
    def run(self, argument: str, stop: threading.Event) -> float | None:
        """Does one job, or the rest of one that was cut off. It returns soon after `stop` is set."""

    def enqueue(self, argument: str = "", **options: Any) -> None:
        where: Any = {"workflow_name": "job", "queue_name": self.name, "app_version": _JOBS_VERSION}
        DBOS.enqueue_workflow_with_options(where | options, self.name, argument)


class _Interrupted(BaseException):
    """DBOS records no outcome for this, so the job keeps its place in the queue for another worker."""


class _Worker:
    def __init__(self, store: Store, queues: Sequence[JobQueue]) -> None:
        self.store = store
        self.queues = {queue.name: queue for queue in queues}
        self.presence = Presence(store, list(self.queues))
        self.stop = threading.Event()
        self.job_ended = threading.Event()
        self.interrupted: set[str | None] = set()

    def start(self) -> None:
        DBOS(config=_config(self.store, self.presence.id))
        DBOS.listen_queues(list(self.queues))
        DBOS.launch()
        _delete_other_versions()
        served = self.presence.queues_of_others()
        self.presence.announce()
        for queue in self.queues.values():
            DBOS.register_queue(queue.name, global_concurrency=queue.global_limit, polling_interval_sec=_POLL_SECONDS)
            if queue.name not in served:
                queue.take_over()

    def supervise(self) -> None:
        while not self.stop.is_set():
            self.job_ended.clear()
            try:
                self.presence.release_jobs_of_the_dead()
                for queue in self.queues.values():
                    queue.top_up()
                    DBOS.wake_queue(queue.name)
            except Exception as error:
                log_failure(self.store, "scheduling", error)
                self.stop.wait(_RETRY_SECONDS)
            self.job_ended.wait(_POLL_SECONDS)
        self._hand_over()

    def _hand_over(self) -> None:
        try:
            while any(
                job.workflow_id not in self.interrupted
                for job in DBOS.list_workflows(status="PENDING", executor_id=self.presence.id)
            ):
                time.sleep(0.05)
            DBOS.destroy()
            self.presence.leave()
        except DBAPIError as error:
            log_failure(self.store, "handing jobs over", error)


# DBOS is one to a process, and finds a workflow by its name.
_worker: _Worker


@contextmanager
def working_on(store: Store, queues: Sequence[JobQueue]) -> Iterator[None]:
    """Takes jobs from these queues until the block ends, and then hands those that are unfinished back."""
    global _worker
    worker = _worker = _Worker(store, queues)
    supervisor = threading.Thread(target=worker.supervise, name="tollcheck-jobs", daemon=True)
    try:
        worker.start()
    except BaseException as error:
        DBOS.destroy()
        if store.file and isinstance(error, DBAPIError):
            advice = "it holds nothing that must be kept, so if it is damaged, delete it"
            raise UserError(f"cannot use {store.file}-jobs: {error.orig}; {advice}") from None
        raise
    supervisor.start()
    try:
        yield
    finally:
        worker.stop.set()
        worker.job_ended.set()
        supervisor.join(_SHUTDOWN_SECONDS)
        if supervisor.is_alive():
            # DBOS waits for a lost database for ever, on threads that would keep the process from ending.
            _log.error("stopping without handing jobs over, since %s does not answer", store)
            os._exit(2)


@DBOS.workflow(name="job", max_recovery_attempts=None)
def _job(queue: str, argument: str) -> float | None:
    worker = _worker
    try:
        outcome = None if worker.stop.is_set() else worker.queues[queue].run(argument, worker.stop)
    finally:
        worker.job_ended.set()
    if worker.stop.is_set():
        worker.interrupted.add(DBOS.workflow_id)
        raise _Interrupted
    return outcome


def _delete_other_versions() -> None:
    """No process would take such a job, and it would hold its place for ever."""
    for schedule in DBOS.list_schedules():
        DBOS.delete_schedule(schedule["schedule_name"])
    unfinished = DBOS.list_workflows(status=["DELAYED", "ENQUEUED", "PENDING"], load_input=False, load_output=False)
    DBOS.delete_workflows([job.workflow_id for job in unfinished if job.app_version != _JOBS_VERSION])


def _config(store: Store, executor_id: str) -> DBOSConfig:
    # On SQLite DBOS gets its own file, so that its polling never waits for a sync's writes.
    url = f"sqlite:///{store.file}-jobs" if store.file else store.url.render_as_string(hide_password=False)
    return {
        "name": "tollcheck",
        "system_database_url": url,
        "dbos_system_schema": None if store.file else _schema_for_jobs(store),
        "application_version": _JOBS_VERSION,
        # With a shared id, a process that starts would take the jobs of a live one for its own, and run them again.
        "executor_id": executor_id,
        "enable_otlp": False,
        "log_level": "WARNING",
    }


def _schema_for_jobs(store: Store) -> str:
    """Catalogs that share a database must not take each other's jobs, so each keeps its own beside its tables."""
    of_catalog = (
        "SELECT nspname FROM pg_namespace"
        " WHERE oid = (SELECT relnamespace FROM pg_class WHERE oid = 'sources'::regclass)"
    )
    with store.read() as connection:
        schema: str = connection.execute(text(of_catalog)).scalar_one()
    return "dbos" if schema == "public" else schema
