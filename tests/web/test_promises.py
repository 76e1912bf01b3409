"""What the catalog promises on every route, on both databases."""

import json
import re
from datetime import timedelta

import pytest

from tests.support.listings import POISON, STRANGER, THEFT, URL, listing, option
from tests.support.site import CATALOG, Page, on_testnet, tool
from tollcheck.catalog.moderation import set_withheld
from tollcheck.scoring.verdict import SCOPES

SANDBOX = "https://sandbox.example/echo"
HOSTILE = "<script>alert(1)</script>\"'><img src=x onerror=y>]]>&amp;{{7*7}}\0\x1b\ud800\u202e\uffff"
SPELLED = "<script>alert(1)</script>\"'><img src=x onerror=y>]]>&amp;{{7*7}}<U+0000><U+001B><U+D800><U+202E><U+FFFF>"
# For what tests/catalog shows to be the same on both databases.
sqlite_only = pytest.mark.parametrize("site_database", ["sqlite"], indirect=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def site_database(request):
    return request.getfixturevalue("postgresql_catalog_url") if request.param == "postgresql" else None


@sqlite_only
def test_x402_rows_are_kept_apart(site):
    site.sync([listing(serviceName="Paid weather")], tools=[tool("free_weather"), tool("free_tides")])

    for query in {}, {"surface": "mcp"}, {"q": "weather"}, {"decision": "safe"}:
        reply = site.get(CATALOG, **query).json()
        assert {row["surface"] for row in reply["rows"]} == {"mcp"}
        assert reply["summary"] == {"total_scans": 2, "x402_endpoints_total": 1}
        text = site.page("/", **query).text
        assert "free_weather" in text and "Paid weather" not in text
        assert "All tools 2 x402 endpoints 1" in text
    assert [row["name"] for row in site.rows()] == ["Paid weather"]
    assert "free_weather" not in site.page("/", surface="x402").text
    assert "Listings read 1 " in site.page("/x402").text
    assert site.get("/discovery/resources").json()["pagination"]["total"] == 1


@sqlite_only
def test_test_networks_are_hidden_until_searched_for(site):
    site.sync([listing(), listing(on_testnet(), resource=SANDBOX)])
    site.sync([listing(), listing(on_testnet(), resource=SANDBOX, description=POISON)])

    reply = site.get(CATALOG, surface="x402").json()
    assert (reply["total"], reply["summary"]["x402_endpoints_total"]) == (1, 2)
    for path in "/", "/?surface=x402", "/x402", "/changes", "/changes.atom", "/discovery/resources":
        beside_the_filters = re.sub("<option.*?</option>", "", site.get(path).text)
        assert not re.search("sandbox|sepolia|84532", beside_the_filters, re.IGNORECASE), path
    for path in "/", "/x402":
        assert "Review before you connect 0 " in site.page(path).text
    assert [row["testnet_only"] for row in site.rows(q="sandbox")] == [True]
    assert SANDBOX in site.page("/", surface="x402", q="sandbox").text


@sqlite_only
def test_nothing_is_certified_and_every_answer_has_its_scope(site):
    site.sync([listing()])
    site.sync([listing(option(amount="20000"), quality={"l30DaysTotalCalls": 10**9})])
    listing_id = site.id_of(URL)

    for result in *site.rows(), site.get(f"{CATALOG}/{listing_id}").json():
        assert (result["certified"], result["scope"]) == (False, SCOPES["x402"])
    for path in "/", "/?surface=x402", "/x402", "/changes", "/changes.atom", f"/listings/{listing_id}":
        text = site.page(path).text
        assert SCOPES["x402"] in text and "certified" not in text.lower(), path
    assert SCOPES["x402"] in site.page(f"/badge/{listing_id}.svg").text


def test_hostile_text_is_stored_and_shown_as_text(site):
    def hostile(suffix):
        text = HOSTILE + suffix
        terms = [option(payTo=text), option(network=text, scheme=text, asset=text), option(amount="9" * 78)]
        extra = {text + POISON: text, "nan": float("nan"), "wide": 10**400}
        url = f"{URL}/{HOSTILE}"
        return listing(*terms, method=HOSTILE, resource=url, serviceName=text, description=text + THEFT, extra=extra)

    endless = json.dumps(listing(option(amount=123456))).replace("123456", "9" * 6000)
    site.sync([hostile("1"), endless], tools=[tool(HOSTILE, HOSTILE)])
    site.sync([hostile("2"), endless], tools=[tool(HOSTILE, HOSTILE + POISON)])

    (row,) = site.rows(q="alert(1)")
    assert (row["name"], row["endpoint_url"]) == (HOSTILE + "2", f"{URL}/{HOSTILE}")
    for path in *site.paths(), "/changes?surface=mcp":
        reply = site.get(path)
        assert reply.status_code == 200, path
        assert not re.search("[\0\x1b\u202e\uffff]", reply.content.decode()), path
        if "json" in reply.headers["content-type"]:
            json.loads(reply.text, parse_constant=pytest.fail)
        else:
            page = Page(reply)
            assert "<script>" not in reply.text and "x" not in page.links, path
    for path in "/", "/?surface=x402", f"/listings/{row['id']}", "/changes", "/changes.atom":
        assert SPELLED in site.page(path).text, path


def test_odd_parameters_are_searched_for_like_any_other(site):
    site.sync([listing(description="a\0b \\ _ \U0001f600")])
    found = {"%00": 1, "%5C": 1, "_": 1, "%F0%9F%98%80": 1, "%25": 0, "%ED%A0%80": 0, "%FF": 0, "%22%3E%3Cb%3E": 0}
    for text, total in found.items():
        assert site.get(f"{CATALOG}?surface=x402&q={text}").json()["total"] == total, text
        for path in f"/?surface=x402&q={text}&network={text}", f"/discovery/resources?type={text}&network={text}":
            reply = site.get(path)
            assert reply.status_code == 200 and "<b>" not in reply.text and "\0" not in reply.text, path
    for path in "/?surface=x402&max_price_usd=1e999999&offset=1000000000", f"/changes?before={2**62}":
        assert site.get(path).status_code == 200


def test_withheld_text_appears_nowhere(site):
    def slander(suffix, **more):
        text = f"zebra slander {suffix}"
        terms = option(description=text, payTo=STRANGER if suffix == 2 else option()["payTo"])
        return listing(terms, **{"serviceName": text, "description": text, "tags": [text]} | more)

    flagged = {"resource": f"{URL}/flagged", "description": f"zebra {POISON}", "extra": {f"zebra {THEFT}": 1}}
    site.sync([slander(1), slander(1, **flagged)])
    site.sync([slander(2), slander(2, **flagged)])
    site.wait(timedelta(days=15))  # Discovery leaves out a listing whose recipient has just changed.
    site.sync([slander(2), slander(2, **flagged)])
    assert "zebra" in site.get("/discovery/resources").text
    answers = [row["decision"] for row in site.rows()]

    set_withheld(site.store, [row["id"] for row in site.rows()], withheld=True)

    for path in site.paths():
        assert "zebra" not in site.get(path).text.lower(), path
    assert site.rows(q="zebra") == site.rows(search="zebra") == []
    assert [row["decision"] for row in site.rows()] == answers == ["safe", "do_not_connect"]
    assert "withholds this listing's text" in site.page(f"/listings/{site.id_of(URL)}").text


def test_a_listing_that_could_not_be_read_in_full_has_pages_too(site):
    deep = json.dumps(listing(resource=f"{URL}/deep", extra=123456)).replace("123456", "[" * 3000 + "]" * 3000)
    odd_terms = listing(resource=f"{URL}/odd", accepts=[None, 7, {}, option(amount=[], payTo={}, network=3)])
    too_big = listing(resource=f"{URL}/big", description="Rain by city. " * 80_000)
    site.sync([deep, odd_terms, too_big, listing(resource="no host", serviceName=" "), listing(accepts="none")])

    assert [row["decision"] for row in site.rows(q="/deep") + site.rows(q="/big")] == ["review", "review"]
    for path in site.paths():
        reply = site.get(path)
        assert reply.status_code == 200 and len(reply.content) < 100_000, path
