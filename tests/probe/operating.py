"""A catalog whose listings point at our own servers, and the ways to run the live reading on it."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from tests.support import hurried
from tests.support.command import start, tollcheck
from tests.support.listings import listing
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.store import open_store
from tollcheck.jobs.engine import working_on
from tollcheck.jobs.visits import VisitQueue
from tollcheck.net.limits import PROMISED
from tollcheck.probe.outcomes import outcomes_of
from tollcheck.probe.prober import Prober
from tollcheck.probe.runs import is_open, start_weekly_run
from tollcheck.probe.visit.claims import domains_to_visit
from tollcheck.probe.visit.host_visit import visit_domain

# Most tests shorten the waits. `command` runs the real command, with the real ones.
QUICK = replace(PROMISED, pace_seconds=0.01, default_wait_seconds=0.3)


class Operator:
    def __init__(self, database_url, internet, folder):
        self.store = open_store(database_url)
        self.catalog = Catalog(self.store)
        self.source = folder / "listings.json"
        self.environment = internet.environment | {
            "TOLLCHECK_DATABASE_URL": database_url,
            "TOLLCHECK_PUBLIC_URL": "https://catalog.example",
            "TOLLCHECK_CONTACT": "operator@catalog.example",
        }
        self._internet = internet
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.communicate()
        self.store.close()

    def sync(self, *items, cut_off=False):
        """Each item is a listing, or the URL of a clean one."""
        text = json.dumps([listing(resource=item) if isinstance(item, str) else item for item in items])
        self.source.write_text(text[:-1] if cut_off else text)
        sync_sources(self.store, [str(self.source)])

    def prober(self, egress=None, **limits):
        return Prober(self.store, egress or self._internet.egress(), "TollcheckBot", replace(QUICK, **limits))

    def run(self, egress=None, *, force=True, on_queue=False, keep_going=lambda: True, **limits):
        """A weekly run in this process. Gives the count of each outcome. The real queue takes a second to start."""
        prober = self.prober(egress, **limits)
        run = start_weekly_run(self.store, prober.limits, force=force)
        if run is None:
            return {}
        if on_queue:
            with working_on(self.store, [VisitQueue(prober)]):
                wait_until(lambda: not (keep_going() and self.is_open(run)))
        else:
            self._visit_in_turn(prober, run, keep_going)
        return +outcomes_of(self.store, run.id)

    def _visit_in_turn(self, prober, run, keep_going):
        stop = threading.Event()

        def visit():
            while not stop.wait(0.005) and self.is_open(run):
                for domain in domains_to_visit(prober, None, (), 1):
                    visit_domain(prober, domain, None, stop)

        with ThreadPoolExecutor(1) as thread:
            visits = thread.submit(visit)
            try:
                while keep_going() and not wait([visits], 0.02).done:
                    pass
            finally:
                stop.set()
            visits.result()

    def is_open(self, run):
        with self.store.read() as connection:
            return is_open(connection, run.id)

    def result(self, url):
        [detail] = self.catalog.find(url)
        return detail.result

    def state(self, url):
        return self.result(url).live_check.state

    def command(self, *arguments, **environment):
        return tollcheck(*arguments, env=self.environment | environment)

    def start(self, *arguments, **environment):
        """With shorter waits, and in a process group of its own, as a shell would start it."""
        self._processes.append(start(*arguments, env=self.environment | environment, script=hurried.__file__))
        return self._processes[-1]


def urls(site, count):
    return [site.url(f"/{number}") for number in range(count)]


def wait_until(condition, seconds=120):
    """It asks less often as time passes, since asking takes the processor from what it waits for."""
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        assert waited < seconds, "it never happened"
        time.sleep(min(0.01 + waited / 10, 0.25))
