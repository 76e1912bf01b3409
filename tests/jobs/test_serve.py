"""`tollcheck serve` and its schedule."""

import json
import os
import re
import signal
import socket
import time
from datetime import UTC, datetime

import httpx
import pytest
from dbos import DBOS

from tests.catalog.operating import wait_until
from tests.probe.operating import Operator as ProbeOperator
from tests.support.listings import POISON, STRANGER, URL, listing, many, option
from tests.support.tls_servers import gaps, internet, reply, v2_402
from tollcheck.db.tables import listings
from tollcheck.jobs.engine import working_on
from tollcheck.jobs.recurring import RecurringJob, prune_records
from tollcheck.scoring.version import rules_version

__all__ = ["internet"]


def answers(client):
    reply = client.get("/api/v1/public/scan-catalog", params={"surface": "x402"}).raise_for_status()
    return [row["decision"] for row in reply.json()["rows"]]


def test_it_syncs_at_start_and_on_schedule_and_stops_on_ctrl_c(operator):
    source = operator.write(listing())
    with operator.serving("--source", source, TOLLCHECK_SYNC_INTERVAL_HOURS="0.0003") as client:
        wait_until(lambda: answers(client) == ["safe"])
        operator.write(listing(description=POISON))
        wait_until(lambda: answers(client) == ["review"])
        os.killpg(client.process.pid, signal.SIGINT)
        log = client.process.stderr.read()
        assert (client.process.wait(), "Traceback" in log) == (0, False), log


def test_it_answers_during_a_sync_and_finishes_it_after_kill_9(operator):
    source = operator.write(*many(2500))
    with operator.serving("--source", source) as client:
        wait_until(lambda: answers(client))
    with operator.serving("--source", source) as client:
        wait_until(lambda: answers(client) and operator.catalog.last_complete_sync())
    assert (operator.catalog.overview("x402").read, operator.catalog.changes()) == (2500, [])


def test_it_serves_what_it_has_while_the_source_is_down(operator):
    operator.sync(listing())
    source = operator.folder / "listings.json"
    source.unlink()
    with operator.serving("--source", source) as client:
        wait_until(lambda: operator.catalog.sources()[0].last_was_partial)
        assert answers(client) == ["safe"]


def test_no_sync_reads_no_source_and_still_applies_new_rules(operator):
    operator.sync(listing())
    with operator.store.write() as connection:
        connection.execute(listings.update().values(rules_version="older"))
    version = operator.catalog.version()
    with operator.serving("--no-sync", "--source", operator.write(listing(description=POISON))) as client:
        wait_until(lambda: operator.catalog.version() != version)
        client.process.terminate()
        assert client.process.wait() == 0
    assert (operator.row(URL).result.rules_version, operator.history()) == (rules_version(), [])


def test_what_keeps_it_from_starting_is_named(operator):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = operator.command("serve", "--no-sync", "--port", busy.getsockname()[1])
    assert (done.code, "already in use" in done.err) == (2, True)
    done = operator.command("serve", "--no-sync", "--port", 0, "--probe")
    assert (done.code, "TOLLCHECK_PUBLIC_URL" in done.err) == (2, True)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_two_servers_run_each_sync_once_and_either_carries_on(operator, internet, ending):
    source = internet.site({"*": reply(200, {"items": [listing()], "pagination": {"total": 1}})}, tls=False)
    interval_seconds = 7.2
    arguments, every = ("--source", source.url("/rows")), {"TOLLCHECK_SYNC_INTERVAL_HOURS": "0.002"}
    with operator.serving(*arguments, **every) as first, operator.serving(*arguments, **every) as second:
        wait_until(lambda: len(source.requests) >= 3)
        # Each sync's process takes its own time to start, so only the sum of the gaps is steady.
        assert sum(gaps(source)[:2]) > 1.2 * interval_seconds
        leaving = first if ending == signal.SIGTERM else second
        leaving.process.send_signal(ending)
        leaving.process.wait()
        seen = len(source.requests)
        wait_until(lambda: len(source.requests) > seen)


def test_a_server_that_comes_and_goes_neither_syncs_again_nor_ends_the_schedule(operator, internet):
    source = internet.site({"*": reply(200, {"items": [listing()], "pagination": {"total": 1}})}, tls=False)
    with operator.serving("--source", source.url("/rows")) as first:
        wait_until(lambda: answers(first))
        for arguments in (("--source", source.url("/rows")), ("--no-sync",)):
            with operator.serving(*arguments) as second:
                time.sleep(3)
                second.process.terminate()
                assert second.process.wait() == 0
        assert len(source.requests) == 1
        first.process.terminate()
        first.process.wait()
    with operator.serving("--source", source.url("/rows")):
        wait_until(lambda: len(source.requests) == 2)


def test_a_live_finding_reaches_the_result_page_and_the_overview(sqlite_url, internet, tmp_path):
    hijacked, honest = internet.site({"*": v2_402(option(payTo=STRANGER))}), internet.site()
    with ProbeOperator(sqlite_url, internet, tmp_path) as operator:
        operator.source.write_text(json.dumps([listing(resource=site.url()) for site in (hijacked, honest)]))
        server = operator.start("serve", "--probe", "--source", str(operator.source), "--port", "0")
        address = re.search(r"http://[^;]+", server.stderr.readline())[0]
        with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
            wait_until(lambda: all(label in client.get("/x402").text for label in ("402 differs", "402 matches")))
            assert answers(client) == ["review", "safe"]
            page = client.get(f"/listings/{operator.result(hijacked.url()).id}").text
            assert "Live recipient differs" in page
            assert STRANGER in page
            assert "Live recipient differs" in client.get("/x402").text


def test_a_job_that_fails_is_tried_again_and_old_records_are_pruned(operator, caplog):
    with working_on(operator.store, [RecurringJob(operator.store, "sample", lambda stop: 1 / 0)]):
        wait_until(lambda: DBOS.list_workflows(status="DELAYED"))
        assert "the job sample failed" in caplog.text
        prune_records(datetime(2000, 1, 1, tzinfo=UTC))
        assert len(DBOS.list_workflows()) == 2
        prune_records(datetime.now(UTC))
        assert [job.status for job in DBOS.list_workflows()] == ["DELAYED"]
