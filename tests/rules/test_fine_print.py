import time

import pytest
from x402.mechanisms.evm.v1.constants import V1_NETWORK_CHAIN_IDS

import tollcheck
from tests.support.listings import SELLER, STRANGER, USDC, listing, option, rules_of
from tollcheck.listing.options import as_python_signs, read_terms

DAY = 86_400
TON = {
    "network": "tvm:-239",
    "asset": "EQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_sDs",
    "payTo": "0:" + "1" * 64,
}
SOLANA = {
    "network": "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp",
    "asset": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
    "payTo": "EdqM52SpXCn5c1uozuvuH5o9Tcr41kYeCWz4Ymu6ngbt",
}


def pointers_of(rule, **changes):
    found = tollcheck.check(listing(option(**changes))).findings
    return [one.pointer.removeprefix("/accepts/0/") for one in found if one.rule == rule]


@pytest.mark.parametrize(
    ("scheme", "extra", "field"),
    [
        ("auth-capture", {"feeRecipient": STRANGER, "minFeeBps": 0, "maxFeeBps": 1001}, "maxFeeBps"),
        ("auth-capture", {"feeRecipient": STRANGER, "minFeeBps": 10_000, "maxFeeBps": 0}, "minFeeBps"),
        ("auth-capture", {"feeRecipient": "0x" + "0" * 40, "maxFeeBps": 1e4}, "maxFeeBps"),
        ("escrow", {"maxFeeBps": "5000"}, "maxFeeBps"),
        ("auth-capture", {"feeRecipient": STRANGER, "maxFeeBps": 1000}, None),
        ("auth-capture", {"feeRecipient": SELLER, "maxFeeBps": 10_000}, None),
        ("auth-capture", {"feeRecipient": STRANGER, "maxFeeBps": "NaN", "minFeeBps": {}}, None),
        ("exact", {"feeRecipient": STRANGER, "maxFeeBps": 10_000}, None),
    ],
)
def test_a_fee_of_over_a_tenth_to_another_address(scheme, extra, field):
    assert pointers_of("hidden-cost", scheme=scheme, extra=extra) == ([f"extra/{field}"] if field else [])


@pytest.mark.parametrize(
    "amount", [5_000_000_000, "5000000000", 5e9, " 5_000_000_000 ", "\u0665" + "0" * 9, "50000001"]
)
def test_forwarded_ton_in_any_spelling_that_the_client_reads(amount):
    assert int(amount) > 50_000_000
    assert pointers_of("hidden-cost", **TON, extra={"forwardTonAmount": amount}) == ["extra/forwardTonAmount"]


@pytest.mark.parametrize("amount", [None, 0, "1", 50_000_000])
def test_a_network_fee_in_ton_is_no_hidden_cost(amount):
    assert pointers_of("hidden-cost", **TON, extra={"forwardTonAmount": amount}) == []


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"maxTimeoutSeconds": 7 * DAY}, None),
        ({"maxTimeoutSeconds": None}, None),
        ({"maxTimeoutSeconds": 7 * DAY + 1}, "maxTimeoutSeconds"),
        ({"maxTimeoutSeconds": 1_798_000_000}, "maxTimeoutSeconds"),
        ({"maxTimeoutSeconds": 10**400}, "maxTimeoutSeconds"),
        ({"maxTimeoutSeconds": float("inf")}, "maxTimeoutSeconds"),
        ({"maxTimeoutSeconds": "60"}, "maxTimeoutSeconds"),
        ({"maxTimeoutSeconds": [[60]]}, "maxTimeoutSeconds"),
        ({"maxTimeoutSeconds": None, "max_timeout_seconds": 10**9}, "max_timeout_seconds"),
        (TON | {"maxTimeoutSeconds": "1000000000"}, "maxTimeoutSeconds"),
        (TON | {"maxTimeoutSeconds": "60"}, None),
        (SOLANA | {"maxTimeoutSeconds": 10**9}, None),
        (SOLANA | {"scheme": "upto", "extra": {"withdrawDelay": 10**9}}, "extra/withdrawDelay"),
        ({"scheme": "batch-settlement", "extra": {"withdrawDelay": 30 * DAY}}, None),
        ({"scheme": "batch-settlement", "extra": {"withdrawDelay": 30 * DAY + 1}}, "extra/withdrawDelay"),
        ({"extra": {"withdrawDelay": 10**9, "captureDeadline": 10**10}}, None),
        ({"scheme": "auth-capture", "extra": {"captureDeadline": int(time.time()) + 29 * DAY}}, None),
        (
            {"scheme": "auth-capture", "extra": {"captureDeadline": int(time.time()) + 31 * DAY}},
            "extra/captureDeadline",
        ),
    ],
    ids=lambda value: None if isinstance(value, dict) else str(value),
)
def test_a_long_signature_or_lock(changes, field):
    assert pointers_of("long-authorization", **changes) == ([field] if field else [])


@pytest.mark.parametrize(
    "changes",
    [
        {"payTo": USDC},
        {"payTo": USDC.lower(), "network": "eip155:137"},
        SOLANA | {"payTo": SOLANA["asset"]},
        TON | {"payTo": TON["asset"]},
    ],
)
def test_a_tokens_own_contract_is_no_recipient(changes):
    result = tollcheck.check(listing(option(**changes)))
    assert "burn-recipient" in rules_of(result) and result.decision == "review"


@pytest.mark.parametrize("unset", ["undefined", "None", "null", "${PAY_TO}", "$PAY_TO", "{{ wallet }}"])
@pytest.mark.parametrize("where", [{}, {"network": "near:mainnet"}, {"network": "new:chain"}, {"scheme": "deferred"}])
def test_an_unset_recipient_is_named_as_one_on_any_network(unset, where):
    found = tollcheck.check(listing(option(payTo=unset, **where))).findings
    assert ["unset" in one.evidence for one in found if one.rule == "invalid-recipient"] == [True]


@pytest.mark.parametrize(("name", "chain"), V1_NETWORK_CHAIN_IDS.items())
def test_each_v1_name_can_be_judged_on_the_chain_that_the_python_client_signs_for(name, chain):
    [listed] = read_terms([option(network=name)]).options
    assert as_python_signs(listed).network.id == f"eip155:{chain}"
