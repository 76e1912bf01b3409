"""The queue of visits: one job to a registrable domain, and four at a time among all workers."""

import threading
from contextlib import suppress

from dbos import DBOS
from dbos import error as dbos_errors

from tollcheck.jobs.engine import JobQueue
from tollcheck.jobs.log import log_failure
from tollcheck.probe.prober import Prober
from tollcheck.probe.visit.claims import domains_to_visit
from tollcheck.probe.visit.host_visit import visit_domain


class VisitQueue(JobQueue):
    name = "visits"

    def __init__(self, prober: Prober, only_run_id: int | None = None) -> None:
        self.global_limit = prober.limits.hosts_at_once
        self._prober = prober
        self._only_run_id = only_run_id

    def top_up(self) -> None:
        """Only a few wait, in the order of their coming, so that a dead worker's visit is the next to go on.

        With priorities another could pass it, and a fifth host would be in progress.
        """
        queued = {job.deduplication_id for job in DBOS.list_queued_workflows(queue_name=self.name, load_input=False)}
        room = 2 * self.global_limit - len(queued)
        for domain in domains_to_visit(self._prober, self._only_run_id, queued, room) if room > 0 else ():
            with suppress(dbos_errors.DBOSQueueDeduplicatedError):
                self.enqueue(domain, deduplication_id=domain)

    def run(self, argument: str, stop: threading.Event) -> None:
        try:
            visit_domain(self._prober, argument, self._only_run_id, stop)
        except Exception as error:
            log_failure(self._prober.store, f"the visit to {argument}", error)
