"""Which domains and hosts are next, and which visit may ask a domain."""

import uuid
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, func, insert, select, update

from tollcheck.db.probe_tables import paces, run_hosts, runs
from tollcheck.probe.prober import Prober
from tollcheck.probe.transaction import database_time, live_transaction


class Claim(NamedTuple):
    run_id: int
    host: str
    domain: str
    holder: str
    """New for each claim. DBOS cannot stop a worker that was given up for dead and then wakes; this does."""


def domains_to_visit(prober: Prober, only_run_id: int | None, leave_out: Collection[object], most: int) -> list[str]:
    with prober.store.read() as connection:
        waiting = _waiting_hosts(connection, prober, only_run_id).where(run_hosts.c.domain.not_in(leave_out))
        return list(dict.fromkeys(row.domain for row in connection.execute(waiting)))[:most]


def claim_next_host(prober: Prober, domain: str, only_run_id: int | None, *, may_make_way: bool) -> Claim | None:
    """With `may_make_way`, None also where a seller's own request waits for the slot."""
    with live_transaction(prober.store) as connection:
        waiting = _waiting_hosts(connection, prober, only_run_id)
        row = connection.execute(waiting.where(run_hosts.c.domain == domain).limit(1)).first()
        requested = waiting.where(~runs.c.weekly, ~run_hosts.c.started, run_hosts.c.domain != domain).limit(1)
        if row is None or (may_make_way and connection.execute(requested).first()):
            return None
        claim = Claim(row.run_id, row.host, domain, uuid.uuid4().hex)
        connection.execute(delete(paces).where(paces.c.domain == domain))
        connection.execute(insert(paces).values(domain=domain, holder=claim.holder, not_before=row.not_before))
        this_host = update(run_hosts).where(run_hosts.c.run_id == claim.run_id, run_hosts.c.host == claim.host)
        connection.execute(this_host.values(started=True))
        return claim


def _waiting_hosts(connection: Connection, prober: Prober, only_run_id: int | None) -> Select[Any]:
    not_before = func.coalesce(paces.c.not_before, 0).label("not_before")
    # A domain that has asked for a long wait gets no slot to sit it out in.
    is_ready = run_hosts.c.started | (not_before <= database_time(connection) + prober.limits.pace_seconds)
    hosts = (
        select(*run_hosts.c["run_id", "host", "domain"], not_before)
        .join_from(run_hosts, runs, runs.c.id == run_hosts.c.run_id)
        .outerjoin(paces, paces.c.domain == run_hosts.c.domain)
        .where(runs.c.finished_at.is_(None), ~run_hosts.c.finished, is_ready)
        # A host that was begun is still in progress as its server sees it, so it comes before any new one.
        .order_by(run_hosts.c.started.desc(), runs.c.weekly, run_hosts.c.priority.desc(), run_hosts.c.host)
    )
    return hosts if only_run_id is None else hosts.where(runs.c.id == only_run_id)
