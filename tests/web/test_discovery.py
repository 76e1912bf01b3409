"""`/discovery/resources`, read by the official SDK's client."""

import json

import pytest
from x402.extensions.bazaar import ListDiscoveryResourcesParams, with_bazaar
from x402.http import FacilitatorConfig, HTTPFacilitatorClientSync

from tests.support.command import tollcheck
from tests.support.docs import code_blocks
from tests.support.listings import POISON, URL, listing, many, option, payment_required
from tests.support.site import on_polygon, on_testnet


@pytest.fixture
def discover(site):
    with with_bazaar(HTTPFacilitatorClientSync(FacilitatorConfig(url=site.url))) as client:
        yield lambda **query: client.extensions.bazaar.list_resources(ListDiscoveryResourcesParams(**query))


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


def test_a_filter_is_applied_or_refused(site, discover):
    site.sync([listing(), listing(on_polygon(), resource=f"{URL}#tool", type="mcp")])
    assert [item.resource for item in discover(type="http").items] == [URL]
    assert [item.resource for item in discover(network="eip155:137").items] == [f"{URL}#tool"]
    with pytest.raises(ValueError, match=r"400.*payTo"):
        discover(pay_to=option()["payTo"])


def test_other_shapes_take_the_bazaars(site, discover):
    keyed_by_url = {"url": f"{URL}/2", "accepts": [option(amount=None, maxAmountRequired="1")]}
    site.sync([payment_required(description="From a 402."), keyed_by_url])
    assert [(item.resource, item.type, item.x402_version, item.description) for item in discover().items] == [
        (URL, "http", 2, "From a 402."),
        (f"{URL}/2", "http", 1, None),
    ]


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
