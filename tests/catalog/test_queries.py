"""Lists, filters, search and counts."""

import json
from dataclasses import replace
from decimal import Decimal
from itertools import product

import pytest
from sqlalchemy import text

from tests.catalog.operating import Operator
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, listing, many, option
from tests.support.site import on_polygon
from tollcheck import check
from tollcheck.catalog.moderation import set_withheld
from tollcheck.catalog.readings import record_reading
from tollcheck.catalog.records import Query, SeverityFilter, Sort
from tollcheck.db.packing import unpack
from tollcheck.db.time_limit import QueryTimeout, read_within
from tollcheck.result import Decision
from tollcheck.result.live_state import LiveState

TESTNET = option(network="base-sepolia", asset="0x036CbD53842c5426634e7929541eC2318f3dCF7e")
TOOL = {"name": "forecast", "description": "Weather for a city.", "inputSchema": {"type": "object"}}


def named(name, *options, **changes):
    return listing(*options, resource=f"https://x.example/{name}", serviceName=name, **changes)


def names(operator, **query):
    return "".join(url.rpartition("/")[2] for url in operator.urls(**query))


def test_surfaces_and_test_networks_are_kept_apart_in_lists_and_counts(operator):
    operator.sync(TOOL, named("a"), named("t", TESTNET))
    tools = operator.catalog.search(Query(q="weather"))
    assert ([row.result.surface for row in tools.rows], tools.total) == (["mcp"], 1)
    assert (names(operator), names(operator, q="weather"), names(operator, network="base-sepolia")) == ("a", "at", "t")
    x402, mcp = map(operator.catalog.overview, ("x402", "mcp"))
    assert (x402.read, x402.listed, mcp.read) == (2, 1, 1)
    assert (x402.decisions[Decision.SAFE], x402.prices) == (1, {Decimal("0.01"): 1})
    assert x402.networks == {"eip155:8453": 1, "eip155:84532": 1}
    assert [row["certified"] for row in operator.contents()] == [False] * 3


def test_filters_and_sorts(operator):
    unpriced = option(network="polygon", asset="0x" + "12" * 20)
    operator.sync(named("c", description=POISON), named("B", unpriced), named("d", description=THEFT), named("a"))
    assert [names(operator, sort=sort) for sort in Sort] == ["cBda", "dcBa", "Bacd", "aBcd", "cdaB"]
    assert [names(operator, decision=decision) for decision in Decision] == ["Ba", "c", "d"]
    assert [names(operator, severity=severity) for severity in SeverityFilter] == ["d", "cd", "Ba"]
    assert names(operator, network="polygon") == names(operator, network="eip155:137") == "B"
    assert names(operator, max_price_usd=Decimal("0.01"), decision=Decision.SAFE) == "a"


def test_a_few_rows_among_many_are_sorted_as_all_are(operator):
    dear = listing(option(amount="20000"), resource="https://x.example/e", serviceName="e")
    operator.sync(dear, named("c", description=POISON), named("B"), *many(20), named("a", description=THEFT))
    for sort in Sort:
        among_all = [url for url in operator.urls(sort=sort) if "//x.example" in url]
        assert operator.urls(sort=sort, seller="x.example") == among_all
        assert len(among_all) == 4


def test_pages_never_overlap_and_follow_a_sync(operator):
    operator.sync(*many(7))
    for sort in Sort:
        pages = [operator.urls(sort=sort, limit=3, offset=offset) for offset in (0, 3, 6, 10**30)]
        assert [url for page in pages for url in page] == [item["resource"] for item in many(7)]
    operator.sync(*many(6), listing(resource=f"{URL}/6", description=POISON), named("a"))
    assert operator.urls(sort=Sort.SCORE_ASC)[0] == f"{URL}/6"
    assert operator.urls(sort=Sort.NAME)[0] == "https://x.example/a"


def test_q_is_a_literal_in_any_case(operator):
    texts = {"a": "100% off_peak", "b": "Straße ΟΔΟΣ 天气", "c": "one\0two\ud800", "d": "word " * 2000 + "needle"}
    operator.sync(*(named(name, description=text) for name, text in texts.items()))
    found = {"%": "a", "f_p": "a", "_": "a", "STRASSE": "b", "οδος": "b", "天": "b", "\0": "c", "\ud800": "c"}
    found |= {"NEEDLE": "d", "X.EXAMPLE/B": "b", "e": "abcd", "1%f": "", "*": "", "a\0https": "", "ahttps": "", "'": ""}
    assert {q: names(operator, q=q) for q in found} == found


def test_a_78_digit_price_is_compared_exactly(operator):
    operator.sync(named("a", option(amount="9" * 78)))
    price = "9" * 72 + "."
    assert [names(operator, max_price_usd=Decimal(price + cents)) for cents in ("999999", "9999989")] == ["a", ""]


def test_odd_listings_are_stored_as_they_are(operator):
    odd = "<script>\0\ud800\x1b[2J"
    items = [
        listing(option(payTo=odd, network=odd), resource=URL + odd, serviceName=odd, method=odd, **{odd: 10**400}),
        listing(option(amount="9" * 6000), resource=f"{URL}/{'a' * (1 << 20)}"),
        listing(resource=f"https://{'a' * 3000}.example/", serviceName="n" * (1 << 20)),
        listing(resource=odd),
        listing(resource="x402://Straße/\0"),
    ]
    operator.sync(*items)
    assert [operator.row(item["resource"]).result for item in items] == list(map(check, items))
    assert operator.row(URL + odd).listing.item == items[0]
    operator.sync(items[0] | {"description": odd})
    assert ("description", items[0]["description"], odd) in operator.history(URL + odd)
    for command in (["search"], ["changes"], ["show", check(items[0]).id], ["export"]):
        out = operator.command(*command).out
        assert "<script>" in out
        assert not {"\0", "\x1b"} & set(out)


def test_only_safe_mainnet_listings_are_discoverable(operator):
    stepped_down = named("medium", example={"note": POISON})
    kept = [named("a"), named("b", option(amount="2000000"), type="mcp")]
    others = [
        TOOL,
        named("bad", description=POISON),
        named("t", TESTNET),
        stepped_down,
        named("w", description="Slander."),
    ]
    operator.sync(*kept, *others, named("gone"))
    for _ in range(2):
        operator.sync(*kept, *others)
    set_withheld(operator.store, [check(others[-1]).id], withheld=True)
    assert operator.row(stepped_down["resource"]).result.decision == "safe"
    assert [json.loads(unpack(row.packed).text) for row in operator.catalog.discoverable(Query()).rows] == kept
    assert operator.catalog.discoverable(Query(kind="mcp", network="base")).total == 1


def test_with_a_network_every_price_is_the_one_on_that_network(operator):
    dear_on_base = named("a", option(amount="5000000"), on_polygon(amount="1000"))
    unpriced_on_base = named("u", option(asset="0x" + "12" * 20), on_polygon(amount="2000"))
    operator.sync(dear_on_base, unpriced_on_base, named("b"), named("t", option(amount="20000"), TESTNET))
    cent = Decimal("0.01")
    cheap = {network: names(operator, network=network, max_price_usd=cent) for network in (None, "base", "polygon")}
    assert cheap == {None: "aub", "base": "b", "polygon": "au"}
    assert names(operator, network="base", price_above_usd=cent) == "at"
    assert (names(operator, network="base", unpriced=True), names(operator, unpriced=True)) == ("u", "")
    assert (names(operator, network="base", sort=Sort.PRICE), names(operator, sort=Sort.PRICE)) == ("btau", "aubt")
    rows = operator.catalog.search(Query(surface="x402", network="base")).rows
    assert [row.price_usd for row in rows] == ["5", None, "0.01", "0.02"]


def test_each_count_of_the_overview_has_a_filter_that_gives_as_many_rows(operator):
    unpriced, tested = named("u", option(asset="0x" + "12" * 20)), named("t", TESTNET, description=POISON)
    operator.sync(named("a", option(amount="2000000")), named("b", description=POISON), named("c"), unpriced, tested)
    record_reading(operator.store, [check(named("c")).id], LiveState.UNREACHABLE, None, None)
    overview = operator.catalog.overview("x402")
    counts = {"decision": overview.decisions, "rule": overview.rules, "network": overview.networks}
    for name, by_value in (counts | {"live_state": overview.live_states}).items():
        assert by_value and {value: len(operator.urls(**{name: value})) for value in by_value} == by_value
    assert (names(operator, unpriced=True), overview.prices[None]) == ("u", 1)
    assert names(operator, price_above_usd=Decimal("0.01"), max_price_usd=Decimal(2)) == "a"
    assert names(operator, rule="testnet-only") == "t"
    for stored in ({}, {"sort": Sort.NAME, "offset": 1}):
        page = operator.catalog.search(Query(surface="x402", **stored))
        counted = operator.catalog.search(Query(surface="x402", per_seller=9, **stored))  # No sum is kept for this.
        assert page == counted


def test_each_list_has_the_age_of_its_own_sources(operator):
    operator.sync(named("a"))
    old = operator.catalog.last_complete_sync("x402")
    operator.after_days(10)
    operator.sync(TOOL, source="tools.json")
    operator.sync(named("b"), source="more.json")
    behind = operator.catalog.behind_each_list(operator.catalog.sources())
    by_surface = {surface: [one.name for one in sources] for surface, sources in behind.items()}
    assert by_surface == {"x402": ["listings.json", "more.json"], "mcp": ["tools.json"]}
    assert operator.catalog.last_complete_sync("x402") == old < operator.catalog.last_complete_sync("mcp")


def test_the_commands_show_the_words_that_changed_and_the_file_of_a_tool(sqlite_catalog_url, tmp_path):
    with Operator(sqlite_catalog_url, tmp_path) as operator:
        for ending in "", POISON:
            operator.sync(TOOL, listing(description="Tides of the north. " * 100 + ending))
        changed, tools = operator.command("changes").out, operator.command("search", "--surface", "mcp").out
    assert f"north. {POISON}  (cause" in changed and "\n    tool-poisoning: " in changed
    assert "in listings.json" in tools


def test_a_row_that_turns_bad_while_its_page_is_read_is_not_handed_out(operator):
    operator.sync(*many(60))
    rows = operator.catalog.discoverable(Query(limit=60)).rows
    next(rows)
    operator.sync(*many(59), listing(resource=f"{URL}/59", description=POISON))
    assert [json.loads(unpack(row.packed).text) for row in rows] == many(59)[1:]


def test_a_query_past_its_time_limit_ends_and_the_connection_serves_on(operator):
    counting = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < {}) SELECT max(x) FROM n"
    with pytest.raises(QueryTimeout, match=r"over 0\.01 seconds"), read_within(operator.store, 0.01) as connection:
        connection.execute(text(counting.format(10**12)))
    with operator.store.read() as connection:
        assert connection.scalar(text(counting.format(300_000))) == 300_000


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_large_sync_leaves_postgresql_with_statistics(operator, monkeypatch):
    monkeypatch.setattr("tollcheck.catalog.sync.pipeline._ROWS_FOR_NEW_STATISTICS", 3)
    operator.sync(*many(3))
    with operator.store.read() as connection:
        assert connection.scalar(text("SELECT reltuples FROM pg_class WHERE oid = 'listing_terms'::regclass")) == 3


def test_prices_of_any_size_sort_as_numbers(operator):
    amounts = ["0", "1", "9", "10", "11", "999999", "1000000", "1000001", "20000000", "9" * 40]
    operator.sync(*(named(amount, option(amount=amount)) for amount in reversed(amounts)))
    assert names(operator, sort=Sort.PRICE) == "".join(amounts)
    limits = {"0": "0", "1e-999999": "0", "0.0000100": "01910", "1e999999": "".join(amounts)}
    assert {usd: names(operator, sort=Sort.PRICE, max_price_usd=Decimal(usd)) for usd in limits} == limits
    assert operator.catalog.discoverable(Query(max_price_usd=Decimal("0.00001"), price_above_usd=Decimal(0))).total == 3


def test_all_of_a_sellers_wallets_can_be_paged_through(operator):
    wallets = [f"0x{number:040}" for number in range(1000, 1030)]
    items = [named(wallet, option(payTo=wallet)) for wallet in wallets]
    operator.sync(*items, named("again", option(payTo=wallets[-1])), listing(option(payTo=wallets[-1])))
    seller = operator.catalog.seller("x.example")
    pages = [operator.catalog.seller_wallets("x.example", offset, 20) for offset in (0, 20, 10**30)]
    assert (seller.wallet_count, seller.wallets, pages[0].total) == (30, pages[0].rows, 30)
    assert [use.address for page in pages for use in page.rows] == [wallets[-1], *wallets[:-1]]
    assert (seller.wallets[0].listings, seller.wallets[0].other_sellers) == (2, ("weather.example",))


def test_a_wallets_sellers_are_counted_as_they_come_and_go(operator):
    def others():
        [use] = operator.catalog.seller("x.example").wallets
        return use.other_seller_count, use.other_sellers

    elsewhere = option(payTo=STRANGER)
    for there, expected in ([None, None], 1), ([None, elsewhere], 1), ([elsewhere] * 2, 0), ([elsewhere, None], 1):
        operator.sync(named("a"), *(listing(one or option(), resource=f"{URL}/{n}") for n, one in enumerate(there)))
        assert others() == (expected, ("weather.example",) * expected)


def test_a_literal_text_is_paged_in_each_order_as_the_whole_list_is(operator):
    operator.sync(named("c", description=POISON), named("B", option(amount="5")), named("d"), named("a", on_polygon()))
    for sort, offset, network in product(Sort, (0, 1, 9), (None, "base")):
        asked = Query(surface="x402", sort=sort, offset=offset, limit=2, network=network)
        assert operator.catalog.search(replace(asked, q="x.example")) == operator.catalog.search(asked)
        assert operator.catalog.search(replace(asked, pay_to=SELLER)) == operator.catalog.search(asked)


def test_totals_by_network_and_feature_follow_a_listings_changes(operator):
    def found(**filters):
        page = operator.catalog.search(Query(surface="x402", network="polygon", **filters))
        assert page.total == len(page.rows)
        return "".join(row.result.name for row in page.rows)

    plain, signed = (named(name, option(), on_polygon()) for name in "ab")
    signed["extensions"]["sign-in-with-x"] = {}
    operator.sync(plain, signed, named("c"))
    assert (found(scheme="exact"), found(extensions=("bazaar", "sign-in-with-x"))) == ("ab", "b")
    assert found(extensions=("bazaar", "exact")) == ""

    plain["extensions"]["sign-in-with-x"] = {}
    operator.sync(plain, named("b", option(), on_polygon(), description=POISON), named("c"))
    assert (found(extensions=("sign-in-with-x",)), found(decision=Decision.REVIEW)) == ("a", "b")


@pytest.mark.parametrize(("sampled", "lookups"), [(400, 9), (1, 9), (1, 0)], ids=["rare", "common", "common and far"])
def test_a_literal_text_follows_edits_whether_few_rows_hold_it_or_many(operator, monkeypatch, sampled, lookups):
    monkeypatch.setattr("tollcheck.catalog.query.selection._SAMPLED_ROWS", sampled)
    monkeypatch.setattr("tollcheck.catalog.query.selection._LOOKUPS_WORTH_A_SCAN", lookups)
    long = "Tides of the northern sea, hour by hour: "
    operator.sync(named("a", description="Zinc."), named("b", description="Zinc."), named("c", description="Zinc."))
    operator.sync(
        named("a", description=f"{long}é/%"),
        named("b", description=f"{long}è/_"),
        named("c", description="Zinc, tid, ide"),
    )
    found = {"z": "c", "ZINC": "c", "tid": "abc", "tide": "ab", "é": "a", "é/%": "a", "/_": "b", long: "ab"}
    found |= {f"{long}É": "a", f"{long}x": "", "e9": "", "\x0f": "", "\x1d": ""}
    assert {q: names(operator, q=q) for q in found} == found
    for q, sort in product(("t", "tides"), Sort):
        expected = [url for url in operator.urls(sort=sort) if url[-1] in names(operator, q=q)]
        page = operator.catalog.search(Query(surface="x402", q=q, sort=sort, network="base", offset=1))
        assert ([row.result.endpoint_url for row in page.rows], page.total) == (expected[1:], len(expected))
