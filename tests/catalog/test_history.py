"""What history and `diff` tell of a change, and what is no change."""

import json

import pytest

from tests.catalog.operating import sqlite_only
from tests.support.command import tollcheck
from tests.support.listings import POISON, SELLER, STRANGER, URL, listing, option
from tests.support.site import on_polygon
from tollcheck import check
from tollcheck.catalog.moderation import overrule_finding, set_withheld
from tollcheck.catalog.records import Query
from tollcheck.catalog.sync.pipeline import sync_sources

WETH = option(asset="0x4200000000000000000000000000000000000006", amount=str(10**18))
CENT = "$0.01 in USDC on eip155:8453"
THIRD = "0x" + "3" * 40


def told(operator, *fields):
    """Oldest first."""
    history = reversed(operator.row().history)
    return [(one.before, one.after, one.option, one.worsened) for one in history if one.field in fields]


@sqlite_only
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (
            [option(), on_polygon(amount="10000")],
            [option(amount="900000000"), on_polygon(amount="9000")],
            [("0.01", "900", "USDC on Base", True), ("0.01", "0.009", "USDC on Polygon", False)],
        ),
        (
            [option(), option(amount="20000")],
            [option(amount="900000000"), option(amount="9000")],
            [("0.01", "900", "USDC on Base", True), ("0.02", "0.009", "USDC on Base", False)],
        ),
        (
            [option(), on_polygon(amount="10000")],
            [on_polygon(amount="100000"), option(amount="100000")],
            [("0.01", "0.1", "USDC on Polygon, USDC on Base", False)],
        ),
        ([option()], [option(amount="100001")], [("0.01", "0.100001", "USDC on Base", True)]),
        ([option(amount="900000000")], [option()], [("900", "0.01", "USDC on Base", False)]),
        ([option(), on_polygon()], [on_polygon(), option()], []),
    ],
    ids=["one up, one down", "on one network", "tenfold exactly", "over tenfold", "repaired", "reordered"],
)
def test_each_options_price_is_told(operator, before, after, expected):
    operator.sync(listing(*before))
    operator.sync(listing(*after))
    assert told(operator, "price", "terms", "text") == expected


@sqlite_only
@pytest.mark.parametrize(
    ("before", "after", "words", "is_worse"),
    [
        ([option()], [WETH], f"{10**18} units of", True),
        ([option(), on_polygon()], [WETH, on_polygon()], f"{10**18} units of", True),
        ([WETH], [WETH | {"amount": str(10**20)}], f"{10**20} units of", True),
        ([option()], [option(), on_polygon(amount="900000")], "$0.9 in USDC", True),
        ([WETH], [option()], CENT, False),
        ([option()], [option(), WETH], "units of", False),
        ([option(), on_polygon()], [option()], CENT, False),
    ],
    ids=["unpriced", "one of two", "more units", "a dear one joins", "priced again", "a token joins", "one leaves"],
)
def test_what_is_no_move_between_two_prices_is_told_as_terms(operator, before, after, words, is_worse):
    operator.sync(listing(*before))
    operator.sync(listing(*after))
    [(_, now, _, worsened)] = told(operator, "price", "terms")
    assert (words in now, worsened) == (True, is_worse)


def test_a_dear_option_reaches_the_ranges_the_feed_and_diff(operator):
    old = operator.write(listing(option(), on_polygon(amount="10000")), source="old.json")
    operator.sync(listing(option(), on_polygon(amount="10000")))
    operator.sync(listing(option(amount="900000000"), on_polygon(amount="9000")))
    seller, [row] = operator.catalog.seller(URL), operator.catalog.search(Query(surface="x402")).rows
    assert (seller.lowest_usd, seller.highest_usd) == (row.price_usd, row.highest_usd) == ("0.009", "900")
    assert operator.row().highest_usd == "900"
    assert "0.01 -> 900 in USDC on Base" in operator.command("changes", "--worse").out
    assert "+ $900.00 in USDC on Base" in tollcheck("diff", old, operator.folder / "listings.json").out


@sqlite_only
def test_many_prices_that_move_cannot_push_the_jump_out(operator):
    operator.sync(listing(*(option(amount=str(500_000 + n)) for n in range(30)), on_polygon(amount="100")))
    operator.sync(listing(*(option(amount=str(600_000 + n)) for n in range(30)), on_polygon(amount="9000")))
    assert told(operator, "price")[0] == ("0.0001", "0.009", "USDC on Polygon", True)
    assert (len(told(operator, "price")), len(told(operator, "terms"))) == (10, 1)


@sqlite_only
def test_other_text_is_told_with_its_place(operator):
    def with_city(words, **changes):
        return listing(schema={"city": {"type": "string", "description": words}}, **changes)

    operator.sync(with_city("A city.", tags=["rain"]))
    operator.sync(with_city("A town.", tags=["snow", "rain"], limits={"calls": 5}, description="Snow."))
    [(before, after, _, _)] = told(operator, "text")
    assert before == "city.description: A city."
    assert after.splitlines() == ["city.description: A town.", "tags: snow", "limits.calls: 5"]


@sqlite_only
def test_a_manifests_own_text_is_told_with_its_rows(operator):
    path = operator.folder / "x402.json"
    for description in ("We sell forecasts.", POISON):
        path.write_text(json.dumps({"version": 1, "description": description, "services": [listing()]}))
        sync_sources(operator.store, [str(path)])
    [(before, after, _, _)] = told(operator, "text")
    assert (before, after) == ("(document).description: We sell forecasts.", f"(document).description: {POISON}")


@sqlite_only
@pytest.mark.parametrize(
    ("changes", "layout"),
    [
        ({}, {"indent": 2}),
        ({}, {"sort_keys": True, "separators": (",", ":"), "ensure_ascii": False}),
        ({"lastUpdated": "2026-03-01 10:00:00 UTC"}, {}),
        ({"lastUpdated": None, "quality": {"l30DaysTotalCalls": 4}}, {}),
    ],
    ids=["indented", "sorted", "a time in another form", "counters appear"],
)
def test_layout_and_usage_are_no_change(operator, changes, layout):
    item = listing(serviceName="Météo")
    operator.sync(item)
    path = operator.folder / "listings.json"
    path.write_text(json.dumps([item | changes], **layout), "utf-8")
    [tally] = sync_sources(operator.store, [str(path)])
    assert (tally.new, tally.changed, operator.history()) == (0, 0, [])
    assert sync_sources(operator.store, [str(path)])[0].scored == 0


@sqlite_only
def test_text_cannot_hide_under_a_counter_or_a_doubled_key(operator):
    operator.sync(listing(lastUpdated="2026-01-01"))
    assert operator.sync(listing(lastUpdated=POISON)).changed == 1
    assert told(operator, "text")[0][:2] == (None, f"lastUpdated: {POISON}")
    path = operator.folder / "listings.json"
    path.write_text(path.read_text().replace('"payTo"', f'"payTo": "{STRANGER}", "payTo"'))
    assert sync_sources(operator.store, [str(path)])[0].changed == 1


@sqlite_only
def test_an_overrule_of_the_whole_listing_outlasts_its_layout(operator):
    item = listing()
    for step in (item, listing(option(), option(payTo=STRANGER)), item):
        operator.sync(step)
    [finding] = operator.row().result.findings
    overrule_finding(operator.store, check(item).id, finding.rule, "The seller tried a second wallet.")
    operator.sync(dict(reversed(item.items())))
    assert (finding.pointer, operator.row().result.findings) == ("", ())


def test_a_wallets_feed_tells_of_its_replacement_and_of_nothing_later(operator):
    def feed(wallet):
        return [(item.change.field, item.change.after) for item in operator.catalog.changes(pay_to=wallet.upper())]

    operator.sync(listing())
    operator.sync(listing(description="Rain."))
    operator.sync(listing(option(payTo=STRANGER), description="Rain."))
    replaced = feed(SELLER)
    assert replaced[1:] == [("recipient", STRANGER), ("description", "Rain.")]
    operator.sync(listing(option(payTo=THIRD), description="Rain.", method="POST"))
    set_withheld(operator.store, [operator.row().result.id], withheld=True)
    assert feed(SELLER)[:2] == replaced[:2] and len(feed(SELLER)) == 3
    assert ("recipient", THIRD) in feed(STRANGER)
    assert [item.change.after for item in operator.catalog.changes(pay_to=SELLER, worsened_only=True)] == [STRANGER]
