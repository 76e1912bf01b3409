"""Runs over time: the week, stopping and resuming, and what is kept."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from tests.probe.operating import QUICK, urls, wait_until
from tests.support.tls_servers import ROBOTS, gaps, most_in_progress, reply
from tollcheck.db.tables import metadata
from tollcheck.jobs.engine import working_on
from tollcheck.jobs.visits import VisitQueue
from tollcheck.probe.runs import first_run_at, start_single_run, start_weekly_run
from tollcheck.probe.visit.claims import claim_next_host, domains_to_visit
from tollcheck.probe.visit.host_visit import visit_domain
from tollcheck.probe.visit.journal import ClaimLost, HostJournal, Turn


def test_one_run_a_week_from_monday(any_operator, internet):
    site = internet.site()
    any_operator.sync(site.url())
    assert first_run_at(any_operator.store) is None
    counts = []
    for day in (5, 11, 12, 18, 19):  # January 5th, 2026 is a Monday.
        any_operator.store.clock = lambda day=day: datetime(2026, 1, day, tzinfo=UTC)
        any_operator.run(force=False)
        counts.append(len(site.endpoint_paths))
    assert counts == [1, 1, 2, 2, 3]
    assert first_run_at(any_operator.store) == "2026-01-05T00:00:00Z"


def test_an_empty_catalog_does_not_use_up_the_week(operator, internet):
    assert operator.run(force=False) == {}
    operator.sync(internet.site().url())
    assert operator.run(force=False) == {"matched": 1}


def test_a_run_waits_for_a_first_sync_that_was_cut_off(any_operator, internet):
    site = internet.site()
    any_operator.sync(*urls(site, 3), cut_off=True)
    assert any_operator.run(force=False) == {}
    refusal = any_operator.command("probe")
    assert (refusal.code, "listings.json has not been read to its end" in refusal.err) == (3, True)
    any_operator.sync(*urls(site, 5))
    assert any_operator.run(force=False) == {"matched": 5}


def test_a_source_that_never_reads_to_its_end_holds_the_run_up_for_a_day(operator, internet):
    operator.sync(*urls(internet.site(), 3), cut_off=True)
    operator.store.clock = lambda: datetime.now(UTC) + timedelta(hours=25)
    assert operator.run(force=False) == {"matched": 3}


def test_a_stopped_run_resumes_with_the_robots_txt_that_it_had(any_operator, internet):
    site = internet.site({ROBOTS: reply(301, location="/r"), "/r": reply(200, "User-agent: *\nDisallow: /1")})
    any_operator.sync(*urls(site, 3))
    for requests in (1, 2):
        any_operator.run(force=False, pace_seconds=0.5, keep_going=lambda n=requests: len(site.requests) < n)
    assert any_operator.run(force=False) == {"matched": 2, "robots": 1}
    assert site.paths == [ROBOTS, "/r", "/0", "/2"]


def test_a_forced_run_ends_the_one_under_way(operator, internet):
    site = internet.site()
    operator.sync(*urls(site, 3))

    def force_another(connection):
        del site.answers["/0"]
        start_weekly_run(operator.store, QUICK, force=True)
        connection.sendall(reply(200))

    site.answers["/0"] = force_another
    assert operator.run() == {"no_402": 1, "not_reached": 2}
    assert operator.run(force=False) == {"matched": 3}
    assert site.paths == [ROBOTS, "/0", ROBOTS, "/1", "/2", "/0"]


def test_a_robots_txt_over_a_day_old_is_not_trusted(operator, internet):
    site = internet.site()
    operator.sync(site.url())
    operator.run(force=False, pace_seconds=1, keep_going=lambda: not site.requests)
    assert operator.run(force=False, robots_age_seconds=0) == {"not_reached": 1}


def _worker_that_goes_silent(operator, *, in_robots):
    """It records a request, as it does before sending one, and is not heard from again."""
    prober = operator.prober(request_seconds=0.3)
    start_weekly_run(operator.store, prober.limits)
    [domain] = domains_to_visit(prober, None, (), 1)
    journal = HostJournal(operator.store, prober.limits, claim_next_host(prober, domain, None, may_make_way=False))
    endpoint = journal.queue()[0]
    assert isinstance(journal.try_turn(endpoint, endpoint.target._replace(path=ROBOTS) if in_robots else None), Turn)
    return journal


def test_a_request_that_may_have_left_is_never_repeated(any_operator, internet):
    site = internet.site()
    any_operator.sync(*urls(site, 2))
    silent = _worker_that_goes_silent(any_operator, in_robots=False)
    [next_endpoint] = silent.queue()
    assert any_operator.run(force=False) == {"not_reached": 1, "matched": 1}
    assert site.endpoint_paths == ["/1"]
    with pytest.raises(ClaimLost):
        silent.try_turn(next_endpoint)


def test_a_robots_txt_that_died_with_its_worker_leaves_the_host_alone(any_operator, internet):
    site = internet.site()
    any_operator.sync(site.url())
    _worker_that_goes_silent(any_operator, in_robots=True)
    assert any_operator.run(force=False) == {"not_reached": 1}
    assert site.connections == 0


def test_a_single_reading_takes_its_turn_beside_the_weekly_run(operator, internet):
    site = internet.site()
    operator.sync(*urls(site, 3))
    prober = operator.prober(pace_seconds=0.2)
    weekly = start_weekly_run(prober.store, prober.limits)
    with working_on(prober.store, [VisitQueue(prober)]):
        wait_until(lambda: site.requests)
        single = start_single_run(prober.store, prober.limits, [operator.result(site.url("/1")).id])
        wait_until(lambda: not operator.is_open(weekly) and not operator.is_open(single))
    assert site.paths == [ROBOTS, "/0", "/1", "/2", ROBOTS, "/1"]
    assert min(gaps(site)) >= 0.2


def test_a_single_reading_does_not_wait_for_whole_domains(operator, internet):
    big = [internet.site(name=f"host{n}.{domain}.example") for domain in "abcd" for n in range(6)]
    small = internet.site()
    operator.sync(*(site.url() for site in (*big, small)))
    prober = operator.prober(pace_seconds=0.3)
    start_weekly_run(prober.store, prober.limits)
    with working_on(prober.store, [VisitQueue(prober)]):
        wait_until(lambda: any(site.requests for site in big))
        single = start_single_run(prober.store, prober.limits, [operator.result(small.url()).id])
        wait_until(lambda: not operator.is_open(single))
    assert sum(bool(site.requests) for site in big) < 20
    assert most_in_progress([*big, small]) <= 4


def test_a_single_reading_sends_nothing_for_a_weekly_run_that_was_stopped(operator, internet):
    paused, asked_for = internet.site(), internet.site()
    operator.sync(*urls(paused, 9))
    operator.run(pace_seconds=0.5, keep_going=lambda: not paused.requests)
    operator.sync(*urls(paused, 9), asked_for.url())
    before = paused.paths
    assert "matched" in operator.command("rescore", "--live", asked_for.url()).err
    assert paused.paths == before


def test_a_fault_of_our_own_costs_one_host(operator, internet, caplog):
    broken, sound = internet.site(name="shop.example"), internet.site()
    operator.sync(broken.url(), sound.url())

    def faulty(name):
        return ["not an address"]

    assert operator.run(internet.egress(resolve=faulty)) == {"not_reached": 1, "matched": 1}
    assert "Leaving shop.example" in caplog.text


def test_nothing_grows_with_the_weeks(any_operator, internet):
    site = internet.site()
    any_operator.sync(*urls(site, 2))
    prober = any_operator.prober()
    rows_by_week = []
    for week in range(5):
        any_operator.store.clock = lambda week=week: datetime(2026, 1, 5, tzinfo=UTC) + timedelta(weeks=week)
        any_operator.run(force=False)
        single = start_single_run(prober.store, prober.limits, [any_operator.result(site.url("/0")).id])
        visit_domain(prober, site.host, single.id, threading.Event())
        with any_operator.store.read() as connection:
            tables = metadata.tables.values()
            rows_by_week.append({t.name: connection.scalar(select(func.count()).select_from(t)) for t in tables})
    assert len(site.endpoint_paths) == 5 * 3
    assert rows_by_week[-1] == rows_by_week[3]
