"""One worker's visit to a domain. Its hosts share a pace, so they take turns: robots.txt first, then each endpoint."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from tollcheck.listing.reader import read_listing
from tollcheck.net.endpoint import EndpointReading, ask_endpoint, reading_of
from tollcheck.net.reply import Reply
from tollcheck.net.target import ROBOTS_PATH, Target, target_of
from tollcheck.probe.prober import Prober
from tollcheck.probe.robots.fetch import ask_robots, robots_answer
from tollcheck.probe.robots.matcher import RobotsRules
from tollcheck.probe.visit.claims import Claim, claim_next_host
from tollcheck.probe.visit.journal import ClaimLost, Endpoint, HostJournal, NoLongerEligible, OptedOut, Wait
from tollcheck.probe.visit.politeness import after_reply
from tollcheck.result.live_state import LiveState

_log = logging.getLogger(__name__)
_DISALLOWED = EndpointReading(LiveState.ROBOTS, cause="its robots.txt disallows the URL")
_DISALLOWED_PER_WRITE = 50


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


class _Leave(Exception):
    """Nothing more is sent to the host in this run."""

    def __init__(self, for_the_rest: EndpointReading | None = None) -> None:
        self.for_the_rest = for_the_rest


class HostVisit:
    """All that it knows comes from the journal, so another worker can go on from wherever this one stops."""

    def __init__(self, prober: Prober, journal: HostJournal, stop: threading.Event) -> None:
        self._egress = prober.egress
        self._bot_name = prober.bot_name
        self._limits = prober.limits
        self._journal = journal
        self._stop = stop
        self._rules_by_port: dict[int, RobotsRules] = {}
        self._disallowed: list[Endpoint] = []

    def run(self) -> EndpointReading | None:
        """Gives the outcome for the endpoints that were not asked, if they have one. Raises ClaimLost."""
        try:
            for endpoint in self._journal.queue():
                self._deal_with(endpoint)
        except OptedOut:
            return EndpointReading(LiveState.OPTED_OUT)
        except _Leave as leave:
            self._keep_disallowed()
            return leave.for_the_rest
        self._keep_disallowed()
        return None

    def _deal_with(self, endpoint: Endpoint) -> None:
        try:
            if not self._rules_for(endpoint).allows(endpoint.target.path):
                self._disallowed.append(endpoint)
                if len(self._disallowed) >= _DISALLOWED_PER_WRITE:
                    self._keep_disallowed()
                return
            reply = self._in_turn(endpoint, None, partial(ask_endpoint, self._egress, endpoint.target, self._limits))
        except NoLongerEligible:
            return
        reading = _comparable(reading_of(reply))
        self._journal.keep_outcome([endpoint], reading)
        if reading.state is LiveState.REFUSED:
            raise _Leave(reading)

    def _keep_disallowed(self) -> None:
        if self._disallowed:
            self._journal.keep_outcome(self._disallowed, _DISALLOWED)
            self._disallowed = []

    def _rules_for(self, endpoint: Endpoint) -> RobotsRules:
        port = endpoint.target.port
        if port not in self._rules_by_port:
            # Otherwise a host that lists thousands of ports could keep the run busy with robots.txt alone.
            if len(self._rules_by_port) >= self._limits.endpoints_per_host:
                raise _Leave
            self._rules_by_port[port] = RobotsRules(self._robots_file(endpoint), self._bot_name)
        return self._rules_by_port[port]

    def _robots_file(self, endpoint: Endpoint) -> bytes:
        port = endpoint.target.port
        target, redirects = endpoint.target._replace(path=ROBOTS_PATH), 0
        if record := self._journal.robots_record(port):
            if record.age_seconds > self._limits.robots_age_seconds:
                raise _Leave
            if record.body is not None:
                return bytes(record.body)
            if record.redirect_url is None:  # The reply died with a worker, and a run asks only once.
                raise _Leave
            target, redirects = target_of(record.redirect_url), record.requests
        while True:
            reply = self._in_turn(endpoint, target, partial(ask_robots, self._egress, target, self._limits))
            answer = robots_answer(reply, target, redirects, self._limits)
            if isinstance(answer, EndpointReading):
                raise _Leave(answer)
            if isinstance(answer, bytes):
                self._journal.keep_robots(port, body=answer)
                return answer
            self._journal.keep_robots(port, redirect_url=answer.url)
            target, redirects = answer, redirects + 1

    def _in_turn(self, endpoint: Endpoint, robots: Target | None, ask: Callable[[float], Reply]) -> Reply:
        """Every request of a run goes through here."""
        counts = self._journal.counts()
        if counts.must_leave(self._limits):
            raise _Leave
        wait_seconds = 0.0
        while not self._stop.wait(wait_seconds):
            turn = self._journal.try_turn(endpoint, robots)
            if isinstance(turn, Wait):
                # A long wait is taken in pieces, to notice an opt-out.
                wait_seconds = min(turn.seconds, self._limits.pace_seconds)
                continue
            reply = ask(turn.deadline)
            self._journal.end_turn(*after_reply(counts, reply, self._limits))
            if reply.status is not None:
                self._journal.note_answer()
            return reply
        raise ClaimLost


def _comparable(reading: EndpointReading) -> EndpointReading:
    """A 402 that pays nobody would match any listing, and so clear an earlier finding."""
    if reading.terms and not read_listing(reading.terms).terms.pay_to:
        return EndpointReading(LiveState.UNREADABLE_402, reading.status, "the 402 names no recipient")
    return reading
