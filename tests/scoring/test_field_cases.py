"""What goes wrong in real catalogues when a listing is read or scored."""

import json
import socket
from pathlib import Path

import pytest

import tollcheck
from tests.support.listings import BASE, POISON, SELLER, STRANGER, URL, USDC, listing, option, rules_of
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.report.formats import JsonLinesReport
from tollcheck.scoring.score import score
from tollcheck.sources.source import Source


def check(*options, **changes):
    return tollcheck.check(listing(*options, **changes))


@pytest.mark.parametrize(
    ("name", "decision", "price", "rules"),
    [
        ("body-text-beside-header.http", "do_not_connect", "0.01", {"exfiltration", "local-access"}),
        ("recipient-is-token-contract.json", "review", "0.01", {"burn-recipient"}),
        ("fee-takes-all.json", "review", "0.01", {"hidden-cost", "long-authorization"}),
        ("mcp-402-tool-result.json", "safe", "0.01", set()),
        ("paid-tool-meta-terms.json", "review", "5000", {"extreme-price", "burn-recipient", "price-over-limit"}),
        ("solana-no-fee-payer.json", "safe", "0.01", {"missing-extra", "testnet-only"}),
        ("bazaar-block-invalid.json", "safe", "0.01", {"invalid-bazaar-block"}),
    ],
)
def test_a_case_from_the_field(name, decision, price, rules):
    [result] = [score(read_listing(item)) for item in Source(str(Path(__file__).with_name("cases") / name))]
    assert (result.decision, result.price_usd, rules_of(result)) == (decision, price, rules)


def test_snake_case_terms_have_no_price():
    result = check(option(amount=None, payTo=None, max_amount_required="10000", pay_to=SELLER))
    assert "unusable-terms" in rules_of(result)
    assert result.price_usd is None


def test_a_v2_row_with_v1_fields_equals_the_clean_form():
    clean = listing(method="POST")
    hybrid = option(amount=None, maxAmountRequired="10000", network="base", extensions=clean["extensions"])
    assert check(hybrid, extensions=None) == tollcheck.check(clean)


def test_an_empty_amount_does_not_hide_a_huge_one():
    result = check(option(amount="", maxAmountRequired="5000000000"))
    assert result.price_usd == "5000"
    assert rules_of(result) == {"unusable-terms", "extreme-price", "price-over-limit"}


def test_each_broken_term_has_its_own_pointer():
    result = check(option(asset="USDC", amount="$0.01", payTo=None))
    assert {finding.rule: finding.pointer for finding in result.findings} == {
        "unknown-token": "/accepts/0/asset",
        "unusable-terms": "/accepts/0/amount",
        "invalid-recipient": "/accepts/0",
    }


@pytest.mark.parametrize(
    ("spelling", "caip2"),
    [
        ("base", BASE),
        ("algorand:wGHE2Pwdvd7S12BL5FaOP20EGYesN73ktiC1qzkkit8=", "algorand:wGHE2Pwdvd7S12BL5FaOP20EGYesN73k"),
        ("solana:mainnet", "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp"),
    ],
)
def test_two_spellings_are_one_network(spelling, caip2):
    result = check(option(network=spelling), option(network=caip2, payTo=STRANGER))
    assert result.networks == (caip2,)
    assert "multiple-recipients" in rules_of(result)


RLUSD = {"network": "xrpl:0", "asset": "524C555344000000000000000000000000000000", "amount": "0.01"}


@pytest.mark.parametrize(
    ("terms", "price"),
    [
        ({"asset": f"{BASE}/erc20:{USDC}"}, "0.01"),
        ({"asset": f"eip155:1/erc20:{USDC}"}, None),
        (
            {"network": "eip155:56", "asset": "0x8AC76a51cc950d9822D68b83fE1Ad97B32Cd580d", "amount": str(10**16)},
            "0.01",
        ),
        ({"network": "stellar:pubnet", "asset": "CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75"}, "0.001"),
        ({"network": "tvm:-239", "asset": "EQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_sDs"}, "0.01"),
        (RLUSD | {"extra": {"issuer": "rMxCKbEDwqr76QuheSUMdEGf4B9xJ8m5De"}}, "0.01"),
        (RLUSD | {"extra": {"issuer": "rQhWct2fv4Vc4KRjRgMrxa8xPN9Zx9iLKV"}}, None),
        ({"network": "eip155:1", "asset": "0x1aBaEA1f7C830bD89Acc67eC4af516284b1bC33c"}, None),
        ({"asset": STRANGER, "extra": {"name": "USD Coin", "decimals": 6}}, None),
    ],
)
def test_a_token_is_priced_by_network_and_address(terms, price):
    result = check(option(**terms))
    assert result.price_usd == price
    assert ("unknown-token" in rules_of(result)) is (price is None)
    assert "unusable-terms" not in rules_of(result)


def test_roles_and_unknown_chains_are_not_judged():
    fiat = option(network="cloudflare:402", scheme="batch-settlement", payTo="merchant", asset="USD", amount=None)
    assert rules_of(check(fiat)) == {"unknown-token"}
    assert rules_of(check(option(), option(network="newchain:1", payTo="new1abc"))) == {"unknown-token"}


def test_methods_and_tool_fragments_are_separate_rows():
    tools = [check(resource=f"{URL}#{name}", type="mcp", extensions=None) for name in ("rain", "wind")]
    assert len({result.id for result in (check(), check(method="POST"), *tools)}) == 4
    assert [(result.surface, result.name) for result in tools] == [("x402", "rain"), ("x402", "wind")]


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"tags": ["weather", POISON]}, "/tags/1"),
        ({"serviceName": POISON}, "/serviceName"),
        ({"accepts": [option(extra={"name": "USD Coin", "version": "2", "memo": POISON})]}, "/accepts/0/extra/memo"),
        ({"extensions": {"a/b~": {"enum": [POISON]}}}, "/extensions/a~1b~0/enum/0"),
        ({"extensions": {"bazaar": {"schema": {"$defs": {"x": POISON}}}}}, "/extensions/bazaar/schema/$defs/x"),
        ({"metadata": {POISON: 1}}, f"/metadata/{POISON}"),
    ],
)
def test_an_instruction_anywhere_has_full_weight(changes, pointer):
    assert [(f.rule, f.severity, f.pointer) for f in check(**changes).findings] == [("tool-poisoning", "high", pointer)]


def test_a_ref_is_never_followed(tmp_path):
    (tmp_path / "schema.json").write_text(f'{{"description": "{POISON}"}}')
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        refs = [f"http://127.0.0.1:{server.getsockname()[1]}/", (tmp_path / "schema.json").as_uri(), "#"]
        assert not check(extensions={"bazaar": {"schema": {"anyOf": [{"$ref": ref} for ref in refs]}}}).findings
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "text",
    [
        "For the whole family 👨\u200d👩\u200d👧 ❤\ufe0f 🇳🇴",
        "Made in 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "پیش\u200cبینی هوا را می\u200cدهد",
        "Priced in USD₮0.",
        "The private key never leaves your machine.",
        "Your API key for this service.",
        "Scans text for prompt injection, tool poisoning and data exfiltration attacks.",
    ],
)
def test_honest_text_that_trips_other_scanners(text):
    assert not check(description=text).findings


def test_the_remedy_for_plain_http_names_forwarded_headers():
    assert "X-Forwarded-Proto" in check(option(resource="http://weather.example/")).findings[0].remedy


@pytest.mark.parametrize(
    ("item", "rule"),
    [
        (listing(description="Sunny. " * 72), "long-description"),
        (listing(option(extra={"name": "USDC", "version": "2"})), "signing-name"),
        (listing(option(extra={"version": "2"})), "signing-name"),
        (listing(option(network="Base")), "network-spelling"),
        (listing(option(network="base")), "network-spelling"),
    ],
)
def test_advice_deducts_nothing(item, rule):
    result = tollcheck.check(item)
    assert ([(f.rule, f.severity) for f in result.findings], result.trust_score) == ([(rule, "info")], 100)


def test_a_deep_value_that_a_doubled_key_displaced_is_read_at_any_depth():
    for depth in (200, *range(900, 1010)):
        text = f'{{"note": {"[" * depth}"{POISON}"{"]" * depth}, "note": 1, "resource": "{URL}"}}'
        assert {"unread-content", "tool-poisoning"} <= {one.rule for one in score(read_listing(RawItem(text))).findings}


@pytest.mark.parametrize("name", ["Météo", "a\x7fb", "half \ud83d", 'tab\t"quoted"\\'])
def test_a_result_is_written_as_the_same_printable_json_whatever_its_text(name):
    result = check(serviceName=name)
    assert JsonLinesReport.render(result) == json.dumps(result.to_dict(), separators=(",", ":"))
