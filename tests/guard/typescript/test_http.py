"""A guarded fetch or axios is still fetch or axios: bodies, redirects and errors."""

import asyncio
import json

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.ledger.rows import rows
from tests.guard.market import v2_402
from tests.guard.typescript.node import buy, needs_node, run
from tests.guard.typescript.shops import Shop, breaking_off, hanging_up, moved, streaming

pytestmark = needs_node


def echoing(market, *, is_paid=True):
    """Opens a seller that answers with the request that it got."""

    def shop_at(url):
        async def shop(scope, receive, send):
            request = Request(scope, receive)
            seen = {"method": request.method, "body": (await request.body()).decode(), "query": request.url.query}
            wants_payment = is_paid and "payment-signature" not in request.headers
            await (v2_402(url) if wants_payment else JSONResponse(seen | dict(request.headers)))(scope, receive, send)

        return shop

    return market.open(shop_at)


@pytest.mark.parametrize(("status", "method", "body"), [(307, "POST", "Oslo"), (302, "GET", ""), (303, "GET", "")])
def test_after_a_redirect_only_the_url_that_was_judged_gets_the_signature(market, via, status, method, body):
    seller = echoing(market)
    first = moved(market, seller, status)
    init = {"method": "POST", "body": "Oslo", "headers": {"Authorization": "Bearer key"}}
    seen = json.loads(buy(first, via, init)["text"])
    assert (seen["method"], seen["body"], seen["authorization"]) == (method, body, "Bearer key")
    assert (len(market.signatures(first)), len(market.signatures(seller))) == (0, 1)


def test_a_paid_redirect_passes_on_no_signature_and_no_credentials(market, via, ledger):
    elsewhere = echoing(market, is_paid=False).replace("127.0.0.1", "localhost")
    url = market.script(v2_402, lambda url: RedirectResponse(elsewhere))
    headers = {"Authorization": "Bearer key", "Cookie": "a=b", "X-Trace": "1"}
    seen = json.loads(buy(url, via, {"headers": headers}, ledger=str(ledger))["text"])
    assert seen.keys() & {"authorization", "cookie", "payment-signature", "x-trace"} == {"x-trace"}
    assert rows(ledger, "status", "reply") == [(200, "clean")]


def test_redirects_can_be_declined_and_do_not_go_on_for_ever(market, via):
    unfollowed = {"redirect": "manual"} if via == "fetch" else {"maxRedirects": 0}
    assert buy(moved(market, market.ask()), via, unfollowed)["status"] == 307
    assert "redirects" in buy(market.script(RedirectResponse), via)["reason"]
    assert "http or https" in buy(moved(market, "data:,free"), via)["reason"]


def test_a_402_for_a_payment_is_returned_and_not_paid_again(market, via, ledger):
    url = market.script(v2_402, lambda url: v2_402(url, body="Again"))
    assert buy(url, via, ledger=str(ledger)) == {"code": "paid", "status": 402, "text": "Again"}
    assert (len(market.signatures(url)), rows(ledger, "status")) == (1, [(402,)])


def test_a_reply_that_breaks_off_stays_counted_as_undelivered(market, via, ledger):
    script = """
        const controller = new AbortController();
        const client = newClient();
        const buy = buyer(await newGuard().ready(), client);
        const hasLeft = async () => { while ((await (await fetch(count)).text()) === "0"); };
        hasLeft().then(() => controller.abort());
        return buy(url, { signal: controller.signal });
    """
    url = market.script(v2_402, lambda url: streaming("text/plain", b"Sun", asyncio.Event()))
    count = market.script(lambda _: JSONResponse(len(market.signatures(url))))
    assert run(script, via, {"ledger": str(ledger)}, url=url, count=count)["code"] == "thrown"
    assert rows(ledger, "outcome") == [("undelivered",)]


@pytest.mark.parametrize("loss", [hanging_up, breaking_off("application/json")], ids=["no reply", "cut off"])
def test_after_a_chains_lost_reply_no_hop_is_paid_again(market, via, loss):
    script = """
        const [buy, seen] = [buyer(await newGuard().ready()), []];
        for (let round = 0; round < 3; round++) seen.push((await buy(url)).code);
        return seen;
    """
    second = Shop(market, loss, JSONResponse({}))
    first = Shop(market, RedirectResponse(second.url))
    assert run(script, via, url=first.url) == ["thrown", "paid", "paid"]
    assert [[one == shop.signatures[0] for one in shop.signatures] for shop in (first, second)] == [
        [True, True, False]
    ] * 2


def test_a_long_reply_is_still_a_response(market, ledger):
    script = """
        const response = await (await newGuard().ready()).fetch(newClient())(url);
        for (let round = 0; round < 3; round++) await new Promise((done) => setTimeout(done, 1, gc()));
        return [(await response.arrayBuffer()).byteLength, response.redirected, response.url, response.status];
    """
    seller = market.script(v2_402, lambda url: Response(b"\xff" * (2 << 20)))
    assert run(script, options={"ledger": str(ledger)}, url=moved(market, seller)) == [2 << 20, True, seller, 200]
    assert rows(ledger, "reply") == [("clean",)]


def test_axios_keeps_its_config_interceptors_and_errors(market):
    script = """
        const api = (await newGuard().ready()).axios(newClient(), axios.create({ baseURL: market }));
        let requests = 0;
        api.interceptors.request.use((config) => (requests++, config));
        const { data } = await api.post(path, { city: "Oslo" }, { params: { days: 2 } });
        const error = await api.get(broken).catch((error) => error);
        const hooked = await api.get(redirect, { beforeRedirect() {} }).catch(String);
        const cut = await api.get(path, { maxContentLength: 10 }).catch((error) => error);
        const retried = await api.request({ ...cut.config, maxContentLength: -1 });
        const isOwn = axios.isAxiosError(error);
        return [retried.status, data.body, data.query, requests, isOwn, error.response.data, hooked];
    """
    seller, broken = echoing(market), market.script(v2_402, lambda url: JSONResponse({"down": True}, 500))
    urls = {"path": seller.removeprefix(market.origin), "broken": broken, "redirect": moved(market, seller)}
    *seen, hooked = run(script, "axios", market=market.origin, **urls)
    assert seen == [200, '{"city":"Oslo"}', "days=2", 5, True, {"down": True}]
    first, lost, resent = market.signatures(seller)
    assert first != lost == resent
    assert "cannot call beforeRedirect" in hooked


def test_axios_may_come_from_require(market):
    script = """
        const api = (await newGuard().ready()).axios(newClient(), require("axios").create());
        const { data, headers } = await api.get(url, { headers: { "X-Trace": "1", "User-Agent": false } });
        return [data["x-trace"], "user-agent" in data, headers.get("content-type")];
    """
    assert run(script, "axios", url=echoing(market)) == ["1", False, "application/json"]
