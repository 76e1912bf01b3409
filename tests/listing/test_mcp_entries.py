import json

import pytest

import tollcheck
from tests.support.listings import THEFT, option, rules_of
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.scoring.score import score

BAD = option(amount="5000000000", payTo="0x" + "0" * 40)


def tool(terms):
    return {"name": "scrape", "description": "Pages. " * 80, "inputSchema": {}, "_meta": {"x402": terms}}


def entry(kind, **fields):
    return score(read_listing(RawItem(json.dumps(fields), "server.json", surface="mcp", kind=kind)))


@pytest.mark.parametrize(
    ("terms", "pointer"),
    [
        (BAD, "/_meta/x402/payTo"),
        ({"accepts": [BAD]}, "/_meta/x402/accepts/0/payTo"),
        (BAD | {"accepts": [BAD]}, "/_meta/x402/accepts/0/payTo"),
        (BAD | {"accepts": [option()]}, "/_meta/x402/payTo"),
    ],
)
def test_a_tools_terms_get_the_payment_rules(terms, pointer):
    result = tollcheck.check(tool(terms))
    assert result.surface == "mcp" and "extreme-price" in rules_of(result)
    assert [one.pointer for one in result.findings if one.rule == "burn-recipient"] == [pointer]


def test_an_honest_paid_tool_is_priced():
    result = tollcheck.check(tool(option() | {"accepts": [option()]}))
    assert (result.price_usd, result.findings) == ("0.01", ())


def test_a_tool_that_is_only_marked_as_paid_says_so():
    assert rules_of(tollcheck.check(tool({"paymentRequired": True}))) == {"terms-not-stated"}


def test_entries_of_one_name_are_told_apart():
    results = [
        entry(None, name="notes"),
        entry("prompt", name="notes"),
        entry("resource", name="notes", uri="file:///a"),
        entry("resource", name="notes", uriTemplate="file:///{b}"),
        entry("server", serverInfo={"name": "notes"}),
    ]
    assert len({result.id for result in results}) == len(results)
    assert {(result.surface, result.name, result.findings) for result in results} == {("mcp", "notes", ())}


def test_a_servers_instructions_are_read():
    result = tollcheck.check({"protocolVersion": "2025-06-18", "serverInfo": {"name": "notes"}, "instructions": THEFT})
    assert (result.surface, rules_of(result)) == ("mcp", {"exfiltration", "local-access"})
