"""Starting a run, and asking how far it has come."""

import logging
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, case, delete, func, insert, select, update

from tollcheck.db.probe_tables import attempts, paces, pauses, robots_files, run_hosts, runs
from tollcheck.db.store import Store, timestamp
from tollcheck.db.tables import listings, sources
from tollcheck.net.hosts import registrable_domain
from tollcheck.net.limits import Limits
from tollcheck.probe.plan import IS_LISTED, Plan, make_plan
from tollcheck.probe.transaction import database_time, live_transaction
from tollcheck.result.live_state import LiveState

_SINGLE_RUNS_KEPT = timedelta(days=7)
# A source that never reads to its end may not hold the run up for good.
_FIRST_SYNC_AWAITED = timedelta(days=1)

_log = logging.getLogger(__name__)


class Run(NamedTuple):
    id: int
    weekly: bool
    started_at: str
    finished_at: str | None
    not_eligible: int
    counted: bool

    @property
    def has_failed(self) -> bool:
        return self.finished_at is not None and not self.counted


def first_run_at(store: Store) -> str | None:
    """When the first weekly run that counts started, or None if none has."""
    with store.read() as connection:
        return min(connection.scalars(select(runs.c.started_at).where(runs.c.weekly, runs.c.counted)), default=None)


def latest_runs(store: Store) -> list[Run]:
    """The last two weekly runs, the latest first."""
    with store.read() as connection:
        latest = select(runs).where(runs.c.weekly).order_by(runs.c.id.desc()).limit(2)
        return [Run(*row) for row in connection.execute(latest)]


def this_weeks_run(store: Store) -> Run | None:
    """The weekly run that is unfinished, finished in this week, or failed today. A week starts on Monday, in UTC."""
    today = datetime.fromisoformat(store.now()).date()
    run = next(iter(latest_runs(store)), None)
    if run is None or run.finished_at is None:
        return run
    stands_from = today if run.has_failed else today - timedelta(days=today.weekday())
    return run if run.finished_at >= stands_from.isoformat() else None


def awaited_source(store: Store) -> str | None:
    """A source whose first sync failed or was cut off. A run planned now would spend the week on a part of it."""
    awaited = (
        select(sources.c.name)
        .join(listings, listings.c.source_id == sources.c.id)
        .where(sources.c.complete_syncs == 0, IS_LISTED)
        .group_by(*sources.c["id", "name"])
        .having(func.min(listings.c.first_seen_at) > timestamp(store.clock() - _FIRST_SYNC_AWAITED))
    )
    with store.read() as connection:
        return connection.scalars(awaited).first()


def start_weekly_run(
    store: Store, limits: Limits, *, force: bool = False, on_wait: Callable[[], None] = lambda: None
) -> Run | None:
    """Gives this week's run if there is one, unless `force` ends it. None if there is nothing to plan yet."""
    if not force and (run := this_weeks_run(store)):
        return run
    # A plan made in mid-sync would cover half the catalog. The lock also keeps two processes from each making one.
    with store.sync_lock(on_wait):
        if not force and (run := this_weeks_run(store)):
            return run
        if not force and awaited_source(store):
            return None
        with store.read() as connection:
            plan = make_plan(connection)
        # An empty run would use up the week before the first sync had anything to offer.
        if not any(host.requests(limits) for host in plan.hosts):
            return None
        with live_transaction(store) as connection:
            unfinished = update(runs).where(runs.c.weekly, runs.c.finished_at.is_(None))
            connection.execute(unfinished.values(finished_at=store.now()))
            run = _insert_run(connection, store, plan, limits, weekly=True)
    endpoints = [len(host.endpoints(limits)) for host in plan.hosts if not host.opted_out]
    _log.info("the live run has started: %s endpoints on %s hosts", f"{sum(endpoints):,}", f"{len(endpoints):,}")
    return run


def start_single_run(store: Store, limits: Limits, listing_ids: Collection[str]) -> Run:
    with store.read() as connection:
        plan = make_plan(connection, listing_ids)
    with live_transaction(store) as connection:
        return _insert_run(connection, store, plan, limits, weekly=False)


def is_open(connection: Connection, run_id: int) -> bool:
    return connection.scalar(select(runs.c.id).where(runs.c.id == run_id, runs.c.finished_at.is_(None))) is not None


def finish_if_done(connection: Connection, run_id: int, now: str) -> Run | None:
    """Gives the run if this ended it."""
    unfinished = select(run_hosts.c.host).where(run_hosts.c.run_id == run_id, ~run_hosts.c.finished)
    if not is_open(connection, run_id) or connection.scalar(unfinished.limit(1)):
        return None
    ended = update(runs).where(runs.c.id == run_id).values(finished_at=now).returning(*runs.c)
    return Run._make(connection.execute(ended).one())


def progress_of(store: Store, run: Run) -> tuple[int, int]:
    """Endpoints dealt with, and endpoints planned."""
    done = case((run_hosts.c.finished, run_hosts.c.planned), else_=run_hosts.c.asked)
    sums = select(func.sum(done), func.sum(run_hosts.c.planned)).where(run_hosts.c.run_id == run.id)
    with store.read() as connection:
        dealt_with, planned = connection.execute(sums).one()
    return dealt_with or 0, planned or 0


def _insert_run(connection: Connection, store: Store, plan: Plan, limits: Limits, *, weekly: bool) -> Run:
    run_id = (connection.scalar(select(func.max(runs.c.id))) or 0) + 1
    run = Run(run_id, weekly, store.now(), None, plan.not_eligible, counted=not weekly)
    _prune(connection, store)
    connection.execute(insert(runs).values(run._asdict()))
    priorities = plan.priorities(limits)
    host_rows = [
        {
            "host": host.host,
            "domain": registrable_domain(host.host),
            "priority": priorities[host.host],
            "planned": len(host.endpoints(limits)),
            "finished": host.opted_out,
        }
        for host in plan.hosts
    ]
    attempt_rows = [
        {
            "host": host.host,
            "place": place,
            "url": target.url,
            "state": str(LiveState.OPTED_OUT) if host.opted_out else None,
            **queued._asdict(),
        }
        for host in plan.hosts
        for place, (target, sharing) in enumerate(host.queue.items())
        for queued in sharing
    ]
    if plan.hosts:
        untouched = insert(run_hosts).values(run_id=run_id, asked=0, slow_downs=0, timeouts_in_a_row=0, started=False)
        connection.execute(untouched, host_rows)
        connection.execute(insert(attempts).values(run_id=run_id, asked=False), attempt_rows)
    finish_if_done(connection, run_id, store.now())
    return run


def _prune(connection: Connection, store: Store) -> None:
    """Keeps the latest weekly run, which a worker may still be summing up, and the date of the first."""
    first = connection.scalar(select(func.min(runs.c.id)).where(runs.c.weekly, runs.c.counted))
    latest = connection.scalar(select(func.max(runs.c.id)).where(runs.c.weekly))
    is_old = (runs.c.weekly & (runs.c.id < (latest or 0))) | (
        ~runs.c.weekly & (runs.c.started_at < timestamp(store.clock() - _SINGLE_RUNS_KEPT))
    )
    for table in (attempts, run_hosts, robots_files):
        connection.execute(delete(table).where(table.c.run_id.in_(select(runs.c.id).where(is_old))))
    connection.execute(delete(runs).where(is_old, runs.c.id != (first or 0)))
    now = database_time(connection)
    unfinished = select(run_hosts.c.domain).where(run_hosts.c.started, ~run_hosts.c.finished)
    connection.execute(delete(paces).where(paces.c.not_before < now, paces.c.domain.not_in(unfinished)))
    connection.execute(delete(pauses).where(pauses.c.until < now))
