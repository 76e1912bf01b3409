"""Lists, filters, search and counts."""

import json
from decimal import Decimal

from tests.support.listings import POISON, THEFT, URL, listing, many, option
from tollcheck import check
from tollcheck.catalog.moderation import set_withheld
from tollcheck.catalog.records import Query, SeverityFilter, Sort
from tollcheck.result import Decision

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
    assert (names(operator), names(operator, q="weather"), names(operator, network="base-sepolia")) == ("a", "at", "")
    x402, mcp = map(operator.catalog.overview, ("x402", "mcp"))
    assert (x402.read, x402.listed, mcp.read) == (2, 1, 1)
    assert (x402.decisions[Decision.SAFE], x402.networks, x402.prices) == (1, {"eip155:8453": 1}, {Decimal("0.01"): 1})
    assert [row["certified"] for row in operator.contents()] == [False] * 3


def test_filters_and_sorts(operator):
    unpriced = option(network="polygon", asset="0x" + "12" * 20)
    operator.sync(named("c", description=POISON), named("B", unpriced), named("d", description=THEFT), named("a"))
    assert [names(operator, sort=sort) for sort in Sort] == ["cBda", "dcBa", "Bacd", "aBcd"]
    assert [names(operator, decision=decision) for decision in Decision] == ["Ba", "c", "d"]
    assert [names(operator, severity=severity) for severity in SeverityFilter] == ["d", "c", "Ba"]
    assert names(operator, network="polygon") == names(operator, network="eip155:137") == "B"
    assert names(operator, max_price_usd=Decimal("0.01"), decision=Decision.SAFE) == "a"


def test_pages_never_overlap_and_follow_a_sync(operator):
    operator.sync(*many(7))
    for sort in Sort:
        pages = [operator.urls(sort=sort, limit=3, offset=offset) for offset in (0, 3, 6, 10**30)]
        assert [url for page in pages for url in page] == [item["resource"] for item in many(7)]
    version = operator.catalog.version()
    operator.sync(*many(6), listing(resource=f"{URL}/6", description=POISON), named("a"))
    assert operator.urls(sort=Sort.SCORE_ASC)[0] == f"{URL}/6"
    assert operator.urls(sort=Sort.NAME)[0] == "https://x.example/a"
    assert operator.catalog.version() != version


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
    others = [TOOL, named("bad", description=POISON), named("t", TESTNET), stepped_down, named("withheld")]
    operator.sync(*kept, *others, named("gone"))
    for _ in range(2):
        operator.sync(*kept, *others)
    set_withheld(operator.store, [check(others[-1]).id], withheld=True)
    assert operator.row(stepped_down["resource"]).result.decision == "safe"
    assert list(map(json.loads, operator.catalog.discoverable(offset=0, limit=10).rows)) == kept
    assert operator.catalog.discoverable(offset=0, limit=10, kind="mcp", network="base").total == 1
