"""Long replies, busy clients and a database that is down. benchmarks/load.py measures the times."""

import asyncio
import logging
import socket
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest
from sqlalchemy.exc import OperationalError

from tests.support.listings import URL, listing
from tests.support.site import CATALOG, running_site
from tollcheck.catalog.query import small_reads
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import Page
from tollcheck.web.turns import Lane

LONG_NAMES = [listing(resource=f"{URL}/{n}", serviceName="Tides of the north. " * 20_000) for n in range(30)]


@pytest.fixture(scope="module")
def long_site(tmp_path_factory):
    """Its list is 12 MB, and one row has a history of 30 long changes."""
    folder = tmp_path_factory.mktemp("long")
    with running_site(f"sqlite:///{folder}/catalog.db", folder) as site:
        for number in range(31):
            site.sync([listing(description=f"Tide {number}. " * 700)])
        site.sync([listing(description="Tide 30. " * 700), *LONG_NAMES])
        yield site


@pytest.fixture(autouse=True)
def _as_if_nothing_had_been_logged(monkeypatch):
    for quiet in logging.getLogger("tollcheck.web.problems").filters:
        monkeypatch.setattr(quiet, "_logged_at", {})


def test_a_history_is_whole_without_a_limit_and_can_be_paged_with_one(long_site):
    path = f"{CATALOG}/{long_site.rows(limit=1)[0]['id']}"
    reply = long_site.get(path)
    whole = reply.json()
    assert (len(whole["history"]), whole["history_next"], "content-length" in reply.headers) == (30, None, False)
    for limit, sizes in (12, [12, 12, 6]), (15, [15, 15]):
        pages = [long_site.get(path, history_limit=limit).json()]
        while pages[-1]["history_next"]:
            pages.append(long_site.get(path, history_limit=limit, history_before=pages[-1]["history_next"]).json())
        assert [len(page["history"]) for page in pages] == sizes
        assert [change for page in pages for change in page["history"]] == whole["history"]
    assert long_site.get(path, history_limit=0).json()["history"] == []
    assert long_site.get(path, history_limit=-1).json()["parameter"] == "history_limit"


def test_a_long_reply_is_never_held_whole(long_site):
    long_site.get(CATALOG, surface="x402", limit=1)
    tracemalloc.start()
    try:
        with long_site.client.stream("GET", f"{CATALOG}?surface=x402", headers={"Accept-Encoding": ""}) as reply:
            size = sum(map(len, reply.iter_raw()))
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()


def test_a_streamed_reply_has_a_tag_that_ends_with_a_change(site):
    site.sync(LONG_NAMES[:1])
    known = {"If-None-Match": site.get("/discovery/resources").headers["etag"]}
    again = site.client.get("/discovery/resources", headers=known)
    assert (again.status_code, again.content, site.client.head("/discovery/resources").content) == (304, b"", b"")
    site.sync(LONG_NAMES[:2])
    assert len(site.client.get("/discovery/resources", headers=known).json()["items"]) == 2


def test_a_client_that_stops_reading_holds_up_nobody(long_site):
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", urlsplit(long_site.url).port))
        stalled.sendall(f"GET {CATALOG}?surface=x402&limit=200 HTTP/1.1\r\nHost: a\r\n\r\n".encode())
        assert stalled.recv(12) == b"HTTP/1.1 200"
        assert len(long_site.rows(limit=200)) == 31
    assert len(long_site.rows(limit=200)) == 31


def test_a_reply_whose_database_fails_midway_is_cut_off_and_not_passed_as_whole(long_site, monkeypatch, caplog):
    def failing(*arguments):
        yield next(small_reads.rows_in_order(*arguments))
        raise OperationalError("", None, Exception("the server closed the connection"))

    monkeypatch.setattr("tollcheck.catalog.query.catalog.rows_in_order", failing)
    with pytest.raises(httpx.RemoteProtocolError):
        long_site.get(CATALOG, surface="x402", offset=1)
    assert "closed the connection" in caplog.text and "Traceback" not in caplog.text


def test_addresses_take_turns_and_dear_work_waits_for_cheap(monkeypatch):
    monkeypatch.setattr("tollcheck.web.turns._MAX_GIVING_WAY_SECONDS", 60)

    async def order():
        cheap, done = Lane(1), []
        dear = Lane(1, gives_way_to=cheap)

        async def work(lane, address, steps=1):
            async with lane.turn(address):
                for _ in range(steps):
                    await asyncio.sleep(0)
                done.append(address[-1])

        flood = [work(dear, "192.0.2.1") for _ in range(4)]
        await asyncio.gather(work(cheap, "192.0.2.9", steps=20), *flood, work(dear, "192.0.2.2"))
        return "".join(done)

    assert asyncio.run(order()) == "912111"


def test_an_address_with_too_many_requests_waiting_is_refused_and_no_other(site, monkeypatch):
    entered, released = threading.Event(), threading.Event()

    def slow_sellers(*_, **__):
        entered.set()
        released.wait()
        return Page([], 0)

    monkeypatch.setattr("tollcheck.web.turns.MAX_WAITING_PER_ADDRESS", 1)
    monkeypatch.setattr(Catalog, "sellers", slow_sellers)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(site.get, "/api/v1/public/sellers")
        entered.wait()
        statuses = [site.get(path).status_code for path in ("/discovery/resources", "/healthz", CATALOG)]
        other = pool.submit(site.client.get, "/discovery/resources", headers={"X-Forwarded-For": "192.0.2.1"})
        released.set()
    assert [*statuses, first.result().status_code, other.result().status_code] == [429, 200, 200, 200, 200]


def test_the_log_stays_short_while_postgresql_is_down(postgresql_server, postgresql_url, tmp_path, caplog):
    with running_site(postgresql_url, tmp_path) as site:
        site.sync([listing()])
        paths = [path for path in site.paths() if not path.startswith(("/static", "/openapi", "/docs"))]
        postgresql_server.stop()
        try:
            assert {site.get(path).status_code for path in paths * 3} == {503}
        finally:
            postgresql_server.start()
        assert len([one for one in caplog.records if one.levelno >= logging.WARNING]) == 1
        assert {site.get(path).status_code for path in paths} == {200}
