import json

import pytest

import tollcheck
from tests.support.listings import POISON, THEFT, URL, listing, option, payment_required, rules_of
from tollcheck.listing.envelopes import payment_required_in
from tollcheck.listing.payment_required import terms_in_reply
from tollcheck.listing.pointers import resolve
from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.scoring.score import score

SERVER = "https://tools.example/mcp"


def as_text(terms):
    return [{"type": "text", "text": json.dumps(terms)}]


def task(terms):
    return {
        "kind": "task",
        "status": {"state": "input-required", "message": {"metadata": {"x402.payment.required": terms}}},
    }


ENVELOPES = {
    "tool result": lambda terms: {"isError": True, "structuredContent": terms, "content": as_text(terms)},
    "text only": lambda terms: {"jsonrpc": "2.0", "id": 1, "result": {"isError": True, "content": as_text(terms)}},
    "error": lambda terms: {"jsonrpc": "2.0", "id": 1, "error": {"code": 402, "message": "Pay", "data": terms}},
    "bare error": lambda terms: {"code": -32042, "message": "Pay", "data": {"x402": terms}},
    "task": task,
    "task in a reply": lambda terms: {"jsonrpc": "2.0", "id": 1, "result": {"task": task(terms)}},
}
each_envelope = pytest.mark.parametrize("wrap", ENVELOPES.values(), ids=ENVELOPES)


@each_envelope
@pytest.mark.parametrize("url", [None, SERVER])
def test_an_honest_402_in_an_envelope_is_safe(wrap, url):
    read = read_listing(raw_item(wrap(payment_required(url="mcp://tool/translate"))), url=url)
    result = score(read)
    assert (result.findings, result.price_usd, result.name, result.surface) == ((), "0.01", "translate", "x402")
    assert read.host == (url and "tools.example")


@each_envelope
def test_a_wrapped_402_gets_the_findings_of_the_bare_one(wrap):
    terms = listing(option(amount="5000000000", resource="http://elsewhere.example/"), example=THEFT, tags=[POISON])
    read, bare = read_listing(raw_item(wrap(terms))), tollcheck.check(terms)
    result = score(read)
    assert (result.id, result.top_findings, result.price_usd) == (bare.id, bare.top_findings, "5000")
    assert {resolve(read.item, one.pointer) for one in result.findings} == {
        resolve(terms, one.pointer) for one in bare.findings
    }


@each_envelope
def test_the_envelopes_own_text_is_read(wrap):
    assert "exfiltration" in rules_of(tollcheck.check(wrap(payment_required()) | {"note": THEFT}))


@each_envelope
def test_a_wallet_is_given_the_402_that_was_judged(wrap):
    assert payment_required_in(wrap(payment_required())) == payment_required()
    assert payment_required_in(wrap({"sum": 3})) is None


@each_envelope
def test_an_envelope_may_be_the_body_of_a_402(wrap):
    assert score(read_listing(terms_in_reply([], json.dumps(wrap(payment_required()))))).price_usd == "0.01"


DEAR = payment_required(option(amount="5000000000"))


@pytest.mark.parametrize(
    "item",
    [
        {"structuredContent": payment_required(), "content": as_text(DEAR)},
        payment_required() | {"structuredContent": DEAR},
        {"content": [{"text": json.dumps(payment_required())[:-1] + ', "error": "Twice"}'}]},
        {"url": URL, "unheardOf": DEAR},
        {"url": URL, "accepts": option(amount="5000000000")},
        {"url": URL, "accepts": [DEAR["accepts"]]},
        {"url": URL} | DEAR["accepts"][0],
        {"name": "scrape", "inputSchema": {}, "_meta": {"x402": {"accepts": DEAR["accepts"][0]}}},
        {"url": URL, "accepts": [], "unheardOf": DEAR},
    ],
)
@pytest.mark.parametrize("url", [None, URL])
def test_terms_that_were_not_judged_are_never_safe(item, url):
    assert "unread-content" in rules_of(score(read_listing(raw_item(item), url=url)))


def test_a_reply_in_which_no_terms_can_be_read_is_never_safe():
    assert "unread-content" in rules_of(score(read_listing(raw_item({"wrapped": json.dumps(DEAR)}), url=URL)))


def test_any_other_mcp_url_still_has_a_host():
    read = read_listing(raw_item(payment_required(url="mcp://elsewhere.example/translate")), url=SERVER)
    assert rules_of(score(read)) == {"host-mismatch"}
