import pytest

import tollcheck
from tests.support.listings import BASE, SELLER, STRANGER, URL, USDC, listing, option, rules_of
from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.rules.own_check import Expectation, ExpectationRule
from tollcheck.rules.registry import run_rules

CHECKSUMMED = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
SOLANA = "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp"
SOLANA_USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
SOLANA_SELLER = "4vJ9JU1bJJE96FWSJKvHsmmFADCg4gpZQff4P3bkLKi"
ON_SOLANA = option(network=SOLANA, asset=SOLANA_USDC, payTo=SOLANA_SELLER, extra={"feePayer": SOLANA_SELLER})
ON_SEPOLIA = {
    "network": "eip155:84532",
    "asset": "0x036CbD53842c5426634e7929541eC2318f3dCF7e",
    "extra": {"name": "USDC", "version": "2"},
}
ON_POLYGON = {"network": "eip155:137", "asset": "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"}


def check(*options, **changes):
    return tollcheck.check(listing(*options, **changes))


def test_a_clean_listing_has_no_finding():
    result = check()
    assert (result.trust_score, result.decision, result.findings) == (100, "safe", ())
    assert (result.price_usd, result.networks, result.pay_to) == ("0.01", (BASE,), (SELLER,))


@pytest.mark.parametrize("url", ["http://weather.example/", "HTTP://weather.example/", " ht\ttp://weather.example/"])
def test_plain_http_in_the_listing_or_in_an_option(url):
    assert rules_of(check(resource=url)) == {"plain-http"}
    assert [f.pointer for f in check(option(resource=url)).findings] == ["/accepts/0/resource"]


@pytest.mark.parametrize(
    ("paid_for", "differs"),
    [
        ("https://WEATHER.example.:8443/other", False),
        ("/v1/forecast", False),
        ("https://api.weather.example/", True),
        ("https://weather.example@thief.example/", True),
        ("https://thief.example\\@weather.example/", True),
        ("//thief.example/", True),
        ("https://wеather.example/", True),
        ({"url": "https://thief.example/"}, True),
    ],
)
def test_hosts_are_compared_as_a_client_reads_them(paid_for, differs):
    assert ("host-mismatch" in rules_of(check(option(resource=paid_for)))) is differs


def test_an_international_host_equals_its_ascii_form():
    assert not check(option(resource="https://xn--bcher-kva.example/"), resource="https://bücher.example/").findings


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ([option(), option(payTo=STRANGER)], {"multiple-recipients"}),
        ([option(), option(payTo="nobody")], {"multiple-recipients", "invalid-recipient"}),
        ([option(payTo=CHECKSUMMED), option(payTo=CHECKSUMMED.lower())], set()),
        ([option(), option(payTo=STRANGER, **ON_POLYGON)], {"recipient-per-network"}),
        ([option(), option(**ON_POLYGON)], set()),
        ([option(), ON_SOLANA], set()),
        ([option(payTo="0x" + "0" * 40)], {"burn-recipient"}),
        ([ON_SOLANA | {"payTo": "1nc1nerator" + "1" * 32}], {"burn-recipient"}),
        ([option(payTo=SOLANA_SELLER)], {"invalid-recipient"}),
        ([option(payTo=SELLER + "\n")], {"invalid-recipient"}),
        ([option(payTo=7)], {"invalid-recipient"}),
        ([option(payTo="merchant")], {"invalid-recipient"}),
        ([option(payTo="merchant", scheme="deferred")], set()),
        ([option(recipient=SELLER, currency=USDC.lower())], set()),
        ([option(currency="USDC")], set()),
        ([option(recipient=STRANGER)], {"unusable-terms"}),
        ([option(currency=STRANGER)], {"unusable-terms"}),
    ],
)
def test_recipients(options, rules):
    assert rules_of(check(*options)) == rules


@pytest.mark.parametrize(
    ("network", "valid", "invalid"),
    [
        (BASE, USDC, USDC.replace("fCD", "FCD")),
        (BASE, "0x" + USDC[2:].upper(), USDC[:-1]),
        (SOLANA, SOLANA_USDC, SOLANA_USDC[:-4]),
        ("stellar:pubnet", "CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75", None),
        ("algorand:wGHE2Pwdvd7S12BL5FaOP20EGYesN73k", "A" * 52 + "Y5HFKQ", None),
        ("xrpl:0", "rMxCKbEDwqr76QuheSUMdEGf4B9xJ8m5De", None),
        ("tron:728126428", "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t", None),
        ("tvm:-239", "EQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_sDs", None),
        ("tvm:-239", "0:" + "ab" * 32, "0:abab"),
        ("cardano:mainnet", "addr1vx2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzers66hrl8", None),
        ("aptos:1", "0x" + "ab" * 32, SELLER),
        ("sui:mainnet", "0x" + "ab" * 32, SELLER),
        ("hedera:mainnet", "0.0.1234", "0.1234"),
        ("near:mainnet", "shop.near", "shop..near"),
        ("keeta:21378", "keeta_abc", "abc"),
        ("ccd:9dd9ca4d19e9393877d2c44b70f89acb", "3" * 50, "0" * 50),
    ],
)
def test_each_family_has_its_own_address_check(network, valid, invalid):
    one_character_off = valid[:20] + "7" + valid[21:]
    assert "invalid-recipient" not in rules_of(check(option(network=network, payTo=valid)))
    assert "invalid-recipient" in rules_of(check(option(network=network, payTo=invalid or one_character_off)))


@pytest.mark.parametrize(
    ("options", "price", "rules"),
    [
        ([option(amount="1000000")], "1", set()),
        ([option(amount="1000001")], "1.000001", {"price-over-limit"}),
        ([option(amount="0")], "0", set()),
        ([option(amount=10000)], "0.01", set()),
        ([option(amount="999999999")], "999.999999", {"price-over-limit"}),
        ([option(amount="1000000000"), option()], "0.01", {"extreme-price", "expensive-option"}),
        ([option(amount="9" * 78)], "9" * 72 + ".999999", {"extreme-price", "price-over-limit"}),
        ([option(amount="5000000"), option(amount="1", **ON_SEPOLIA)], "5", {"price-over-limit"}),
        ([option(amount="5000000000", **ON_SEPOLIA)], "5000", {"price-over-limit", "testnet-only"}),
        ([option(**ON_SEPOLIA), option(network="eip155:424242")], None, {"unknown-token"}),
        ([option(maxAmountRequired="2000000")], "2", {"unusable-terms", "price-over-limit"}),
        ([option(maxAmountRequired="010000")], "0.01", set()),
    ],
)
def test_prices_are_exact(options, price, rules):
    result = check(*options)
    assert (result.price_usd, rules_of(result)) == (price, rules)


@pytest.mark.parametrize(
    "amount", ["", "-1", "1e6", "0.01", " 1", "١٢", "1\n", "9" * 6000, -1, 1.5, True, [], {}, None]
)
def test_a_malformed_amount_has_no_price(amount):
    result = check(option(amount=amount))
    assert (result.price_usd, rules_of(result)) == (None, {"unusable-terms"})


@pytest.mark.parametrize("accepts", [None, [], "exact", {}, [7]])
def test_a_listing_needs_a_payment_option(accepts):
    assert rules_of(check(accepts=accepts)) == {"unusable-terms"}


@pytest.mark.parametrize("resource", [None, "", 7, "/v1/forecast", "javascript:alert(1)", "https://"])
def test_a_listing_without_a_url_is_never_safe(resource):
    result = check(resource=resource)
    assert (result.decision, rules_of(result)) == ("review", {"unread-content"})


def test_identity_is_method_url_and_tool_name_alone():
    assert check().id == check(option(amount="5"), description="Other", serviceName="Other", method="get").id
    # Catalogs, baselines and badges hold ids, so this one may never change.
    assert check().id == "9f14480e5e8ff7a251bea794cc4c50f7"
    assert len({check().id, check(method="POST").id, check(resource=URL + "#a").id, check(toolName="a").id}) == 4


def test_the_name_falls_back_from_service_to_tool_to_url():
    assert check(serviceName="Sky", toolName="forecast").name == "Sky"
    assert check(toolName="forecast").name == "forecast"
    assert check(resource="https://Weather.example:8443/v1/forecast?x=1").name == "weather.example/v1/forecast"


@pytest.mark.parametrize(
    ("host", "is_temporary"),
    [
        ("A1B2.Ngrok-Free.app.", True),
        ("four-odd-words.trycloudflare.com:8443", True),
        ("deploy-preview-12--shop.netlify.app", True),
        ("shop-k3j2h1g0f-ann.vercel.app", True),
        ("shop-pr-7.onrender.com", True),
        ("shop.netlify.app", False),
        ("my-x402proxy-api.vercel.app", False),
        ("notngrok.app", False),
        ("ngrok.app.shop.example", False),
    ],
)
def test_a_temporary_host_is_noted_and_costs_nothing(host, is_temporary):
    result = check(resource=f"https://{host}/v1")
    assert (rules_of(result), result.trust_score) == ({"temporary-host"} if is_temporary else set(), 100)


@pytest.mark.parametrize(
    ("own", "pointers"),
    [
        ([CHECKSUMMED.lower(), SOLANA_SELLER], []),
        ([], []),
        ([CHECKSUMMED, SOLANA_SELLER.lower()], ["/accepts/1/payTo"]),
        ([STRANGER, SOLANA_SELLER], ["/accepts/0/payTo"]),
    ],
)
def test_a_recipient_that_the_seller_does_not_expect(own, pointers):
    read = read_listing(raw_item(listing(option(payTo=CHECKSUMMED), ON_SOLANA)))
    assert [one.pointer for one in run_rules(ExpectationRule, Expectation(read, own))] == pointers


@pytest.mark.parametrize(
    ("options", "pointers"),
    [
        ([option(amount="990000"), option(amount="1000")], ["/accepts/0/amount"]),
        ([option(amount="1000"), option(amount="10001", **ON_POLYGON)], ["/accepts/1/amount"]),
        ([option(amount="1000"), option(amount="10000")], []),
        ([option(amount="990000"), option(amount="1000", **ON_SEPOLIA)], []),
        ([option(amount="1000"), option(amount="990000", **ON_SEPOLIA)], []),
    ],
)
def test_an_option_that_costs_over_ten_times_the_cheapest(options, pointers):
    assert [found.pointer for found in check(*options).findings if found.rule == "expensive-option"] == pointers


@pytest.mark.parametrize(("deposit", "is_extreme"), [("1000000000", True), ("999999999", False)])
def test_an_extreme_deposit(deposit, is_extreme):
    terms = option(scheme="batch-settlement", extra=option()["extra"] | {"minDeposit": deposit})
    assert ("extreme-price" in rules_of(check(terms))) == is_extreme
