"""The commands that read and moderate the catalog, and the operator's guide."""

import json
import shlex
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.catalog.operating import sqlite_only
from tests.support.command import ROOT, tollcheck
from tests.support.docs import code_blocks
from tests.support.listings import POISON, URL, listing, option

OTHER = "https://other.example/"


@contextmanager
def catalogue_with_password(items):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if "Authorization" in self.headers else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"items": items, "pagination": {"total": len(items)}}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/resources"
        server.shutdown()


def test_search_show_changes_and_export(operator):
    hidden = listing(option(network="base-sepolia"), resource=OTHER)
    operator.sync(listing(), hidden)
    operator.sync(listing(description=POISON), hidden)
    [found] = operator.command("search", "--decision", "review", "--max-price-usd", "$1", "--format", "jsonl").results
    assert found["endpoint_url"] == URL
    shown = operator.command("show", found["id"]).out
    assert all(part in shown for part in ("Review before", "answer: safe -> review", "code isn't visible"))
    assert len(json.loads(operator.command("changes", "--worse", "--format", "json").out)) == 1
    exported = operator.command("export", "--format", "jsonl").results
    assert [(row["endpoint_url"], len(row["history"])) for row in exported] == [(URL, 2), (OTHER, 0)]


@sqlite_only
def test_bad_usage_exits_2_with_its_cause(operator):
    operator.sync(listing(), listing(method="POST"))
    for arguments, cause in [
        (["show", OTHER], "has no listing"),
        (["search", "--max-price-usd", "NaN"], "must be an amount"),
        (["overrule", URL, "plain-http", "--reason", "Why."], "several listings"),
    ]:
        done = operator.command(*arguments)
        assert (done.code, cause in done.err) == (2, True)


@sqlite_only
def test_rescore_reads_one_listing_again_and_no_other(operator):
    operator.sync(listing(description=POISON), listing(resource=OTHER, description=POISON))
    operator.write(listing(method="POST"), listing(resource=OTHER), listing(resource=OTHER + "new"))
    done = operator.command("rescore", URL)
    assert (done.code, "Safe to connect" in done.out, operator.row().result.method) == (0, True, "POST")
    assert (operator.row(OTHER).result.decision, len(operator.urls())) == ("review", 2)
    assert "Safe to connect" in operator.command("rescore", OTHER + "new").out
    operator.write(listing(resource=OTHER))
    assert "not listed there" in operator.command("rescore", URL).err
    (operator.folder / "listings.json").unlink()
    assert operator.command("rescore", URL).code == 3


@pytest.mark.parametrize("target", ["weather.example", "https://api.weather.example/"])
@sqlite_only
def test_rescore_takes_a_whole_seller(operator, target):
    urls = [URL, "https://api.weather.example/tides", OTHER]
    operator.sync(*(listing(resource=url, description=POISON) for url in urls))
    operator.write(*(listing(resource=url) for url in [*urls, f"{URL}/new", f"{OTHER}new"]))
    done = operator.command("rescore", target)
    assert (done.code, done.out.count("Safe to connect"), "1 new, 2 changed" in done.err) == (0, 3, True)
    assert (operator.urls(decision="review"), len(operator.urls())) == ([OTHER], 4)


@sqlite_only
def test_a_sources_secrets_are_never_shown(operator):
    items = [listing()]
    with catalogue_with_password(items) as address:
        operator.environment["TOLLCHECK_SOURCES"] = f"http://me:hunter2@{address}?key=sesame"
        done = operator.command("sync")
        items[0] = listing(description=POISON)
        assert (done.code, operator.command("rescore", URL).code) == (0, 0)
        assert operator.command("sync", "--source", operator.write(listing())).err.count("read 1 rows") == 1
    assert (operator.row().source.name, operator.row().result.decision) == (f"http://{address}", "review")
    assert "hunter2" not in done.err
    assert "sesame" not in repr([operator.contents(), operator.catalog.sources()])


def test_the_search_guide_runs(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("typescript"))
    environment = {"TOLLCHECK_DATABASE_URL": f"sqlite:///{tmp_path / 'catalog.db'}"}
    for line in "".join(code_blocks("docs/search.md", "sh")).splitlines():
        done = tollcheck(*shlex.split(line)[1:], env=environment, cwd=tmp_path)
        assert (done.code, bool(done.out) or line.split()[1] in ("sync", "changes", "diff")) == (0, True), line


@sqlite_only
def test_a_saved_tool_result_is_named_and_not_stored(operator):
    path = operator.folder / "result.json"
    path.write_text(json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "Rain."}]}}))
    done = operator.command("sync", "--source", path)
    assert (done.code, "was not stored" in done.err, operator.contents()) == (2, True, [])
