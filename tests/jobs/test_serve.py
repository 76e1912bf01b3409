"""`tollcheck serve` and its schedule."""

import os
import signal
import socket
import threading
from datetime import UTC, datetime

from dbos import DBOS

from tests.catalog.operating import wait_until
from tests.support.listings import POISON, URL, listing, many
from tollcheck.db.tables import listings
from tollcheck.jobs.schedule import Job, prune_records, scheduled
from tollcheck.scoring.version import rules_version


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


def test_a_job_is_a_workflow_whose_record_is_pruned(operator):
    ran = threading.Event()
    with scheduled(operator.store, [Job("sample", lambda stop: ran.set() or 3600)]):
        wait_until(lambda: ran.is_set() and DBOS.list_workflows(name="job", status="SUCCESS"))
        ended = [workflow.workflow_id for workflow in DBOS.list_workflows(status="SUCCESS")]
        prune_records(datetime(2000, 1, 1, tzinfo=UTC))
        assert len(DBOS.list_workflows(workflow_ids=ended)) == len(ended)
        prune_records(datetime.now(UTC))
        assert DBOS.list_workflows(workflow_ids=ended) == []
