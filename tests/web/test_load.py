"""Long replies, busy clients and a database that is down. benchmarks/load.py measures the times."""

import asyncio
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
from fastapi import FastAPI, HTTPException, Request

from tests.support.listings import URL, listing
from tests.support.site import CATALOG, running_site
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import Page
from tollcheck.web import limiting

LONG_NAMES = [listing(resource=f"{URL}/{n}", serviceName="-" * 400_000) for n in range(30)]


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
    whole = long_site.get(path).json()
    assert (len(whole["history"]), whole["history_next"]) == (30, None)
    for limit, sizes in (12, [12, 12, 6]), (15, [15, 15]):
        pages = [long_site.get(path, history_limit=limit).json()]
        while pages[-1]["history_next"]:
            pages.append(long_site.get(path, history_limit=limit, history_before=pages[-1]["history_next"]).json())
        assert [len(page["history"]) for page in pages] == sizes
        assert [change for page in pages for change in page["history"]] == whole["history"]
    assert long_site.get(path, history_limit=0).json()["history"] == []
    assert long_site.get(path, history_limit=-1).json()["parameter"] == "history_limit"


def test_a_client_that_stops_reading_holds_up_nobody(long_site):
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", urlsplit(long_site.url).port))
        stalled.sendall(f"GET {CATALOG}?surface=x402&limit=200 HTTP/1.1\r\nHost: a\r\n\r\n".encode())
        assert stalled.recv(12) == b"HTTP/1.1 200"
        assert len(long_site.rows(limit=200)) == 31
    assert len(long_site.rows(limit=200)) == 31


def test_slow_requests_wait_for_each_other_and_cheap_ones_for_nothing(site, monkeypatch):
    entered, released = threading.Semaphore(0), threading.Event()

    def slow_sellers(*_, **__):
        entered.release()
        released.wait()
        return Page([], 0, 0)

    monkeypatch.setattr(Catalog, "sellers", slow_sellers)
    with ThreadPoolExecutor() as pool:
        slow = [pool.submit(site.get, "/api/v1/public/sellers") for _ in range(3)]
        entered.acquire()
        cheap = [site.get(path) for path in ("/", "/healthz", CATALOG, f"/api/v1/public/lookup?url={URL}")]
        has_a_second_entered = entered.acquire(blocking=False)
        released.set()
    assert not has_a_second_entered
    assert {reply.status_code for reply in [*cheap, *(one.result() for one in slow)]} == {200}


def test_the_log_stays_short_while_postgresql_is_down(postgresql_server, postgresql_catalog_url, tmp_path, caplog):
    with running_site(postgresql_catalog_url, tmp_path) as site:
        site.sync([listing()])
        paths = [path for path in site.paths() if not path.startswith(("/static", "/openapi", "/docs"))]
        postgresql_server.stop()
        try:
            assert {site.get(path).status_code for path in paths * 3} == {503}
        finally:
            postgresql_server.start()
        assert len([one for one in caplog.records if one.levelno >= logging.WARNING]) == 1
        assert {site.get(path).status_code for path in paths} == {200}


def test_a_query_past_the_time_limit_is_a_503(site, monkeypatch):
    monkeypatch.setattr("tollcheck.db.time_limit._STEPS_BETWEEN_LOOKS", 1)
    monkeypatch.setattr("tollcheck.db.time_limit.time", Mock(monotonic=count(step=1000).__next__))
    reply = site.get(CATALOG, q="weather")
    assert (reply.status_code, "narrow it" in reply.json()["error"]) == (503, True)


def test_checks_are_counted_by_subscriber(monkeypatch):
    monkeypatch.setattr(limiting, "CHECK_RATE", "1 per hour")
    monkeypatch.setattr(limiting, "_REFUSAL_DELAY_SECONDS", 0)
    app = FastAPI()
    limiting.add_limits(app)

    def is_refused(address):
        try:
            asyncio.run(limiting.charge(Request({"type": "http", "app": app, "client": (address, 1)}), 1))
        except HTTPException as refusal:
            return refusal.status_code == 429 and int(refusal.headers["Retry-After"]) > 3000
        return False

    assert not any(
        map(is_refused, ["192.0.2.1", "192.0.2.2", "::ffff:192.0.2.3", "2001:db8:0:1::1", "2001:db8:0:2::1"])
    )
    assert all(map(is_refused, ["192.0.2.1", "::ffff:192.0.2.2", "2001:db8:0:1::2"]))
