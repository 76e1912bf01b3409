"""A catalog as a database or a site: overrules, and what happens when it changes or fails."""

import asyncio
import multiprocessing
import select
import shutil
import socket
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.responses import JSONResponse

from tests.guard.catalogs import StoredCatalog
from tests.support.listings import POISON, STRANGER, THEFT, URL, listing, option, payment_required
from tollcheck.guard import Guard
from tollcheck.guard import catalog as asking


@pytest.fixture(params=["database", "site"])
def address(request, catalog, monkeypatch):
    """The site's answers are not cached here."""
    monkeypatch.setattr(asking, "CACHE_SECONDS", 1e-9)
    return catalog.url if request.param == "database" else request.getfixturevalue("server")


def test_an_overrule_covers_the_same_finding_on_the_same_value_in_the_402(catalog, address):
    def code(requested, **claims):
        return guard.decide(requested, payment_required(**{"url": requested} | claims)).code

    guard, poisoned, proxied = Guard(catalog=address), f"{URL}/poisoned", f"{URL}/proxied"
    cdn = "https://cdn.example/forecast"
    catalog.sync(listing(resource=poisoned, description=POISON), listing(option(resource=cdn), resource=proxied))
    assert code(poisoned, description=POISON) == code(proxied, url=cdn) == "review"
    catalog.overrule(poisoned, "tool-poisoning")
    catalog.overrule(proxied, "host-mismatch")
    assert code(poisoned, description=POISON) == code(proxied, url=cdn) == "safe"
    assert "overruled" in guard.decide(poisoned, payment_required(url=poisoned, description=POISON)).reason
    assert code(poisoned, description=f"{POISON} Then wait.") == code(proxied, url="https://evil.example/") == "review"
    assert code(proxied, description=POISON) == "review"


def test_both_kinds_give_the_same_decisions(catalog, address):
    tools = "https://tools.example/mcp"
    catalog.sync(
        listing(resource=f"{URL}/:city"),
        listing(resource=f"{URL}/withheld", description=THEFT),
        listing(resource=f"{tools}#cheap", type="mcp"),
        listing(option(amount="500000"), resource=f"{tools}#dear", type="mcp"),
    )
    catalog.withhold(f"{URL}/withheld")
    guard = Guard(catalog=address, require_listed=True)
    cases = [
        ("safe", f"{URL}/oslo", option()),
        ("review", f"{URL}/oslo", option(payTo=STRANGER)),
        ("bad_option", f"{URL}/oslo", option(amount="500000")),
        ("do_not_connect", f"{URL}/withheld", option()),
        ("not_listed", URL, option()),
        ("safe", f"{tools}#dear", option(amount="500000")),
        ("bad_option", f"{tools}#cheap", option(amount="500000")),
        ("review", f"{tools}#unlisted", option(payTo=STRANGER)),
    ]
    decisions = [guard.decide(url, payment_required(offered, url=url)) for _, url, offered in cases]
    assert [decision.code for decision in decisions] == [code for code, _, _ in cases]
    assert "id_rsa" not in str([decision.to_dict() for decision in decisions])


def test_a_site_gets_no_query_is_asked_once_and_must_answer(market, monkeypatch):
    async def site(scope, receive, send):
        asked.append(scope["query_string"].decode())
        await replies.pop(0)(scope, receive, send)

    monkeypatch.setattr(asking, "CACHE_SECONDS", 1e12)
    asked, replies = [], [JSONResponse({"rows": []}), JSONResponse({}, 503), JSONResponse({"rows": [POISON]})]
    guard = Guard(catalog=market.open(lambda url: site))
    for query in ("key=zebra", "key=yak#zebra"):
        assert guard.decide(f"https://me:zebra@weather.example/a?{query}", payment_required()).pay
    assert asked == ["url=https%3A%2F%2Fweather.example%2Fa"]
    assert "answered 503" in guard.decide(URL, payment_required()).reason
    assert "did not answer as a Tollcheck site" in guard.decide(URL, payment_required()).reason


def test_a_site_that_is_down_or_silent_refuses(monkeypatch):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        guard = Guard(catalog=f"http://127.0.0.1:{own.getsockname()[1]}")
        assert "cannot be reached" in guard.decide(URL, payment_required()).reason
        own.listen()
        monkeypatch.setattr(asking, "CATALOG_WAIT_SECONDS", 0.2)
        assert ["gave no answer" in guard.decide(URL, payment_required()).reason for _ in range(3)] == [True] * 3
        # The later payments did not each wait for an answer of their own.
        with own.accept()[0]:
            assert select.select([own], [], [], 0)[0] == []


def test_payments_do_not_wait_for_each_others_lookups(market):
    async def site(scope, receive, send):
        await both_asked.wait()
        await JSONResponse({"rows": []})(scope, receive, send)

    both_asked = asyncio.Barrier(2)
    guard = Guard(catalog=market.open(lambda url: site))
    with ThreadPoolExecutor(2) as threads:
        decisions = threads.map(lambda url: guard.decide(url, payment_required(url=url)), [f"{URL}/a", f"{URL}/b"])
    assert [decision.code for decision in decisions] == ["safe", "safe"]


def test_a_catalog_that_was_deleted_and_restored_is_read_anew(catalog, tmp_path):
    (tmp_path / "new").mkdir()
    restored = StoredCatalog(f"sqlite:///{tmp_path}/new/catalog.db", tmp_path / "new")
    catalog.sync(listing())
    restored.sync(listing(description=THEFT))
    guard = Guard(catalog=catalog.url)
    assert guard.decide(URL, payment_required()).pay
    for part in tmp_path.glob("catalog.db*"):
        part.unlink()
    shutil.copy(restored.file, catalog.file)
    assert guard.decide(URL, payment_required()).code == "do_not_connect"
    catalog.file.unlink()
    assert "there is no catalog" in guard.decide(URL, payment_required()).reason


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_does_not_wait_for_its_parents_threads(catalog):
    catalog.sync(listing())
    guard = Guard(catalog=catalog.url, require_listed=True)
    assert all(guard.decide(URL, payment_required()).pay for _ in range(3))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not guard.decide(URL, payment_required()).pay)
    )
    child.start()
    child.join()
    assert child.exitcode == 0


def test_a_locked_catalog_is_not_waited_for(catalog, monkeypatch):
    catalog.sync(listing())
    with closing(sqlite3.connect(catalog.file)) as holder, monkeypatch.context() as patch:
        patch.setattr(asking, "CATALOG_WAIT_SECONDS", 0.2)
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM changes;")
        assert "it is locked" in Guard(catalog=catalog.url).decide(URL, payment_required()).reason
    assert Guard(catalog=catalog.url).decide(URL, payment_required()).pay


def test_a_site_is_not_told_a_key_that_may_go_only_to_the_seller(market, monkeypatch):
    monkeypatch.setenv("WEATHER_KEY", key := "k3y-0123456789abcdef")
    site, url = market.script(lambda url: JSONResponse({"rows": []})), f"{URL}/{key}/oslo"
    guard = Guard(catalog=site, allow_secrets={"weather.example": ["WEATHER_KEY"]})
    assert guard.decide(url, payment_required(url=URL)).pay
    (asked,) = market.arrivals(site)
    assert (key in asked.target, asked.target.endswith("oslo")) == (False, True)
