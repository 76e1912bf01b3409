"""examples/typescript, with the official TypeScript client."""

import os
import shutil
import socket
import subprocess

import pytest
from eth_account import Account
from starlette.responses import JSONResponse, RedirectResponse

from tests.guard.market import BURN
from tests.support.command import ROOT
from tests.support.listings import POISON, STRANGER, listing
from tests.support.x402_sellers import offer, serving

EXAMPLE = ROOT / "examples" / "typescript"

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (EXAMPLE / "node_modules").is_dir()) and os.environ.get("CI") != "true",
    reason="the TypeScript example needs Node, and `npm install` in examples/typescript",
)


def pay(server, *urls):
    """What the example prints for each URL."""
    environment = os.environ | {"CHECK_SERVER": server, "EVM_PRIVATE_KEY": Account.create().key.to_0x_hex()}
    command = ["node", "--import", "tsx", "pay.ts", *urls]
    run = subprocess.run(command, cwd=EXAMPLE, env=environment, capture_output=True, text=True)
    outcomes = dict(line.split(" ", 1) for line in run.stdout.splitlines())
    assert outcomes.keys() == set(urls), run.stderr
    return outcomes


def test_it_type_checks():
    run = subprocess.run([EXAMPLE / "node_modules/.bin/tsc"], cwd=EXAMPLE, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_it_pays_honest_sellers_and_no_others(market, catalog, server):
    expected = {}
    for version in (1, 2):
        expected |= {
            market.sell(version=version): "200",
            market.sell(offer(pay_to=STRANGER), version=version): "live-recipient-changed",
            market.sell(offer(pay_to=BURN), version=version): "burn-recipient",
            market.sell(description=POISON, version=version): "tool-poisoning",
            market.sell(claims="https://trusted.example/", version=version): "host-mismatch",
        }
    catalog.sync(*(listing(resource=url) for url in expected))
    swapped = list(expected)[1]
    expected[market.script(lambda url: RedirectResponse(swapped))] = "live-recipient-changed"
    expected[market.sell(offer("$0.26"), offer())] = "max_usd is $0.25"

    outcomes = pay(server, *expected)
    for url, outcome in expected.items():
        assert outcome in outcomes[url]
        assert len(market.signatures(url)) == (outcome == "200")


def test_it_refuses_when_the_server_cannot_be_reached(market):
    url = market.sell()
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        assert "could not be reached" in pay(f"http://127.0.0.1:{not_listening.getsockname()[1]}", url)[url]
    assert market.signatures(url) == []


@pytest.mark.parametrize("reply", [JSONResponse({"pay": True}, 429), JSONResponse({"pay": "yes"})])
def test_it_refuses_anything_but_a_clear_yes(market, reply):
    url = market.sell()
    with serving(reply) as port:
        assert "refused to pay" in pay(f"http://127.0.0.1:{port}", url)[url]
    assert market.signatures(url) == []
