"""One process's part in a run: it claims hosts, and visits each on a thread of its own."""

import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from sqlalchemy.exc import SQLAlchemyError

from tollcheck.catalog.live.outcomes import record_reading
from tollcheck.probe.runs import Run, is_open
from tollcheck.probe.visit.claims import Claim, claim_host
from tollcheck.probe.visit.host_visit import Prober, Visit
from tollcheck.probe.visit.journal import ClaimLost, HostJournal

_POLL_SECONDS = 0.5
# A visit that has given up its host may still be writing its outcomes, so threads outnumber hosts.
_MAX_THREADS = 16

_log = logging.getLogger(__name__)


class Crew:
    def __init__(self, prober: Prober, run: Run) -> None:
        self._prober = prober
        self._run = run
        self._worker_id = uuid.uuid4().hex
        self._held: set[Claim] = set()
        self._host_freed = threading.Event()
        self._stop = threading.Event()

    def work(self, keep_going: Callable[[], bool] = lambda: True) -> None:
        """Until the run is finished, by whichever workers. `keep_going` is asked about twice a second.

        However it ends, it waits for the requests that are out, and hands its hosts back.
        """
        visits: set[Future[None]] = set()
        with ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix="tollcheck-live") as pool:
            try:
                while keep_going() and self._is_open():
                    self._host_freed.clear()
                    while claim := self._claim():
                        visits.add(pool.submit(self._visit, claim))
                    self._host_freed.wait(_POLL_SECONDS)
                    for visit in [visit for visit in visits if visit.done()]:
                        visits.remove(visit)
                        visit.result()
            finally:
                self._stop.set()
        for visit in visits:
            visit.result()

    def _is_open(self) -> bool:
        with self._prober.store.read() as connection:
            return is_open(connection, self._run.id)

    def _claim(self) -> Claim | None:
        store, limits = self._prober.store, self._prober.limits
        claim = claim_host(store, limits, self._run, self._worker_id, already_held=len(self._held))
        if claim:
            self._held.add(claim)
        return claim

    def _visit(self, claim: Claim) -> None:
        ledger = HostJournal(self._prober.store, self._prober.limits, claim)
        try:
            try:
                for_the_rest = Visit(self._prober, ledger, self._stop).run()
            except (ClaimLost, SQLAlchemyError):
                raise
            except Exception:
                # Left unfinished, the host would be claimed again, fail again, and keep the run open for ever.
                _log.exception("Leaving %s until the next run, after a fault in Tollcheck", claim.host)
                for_the_rest = None
            rest = ledger.finish(for_the_rest)
        except ClaimLost:
            ledger.release()
            return
        finally:
            self._held.discard(claim)
            self._host_freed.set()
        if for_the_rest:
            record_reading(self._prober.store, rest, for_the_rest.state)
