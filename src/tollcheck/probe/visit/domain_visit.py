"""The visit to one registrable domain: its hosts share a pace, so they are asked one after another."""

import logging
import threading
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from tollcheck.probe.prober import Prober
from tollcheck.probe.visit.claims import Claim, claim_next_host
from tollcheck.probe.visit.host_visit import HostVisit
from tollcheck.probe.visit.journal import ClaimLost, HostJournal

_log = logging.getLogger(__name__)


def visit_domain(prober: Prober, domain: str, only_run_id: int | None, stop: threading.Event) -> None:
    has_visited = False
    with suppress(ClaimLost):
        while not stop.is_set() and (claim := claim_next_host(prober, domain, only_run_id, may_make_way=has_visited)):
            _visit_host(prober, claim, stop)
            has_visited = True


def _visit_host(prober: Prober, claim: Claim, stop: threading.Event) -> None:
    journal = HostJournal(prober.store, prober.limits, claim)
    try:
        for_the_rest = HostVisit(prober, journal, stop).run()
    except (ClaimLost, SQLAlchemyError):
        raise
    except Exception:
        # Left unfinished, the host would be visited again, fail again, and keep the run open for ever.
        _log.exception("Leaving %s until the next run, after a fault in Tollcheck", claim.host)
        for_the_rest = None
    journal.finish(for_the_rest)
