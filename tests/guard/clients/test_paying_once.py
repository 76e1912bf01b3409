"""One purchase is paid once, and each call is seen whole, with its redirects."""

import asyncio
import io
import itertools
import json
import ssl
import threading
from types import SimpleNamespace

import httpx
import pytest
import requests
from starlette.responses import JSONResponse, RedirectResponse, Response
from x402.schemas import RecoveredResponseResult
from x402.schemas.hooks import PaymentRequiredHeadersResult

from tests.guard.clients.cases import exchange
from tests.guard.market import Buyer, closed_address, hanging_up, settlement, v2_402
from tests.support.listings import BASE, POISON, SELLER, THEFT, option
from tests.support.x402_sellers import serving
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged

# The steps of a payment are written once, so what a library does not touch needs no third client.
on_one_client_of_each_kind = pytest.mark.parametrize("buyer", ["sync", "async"], indirect=True)


def delivering(url):
    return JSONResponse({"paid": True}, headers=settlement())


def in_turn(*replies):
    remaining = iter(replies)
    return lambda url: next(remaining)(url)


def distinct(signatures):
    return len({json.dumps(signature) for signature in signatures})


@pytest.fixture
def stalling():
    """A reply that does not come until the test is over."""
    is_over = threading.Event()

    async def reply(scope, receive, send):
        while not is_over.is_set():
            await asyncio.sleep(0.02)

    yield lambda url: reply
    is_over.set()


@pytest.mark.parametrize("loss", ["timeout", "cut off", 502, 504, 524])
def test_after_a_lost_reply_the_same_signature_is_sent_again(market, buyer, stalling, loss):
    case = exchange("retry-after-lost-reply")
    lose = {"timeout": stalling, "cut off": hanging_up}.get(loss, lambda url: Response("Gateway", loss))
    url = market.script(lambda url: v2_402(url, option(**case["option"])), in_turn(lose, delivering, delivering))
    buyer.guard(daily_usd="0.40")
    timeout = (60, 0.5) if loss == "timeout" else 60
    while not market.signatures(url):
        buyer.get_all([url], "POST", json=case["json"], timeout=timeout)
    assert buyer.post(url, json=case["json"]).json() == {"paid": True}
    assert (len(market.signatures(url)), len(buyer.signer.signed)) == (2, case["right"]["signatures"])
    # It has been delivered, so the next one is a new purchase. The budget still has room for it.
    assert buyer.post(url, json=case["json"]).json() == {"paid": True}
    assert distinct(market.signatures(url)) == 2


@on_one_client_of_each_kind
def test_a_signature_that_the_seller_turns_down_is_not_replaced(market, buyer):
    url = market.script(v2_402, in_turn(hanging_up, v2_402, delivering))
    buyer.guard().get_all([url], "POST", json={"seats": 1})
    assert [buyer.refusal(url, "POST", json={"seats": 1}).code for _ in range(2)] == ["maybe_paid"] * 2
    assert (len(market.signatures(url)), distinct(market.signatures(url))) == (2, 1)
    assert buyer.post(url, json={"seats": 2}).json() == {"paid": True}


@on_one_client_of_each_kind
def test_a_servers_error_to_the_repeat_leaves_the_purchase_in_doubt(market, buyer):
    url = market.script(v2_402, in_turn(lambda url: Response("", 502), lambda url: Response("", 503), delivering))
    buyer.guard()
    assert [buyer.post(url, json={"seats": 1}).status_code for _ in range(3)] == [502, 503, 200]
    assert distinct(market.signatures(url)) == 1


def test_a_redirect_to_an_ever_new_url_hides_neither_a_repeat_nor_a_price(market, buyer):
    numbers, amounts = itertools.count(), iter(["1000", "1000", "250000"])
    till = market.script(lambda url: v2_402(url, option(amount=next(amounts))), in_turn(hanging_up, delivering))
    url = market.script(lambda _: RedirectResponse(f"{till}?visit={next(numbers)}"))
    buyer.guard().get_all([url])
    assert (buyer.pays(url), distinct(market.signatures(till))) == (True, 1)
    assert buyer.refusal(url).code == "review"


@pytest.mark.parametrize("kind", ["httpx", "async"])
def test_a_request_that_follows_one_for_a_token_is_no_redirect(market, kind):
    class FetchingToken(httpx.Auth):
        def auth_flow(self, request):
            yield httpx.Request("GET", token_url)
            yield request

    token_url, outside = market.script(lambda url: Response("Token")), market.on_localhost().ask()
    buyer = Buyer(kind).guard(allow_hosts=["127.0.0.1"])
    assert (buyer.refusal(outside, auth=FetchingToken()).code, market.arrivals(outside)) == ("host_not_allowed", [])
    for amount in ("1000", "250000"):
        assert buyer.get(market.ask(option(amount=amount)), auth=FetchingToken()).status_code == 200


def test_a_form_with_a_new_boundary_is_the_same_purchase(market, buyer):
    url = market.script(v2_402, in_turn(hanging_up, delivering))
    buyer.guard()
    for _ in range(2):
        buyer.get_all([url], "POST", files={"page": ("a.txt", io.BytesIO(b"The boat leaves at nine."))})
    assert (len(market.signatures(url)), distinct(market.signatures(url))) == (2, 1)


def test_a_repeat_after_any_other_reply_or_beside_one_in_flight_is_a_new_purchase(market, buyer):
    url = market.script(v2_402, in_turn(lambda url: Response("Broken", 500), *[delivering] * 4))
    assert buyer.guard().get(url).status_code == 500
    assert [reply.status_code for reply in buyer.get_all([url] * 4)] == [200] * 4
    assert distinct(market.signatures(url)) == 5


@on_one_client_of_each_kind
def test_twenty_calls_at_once_sign_no_more_than_could_fail(market, buyer):
    failing, honest = market.script(v2_402, lambda url: Response("Broken", 500)), market.on_localhost().ask()
    buyer.guard(max_undelivered=2).get_all([failing] * 20)
    buyer.get_all([honest] * 20)
    assert (len(market.signatures(failing)), len(market.signatures(honest))) == (2, 20)


def test_each_response_says_what_was_paid(market, buyer):
    download = market.script(lambda url: Response("Sunny."))
    url = market.script(v2_402, lambda url: RedirectResponse(download, 303, settlement()))
    (paid,) = buyer.guard().get(url).payments
    assert (paid.id, paid.usd, paid.network, paid.pay_to) == (1, "0.01", BASE, SELLER)
    assert (paid.transaction, buyer.get(download).payments) == ("0x" + "ab" * 32, [])
    assert [arrival.signature for arrival in market.arrivals(download)] == [None, None]


def test_an_unpaid_hop_does_not_break_a_chain(market, buyer):
    hop = market.script(lambda _: RedirectResponse(url))
    url = market.script(lambda url: v2_402(url, option(amount="600000")), lambda url: RedirectResponse(hop))
    (refusal,) = buyer.guard().get_all([url])
    assert (refusal.code, len(market.signatures(url))) == ("over_cap", 1)


def chain(market, first_replies, *second_replies):
    """A seller that is paid, and then redirects to one that is paid too. None stands for that redirect."""
    second = market.script(v2_402, in_turn(*second_replies))
    replies = (reply or (lambda _: RedirectResponse(second)) for reply in first_replies)
    return market.script(v2_402, in_turn(*replies)), second


def test_after_a_chains_lost_reply_no_hop_is_paid_again(market, buyer):
    urls = chain(market, [None] * 4, hanging_up, hanging_up, delivering, delivering)
    buyer.guard(max_undelivered=None)
    assert [isinstance(buyer.get_all(urls[:1])[0], Exception) for _ in range(3)] == [True, True, False]
    assert [distinct(market.signatures(url)) for url in urls] == [1, 1]
    assert (buyer.pays(urls[0]), [distinct(market.signatures(url)) for url in urls]) == (True, [2, 2])


@pytest.mark.parametrize("first_replies", [[None, v2_402], [None, None, None]], ids=["first", "second"])
@on_one_client_of_each_kind
def test_a_chain_stays_in_doubt_whichever_hop_turns_the_repeat_down(market, buyer, first_replies):
    urls = chain(market, first_replies, hanging_up, v2_402)
    buyer.guard().get_all(urls[:1])
    assert [buyer.refusal(urls[0]).code for _ in range(2)] == ["maybe_paid"] * 2
    assert Buyer("sync").guard().refusal(urls[0]).code == "maybe_paid"
    assert [distinct(market.signatures(url)) for url in urls] == [1, 1]


def test_a_hook_that_recovers_gets_one_more_payment(market, buyer):
    url = market.script(v2_402, v2_402)
    buyer.client.on_payment_response(lambda context: RecoveredResponseResult())
    assert buyer.guard(max_usd="0.01").get(url).status_code == 402
    assert distinct(market.signatures(url)) == 2


def signing_in(buyer):
    hooks = SimpleNamespace(on_payment_required=lambda *_: PaymentRequiredHeadersResult(headers={"sign-in": "proof"}))
    buyer.client.register_extension(SimpleNamespace(key="sign-in", transport_hooks=SimpleNamespace(http=hooks)))
    return buyer


def asking_to_sign_in(market, text):
    def unpaid(url):
        is_signed_in = "sign-in" in market.arrivals(url)[-1].headers
        return Response(text) if is_signed_in and text else v2_402(url, extensions={"sign-in": {"info": {}}})

    return market.script(unpaid)


def test_the_reply_to_a_sign_in_is_read(market, buyer):
    signing_in(buyer).guard()
    assert buyer.get(asking_to_sign_in(market, "Sunny.")).text == "Sunny."
    with pytest.raises(ReplyFlagged):
        buyer.get(asking_to_sign_in(market, THEFT))
    assert buyer.signer.signed == []
    assert buyer.pays(asking_to_sign_in(market, None))


def test_a_host_that_is_not_allowed_gets_no_sign_in(market, buyer):
    target = asking_to_sign_in(market.on_localhost(), "Sunny.")
    refusal = (
        signing_in(buyer).guard(allow_hosts=["127.0.0.1"]).refusal(market.script(lambda _: RedirectResponse(target)))
    )
    assert (refusal.code, len(market.arrivals(target))) == ("host_not_allowed", 1)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (lambda url: v2_402(url, body=f"<p>{THEFT}</p>"), "do_not_connect"),
        (lambda url: Response(THEFT, 402), "error"),
        (lambda url: v2_402(url, body=" " * 9_000_000), "error"),
    ],
    ids=["beside a header", "with no terms", "endless"],
)
@on_one_client_of_each_kind
def test_a_402s_body_is_read_and_never_quoted(market, buyer, reply, code):
    refusal = buyer.guard().refusal(market.script(reply))
    assert (refusal.code, "id_rsa" in str(refusal)) == (code, False)


@pytest.mark.parametrize(("answer", "signatures"), [(True, 1), (False, 0)])
@on_one_client_of_each_kind
def test_an_expensive_payment_is_put_to_approve(market, buyer, answer, signatures):
    asked, expensive = [], market.ask(option(amount="20000"))
    buyer.guard(ask_above_usd="0.01", approve=lambda result: asked.append(result.price_usd) or answer)
    buyer.get_all([market.ask(), expensive])
    assert (asked, len(market.signatures(expensive))) == (["0.02"], signatures)


def test_no_transport_or_adapter_of_the_callers_escapes_the_guard(market, certificates):
    guard, trust = Guard(ledger=":memory:"), ssl.create_default_context(cafile=certificates / "authority.pem")
    with_adapter = guard.requests(Buyer("sync").client)
    with_adapter.mount("https://", requests.adapters.HTTPAdapter(max_retries=1))
    for session in (
        with_adapter,
        guard.httpx(Buyer("httpx").client, transport=httpx.HTTPTransport(verify=trust)),
        guard.httpx(Buyer("httpx").client, mounts={"https://": httpx.HTTPTransport(verify=trust)}),
    ):
        with session, pytest.raises(PaymentRefused, match="tool-poisoning"):
            assert session.get(market.ask()).json() == {"paid": True}
            session.get(market.ask(error=POISON))


def test_the_proxy_variables_are_honoured(buyer, monkeypatch):
    async def proxy(scope, receive, send):
        seen.append(dict(scope["headers"])[b"host"].decode())
        await (delivering if b"payment-signature" in dict(scope["headers"]) else v2_402)(url)(scope, receive, send)

    # Nothing listens there, so only the proxy can answer.
    seen, url = [], f"http://{closed_address()}/forecast"
    with serving(proxy) as port:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
        assert buyer.guard(accept={"127.0.0.1": ["plain-http"]}).pays(url)
    assert seen == [closed_address()] * 2


def test_a_client_belongs_to_one_guard():
    guard, client = Guard(ledger=":memory:"), Buyer("sync").client
    guard.requests(client).close()
    assert isinstance(guard.httpx(client), httpx.Client)
    with pytest.raises(ValueError, match="another guard"):
        Guard(ledger=":memory:").requests(client)
    with pytest.raises(TypeError, match="takes an x402ClientSync, not x402Client"):
        guard.requests(Buyer("async").client)
