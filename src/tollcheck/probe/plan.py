"""What a run is to send, and in which order."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from tollcheck.db.probe_tables import attempts, optouts, robots_files, run_hosts
from tollcheck.db.tables import listings
from tollcheck.net.hosts import is_covered, registrable_domain
from tollcheck.net.limits import Limits
from tollcheck.net.target import ROBOTS_PATH, Target, target_of

IS_LISTED: ColumnElement[bool] = (
    (listings.c.surface == "x402") & listings.c.delisted_at.is_(None) & listings.c.replaced_by.is_(None)
)
IS_WAITING: ColumnElement[bool] = ~attempts.c.asked & attempts.c.state.is_(None)


class PlannedListing(NamedTuple):
    listing_id: str
    last_asked_at: float


@dataclass(slots=True)
class HostPlan:
    host: str
    opted_out: bool
    queue: dict[Target, list[PlannedListing]] = field(default_factory=dict)
    """Every endpoint, the most urgent first, since robots.txt may rule out those at the front."""
    asked: int = 0
    ports_with_robots: set[int] = field(default_factory=set)

    def endpoints(self, limits: Limits) -> list[Target]:
        """Those to be asked if robots.txt allows them all."""
        return [] if self.opted_out else list(self.queue)[: limits.endpoints_per_host - self.asked]

    def requests(self, limits: Limits) -> list[Target]:
        requests, ports = [], set(self.ports_with_robots)
        for endpoint in self.endpoints(limits):
            if endpoint.port not in ports:
                ports.add(endpoint.port)
                requests.append(endpoint._replace(path=ROBOTS_PATH))
            requests.append(endpoint)
        return requests


@dataclass(slots=True)
class Plan:
    hosts: list[HostPlan]
    not_eligible: int

    def priorities(self, limits: Limits) -> dict[str, int]:
        """For each host, the requests that its domain has to make from it on.

        A domain's requests go one after another, so a long domain that started late would run on alone at the end.
        """
        requests = {plan.host: len(plan.requests(limits)) for plan in self.hosts}
        ahead, priorities = Counter[str](), {}
        for host in sorted(requests, key=requests.__getitem__):
            domain = registrable_domain(host)
            ahead[domain] += requests[host]
            priorities[host] = ahead[domain]
        return priorities

    def least_seconds(self, limits: Limits) -> float:
        """With servers that answer at once: the longest domain, or all the waits shared among the hosts in progress."""
        longest_domain = max(self.priorities(limits).values(), default=0) - 1
        waits = sum(max(0, len(plan.requests(limits)) - 1) for plan in self.hosts)
        return max(longest_domain, waits / limits.hosts_at_once) * limits.pace_seconds


def make_plan(connection: Connection, only: Collection[str] | None = None) -> Plan:
    """For the whole catalog, or only for the listings with these ids."""
    history = (
        select(attempts.c.listing_id, func.max(attempts.c.last_asked_at).label("at"))
        .group_by(attempts.c.listing_id)
        .subquery()
    )
    last_asked_at = func.coalesce(history.c.at, 0).label("last_asked_at")
    rows = (
        select(listings.c.id, listings.c.url, listings.c.live_eligible, last_asked_at)
        .outerjoin(history, history.c.listing_id == listings.c.id)
        .where(IS_LISTED if only is None else IS_LISTED & listings.c.id.in_(only))
        .order_by(listings.c.has_live_finding.desc(), last_asked_at, listings.c.number)
    )
    found = connection.execute(rows).all()
    hosts = _by_host(connection, ((row.id, row.url, row.last_asked_at) for row in found if row.live_eligible))
    return Plan(list(hosts.values()), sum(not row.live_eligible for row in found))


def remaining_plan(connection: Connection, run_id: int, not_eligible: int) -> Plan:
    """What an unfinished run has still to send."""
    unfinished = select(run_hosts).where(run_hosts.c.run_id == run_id, ~run_hosts.c.finished)
    asked = {row.host: row.asked for row in connection.execute(unfinished)}
    waiting = select(attempts).where(attempts.c.run_id == run_id, IS_WAITING).order_by(attempts.c.place)
    rows = ((row.listing_id, row.url, row.last_asked_at) for row in connection.execute(waiting) if row.host in asked)
    hosts = _by_host(connection, rows)
    for host in hosts.values():
        host.asked = asked[host.host]
    for row in connection.execute(select(*robots_files.c["host", "port"]).where(robots_files.c.run_id == run_id)):
        if row.host in hosts:
            hosts[row.host].ports_with_robots.add(row.port)
    return Plan(list(hosts.values()), not_eligible)


def _by_host(connection: Connection, rows: Iterable[tuple[str, str, float]]) -> dict[str, HostPlan]:
    opted_out = set(connection.scalars(select(optouts.c.host)))
    hosts: dict[str, HostPlan] = {}
    for listing_id, url, last_asked_at in rows:
        target = target_of(url)
        if target.host not in hosts:
            hosts[target.host] = HostPlan(target.host, is_covered(target.host, opted_out))
        hosts[target.host].queue.setdefault(target, []).append(PlannedListing(listing_id, last_asked_at))
    return hosts
