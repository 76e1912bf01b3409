"""The jobs that `serve` runs."""

import math
import threading
from collections.abc import Callable, Sequence
from multiprocessing import get_context

from tollcheck.jobs.live import weekly_run
from tollcheck.jobs.schedule import Job
from tollcheck.probe.visit.host_visit import Prober

_HOUR_SECONDS = 3600
_RETRY_SYNC_SECONDS = 15 * 60
_POLL_SECONDS = 0.1

Sync = Callable[[Sequence[str]], None]
"""Syncs these sources in a process of its own, and exits with 0 if any was read to its end. It must pickle."""


def recurring_jobs(sync: Sync, sources: Sequence[str], interval_seconds: float, prober: Prober | None) -> list[Job]:
    """With no sources, the stored answers are still kept up to date with the rules and the clock."""

    def read_live(stop: threading.Event) -> float:
        if prober:
            weekly_run(prober, stop)
        return _HOUR_SECONDS

    # It waits for the first sync, or a week's run would be planned on part of the catalog.
    live = Job("live", read_live, due_at=math.inf)

    def sync_sources(stop: threading.Event) -> float:
        succeeded = _in_own_process(sync, sources, stop)
        live.due_at = 0
        if not sources:
            return _HOUR_SECONDS
        return interval_seconds if succeeded else min(interval_seconds, _RETRY_SYNC_SECONDS)

    return [Job("sync", sync_sources), *([live] if prober else [])]


def _in_own_process(sync: Sync, sources: Sequence[str], stop: threading.Event) -> bool:
    """On a thread, a sync would take turns with every request for the interpreter. Ending it early loses nothing."""
    process = get_context("spawn").Process(target=sync, args=(sources,))
    process.start()
    while process.is_alive() and not stop.wait(_POLL_SECONDS):
        pass
    process.kill()
    process.join()
    return process.exitcode == 0
