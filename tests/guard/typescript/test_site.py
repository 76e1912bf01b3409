"""Asking a site in place of the child."""

import base64
import socket

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.market import BURN
from tests.guard.sellers import redirecting
from tests.guard.typescript.node import buy, needs_node, run
from tests.guard.typescript.shops import Shop, moved
from tests.support.listings import POISON, STRANGER, listing
from tests.support.x402_sellers import offer, serving
from tollcheck.guard.policy import Policy

pytestmark = needs_node

YES = {"pay": True, "code": "safe", "reason": "", "result": {"decision": "safe"}}


def test_every_option_that_a_site_would_ignore_is_an_error(market):
    names = sorted({*Policy.model_fields, "policy", "command"} - {"max_usd", "require_listed", "accept", "approve"})
    script = """
        const valueOf = (name) => (name === "secrets" ? [] : "1");
        return names.map((name) => {
            try { newGuard({ [name]: valueOf(name) }) } catch (error) { return error.message }
        });
    """
    errors = run(script, options={"site": "https://127.0.0.1"}, names=names)
    assert [error.partition(":")[0] for error in errors] == [f"A site cannot keep to {name}" for name in names]


@pytest.mark.parametrize("site", ["'http://tollcheck.example'", "'tollcheck.example'", "undefined"])
def test_the_address_must_be_https(market, site):
    assert "site must be an https:// address" in run(f"new Guard({{ site: {site} }})")["reason"]


def test_it_pays_the_sites_honest_sellers_and_no_others(market, catalog, server):
    script = """
        const [buy, outcomes] = [buyer(newGuard()), []];
        for (const url of urls) outcomes.push(await buy(url).then(({ status, reason }) => `${status ?? reason}`));
        return outcomes;
    """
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
    expected[moved(market, swapped)] = "live-recipient-changed"
    expected[market.sell(offer("$0.26"), offer())] = "max_usd is $0.25"

    outcomes = run(script, options={"site": server, "max_usd": "0.25"}, urls=list(expected))
    for (url, cause), outcome in zip(expected.items(), outcomes, strict=True):
        assert (cause in outcome, len(market.signatures(url))) == (True, cause == "200"), outcome


def test_a_wrong_limit_is_named(market, site):
    assert buy(market.ask(), site=site, max_usd="a dime")["reason"] == "The site answered 400: max_usd is wrong."


def test_payments_past_the_rate_limit_wait_their_turn(market, monkeypatch, request):
    monkeypatch.setattr("tollcheck.web.limiting.CHECK_RATE", "5 per 1 second")
    script = "const buy = buyer(newGuard()); return Promise.all(urls.map(async (url) => (await buy(url)).code))"
    options = {"site": request.getfixturevalue("server")}
    assert run(script, options=options, urls=[market.ask()] * 10) == ["paid"] * 10


@pytest.mark.parametrize(("max_usd", "code", "signatures"), [("1", "over_cap", 1), (None, "paid", 3)])
def test_under_a_cap_a_call_pays_once(market, site, max_usd, code, signatures):
    url = redirecting("10000", 2)(market)
    assert (buy(url, site=site, max_usd=max_usd)["code"], len(market.signatures(url))) == (code, signatures)


@pytest.mark.parametrize(
    "reply",
    [
        JSONResponse(YES, 429),
        JSONResponse(YES, 503, {"Retry-After": "3600"}),
        JSONResponse(YES | {"pay": "yes"}),
        JSONResponse({"pay": True}),
        Response("<html>"),
        RedirectResponse("/"),
    ],
)
def test_anything_but_a_clear_yes_is_a_refusal(market, reply):
    url = market.ask()
    with serving(reply) as port:
        assert buy(url, site=f"http://127.0.0.1:{port}")["code"] == "error"
    assert market.signatures(url) == []


def test_a_site_that_cannot_be_reached_is_a_refusal(market):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        refusal = buy(market.ask(), site=f"http://127.0.0.1:{not_listening.getsockname()[1]}")
    assert refusal == {"code": "error", "reason": "The site could not be reached in time."}


def test_neither_the_site_nor_the_payment_is_told_the_query(market):
    asked = []

    async def site(scope, receive, send):
        asked.append((scope["path"], await Request(scope, receive).json()))
        await JSONResponse(YES)(scope, receive, send)

    shop = Shop(market)
    url = shop.url
    with serving(site) as port:
        assert buy(f"{url}?key=secret", site=f"http://127.0.0.1:{port}/tollcheck/")["code"] == "paid"
    ((path, question),) = asked
    assert (path, question["url"]) == ("/tollcheck/api/v1/check", url)
    assert "secret" not in f"{question} {base64.b64decode(question['payment_required'])} {shop.signatures[0]}"
