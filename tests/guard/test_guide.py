"""The examples in docs/builders.md run as they are written."""

import json

import httpx
import pytest
from eth_account import Account
from x402 import x402ClientSync
from x402.mechanisms.evm.exact import register_exact_evm_client

from tests.support.command import ROOT, tollcheck
from tests.support.docs import code_blocks
from tests.support.listings import POISON, STRANGER, listing
from tests.support.x402_sellers import offer
from tollcheck.guard import PaymentRefused
from tollcheck.guard.decision import Code

GUIDE = "docs/builders.md"
SYNC_EXAMPLE, ASYNC_EXAMPLE = code_blocks(GUIDE, "python")
CHECK_REQUEST, MCP_SETTINGS = map(json.loads, code_blocks(GUIDE, "json"))


def test_the_first_example_pays_or_says_why_not(market, capsys):
    for url in (market.sell(), market.sell(offer("$0.26"))):
        exec(SYNC_EXAMPLE, {"account": Account.create(), "url": url})
    assert capsys.readouterr().out.splitlines() == [
        "{'paid': True}",
        "Tollcheck refused to pay. It would sign for $0.26, and max_usd is $0.25.",
    ]


def test_the_async_example_uses_the_catalog_and_asks_a_person(market, catalog, capsys, monkeypatch):
    poisoned, swapped = market.sell(description=POISON), market.sell(offer(pay_to=STRANGER))
    catalog.sync(listing(resource=swapped))
    monkeypatch.chdir(catalog.file.parent)
    exec(ASYNC_EXAMPLE, {"account": Account.create(), "url": poisoned, "input": lambda question: "y"})
    assert capsys.readouterr().out == "{'paid': True}\n"
    with pytest.raises(PaymentRefused, match="live-recipient-changed"):
        exec(ASYNC_EXAMPLE, {"account": Account.create(), "url": swapped, "input": lambda question: ""})


def test_the_check_request_is_answered(server):
    assert httpx.post(f"{server}/api/v1/check", json=CHECK_REQUEST, timeout=120).json()["pay"] is True


def test_the_mcp_settings_name_a_real_command():
    assert tollcheck(*MCP_SETTINGS["mcpServers"]["tollcheck"]["args"]).code == 0


def test_every_code_is_described():
    assert [code for code in Code if f"`{code}`" not in (ROOT / "docs/guard.md").read_text("utf-8")] == []


def test_the_readmes_example_pays_or_refuses(market):
    def run(url):
        (example,) = code_blocks("README.md", "python")
        exec(example, {"client": register_exact_evm_client(x402ClientSync(), Account.create()), "url": url})

    run(market.sell())
    with pytest.raises(PaymentRefused, match="tool-poisoning"):
        run(market.sell(description=POISON))
