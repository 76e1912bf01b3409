"""A weekly run in which no host answers has failed on our side."""

import logging
from datetime import UTC, datetime

import pytest
import trustme

from tests.probe.operating import urls
from tests.support.site import running_site
from tollcheck.probe.runs import first_run_at


def on_day(operator, day):
    operator.store.clock = lambda: datetime(2026, 1, day, 12, tzinfo=UTC)


def test_it_marks_nothing_turns_healthz_bad_and_is_tried_the_next_day(any_operator, internet, tmp_path, caplog):
    caplog.set_level(logging.INFO, "tollcheck.probe")
    sites = [internet.site(name=f"{name}.example") for name in "abc"]
    any_operator.sync(*(url for site in sites for url in urls(site, 2)))
    with running_site(any_operator.environment["TOLLCHECK_DATABASE_URL"], tmp_path) as web:
        assert web.get("/healthz").json()["live_run"] is None
        on_day(any_operator, 5)
        any_operator.run(internet.egress(resolve=lambda name: []), force=False)
        assert [row["live_check"] for row in web.rows()] == [None] * 6
        assert first_run_at(any_operator.store) is None
        health = web.get("/healthz").json()
        assert (health["status"], health["live_run"]["state"]) == ("live_run_failed", "failed")
        assert health["live_run"]["cause"] == "the host's name does not resolve"
        assert "has started: 6 endpoints on 3 hosts" in caplog.text
        assert "the live run failed" in caplog.text and "does not resolve" in caplog.text

        any_operator.run(force=False)
        assert not any(site.requests for site in sites)
        on_day(any_operator, 6)
        assert any_operator.run(force=False) == {"matched": 6}
        assert first_run_at(any_operator.store) == "2026-01-06T12:00:00Z"
        health = web.get("/healthz").json()
        run = health["live_run"]
        assert (health["status"], run["state"], run["outcomes"]) == ("ok", "finished", {"matched": 6})
        assert (run["endpoints_done"], run["endpoints_planned"], run["age_seconds"]) == (6, 6, 54 * 86400)
        assert "the live run has ended; listings: 6 matched" in caplog.text


def test_it_leaves_the_last_readings_as_they_were(operator, internet):
    sites = [internet.site() for _ in range(3)]
    operator.sync(*(site.url() for site in sites))
    operator.run()
    assert operator.run(internet.egress(allowed=None)) == {"refused": 3}
    assert {operator.state(site.url()) for site in sites} == {"matched"}


@pytest.mark.parametrize(("silent", "answering"), [(2, 0), (6, 1)])
def test_fewer_than_three_hosts_or_one_answer_is_no_failure(operator, internet, silent, answering):
    # The longer queues go first, so their outcomes have to wait for the answer.
    gone = [f"https://gone{n}.example/{path}" for n in range(silent) for path in "ab"]
    operator.sync(*gone, *(internet.site().url() for _ in range(answering)))
    operator.run()
    assert first_run_at(operator.store)
    checks = {(one.state, one.cause) for one in (operator.result(url).live_check for url in gone)}
    assert checks == {("unreachable", "the host's name does not resolve")}


def test_the_public_cause_does_not_give_a_private_address_away(operator, internet):
    site = internet.site(name="intranet.example")
    operator.sync(site.url())
    operator.run(internet.egress(allowed=None))
    assert operator.result(site.url()).live_check.cause == "the host's address is not public"


def test_the_command_fails_and_names_the_cause(operator, internet):
    sites = [internet.site(certificate=trustme.CA().issue_cert("x.example")) for _ in range(3)]
    operator.sync(*(site.url() for site in sites))
    first, again = operator.command("probe"), operator.command("probe")
    assert (first.code, "no host answered" in first.err, "TLS certificate" in first.err) == (2, True, True)
    assert (again.code, "today's run failed" in again.err) == (2, True)
    assert [site.connections for site in sites] == [1, 1, 1]
