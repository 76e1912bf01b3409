"""`/discovery/resources`, read by the official SDK's client."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from x402.extensions.bazaar import ListDiscoveryResourcesParams, SearchDiscoveryResourcesParams, with_bazaar
from x402.http import FacilitatorConfig, HTTPFacilitatorClientSync

from tests.support.command import tollcheck
from tests.support.docs import code_blocks
from tests.support.listings import POISON, SELLER, STRANGER, URL, listing, many, option, payment_required
from tests.support.site import on_polygon, on_testnet
from tollcheck.web.api import schemas

TYPESCRIPT = Path(__file__).parent / "typescript"
TOOL_URL = f"{URL}#tool"
FILTERED = [listing(), listing(on_polygon(payTo=STRANGER, scheme="upto"), resource=TOOL_URL, type="mcp")]
FILTERED[1]["extensions"]["sign-in-with-x"] = {}
FILTERS = [
    ({}, [URL, TOOL_URL]),
    ({"type": "http"}, [URL]),
    ({"network": "eip155:137"}, [TOOL_URL]),
    ({"pay_to": SELLER.upper()}, [URL]),
    ({"pay_to": "nobody"}, []),
    ({"scheme": "upto"}, [TOOL_URL]),
    ({"extensions": "bazaar"}, [URL, TOOL_URL]),
    ({"extensions": "bazaar,sign-in-with-x"}, [TOOL_URL]),
    ({"scheme": "exact", "network": "polygon"}, []),
]
LARGE = [
    listing(resource=f"https://large.example/{n}", description="Maps.", example=["A city of the north."] * 20_000)
    for n in range(11)
]


@pytest.fixture
def bazaar(site):
    with with_bazaar(HTTPFacilitatorClientSync(FacilitatorConfig(url=site.url))) as client:
        yield client.extensions.bazaar


@pytest.fixture
def discover(bazaar):
    return lambda **query: bazaar.list_resources(ListDiscoveryResourcesParams(**query))


@pytest.fixture
def search(bazaar):
    return lambda words, **query: bazaar.search(SearchDiscoveryResourcesParams(words, **query))


def test_only_safe_mainnet_listings_with_clean_text_are_served(site, discover):
    left_out = [
        listing(resource=f"{URL}/poisoned", description=POISON),
        listing(resource=f"{URL}/safe-with-a-poisoned-example", example={"note": POISON}),
        listing(resource="http://plain.example/"),
        listing(on_testnet(), resource=f"{URL}/test"),
    ]
    kept = [listing(), listing(option(amount="2000000"), resource=f"{URL}/dear")]
    site.sync([*kept, *left_out, listing(resource=f"{URL}/delisted")])
    site.sync(kept + left_out)
    site.sync(kept + left_out)

    assert [row["decision"] for row in site.rows(q="poisoned-example")] == ["safe"]
    assert site.get("/discovery/resources").json()["items"] == kept
    found = discover()
    assert [(item.resource, item.accepts) for item in found.items] == [
        (one["resource"], one["accepts"]) for one in kept
    ]


def test_paging_reaches_each_row_once(site, discover):
    items = many(7)
    site.sync(items)
    pages = [discover(limit=3, offset=offset) for offset in (0, 3, 6, 9)]
    assert [item.resource for page in pages for item in page.items] == [item["resource"] for item in items]
    assert [vars(page.pagination) for page in pages] == [{"limit": 3, "offset": n, "total": 7} for n in (0, 3, 6, 9)]
    assert discover(limit=5000).pagination.limit == 1000


def test_every_filter_of_the_client_is_applied_to_lists_and_searches(site, discover, search):
    site.sync(FILTERED)
    for filters, expected in FILTERS:
        assert [item.resource for item in discover(**filters).items] == expected, filters
        assert sorted(item.resource for item in search("weather", **filters).resources) == expected, filters
    assert site.get("/discovery/search", query="weather", maxUsdPrice="0.001").json()["resources"] == []
    assert site.get("/discovery/search", query="weather", asset="0x1").json()["parameter"] == "asset"


def test_what_cannot_be_paid_is_left_out(site, discover, search):
    broken = [option(payTo=""), option(payTo="0x12"), option(amount="lots"), option(payTo="0x" + "00" * 20)]
    broken.append(option(amount="1478000000"))
    unpayable = [listing(one, resource=f"{URL}/{n}") for n, one in enumerate(broken)]
    unpayable.append(listing(option(payTo=""), on_testnet(), resource=f"{URL}/only-the-test-network-works"))
    one_way_works = listing(option(payTo=""), on_polygon())
    site.sync([*unpayable, listing(resource=f"{URL}/hijacked"), one_way_works])
    site.sync([*unpayable, listing(option(payTo=STRANGER), resource=f"{URL}/hijacked"), one_way_works])
    assert [item.resource for item in discover().items] == [URL]
    assert [item.resource for item in search("weather").resources] == [URL]


def test_an_impostor_is_left_out_even_where_it_is_safe(site, discover):
    genuine = listing(option(payTo="0xabcd" + "1" * 32 + "9876"), serviceName="Weather Now")
    same_ends = listing(option(payTo="0xabcd" + "2" * 32 + "9876"), resource="https://tides.example/")
    same_name = listing(option(payTo=STRANGER), resource="https://weathr.example/", serviceName="Weather Now")
    site.sync([genuine])
    site.sync([genuine, same_ends, same_name])
    assert [row["decision"] for row in site.rows()] == ["safe"] * 3
    assert [item.resource for item in discover().items] == [URL]


def test_a_search_shows_a_few_of_each_seller_and_leads_to_the_rest(site, search):
    others = [listing(resource=f"https://other{n}.example/") for n in range(3)]
    site.sync([*many(8), *others, listing(resource="https://bad.example/", description=f"Weather. {POISON}")])
    first = search("weather forecasts", limit=4)
    second = search("weather forecasts", limit=4, cursor=first.pagination.cursor)
    hosts = Counter(item.resource.split("/")[2] for page in (first, second) for item in page.resources)
    assert hosts == {"weather.example": 3, "other0.example": 1, "other1.example": 1, "other2.example": 1}
    assert (first.partial_results, second.pagination.cursor) == (True, None)

    (more,) = site.get("/discovery/search", query="weather", extensions="bazaar").json()["moreFromSellers"]
    assert (more["seller"], more["matches"]) == ("weather.example", 5)
    rest = site.client.get(more["url"]).json()
    assert (rest["resources"], rest["partialResults"]) == (many(8), False)
    schemas.DiscoveryMatches.model_validate(rest)


def test_a_page_is_shortened_only_past_4_mib_and_paging_still_reaches_every_row(site):
    site.sync(LARGE)
    pages, offset = [], 0
    while offset < len(LARGE):
        pages.append(site.get("/discovery/resources", limit=1000, offset=offset))
        offset += pages[-1].json()["pagination"]["limit"]
    assert [item for page in pages for item in page.json()["items"]] == LARGE
    assert [page.json()["pagination"]["limit"] for page in pages] == [len(pages[0].json()["items"]), 1000]
    assert (4 << 20) - len(json.dumps(LARGE[-1])) - 300 < len(pages[0].content) <= 4 << 20


@pytest.mark.skipif(
    not (TYPESCRIPT / "node_modules/@x402/extensions").is_dir() and os.environ.get("CI") != "true",
    reason="it needs Node, and `npm install` in tests/web/typescript",
)
def test_the_official_typescript_client_lists_filters_and_searches(site):
    site.sync([*FILTERED, *LARGE])
    calls = [["search", {"query": "weather"} | _in_camel_case(filters)] for filters, _ in FILTERS]
    calls += [["listResources", {"payTo": STRANGER, "scheme": "upto", "extensions": "sign-in-with-x"}]]
    run = subprocess.run(
        ["node", "discover.mjs", site.url, json.dumps(calls)], cwd=TYPESCRIPT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    *answers, everything = json.loads(run.stdout)
    assert list(map(sorted, answers)) == [*(expected for _, expected in FILTERS), [TOOL_URL]]
    assert everything == [item["resource"] for item in FILTERED + LARGE]


def _in_camel_case(filters):
    return {name.replace("_to", "To"): value for name, value in filters.items()}


def test_other_shapes_take_the_bazaars(site, discover):
    keyed_by_url = {"url": f"{URL}/2", "accepts": [option(amount=None, maxAmountRequired="1")]}
    in_an_error = {"jsonrpc": "2.0", "id": 1, "error": {"code": 402, "data": payment_required(url=f"{URL}/3")}}
    site.sync([payment_required(description="From a 402."), keyed_by_url, in_an_error])
    assert [(item.resource, item.type, item.x402_version, item.description) for item in discover().items] == [
        (URL, "http", 2, "From a 402."),
        (f"{URL}/2", "http", 1, None),
        (f"{URL}/3", "http", 2, "Weather forecast for a city."),
    ]
    assert all(item.accepts for item in discover().items)


def test_one_listing_cannot_spoil_the_page_for_a_strict_parser(site):
    odd = json.dumps(listing(example={"nan": float("nan"), "endless": 123456, "half": "\ud83d"}))
    site.sync([odd.replace("123456", "9" * 6000)])
    (item,) = site.get("/discovery/resources").json()["items"]
    assert item["extensions"]["bazaar"]["info"]["output"]["example"] == {"nan": None, "endless": None, "half": "\ufffd"}


def test_the_manuals_example_runs(site, capsys):
    site.sync([listing()])
    (example,) = code_blocks("docs/api.md", "python")
    exec(example.replace("http://127.0.0.1:8402", site.url, 1), {})
    assert capsys.readouterr().out == f"{URL}\n"


def test_it_is_a_source_for_tollcheck_itself(site):
    site.sync(many(3))
    run = tollcheck("check", "--format", "jsonl", f"{site.url}/discovery/resources")
    assert (run.code, len(run.results)) == (0, 3)


def test_both_routes_keep_to_max_usd_price_and_refuse_what_they_cannot_filter(site):
    site.sync([listing(), listing(option(amount="500000"), resource=f"{URL}/dear")])
    for path, name in ("/discovery/resources", "items"), ("/discovery/search", "resources"):
        assert [item["resource"] for item in site.get(path, maxUsdPrice="0.01").json()[name]] == [URL]
        assert site.get(path, tags="weather").json()["parameter"] == "tags"
        assert site.get(path, extensions=",".join(map(str, range(33)))).json()["parameter"] == "extensions"
