"""Asking a site in place of the child."""

import json
import socket

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.sellers import redirecting
from tests.guard.typescript.node import buy, needs_node, run
from tests.support.x402_sellers import serving
from tollcheck.guard.policy import Options

pytestmark = needs_node

YES = {"pay": True, "code": "safe", "reason": "", "result": {"decision": "safe"}}


def test_every_option_that_a_site_would_ignore_is_an_error(market):
    names = sorted({*Options.__annotations__, "policy", "command"} - {"max_usd", "require_listed", "accept", "approve"})
    script = """
        return names.map((name) => { try { newGuard({ [name]: "1" }) } catch (error) { return error.message } });
    """
    errors = run(script, options={"site": "https://127.0.0.1"}, names=names)
    assert [error.partition(":")[0] for error in errors] == [f"A site cannot keep to {name}" for name in names]


@pytest.mark.parametrize("site", ["'http://tollcheck.example'", "'tollcheck.example'", "undefined"])
def test_the_address_must_be_https(market, site):
    assert "site must be an https:// address" in run(f"new Guard({{ site: {site} }})")["reason"]


def test_a_wrong_limit_is_named(market, server):
    assert buy(market.ask(), site=server, max_usd="a dime")["reason"] == "The site answered 400: max_usd is wrong."


def test_payments_past_the_rate_limit_wait_their_turn(market, monkeypatch, request):
    monkeypatch.setattr("tollcheck.web.api.check_route.BURST_REQUESTS", 5)
    script = "const buy = buyer(newGuard()); return Promise.all(urls.map(async (url) => (await buy(url)).code))"
    options = {"site": request.getfixturevalue("server")}
    assert run(script, options=options, urls=[market.ask()] * 10) == ["paid"] * 10


@pytest.mark.parametrize(("max_usd", "code", "signatures"), [("1", "over_cap", 1), (None, "paid", 3)])
def test_under_a_cap_a_call_pays_once(market, server, max_usd, code, signatures):
    url = redirecting("10000", 2)(market)
    assert (buy(url, site=server, max_usd=max_usd)["code"], len(market.signatures(url))) == (code, signatures)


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


def test_the_site_is_not_told_the_query(market):
    asked = []

    async def site(scope, receive, send):
        asked.append((scope["path"], await Request(scope, receive).json()))
        await JSONResponse(YES)(scope, receive, send)

    url = market.ask()
    with serving(site) as port:
        assert buy(f"{url}?key=secret", site=f"http://127.0.0.1:{port}/tollcheck/")["code"] == "paid"
    ((path, question),) = asked
    assert (path, question["url"], "secret" in json.dumps(question)) == ("/tollcheck/api/v1/check", url, False)
