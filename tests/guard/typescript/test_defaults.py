"""What a guard with no settings does about money, counted at the seller."""

import asyncio
import itertools
import json

import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.ledger.rows import rows
from tests.guard.market import v2_402, with_extra
from tests.guard.sellers import APPROVAL
from tests.guard.typescript.node import buy, needs_node, run
from tests.guard.typescript.shops import (
    Shop,
    answering_after,
    breaking_off,
    hanging_up,
    opener,
    until_disconnected,
    waiter,
)
from tests.support.listings import POISON, SELLER, STRANGER, option

pytestmark = needs_node

IN_TURN = """
    const [buy, codes] = [buyer(await newGuard().ready()), []];
    for (const [url, init] of requests) {
        const { code, status } = await buy(url, init);
        codes.push(status ?? code);
    }
    return codes;
"""
OK = JSONResponse({"paid": True})
TICKET = {"method": "POST", "body": '{"route": "north-pier", "seats": 1}'}
TEST_NETWORK = {"network": "eip155:84532", "asset": "0x036CbD53842c5426634e7929541eC2318f3dCF7e"}


def in_turn(*shops, via="fetch", init=None, **options):
    """For each request, the reply's status or what stopped it."""
    return run(IN_TURN, via, options, requests=[[shop.url, init or {}] for shop in shops])


def asking(market, *options, paid=(), **fields):
    return Shop(market, *paid, unpaid=lambda request: v2_402(request.target, *options, **fields))


def test_a_seller_that_delivers_nothing_is_paid_three_times(market):
    shop = asking(market, option(amount="1000000"), paid=[Response(status_code=500)])
    assert in_turn(*[shop] * 30) == [500] * 3 + ["undelivered"] * 27
    assert len(shop.signatures) == 3


def test_a_day_costs_ten_dollars_at_most_though_the_agent_restarts(market):
    shop = asking(market, option(amount="1000000"))
    assert in_turn(*[shop] * 6) + in_turn(*[shop] * 6) == [200] * 10 + ["over_budget"] * 2
    assert len(shop.signatures) == 10


@pytest.mark.parametrize(
    ("later", "code"), [({"payTo": STRANGER}, "review"), ({"amount": "250000"}, "review"), ({"amount": "2000"}, 200)]
)
def test_a_swapped_wallet_or_a_soaring_price_is_not_paid(market, later, code):
    def terms(request):
        return v2_402(
            request.target, option(**{"payTo": SELLER, "amount": "1000"} | (later if shop.signatures else {}))
        )

    shop = Shop(market, unpaid=terms)
    assert (in_turn(shop, shop), len(shop.signatures)) == ([200, code], 1 + (code == 200))


def test_a_marketplace_with_a_wallet_for_each_route_is_paid(market):
    assert in_turn(asking(market, option(payTo=SELLER)), asking(market, option(payTo=STRANGER))) == [200, 200]


def test_no_token_is_approved_without_limit(market):
    greedy = asking(market, with_extra(assetTransferMethod="permit2"), **APPROVAL)
    honest = asking(market, with_extra(assetTransferMethod="permit2"))
    assert (in_turn(greedy, honest), greedy.signatures) == (["token_approval", 200], [])


def test_an_expensive_first_option_is_not_signed(market):
    options = option(amount="990000"), option(amount="1000")
    greedy, honest = asking(market, *options), asking(market, *reversed(options))
    assert (in_turn(greedy, honest), greedy.signatures) == (["review", 200], [])


def test_the_buyers_own_bad_input_locks_no_seller_out(market):
    shop = Shop(market, *[Response(status_code=422)] * 2, OK)
    assert in_turn(shop, shop, shop, max_undelivered=2) == [422, 422, 200]


def test_a_test_network_uses_up_no_real_budget(market):
    play, real = asking(market, option(amount="1000000", **TEST_NETWORK)), Shop(market)
    assert in_turn(*[play] * 6, real, daily_usd="5") == [200] * 5 + ["over_budget", 200]


@pytest.mark.parametrize(("status", "signatures"), [(500, 2), (200, 20)])
def test_calls_at_once_risk_no_more_than_could_fail(market, status, signatures):
    script = """
        const buy = buyer(await newGuard().ready());
        return (await Promise.all(Array.from({ length: 20 }, () => buy(url)))).map(({ code }) => code).sort();
    """
    shop = Shop(market, Response(status_code=status))
    codes = run(script, options={"max_undelivered": 2}, url=shop.url)
    assert (codes, len(shop.signatures)) == (["paid"] * signatures + ["undelivered"] * (20 - signatures), signatures)


def test_a_call_that_is_aborted_while_it_waits_its_turn_is_never_paid(market):
    script = """
        const buy = buyer(await newGuard().ready());
        const first = buy(url, { method: "POST", body: "1" });
        await fetch(whenPaid);
        const controller = new AbortController();
        const client = newClient().onBeforePaymentCreation(async () => void setTimeout(() => controller.abort(), 20));
        const second = await buyer(guards[0], client)(url, { signal: controller.signal });
        await fetch(goOn);
        return [second.code, (await first).code, (await buy(url)).code];
    """
    is_paid, go_on = asyncio.Event(), asyncio.Event()

    async def slowly(*exchange):
        is_paid.set()
        await answering_after(go_on)(*exchange)

    shop = Shop(market, slowly)
    given = {"url": shop.url, "whenPaid": waiter(market, is_paid), "goOn": opener(market, go_on)}
    assert run(script, options={"max_undelivered": 1}, **given) == ["thrown", "paid", "paid"]
    assert len(shop.signatures) == 2


LOST = {
    "no reply": (hanging_up, "thrown"),
    "a cut-off reply": (breaking_off("text/plain"), "thrown"),
    "a cut-off stream": (breaking_off("text/event-stream"), "thrown"),
    "a gateway's 504": (Response(status_code=504), 504),
}


@pytest.mark.parametrize("loss", LOST)
def test_after_a_lost_reply_the_same_signature_is_sent_again(market, via, loss):
    reply, first = LOST[loss]
    shop = Shop(market, reply, OK)
    assert in_turn(shop, shop, shop, via=via, init=TICKET) == [first, 200, 200]
    lost, resent, next_purchase = shop.signatures
    assert lost == resent != next_purchase


def test_a_redirect_to_an_ever_new_url_hides_no_repeat(market):
    till, visits = Shop(market, hanging_up, OK), itertools.count()
    door = Shop(market, unpaid=lambda request: RedirectResponse(f"{till.url}?visit={next(visits)}"))
    assert in_turn(door, door, init=TICKET) == ["thrown", 200]
    assert (len(till.signatures), len(set(till.signatures))) == (2, 1)


def test_a_timeout_is_not_signed_for_twice(market, via):
    script = """
        const [buy, controller] = [buyer(await newGuard().ready()), new AbortController()];
        fetch(whenPaid).then(() => controller.abort());
        return [(await buy(url, { ...init, signal: controller.signal })).code, (await buy(url, init)).code];
    """
    is_paid = asyncio.Event()

    async def stalling(scope, receive, send):
        is_paid.set()
        await until_disconnected(receive)

    shop = Shop(market, stalling, OK)
    assert run(script, via, url=shop.url, init=TICKET, whenPaid=waiter(market, is_paid)) == ["thrown", "paid"]
    assert (len(shop.signatures), len(set(shop.signatures))) == (2, 1)


@pytest.mark.parametrize("turned_down", [v2_402("https://127.0.0.1/"), Response(status_code=409)], ids=["402", "409"])
def test_a_signature_that_cannot_be_sent_again_is_maybe_paid(market, turned_down):
    shop = Shop(market, hanging_up, turned_down, OK)
    assert in_turn(shop, shop, shop, init=TICKET) == ["thrown", "maybe_paid", "maybe_paid"]
    assert in_turn(shop, init=TICKET) == ["maybe_paid"]
    assert len(set(shop.signatures)) == 1
    assert in_turn(shop, init=TICKET | {"body": "Another purchase"}) == [200]


def test_a_person_may_approve_what_was_maybe_paid(market):
    shop = Shop(market, hanging_up, OK)
    assert in_turn(shop, init=TICKET) == ["thrown"]
    script = "return buyer(await newGuard({ approve: () => true }).ready())(url, init)"
    assert (run(script, url=shop.url, init=TICKET)["status"], len(set(shop.signatures))) == (200, 2)


def test_the_payment_and_the_ledger_hold_nothing_private_of_the_url(market, via, ledger):
    shop, path_key = Shop(market), "k9Xq2LmP7vTz4RbN8wYc3HdF6sJa1GeU"
    assert buy(f"{shop.url}/{path_key}?email=pat@example.com", via, ledger=str(ledger))["status"] == 200
    payment = json.loads(shop.signatures[0])
    assert (payment["resource"]["url"], "pat@" in shop.arrivals[-1].target) == (f"{shop.url}/{path_key}", True)
    assert [path_key in url or "pat" in url for (url,) in rows(ledger, "url")] == [False]


def test_a_refusal_has_the_id_of_its_ledger_row(market, ledger):
    script = """
        const [pay, ids] = [(await newGuard().ready()).fetch(newClient()), []];
        for (const url of urls) ids.push(await pay(url).catch(({ id, code }) => [id, code]));
        return ids;
    """
    urls = [market.ask(error=POISON), market.ask().replace("127.0.0.1", "localhost")]
    refusals = run(script, options={"ledger": str(ledger), "deny_hosts": ["localhost"]}, urls=urls)
    assert list(map(tuple, refusals)) == rows(ledger, "id", "code") == [(1, "review"), (2, "host_not_allowed")]


def test_the_policy_file_of_the_working_folder_is_read(market, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expensive, cheap = asking(market, option(amount="30000")), Shop(market)
    (tmp_path / "tollcheck.toml").write_text('[guard]\nmax_usd = "0.02"\n')
    assert (in_turn(expensive, cheap), expensive.signatures) == (["over_cap", 200], [])
    (tmp_path / "tollcheck.toml").write_text('[check]\nmax_usd = "0.02"\n')
    assert "[guard]" in run("await newGuard().ready()")["reason"]
