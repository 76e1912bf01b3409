"""The ways into a live run for a process that keeps going: on a server's schedule, and as a further worker."""

import threading
from collections.abc import Callable

from sqlalchemy.exc import DBAPIError

from tollcheck.db.store import Store
from tollcheck.jobs.live_crew import Crew
from tollcheck.net.egress import Egress
from tollcheck.probe.identity import user_agent
from tollcheck.probe.runs import start_weekly_run, this_weeks_run
from tollcheck.probe.visit.host_visit import Prober
from tollcheck.settings import Settings, SettingsError

_IDLE_POLL_SECONDS = 1
_RETRY_SECONDS = 10


def prober_from(store: Store, settings: Settings) -> Prober:
    """Raises SettingsError unless the servers that it would ask can tell who is asking, and whom to write to."""
    if not (settings.public_url and settings.contact):
        raise SettingsError(
            "live reading is off until TOLLCHECK_PUBLIC_URL and TOLLCHECK_CONTACT are both set: "
            "they tell each server who is asking, and whom to write to"
        )
    egress = Egress.from_settings(settings, user_agent(settings.bot_name, settings.public_url))
    return Prober(store, egress, settings.bot_name)


def weekly_run(prober: Prober, stop: threading.Event) -> None:
    """Starts this week's run if it is due, and works on it until it is finished."""
    run = start_weekly_run(prober.store, prober.limits)
    if run:
        Crew(prober, run).work(lambda: not stop.is_set())


def join_runs(prober: Prober, stop: threading.Event, tell: Callable[[str], None]) -> None:
    """Takes part in each weekly run that another process starts. It outlasts a restart of the database."""
    while not stop.is_set():
        try:
            run = this_weeks_run(prober.store)
            if run and not run.finished_at:
                tell(f"joining the run of {run.started_at}")
                Crew(prober, run).work(lambda: not stop.is_set())
            stop.wait(_IDLE_POLL_SECONDS)
        except DBAPIError as error:
            tell(f"{prober.store.explain(error)}; trying again in {_RETRY_SECONDS} seconds")
            stop.wait(_RETRY_SECONDS)
