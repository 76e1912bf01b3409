"""The record of one claimed host. Each request is written here before it leaves, so no crash can repeat one."""

import time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Table, bindparam, delete, insert, select, update

from tollcheck.catalog.readings import record_reading
from tollcheck.db.probe_tables import attempts, paces, pauses, robots_files, run_hosts
from tollcheck.db.store import Store
from tollcheck.db.tables import listings
from tollcheck.net.endpoint import EndpointReading
from tollcheck.net.limits import Limits
from tollcheck.net.target import Target, target_of
from tollcheck.probe.optouts import covering_optout
from tollcheck.probe.outcomes import (
    UNANSWERED,
    count_run,
    is_counted,
    log_end,
    public_cause,
    show_held_outcomes,
    tried_too_few_to_fail,
)
from tollcheck.probe.plan import IS_LISTED, IS_WAITING
from tollcheck.probe.runs import finish_if_done, is_open
from tollcheck.probe.transaction import database_time, live_transaction
from tollcheck.probe.visit.claims import Claim
from tollcheck.probe.visit.politeness import HostCounts
from tollcheck.result.live_state import LiveState


class ClaimLost(Exception):
    """The host is no longer this worker's to ask."""


class OptedOut(Exception):
    """The host, or a parent of it, joined the opt-out list after the run was planned."""


class NoLongerEligible(Exception):
    """A sync delisted or changed the endpoint after the run was planned."""


class Endpoint(NamedTuple):
    place: int
    target: Target
    listing_ids: list[str]


class Wait(NamedTuple):
    seconds: float


class Turn(NamedTuple):
    deadline: float
    """On this process's monotonic clock. The record assumes that the request is over by then."""


class HostJournal:
    def __init__(self, store: Store, limits: Limits, claim: Claim) -> None:
        self._store = store
        self._limits = limits
        self._claim = claim
        self._holds_pace = (paces.c.domain == claim.domain) & (paces.c.holder == claim.holder)

    def queue(self) -> list[Endpoint]:
        """The endpoints that are still to be dealt with."""
        waiting = select(attempts).where(self._is_waiting()).order_by(attempts.c.place)
        endpoints: dict[int, Endpoint] = {}
        with self._store.read() as connection:
            for row in connection.execute(waiting):
                endpoint = endpoints.setdefault(row.place, Endpoint(row.place, target_of(row.url), []))
                endpoint.listing_ids.append(row.listing_id)
        return list(endpoints.values())

    def counts(self) -> HostCounts:
        with self._store.read() as connection:
            row = connection.execute(select(run_hosts).where(self._ours(run_hosts))).first()
            until = connection.scalar(select(pauses.c.until).where(pauses.c.host == self._claim.host)) or 0
            if row is None:
                raise ClaimLost
            return HostCounts(
                row.asked, row.slow_downs, row.timeouts_in_a_row, max(0, until - database_time(connection))
            )

    def robots_record(self, port: int) -> Row[Any] | None:
        """Its row of `robots_files`, with its `age_seconds`."""
        with self._store.read() as connection:
            age = (database_time(connection) - robots_files.c.asked_at).label("age_seconds")
            return connection.execute(select(robots_files, age).where(self._robots_at(port))).first()

    def try_turn(self, endpoint: Endpoint, robots: Target | None = None) -> Wait | Turn:
        """On `Turn` it has recorded the request: to the endpoint, or for its robots.txt."""
        with live_transaction(self._store) as connection:
            # Read before the database's clock, so that the deadline errs on the early side.
            deadline = time.monotonic() + self._limits.request_seconds
            now = database_time(connection)
            not_before = self._check_may_ask(connection, endpoint)
            if now < not_before:
                return Wait(not_before - now)
            # Should this worker die, nobody will know when the server saw the request, so assume the latest.
            latest = now + self._limits.request_seconds + self._limits.pace_seconds
            connection.execute(update(paces).where(self._holds_pace).values(not_before=latest))
            connection.execute(update(run_hosts).where(self._ours(run_hosts)).values(tried=True))
            if robots:
                self._record_robots_request(connection, endpoint.target.port, robots, now)
            else:
                connection.execute(update(attempts).where(self._at(endpoint)).values(asked=True, last_asked_at=now))
                connection.execute(update(run_hosts).where(self._ours(run_hosts)).values(asked=run_hosts.c.asked + 1))
            return Turn(deadline)

    def end_turn(self, counts: HostCounts, wait_seconds: float) -> None:
        """The wait counts from now, when the server has surely seen the request, however slow the handshake was."""
        with live_transaction(self._store) as connection:
            now = database_time(connection)
            not_before = now + wait_seconds
            # A worker that lost its claim may still lengthen the wait, but not shorten it.
            may_set = self._holds_pace | ((paces.c.domain == self._claim.domain) & (paces.c.not_before < not_before))
            connection.execute(update(paces).where(may_set).values(not_before=not_before))
            fared = {"slow_downs": counts.slow_downs, "timeouts_in_a_row": counts.timeouts_in_a_row}
            connection.execute(update(run_hosts).where(self._ours(run_hosts)).values(fared))
            if counts.pause_seconds:
                connection.execute(delete(pauses).where(pauses.c.host == self._claim.host))
                connection.execute(insert(pauses).values(host=self._claim.host, until=now + counts.pause_seconds))

    def note_answer(self) -> None:
        """The host has answered, so the way out works."""
        with self._store.read() as connection:
            if is_counted(connection, self._claim.run_id):
                return
        with live_transaction(self._store) as connection:
            is_first = count_run(connection, self._claim.run_id)
        if is_first:
            show_held_outcomes(self._store, self._claim.run_id)

    def keep_robots(self, port: int, *, body: bytes | None = None, redirect_url: str | None = None) -> None:
        with live_transaction(self._store) as connection:
            connection.execute(
                update(robots_files).where(self._robots_at(port)).values(body=body, redirect_url=redirect_url)
            )

    def keep_outcome(self, endpoints: list[Endpoint], reading: EndpointReading) -> None:
        ids = [listing_id for endpoint in endpoints for listing_id in endpoint.listing_ids]
        with self._store.read() as connection:
            if covering_optout(connection, self._claim.host):  # While the request was out.
                reading = EndpointReading(LiveState.OPTED_OUT)
        self._keep(ids, reading)

    def finish(self, for_the_rest: EndpointReading | None) -> None:
        """Nothing more is sent to the host in this run. `for_the_rest` stands for the endpoints that were not asked."""
        run_id = self._claim.run_id
        with self._store.read() as connection:
            self._check_claim(connection)
            rest = list(connection.scalars(select(attempts.c.listing_id).where(self._is_waiting())))
        if for_the_rest and rest:
            self._keep(rest, for_the_rest)
        with live_transaction(self._store) as connection:
            self._check_claim(connection)
            connection.execute(update(run_hosts).where(self._ours(run_hosts)).values(finished=True))
            connection.execute(delete(robots_files).where(self._ours(robots_files)))
            ended = finish_if_done(connection, run_id, self._store.now())
            counts_now = bool(ended) and tried_too_few_to_fail(connection, run_id) and count_run(connection, run_id)
        if counts_now:
            show_held_outcomes(self._store, run_id)
        if ended and ended.weekly:
            log_end(self._store, run_id, has_failed=ended.has_failed and not counts_now)

    def _keep(self, listing_ids: list[str], reading: EndpointReading) -> None:
        """Shows the outcome in the catalog, unless it is held back until the run counts."""
        if reading.state in UNANSWERED:
            with live_transaction(self._store) as connection:
                if not is_counted(connection, self._claim.run_id):
                    self._note_states(connection, dict.fromkeys(listing_ids, reading.state), reading.cause)
                    return
        cause = public_cause(reading.state, reading.cause)
        states = record_reading(self._store, listing_ids, reading.state, reading.status, reading.terms, cause)
        with live_transaction(self._store) as connection:
            self._note_states(connection, states, reading.cause)

    def _note_states(self, connection: Connection, states: dict[str, LiveState], cause: str) -> None:
        attempt = update(attempts).where(self._ours(attempts), attempts.c.listing_id == bindparam("listing"))
        if values := [
            {"listing": listing_id, "state": str(state), "cause": cause} for listing_id, state in states.items()
        ]:
            connection.execute(attempt, values)

    def _check_claim(self, connection: Connection) -> None:
        if not connection.scalar(select(paces.c.domain).where(self._holds_pace)):
            raise ClaimLost

    def _check_may_ask(self, connection: Connection, endpoint: Endpoint) -> float:
        """Gives the time from which the domain may be asked."""
        not_before = connection.scalar(select(paces.c.not_before).where(self._holds_pace))
        if not_before is None or not is_open(connection, self._claim.run_id):
            raise ClaimLost
        if covering_optout(connection, self._claim.host):
            raise OptedOut
        still_eligible = (
            select(listings.c.id)
            .join(attempts, attempts.c.listing_id == listings.c.id)
            .where(self._at(endpoint), self._is_waiting(), IS_LISTED, listings.c.live_eligible)
        )
        if not connection.scalar(still_eligible.limit(1)):
            raise NoLongerEligible
        return float(not_before)

    def _record_robots_request(self, connection: Connection, port: int, robots: Target, now: float) -> None:
        next_hop = update(robots_files).values(requests=robots_files.c.requests + 1, asked_at=now, redirect_url=None)
        if not connection.execute(next_hop.where(self._robots_at(port))).rowcount:
            first = {"run_id": self._claim.run_id, "host": self._claim.host, "port": port, "requests": 1}
            connection.execute(insert(robots_files).values(asked_at=now, **first))
        # A robots.txt may redirect to a listed URL, and that is then the URL's one request.
        connection.execute(
            update(attempts).where(self._ours(attempts), attempts.c.url == robots.url).values(asked=True)
        )

    def _ours(self, table: Table) -> ColumnElement[bool]:
        return (table.c.run_id == self._claim.run_id) & (table.c.host == self._claim.host)

    def _at(self, endpoint: Endpoint) -> ColumnElement[bool]:
        return self._ours(attempts) & (attempts.c.place == endpoint.place)

    def _is_waiting(self) -> ColumnElement[bool]:
        return self._ours(attempts) & IS_WAITING

    def _robots_at(self, port: int) -> ColumnElement[bool]:
        return self._ours(robots_files) & (robots_files.c.port == port)
