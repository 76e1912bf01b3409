"""Paged catalogues on loopback that misbehave as real ones do."""

import gzip
import json
import random
import socket
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.command import tollcheck
from tests.support.listings import POISON, listing, many
from tollcheck.sources import fetching, paged_api
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS
from tollcheck.sources.source import Source

ROWS = many(235)


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(paged_api, "_BACKOFF_SECONDS", (0, 0, 0))


@pytest.fixture
def serve():
    """Starts a server whose `answer(query, nth_request)` gives a page, or a status, headers and body."""
    servers = []

    def serve(answer):
        log = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                query = dict(parse_qsl(urlsplit(self.path).query))
                log.append((time.monotonic(), query))
                reply = answer(query, len(log))
                status, headers, body = reply if isinstance(reply, tuple) else (200, {}, json.dumps(reply).encode())
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/discovery/resources", log

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def bazaar_page(query, rows=ROWS, cap=40, states=("limit", "offset", "total")):
    limit = min(cap, max(10, round(int(query["limit"]), -1)))
    offset = int(query["offset"]) // limit * limit
    pagination = {"limit": limit, "offset": offset, "total": len(rows)}
    return {"items": rows[offset : offset + limit], "pagination": {key: pagination[key] for key in states}}


def read(url):
    source = Source(url)
    return [json.loads(item.text) for item in source], source.error


@pytest.mark.parametrize("takes_offset", [True, False])
def test_a_fault_of_the_page_itself_is_no_row(serve, takes_offset):
    def answer(query, nth):
        rows = ROWS[int(query["offset"]) * takes_offset : 12][:5]
        too_long_to_hold = " " * MAX_KEPT_ITEM_CHARS
        return 200, {}, f'{{"items": {json.dumps(rows)}, {too_long_to_hold} "notice": "Back on Monday."}}'.encode()

    url, log = serve(answer)
    items = list(islice(Source(url), 30))
    assert [json.loads(item.text) for item in items if item.text] == ROWS[: 12 if takes_offset else 5]
    assert {item.problem for item in items if not item.text} == {
        "text follows more rows than can be held, so it was not read with them"
    }
    assert len(log) < 10


def test_rounding_snapping_throttling_and_breaking_lose_and_double_nothing(serve):
    def answer(query, nth):
        if nth == 2:
            return 429, {"Retry-After": 1}, b""
        if nth == 4:
            return 200, {"Content-Length": 99999}, b'{"items": ['
        return (500, {"Retry-After": 0}, b"") if int(query["offset"]) >= 160 else bazaar_page(query)

    url, log = serve(answer)
    run = tollcheck("check", url + "?limit=37&type=http", "--format", "jsonl")
    assert [result["endpoint_url"] for result in run.results] == [row["resource"] for row in ROWS[:160]]
    assert run.code == 3
    assert "read only in part (160 of 235 rows): at offset 160, the server answered 500" in run.err
    assert log[2][0] - log[1][0] >= 1
    assert {query["type"] for _, query in log} == {"http"}


def test_a_whole_read_reports_unique_rows_against_the_total(serve):
    url, log = serve(lambda query, _: bazaar_page(query))
    run = tollcheck("check", url, "--format", "jsonl")
    assert (run.code, len(run.results), len(log)) == (0, 235, 6)
    assert "read 235 of 235 rows" in run.err


@pytest.mark.parametrize("states", [(), ("total",), ("limit",), ("offset",), ("limit", "offset")])
@pytest.mark.parametrize("count", [5, 80, 235])
def test_each_pagination_field_is_optional(serve, states, count):
    url, _ = serve(lambda query, _: bazaar_page(query, ROWS[:count], states=states))
    assert read(url) == (ROWS[:count], None)


def test_a_server_that_echoes_a_limit_that_it_does_not_honour(serve):
    def answer(query, _):
        offset = int(query["offset"])
        return {"items": ROWS[offset : offset + 25], "pagination": {"limit": 1000, "offset": offset, "total": 235}}

    assert read(serve(answer)[0]) == (ROWS, None)


@pytest.mark.parametrize("states", [("limit", "offset", "total"), ("total",)])
def test_a_thinned_page_does_not_end_the_read(serve, states):
    def answer(query, _):
        page = bazaar_page(query, states=states)
        return page | {"items": [row for row in page["items"] if row not in (ROWS[3], ROWS[230])]}

    assert read(serve(answer)[0]) == ([row for row in ROWS if row not in (ROWS[3], ROWS[230])], None)


def test_a_row_that_moves_to_a_later_page_counts_once(serve):
    def answer(query, nth):
        rows = ROWS if nth == 1 else [listing(), *(row | {"quality": {"calls": nth}} for row in ROWS)]
        return bazaar_page(query, rows)

    rows, error = read(serve(answer)[0])
    assert ([row["resource"] for row in rows], error) == ([row["resource"] for row in [*ROWS, listing()]], None)


@pytest.mark.parametrize(
    ("later", "requests"),
    [([ROWS[200], *ROWS[:200], *ROWS[201:]], 7), (ROWS[:50] + ROWS[51:], 9)],
    ids=["rose", "left"],
)
def test_a_row_that_moves_onto_a_page_already_read_is_not_missed(serve, later, requests):
    url, log = serve(lambda query, nth: bazaar_page(query, ROWS if nth <= 2 else later))
    rows, error = read(url)
    assert (sorted(rows, key=ROWS.index), error, len(log)) == (ROWS, None, requests)


def test_a_different_listing_of_one_url_is_not_a_repeat(serve):
    rows = [*ROWS, ROWS[0] | {"description": POISON}]
    assert read(serve(lambda query, _: bazaar_page(query, rows))[0]) == (rows, None)


def test_a_page_cut_off_is_asked_for_again(serve):
    def answer(query, nth):
        return (200, {}, json.dumps(bazaar_page(query)).encode()[:5000]) if nth in (1, 3) else bazaar_page(query)

    assert read(serve(answer)[0]) == (ROWS, None)


def test_a_catalogue_that_refuses_large_pages(serve):
    url, _ = serve(lambda query, _: (400, {}, b"") if int(query["limit"]) > 100 else bazaar_page(query))
    assert read(url) == (ROWS, None)


def test_a_gzipped_array_behind_a_redirect(serve):
    body = gzip.compress(json.dumps(ROWS).encode())
    url, _ = serve(
        lambda query, _: (
            (200, {"Content-Encoding": "gzip"}, body) if "moved" in query else (302, {"Location": "/?moved=1"}, b"")
        )
    )
    assert read(url) == (ROWS, None)


@pytest.mark.parametrize(
    ("later_pages", "cause"),
    [
        (bazaar_page({"limit": 40, "offset": 0}), "no new rows"),
        ({"items": [], "pagination": {"total": 235}}, "no new rows"),
        ({"errorType": "internal"}, "no catalogue"),
        ((200, {}, b"<html>"), "HTML"),
        ((429, {"Retry-After": 86400}, b""), "asked to wait 86,400 seconds"),
        ((429, {"Retry-After": 0}, b""), "tried 10 times"),
        ((200, {"Content-Length": 1 << 40}, b""), "limit of 256 MiB"),
    ],
)
def test_a_read_that_stops_early_keeps_its_rows_and_says_why(serve, later_pages, cause):
    rows, error = read(serve(lambda query, nth: later_pages if nth > 1 else bazaar_page(query))[0])
    assert rows == ROWS[:40]
    assert cause in error


def test_an_endless_catalogue_meets_the_page_limit(serve, monkeypatch):
    monkeypatch.setattr(paged_api, "MAX_PAGES", 5)
    rows, error = read(serve(lambda query, nth: {"items": ROWS[nth * 10 : nth * 10 + 10]})[0])
    assert len(rows) == 50
    assert "limit of 5 pages" in error


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(fetching, "SILENCE_TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "silent" in read(f"http://127.0.0.1:{server.getsockname()[1]}/")[1]


def test_a_paid_endpoint_is_no_catalogue_and_a_password_is_not_shown(serve):
    url, log = serve(lambda *_: (402, {}, b"{}"))
    run = tollcheck("check", url.replace("//", "//me:hunter2@"))
    assert (run.code, len(log)) == (2, 1)
    assert "--live" in run.err
    assert "hunter2" not in run.err


def _reshuffled(query, nth):
    return bazaar_page(query, random.Random(nth).sample(ROWS, len(ROWS)))


UNFINISHED = {
    "an empty page with a total of 0": lambda query, nth: bazaar_page(query, ROWS if nth == 1 else []),
    "a total that falls": lambda query, nth: bazaar_page(query, ROWS if nth == 1 else ROWS[:80]),
    "pages that reshuffle": _reshuffled,
    "partialResults": lambda *_: {"resources": ROWS[:20], "partialResults": True},
    "partialResults on the way": lambda query, nth: bazaar_page(query) | {"partialResults": nth == 2},
    "a cursor": lambda *_: {"items": ROWS[:40], "nextCursor": "abc"},
    "a cursor at the total": lambda *_: {"items": ROWS[:40], "pagination": {"total": 40, "nextCursor": "abc"}},
}


@pytest.mark.parametrize("answer", UNFINISHED.values(), ids=UNFINISHED)
def test_a_read_that_is_not_the_whole_catalogue_is_partial(serve, answer):
    rows, error = read(serve(answer)[0])
    assert (bool(rows), bool(error)) == (True, True)


@pytest.mark.parametrize(("left", "is_complete"), [(224, True), (223, False)])
def test_95_percent_of_the_largest_total_is_complete(serve, left, is_complete):
    rows, error = read(serve(lambda query, nth: bazaar_page(query, ROWS if nth == 1 else ROWS[:left]))[0])
    assert (len(rows), error is None) == (left, is_complete)


def test_a_failing_catalogue_delists_nothing(serve, sqlite_url):
    is_failing = []
    url, _ = serve(lambda query, _: bazaar_page(query, [] if is_failing and int(query["offset"]) else ROWS))
    env = {"TOLLCHECK_DATABASE_URL": sqlite_url}
    assert tollcheck("sync", "--source", url, env=env).code == 0
    is_failing.append(True)
    runs = [tollcheck("sync", "--source", url, env=env) for _ in range(2)]
    assert [(run.code, "40 of 235" in run.err, "0 delisted" in run.err) for run in runs] == [(3, True, True)] * 2


def test_a_search_route_that_allows_20_rows(serve):
    page = {"resources": ROWS[:7], "partialResults": False}
    assert read(serve(lambda query, _: (400, {}, b"") if int(query["limit"]) > 20 else page)[0]) == (ROWS[:7], None)


def test_a_folder_for_temporary_files_that_cannot_be_written_is_named(serve, monkeypatch, tmp_path):
    monkeypatch.setattr(fetching, "_IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert f"cannot keep a page in {tmp_path / 'gone'}" in read(serve(lambda query, _: bazaar_page(query))[0])[1]


def test_a_bare_path_in_a_served_file_belongs_to_its_server(serve):
    url, _ = serve(lambda *_: {"endpoints": ["GET /tides"]})
    assert [item.url for item in Source(url.replace("//", "//me:pw@"))] == [url.replace("discovery/resources", "tides")]


@pytest.mark.parametrize("states", [("limit", "offset"), ()])
@pytest.mark.parametrize("total", [lambda rows: 0, len, lambda rows: 40, lambda rows: 80], ids=["0", "len", "40", "80"])
def test_a_full_page_is_never_the_last_whatever_the_total(serve, states, total):
    def answer(query, _):
        page = bazaar_page(query, states=states)
        return page | {"pagination": page["pagination"] | {"total": total(page["items"])}}

    source = Source(serve(answer)[0])
    assert [json.loads(item.text) for item in source] == ROWS
    assert source.describe().endswith("read 235 rows")


@pytest.mark.parametrize(("status", "is_complete"), [(400, True), (404, True), (500, False), (401, False)])
def test_only_no_such_page_ends_a_read_at_its_total(serve, status, is_complete):
    url, _ = serve(lambda query, _: (status, {}, b"") if int(query["offset"]) >= 80 else bazaar_page(query, ROWS[:80]))
    rows, error = read(url)
    assert (rows, error is None) == (ROWS[:80], is_complete)
