"""Hands out hosts to workers: one worker to a registrable domain, and four domains at a time among them all."""

import math
import uuid
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, or_, select, update

from tollcheck.db.probe_tables import paces, run_hosts, runs, workers
from tollcheck.db.store import Store
from tollcheck.net.limits import Limits
from tollcheck.probe.runs import Run
from tollcheck.probe.transaction import database_time, live_transaction

_WORKER_ABSENT_SECONDS = 3


class Claim(NamedTuple):
    run_id: int
    host: str
    domain: str
    holder: str
    """New for each claim, so that a worker that was given up for dead cannot act on its old one."""


def claim_host(store: Store, limits: Limits, run: Run, worker_id: str, *, already_held: int) -> Claim | None:
    """The next host, or None if there is none to take now. A weekly run's workers put single runs first."""
    with live_transaction(store) as connection:
        now = database_time(connection)
        share = _fair_share(connection, limits, worker_id, now) if run.weekly else limits.hosts_at_once
        held = connection.execute(select(func.count()).where(paces.c.held_until > now)).scalar_one()
        if held >= limits.hosts_at_once or already_held >= share:
            return None
        is_free = paces.c.held_until <= now
        # A dead worker's hosts are still in progress as their servers see it, so they come before any new one.
        candidates = (
            select(*run_hosts.c["run_id", "host", "domain"], paces.c.not_before)
            .join_from(run_hosts, runs, runs.c.id == run_hosts.c.run_id)
            .outerjoin(paces, paces.c.domain == run_hosts.c.domain)
            .where(runs.c.finished_at.is_(None), ~run_hosts.c.finished)
            .where(
                or_(
                    paces.c.domain.is_(None),
                    is_free & (run_hosts.c.started | (paces.c.not_before <= now + limits.pace_seconds)),
                )
            )
            .order_by(run_hosts.c.started.desc(), runs.c.weekly, run_hosts.c.priority.desc(), run_hosts.c.host)
        )
        row = connection.execute((candidates if run.weekly else candidates.where(runs.c.id == run.id)).limit(1)).first()
        if row is None:
            return None
        claim = Claim(row.run_id, row.host, row.domain, uuid.uuid4().hex)
        hold = {"holder": claim.holder, "held_until": now + limits.hold_seconds, "not_before": row.not_before or 0}
        connection.execute(delete(paces).where(paces.c.domain == claim.domain))
        connection.execute(insert(paces).values(domain=claim.domain, **hold))
        this_host = update(run_hosts).where(run_hosts.c.run_id == claim.run_id, run_hosts.c.host == claim.host)
        connection.execute(this_host.values(started=True))
        return claim


def _fair_share(connection: Connection, limits: Limits, worker_id: str, now: float) -> int:
    """Without it, the first worker would take each host that it made room for, and the others would never get one."""
    is_absent = workers.c.seen_at < now - _WORKER_ABSENT_SECONDS
    connection.execute(delete(workers).where(is_absent | (workers.c.id == worker_id)))
    connection.execute(insert(workers).values(id=worker_id, seen_at=now))
    return math.ceil(limits.hosts_at_once / connection.execute(select(func.count(workers.c.id))).scalar_one())
