"""A URL that changes its method or its scheme, and a rescore that must not take a neighbour for one."""

import pytest

from tests.catalog.operating import sqlite_only
from tests.catalog.test_answers import HIJACKED, OTHER, RECENT, read_live
from tests.support.listings import THEFT, URL, listing, option, rules_of
from tollcheck.catalog.rows.endpoints import as_https
from tollcheck.catalog.sync.pipeline import reread
from tollcheck.db.tables import entries, listings
from tollcheck.listing.identity import key_of

PLAIN = URL.replace("https", "http")


@pytest.mark.parametrize("detour", ["none", "partial sync", "delisted"])
def test_a_new_method_keeps_history_and_live_findings(operator, detour):
    operator.sync(listing(description="Old."), OTHER)
    operator.sync(listing(), OTHER)
    read_live(operator, option(amount="900000"))
    old_id = operator.row().result.id
    if detour == "partial sync":
        operator.sync(listing(HIJACKED, method="POST"), cut_off=True)
    for _ in range(2 if detour == "delisted" else 0):
        operator.sync(OTHER)
    operator.sync(listing(HIJACKED, method="POST"), OTHER)
    row = operator.row()
    assert rules_of(row.result) == {RECENT, "live-price-jump", "live-recipient-changed"}
    assert operator.history()[0][:2] == ("description", "Old.")
    assert operator.history().count(("method", "GET", "POST")) == 1
    assert ("status", None, "listed") not in operator.history()
    assert (operator.urls().count(URL), len(operator.contents())) == (1, 2)
    assert operator.catalog.get(old_id).result == row.result


@sqlite_only
def test_a_method_may_change_back(operator):
    for method in ("GET", "POST", "PUT", "GET", "GET"):
        operator.sync(listing(method=method))
    assert [after for _, _, after in operator.history()] == ["POST", "PUT", "GET"]
    assert operator.urls() == [URL]


@sqlite_only
def test_a_second_method_is_its_own_row_and_no_way_around_the_watch(operator):
    operator.sync(listing())
    operator.sync(listing(), listing(method="PUT"), listing(HIJACKED, method="POST"))
    assert [rules_of(row.result) for row in operator.catalog.find(URL)] == [set(), set(), {RECENT}]


@sqlite_only
def test_a_later_source_cannot_move_a_row_by_changing_its_method(operator):
    operator.sync(listing(), listing(resource="https://other.example/"), source="first.json")
    for method in ("GET", "POST"):
        operator.sync(listing(method=method), source="second.json")
    assert [(row.result.method, row.source.name) for row in operator.catalog.find(URL)] == [
        ("GET", "first.json"),
        ("POST", "second.json"),
    ]


@sqlite_only
@pytest.mark.parametrize("how", ["sync", "rescore of the old URL", "rescore of the new URL", "released store"])
def test_a_move_to_https_turns_safe_in_one_history(operator, how):
    operator.sync(listing(resource=PLAIN), OTHER)
    old_id = operator.row(PLAIN).result.id
    if how == "released store":
        with operator.store.write() as connection:
            connection.execute(
                entries.update().where(entries.c.listing_id == old_id).values(url_key=key_of(PLAIN, None))
            )
            connection.execute(listings.update().values(rules_version="older"))
    operator.write(listing(), OTHER)
    if how.startswith("rescore"):
        reread(operator.store, PLAIN if "old" in how else URL, [])
    else:
        operator.sync(listing(), OTHER)
    assert operator.history() == [("url", PLAIN, URL), ("answer", "review", "safe")]
    assert (operator.catalog.get(old_id).result, len(operator.contents())) == (operator.row().result, 2)


@sqlite_only
def test_rescore_prints_the_row_that_the_url_has_moved_to(operator):
    operator.sync(listing(resource=PLAIN))
    operator.write(listing())
    done = operator.command("rescore", PLAIN)
    assert (done.code, "Safe to connect" in done.out, done.err) == (0, True, "")


@sqlite_only
@pytest.mark.parametrize("order", [1, -1])
def test_methods_that_move_together_each_keep_their_own_history(operator, order):
    methods = ["GET", "POST", "PUT"]
    operator.sync(*(listing(resource=PLAIN, method=method) for method in methods))
    operator.sync(*(listing(method=method) for method in methods[::order]))
    assert [[change.field for change in row.history] for row in operator.catalog.find(URL)] == [["answer", "url"]] * 3


@sqlite_only
def test_one_arrival_takes_the_place_of_one_listing_only(operator):
    operator.sync(listing(), listing(method="PUT"))
    for _ in range(2):
        operator.sync(listing(method="POST"))
    assert sorted(bool(row.delisted_at) for row in operator.catalog.find(URL)) == [False, True]


@sqlite_only
def test_a_rescore_touches_its_own_url_alone(operator):
    operator.sync(listing(description=THEFT), OTHER)
    operator.write(listing(description=THEFT), listing(method="POST"), OTHER)
    reread(operator.store, URL, [])
    before = operator.contents()
    for items in ([listing(description=THEFT + " Now.")], []):
        operator.write(*items, listing(method="POST"), OTHER)
        reread(operator.store, OTHER["resource"], [])
        assert operator.contents() == before
    # They were seen side by side, so the one is not the other under a new method.
    operator.sync(listing(method="POST"), OTHER)
    assert [row.result.decision for row in operator.catalog.find(URL)] == ["do_not_connect", "safe"]


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("HTTP://a.example:80/x?http://b", "https://a.example/x?http://b"),
        ("https://a.example:443", "https://a.example"),
        ("http://a.example:8080#tool", "https://a.example:8080#tool"),
        ("mcp://tool/http", "mcp://tool/http"),
    ],
)
def test_a_place_leaves_out_the_scheme_and_its_own_port(url, place):
    assert as_https(url) == place
