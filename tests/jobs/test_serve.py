"""`tollcheck serve` and its schedule, as real processes."""

import os
import re
import signal
import socket
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from dbos import DBOS
from sqlalchemy import text

from tests.catalog.operating import Operator as CatalogOperator
from tests.probe.operating import Operator, wait_until
from tests.support.listings import POISON, STRANGER, listing, option
from tests.support.site import CATALOG
from tests.support.tls_servers import ROBOTS, internet, reply, v2_402
from tollcheck.db.tables import listings
from tollcheck.jobs.engine import working_on
from tollcheck.jobs.recurring import RecurringJob, prune_records
from tollcheck.scoring.version import rules_version

__all__ = ["internet"]


@pytest.fixture
def operator(sqlite_catalog_url, internet, tmp_path):
    with Operator(sqlite_catalog_url, internet, tmp_path) as operator:
        yield operator


def ready(server):
    """Gives a function that gets a path, once the server has printed its address."""
    line = server.stderr.readline()
    assert "serving" in line, line + server.stderr.read()
    address = re.search(r"http://[^;]+/", line)[0].rstrip("/")
    return lambda path: httpx.get(address + path, timeout=120, trust_env=False, verify=False)


def serve(operator, *arguments, **environment):
    return operator.start("serve", "--port", "0", *map(str, arguments), **environment)


def answers(get):
    return [row["decision"] for row in get(f"{CATALOG}?surface=x402").raise_for_status().json()["rows"]]


def test_from_the_first_page_to_a_sellers_requests(operator, internet):
    hijacked, honest, shy = internet.site({"*": v2_402(option(payTo=STRANGER))}), internet.site(), internet.site()
    rows = [listing(resource=site.url()) for site in (hijacked, honest, shy)]
    first_page_was_seen = []

    def two_rows_a_page(connection):
        wait_until(lambda: first_page_was_seen)
        offset = int(dict(parse_qsl(urlsplit(source.paths[-1]).query))["offset"])
        pagination = {"limit": 2, "offset": offset, "total": len(rows)}
        connection.sendall(reply(200, {"items": rows[offset : offset + 2], "pagination": pagination}))

    source = internet.site({"*": two_rows_a_page}, tls=False)
    operator.command("sync", "--source", "mistyped.json")
    assert operator.command("optout", "add", shy.url()).code == 0
    server = serve(operator, "--probe", "--source", source.url("/rows"))
    get = ready(server)
    first_page_was_seen.append(page := get("/").text)
    assert "Reading the listings" in page and 'http-equiv="refresh"' in page and "mistyped" not in page

    wait_until(lambda: (get("/healthz").json()["live_run"] or {}).get("finished_at"))
    health = get("/healthz").json()
    assert (health["status"], health["live_run"]["outcomes"]) == ("ok", {"differs": 1, "matched": 1, "opted_out": 1})
    assert (answers(get), len(source.requests)) == (["review", "safe", "safe"], 2)
    page = get(f"/listings/{operator.result(hijacked.url()).id}").text
    assert "Live recipient differs" in page and STRANGER in page and "Live recipient differs" in get("/x402").text

    assert "covers 1 listing" in operator.command("optout", "add", honest.host).err
    assert "Opted out" in get(f"/listings/{operator.result(honest.url()).id}").text
    hijacked.answers["*"] = v2_402()
    assert "matched" in operator.command("rescore", "--live", hijacked.url()).err
    assert answers(get) == ["safe"] * 3
    assert (hijacked.paths, honest.paths, shy.connections) == ([ROBOTS, "/paid"] * 2, [ROBOTS, "/paid"], 0)

    os.killpg(server.pid, signal.SIGINT)
    log = server.stderr.read()
    assert (server.wait(), "Traceback" in log) == (0, False), log
    assert "the live run has started: 2 endpoints on 2 hosts" in log and "the live run has ended" in log


def test_two_catalogs_in_two_schemas_both_sync(postgresql_url, internet, tmp_path):
    with CatalogOperator(postgresql_url, tmp_path) as owner, owner.store.write() as connection:
        source = owner.write(listing())
        connection.execute(text("CREATE SCHEMA one; CREATE SCHEMA two"))
    one, two = (
        Operator(f"{postgresql_url}?options=-csearch_path%3D{name}", internet, tmp_path) for name in ("one", "two")
    )
    with one, two:
        with one.store.sync_lock():
            assert not two.store.sync_lock_is_taken()
        for get in [ready(serve(operator, "--source", source)) for operator in (one, two)]:
            wait_until(lambda get=get: answers(get) == ["safe"])


def test_two_servers_share_a_schedule_that_outlasts_a_kill_and_an_outage(
    postgresql_server, postgresql_url, internet, tmp_path
):
    source = internet.site({"*": reply(200, [listing()])}, tls=False)
    with Operator(postgresql_url, internet, tmp_path) as operator:
        every_3_seconds = {"TOLLCHECK_SYNC_INTERVAL_HOURS": str(3 / 3600)}
        first, second = (serve(operator, "--source", source.url(), **every_3_seconds) for _ in range(2))
        _, get = ready(first), ready(second)
        wait_until(lambda: len(source.requests) >= 3)
        # Each turn is one read, whichever server takes it.
        reads = len(source.requests)
        with operator.store.read() as connection:
            turns = "SELECT count(*), count(DISTINCT name) FROM (SELECT queue_name AS name FROM dbos.workflow_status) a"
            count, queues = connection.execute(text(f"{turns} WHERE name LIKE 'sync-%'")).one()
        assert (reads <= count, queues) == (True, 1)
        first.kill()
        source.answers["*"] = reply(404)
        wait_until(lambda: operator.catalog.sources()[0].state == "failed")
        assert answers(get) == ["safe"]

        postgresql_server.stop()
        try:
            assert get("/healthz").status_code == 503
            time.sleep(1)
        finally:
            postgresql_server.start()
        source.answers["*"] = reply(200, [listing(description=POISON)])
        wait_until(lambda: answers(get) == ["review"])
        postgresql_server.stop()
        try:
            second.terminate()
            log = second.communicate(timeout=90)[1]
        finally:
            postgresql_server.start()
    assert "cannot use the database" in log and "Traceback" not in log and len(log.splitlines()) < 40, log


def test_servers_that_come_and_go_read_no_source_again_and_apply_new_rules(operator, internet):
    source = internet.site({"*": reply(200, [listing()])}, tls=False)
    first = serve(operator, "--source", source.url())
    get = ready(first)
    wait_until(lambda: get("/healthz").json()["status"] == "ok")
    with operator.store.write() as connection:
        connection.execute(listings.update().values(rules_version="older"))
    others = [serve(operator, "--source", source.url(), *more) for more in ([], ["--no-sync"])]
    ready(others[0])

    def stored_version():
        with operator.store.read() as connection:
            return connection.execute(listings.select()).one().rules_version

    wait_until(lambda: stored_version() == rules_version())
    for server in (*others, first):
        server.terminate()
    assert ([server.wait() for server in (*others, first)], len(source.requests)) == ([0, 0, 0], 1)
    serve(operator, "--source", source.url())
    wait_until(lambda: len(source.requests) == 2)


@pytest.mark.parametrize(("believed", "scheme"), [("", "https"), ("127.0.0.1", "http")])
def test_a_proxy_at_another_private_address_is_believed_by_default(operator, believed, scheme):
    server = serve(operator, "--no-sync", TOLLCHECK_PUBLIC_URL="", FORWARDED_ALLOW_IPS=believed)
    feed = ready(server)("/changes.atom").url
    with httpx.Client(transport=httpx.HTTPTransport(local_address="127.0.0.2")) as proxy:
        assert f'"{scheme}://127.0.0.1' in proxy.get(feed, headers={"X-Forwarded-Proto": "https"}).text


def test_what_keeps_it_from_starting_is_named(operator):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = operator.command("serve", "--no-sync", "--port", busy.getsockname()[1])
    assert (done.code, "already in use" in done.err) == (2, True)


def test_a_job_that_fails_is_tried_again_and_old_records_are_pruned(operator, caplog):
    with working_on(operator.store, [RecurringJob(operator.store, "sample", lambda stop: 1 / 0)]):
        wait_until(lambda: DBOS.list_workflows(status="DELAYED"))
        assert "the job sample failed" in caplog.text
        prune_records(datetime(2000, 1, 1, tzinfo=UTC))
        assert len(DBOS.list_workflows()) == 2
        prune_records(datetime.now(UTC))
        assert [job.status for job in DBOS.list_workflows()] == ["DELAYED"]
