"""Each mistake that stops a seller's income, on the official FastAPI and Express middleware, beside a sound twin."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from fastapi import FastAPI, Response
from x402 import x402ResourceServer
from x402.http import FacilitatorConfig, HTTPFacilitatorClient, PaymentOption
from x402.http.middleware.fastapi import PaymentMiddlewareASGI
from x402.http.types import RouteConfig
from x402.mechanisms.evm.exact import ExactEvmServerScheme
from x402.schemas import AssetAmount

from tests.support.command import tollcheck
from tests.support.listings import BASE, SELLER, STRANGER
from tests.support.x402_sellers import serving

FOLDER = Path(__file__).parent
SEPOLIA = "eip155:84532"
BASE_USDC, SEPOLIA_USDC = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "0x036CbD53842c5426634e7929541eC2318f3dCF7e"
PUBLIC = ("--public-url", "https://shop.example")


def terms(**changes):
    return {"scheme": "exact", "price": "$0.05", "network": BASE, "payTo": SELLER} | changes


def in_token(asset, name="USD Coin", amount="50000"):
    return terms(price={"amount": amount, "asset": asset, "extra": {"name": name, "version": "2"}})


def paid(*accepts, description="Weather for a city.", **more):
    return {"accepts": list(accepts) or [terms()], "description": description, **more}


ROUTES = {
    "/sound": paid(),
    "/unset": paid(terms(payTo="undefined")),
    "/empty": paid(terms(payTo="")),
    "/one-unset": paid(terms(payTo="undefined"), terms()),
    "/sepolia": paid(terms(network=SEPOLIA)),
    "/own-token": paid(in_token(BASE_USDC)),
    "/foreign-token": paid(in_token(SEPOLIA_USDC)),
    "/wrong-name": paid(in_token(BASE_USDC, "USDC")),
    "/long": paid(description="Weather. " * 72),
    "/longest-allowed": paid(description="Rain " * 100),
    "/internal": paid(resource="http://10.0.0.7:8000/internal"),
    "/other-port": paid(resource="http://127.0.0.1:1/other-port"),
    "/dear": paid(terms(price="$500")),
    "/a-little-dearer": paid(terms(price="$0.45")),
    "/cheap": paid(terms(price="$0.005")),
    "/stranger": paid(terms(payTo=STRANGER)),
    "/bare": paid(in_token(BASE_USDC, amount="0"), description=""),
}


@contextmanager
def facilitator():
    app = FastAPI()
    kinds = [{"x402Version": 2, "scheme": "exact", "network": network} for network in (BASE, SEPOLIA)]
    app.get("/supported")(lambda: {"kinds": kinds, "extensions": [], "signers": {}})
    with serving(app) as port:
        yield f"http://127.0.0.1:{port}"


@contextmanager
def fastapi_site(facilitator_url):
    def option(scheme, price, network, payTo):
        price = AssetAmount(**price) if isinstance(price, dict) else price
        return PaymentOption(scheme=scheme, pay_to=payTo, price=price, network=network)

    server = x402ResourceServer(HTTPFacilitatorClient(FacilitatorConfig(url=facilitator_url)))
    for network in (BASE, SEPOLIA):
        server.register(network, ExactEvmServerScheme())
    routes = {
        f"GET {path}": RouteConfig(**route | {"accepts": [option(**one) for one in route["accepts"]]})
        for path, route in ROUTES.items()
    }
    app = FastAPI(openapi_url=None)
    app.add_middleware(PaymentMiddlewareASGI, routes=routes, server=server)
    app.get("/crashes")(lambda: Response(status_code=500))
    app.get("/open")(lambda: {"ran": True})
    with serving(app) as port:
        yield port


@contextmanager
def express_site(facilitator_url):
    if not (FOLDER / "node_modules").exists():
        pytest.skip("the Express middleware needs npm")
    routes = json.dumps({f"GET {path}": route for path, route in ROUTES.items()})
    command = ["node", FOLDER / "express_seller.js", facilitator_url, routes]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(server.stdout.readline())
        finally:
            server.kill()


@pytest.fixture(scope="module", params=[fastapi_site, express_site], ids=["fastapi", "express"])
def site(request):
    with facilitator() as url, request.param(url) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def check(site, tmp_path):
    def check(paths, *flags, settings=""):
        listed = "".join(f'[[check.route]]\npath = "{path}"\n' for path in paths.split())
        (tmp_path / "tollcheck.toml").write_text(settings + listed)
        return tollcheck("check", "--site", site, "--allow-loopback", *flags, cwd=tmp_path)

    return check


def last_line(run):
    return run.out.splitlines()[-1]


@pytest.mark.parametrize(
    ("path", "flags", "rule"),
    [
        ("/unset", (), "invalid-recipient"),
        ("/empty", (), "invalid-recipient"),
        ("/open", (), "paywall-missing"),
        ("/crashes", (), "paywall-missing"),
        ("/sepolia", PUBLIC, "testnet-only"),
        ("/sepolia", ("--expect-network", "base"), "unexpected-network"),
        ("/foreign-token", (), "foreign-token"),
        ("/wrong-name", (), "signing-name"),
        ("/long", (), "long-description"),
        ("/internal", PUBLIC, "host-mismatch"),
        ("/other-port", PUBLIC, "host-mismatch"),
    ],
)
def test_a_mistake_is_a_no_and_fails_the_run(check, path, flags, rule):
    run = check(f"/sound {path}", *flags)
    assert run.code == 1, run.err
    assert last_line(run).startswith(f"1 of 2 routes can be paid. Fix first: GET {path}: {rule}: ")


@pytest.mark.parametrize(
    ("paths", "flags"),
    [
        ("/sound /one-unset /own-token /longest-allowed", (*PUBLIC, "--expect-network", "base")),
        ("/sepolia", ()),
        ("/sepolia", (*PUBLIC, "--expect-network", "base-sepolia")),
    ],
)
def test_its_sound_twin_passes(check, paths, flags):
    run, count = check(paths, *flags), len(paths.split())
    assert (run.code, last_line(run).startswith(f"{count} of {count} route"), "Fix" in last_line(run)) == (
        0,
        True,
        False,
    )


def test_a_no_can_be_ignored_and_has_an_alert(check, tmp_path):
    assert check("/open /long", "--sarif-file", "out.sarif").code == 1
    alerts = {alert["ruleId"] for alert in json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]}
    assert alerts >= {"paywall-missing", "long-description"}
    ignore = '[[check.ignore]]\nroute = "{}"\nrule = "{}"\nreason = "Meant."\n'
    ignores = ignore.format("/open", "paywall-missing") + ignore.format("/long", "long-description")
    assert check("/open /long", settings=ignores).code == check("/long", "--fail-on", "never").code == 0


@pytest.mark.parametrize(
    ("path", "code"), [("/open", 1), ("/long", 1), ("/unset", 1), ("/sepolia", 1), ("/internal", 0)]
)
def test_a_baseline_accepts_a_route_only_if_a_client_can_pay_it(check, path, code):
    written = check(path, *PUBLIC, "--write-baseline", "known")
    assert (written.code, "does not accept" in written.err) == (0, bool(code))
    run = check(path, *PUBLIC, "--baseline", "known")
    assert (run.code, last_line(run).startswith(f"{1 - code} of 1 route")) == (code, True)


def test_a_baseline_that_the_settings_name_can_be_written_and_lets_a_route_go(check):
    settings = '[check]\nbaseline = "known"\n'
    assert check("/sound /open", "--write-baseline", "known", settings=settings).code == 0
    assert check("/sound", settings=settings).code == 1
    assert check("/sound", "--write-baseline", "known", settings=settings).code == 0
    assert check("/sound", settings=settings).code == 0


@pytest.mark.parametrize(
    ("now", "words"),
    [
        ("/sound", None),
        ("/a-little-dearer", None),
        ("/dear", "it asks $500, and it asked $0.05"),
        ("/cheap", "it asks $0.005"),
        ("/stranger", f'it pays "{STRANGER}"'),
        ("/sepolia", "it no longer offers Base"),
        ("/open", "paywall-missing"),
    ],
)
def test_a_route_is_held_to_its_terms_in_the_baseline(check, site, tmp_path, now, words):
    assert check("/sound", "--write-baseline", "known").code == 0
    # As if it had been written on another port, when this path still had the sound terms.
    written = (tmp_path / "known").read_text()
    (tmp_path / "known").write_text(written.replace(f"{site}/sound", f"http://localhost:1{now}"))
    live = ("check", "--live", site + now, "--allow-loopback", "--baseline", "known")
    for run in (check("", "--baseline", "known"), tollcheck(*live, cwd=tmp_path)):
        assert run.code == bool(words), run.err
        assert (words or "1 of 1 route can be paid.") in last_line(run)


def test_what_keeps_buyers_away_is_advice(check):
    run = check("/bare", "--format", "jsonl")
    rules = {finding["rule"] for finding in run.results[0]["findings"]}
    assert (run.code, rules) == (0, {"no-bazaar-block", "no-description", "zero-price"})
    assert "1 of 1 route can be paid." in run.err


def test_a_mistyped_network_is_an_error():
    run = tollcheck("check", "-", "--expect-network", "bsae")
    assert (run.code, "no known network" in run.err) == (2, True)
