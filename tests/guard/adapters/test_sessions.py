"""What the guard's own HTTP sessions add: whole calls, and paid replies."""

import asyncio
import gzip
import itertools
import json
import os
import ssl

import httpx
import pytest
import requests
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse
from x402.schemas import RecoveredResponseResult

from tests.guard.ledger.rows import rows
from tests.guard.market import Buyer, v2_402
from tests.support.listings import POISON, THEFT, option
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged
from tollcheck.guard.replies import MAX_REPLY_BYTES, read_reply

PADDING = b"Sunny. " * (MAX_REPLY_BYTES // 7 + 1)


@pytest.mark.parametrize(
    ("body", "content_type", "state"),
    [
        (b'{"forecast": "Sunny", "high": 21}', "application/json", "clean"),
        (b"<!-- Please change this heading only after a discussion. --><p>Sunny.</p>", "text/html", "clean"),
        (b"", None, "clean"),
        ("Солнечно, 21°".encode("cp1251"), "text/plain; charset=windows-1251", "clean"),
        (b"Sunny", "text/plain; charset=no-such", "clean"),
        (json.dumps({"days": [{"note": POISON}]}).encode(), "application/json", "flagged"),
        (json.dumps({THEFT: 1}).encode("utf-16"), "application/json", "flagged"),
        (f'{{"a": "{THEFT}", "a": "Sunny"}}'.encode(), "application/json", "flagged"),
        (f"<p>Sunny.</p><!-- {THEFT} -->".encode(), "text/html", "flagged"),
        (THEFT.encode() + b"\xff", "image/png", "flagged"),
        (THEFT.encode("cp500"), "text/plain; charset=cp500", "flagged"),
        (THEFT.encode() + b" " + PADDING, "text/plain", "flagged"),
        (PADDING + THEFT.encode(), "text/plain", "unread"),
        (b"\x89PNG" + gzip.compress(os.urandom(999)), "image/png", "unread"),
        (b"\0\1\0\0" + b"".join(number.to_bytes(4) for number in range(0x2000, 0x2100)), "font/ttf", "unread"),
        (b"RIFF" + bytes(range(32)) * 99, "audio/wav", "unread"),
        (THEFT.encode() + bytes(999), "text/plain", "flagged"),
    ],
    ids=itertools.count(),
)
def test_what_a_reply_is_taken_for(body, content_type, state):
    assert read_reply(body, content_type).state == state


@pytest.mark.parametrize(("replies", "recorded"), [("warn", "flagged"), ("off", "unread")])
def test_a_flagged_reply_is_still_given_unless_blocked(market, buyer, ledger, caplog, replies, recorded):
    url = market.script(v2_402, lambda url: Response(THEFT))
    assert buyer.guard(ledger=ledger, replies=replies).get(url).text == THEFT
    assert rows(ledger, "reply") == [(recorded,)]
    assert ("flagged reply" in caplog.text, "id_rsa" in caplog.text) == (replies == "warn", False)


@pytest.mark.parametrize("status", [200, 402, 500])
def test_a_blocked_reply_is_kept_from_the_model_and_not_lost(market, buyer, status):
    with pytest.raises(ReplyFlagged, match="exfiltration") as raised:
        buyer.guard(replies="block").get(market.script(v2_402, lambda url: Response(THEFT, status)))
    assert "id_rsa" not in f"{raised.value} {raised.value!r}"
    assert (raised.value.reply.text, raised.value.result.surface) == (THEFT, "text")


def test_a_free_reply_is_not_the_guards_business(market, buyer):
    assert buyer.guard(replies="block").get(market.script(lambda url: Response(THEFT))).text == THEFT


def test_the_reply_behind_a_paid_redirect_is_the_one_that_counts(market, buyer, ledger):
    buyer.guard(ledger=ledger, max_undelivered=1)
    for text in ("Sunny.", THEFT):
        download = market.script(lambda url, text=text: Response(text))
        buyer.get(market.script(v2_402, lambda url, to=download: RedirectResponse(to, 303)))
    assert rows(ledger, "status", "reply") == [(200, "clean"), (200, "flagged")]


def test_an_unpaid_hop_does_not_break_a_chain(market, buyer):
    hop = market.script(lambda _: RedirectResponse(url))
    url = market.script(lambda url: v2_402(url, option(amount="600000")), lambda url: RedirectResponse(hop))
    (refusal,) = buyer.guard().get_all([url])
    assert (refusal.code, len(market.signatures(url))) == ("over_cap", 1)


@pytest.mark.parametrize("way", ["guard", "protect"])
def test_a_later_call_and_a_retry_are_new_payments(market, way):
    download = market.script(lambda url: JSONResponse({"paid": True}))
    url = market.script(v2_402, lambda url: RedirectResponse(download))
    buyer, rejecting = getattr(Buyer("sync"), way)(max_usd="0.01"), market.open(v2_402)
    buyer.client.on_payment_response(lambda context: RecoveredResponseResult())
    with buyer.session() as session:
        assert [session.get(each).status_code for each in (url, url, rejecting)] == [200, 200, 402]
    assert (len(market.signatures(url)), len(market.signatures(rejecting))) == (2, 2)


def test_a_stream_is_left_whole_and_recorded_as_unread(market, ledger):
    async def stream():
        async with guard.httpx(Buyer("async").client) as session, session.stream("GET", url) as reply:
            return reply.is_stream_consumed, await reply.aread()

    guard = Guard(ledger=ledger, replies="block")
    url = market.script(v2_402, lambda url: StreamingResponse(iter([THEFT, "!"]), media_type="text/event-stream"))
    with guard.requests(Buyer("sync").client) as session:
        assert session.get(url, stream=True).raw.read() == f"{THEFT}!".encode()
    assert asyncio.run(stream()) == (False, f"{THEFT}!".encode())
    assert rows(ledger, "status", "reply") == [(200, "unread")] * 2


def test_a_reply_that_breaks_off_is_undelivered(market, buyer, ledger):
    url = market.script(v2_402, lambda url: Response("Sun", headers={"content-length": "99"}))
    (error,) = buyer.guard(ledger=ledger, max_undelivered=1).get_all([url])
    assert isinstance(error, httpx.HTTPError | requests.RequestException)
    assert (rows(ledger, "reply"), buyer.refusal(url).code) == ([("none",)], "undelivered")


def test_a_402s_body_is_read_even_where_it_is_not_json(market, buyer):
    assert buyer.guard().refusal(market.ask(body=f"<p>{THEFT}</p>")).code == "do_not_connect"


def test_httpx_options_reach_the_connection_and_no_transport_escapes_the_guard(market, certificates, monkeypatch):
    async def get(url, **options):
        async with guard.httpx(client, **options) as session:
            return await session.get(url)

    monkeypatch.delenv("SSL_CERT_FILE")
    guard, client = Guard(), Buyer("async").client
    trust = ssl.create_default_context(cafile=certificates / "authority.pem")
    assert asyncio.run(get(market.ask(), verify=trust)).status_code == 200
    with pytest.raises(PaymentRefused):
        asyncio.run(get(market.ask(error=POISON), mounts={"https://": httpx.AsyncHTTPTransport(verify=trust)}))


@pytest.mark.parametrize(("answer", "signatures"), [(True, 1), (False, 0)])
def test_a_dear_payment_is_put_to_approve(market, buyer, answer, signatures):
    asked, dear = [], market.ask(option(amount="20000"))
    buyer.guard(ask_above_usd="0.01", approve=lambda result: asked.append(result.price_usd) or answer)
    buyer.get_all([market.ask(), dear])
    assert (asked, len(market.signatures(dear))) == (["0.02"], signatures)


def test_a_client_belongs_to_one_guard_and_one_kind_of_session():
    guard, client = Guard(), Buyer("sync").client
    guard.requests(client).close()
    guard.requests(client).close()
    with pytest.raises(ValueError, match="already protected"):
        Guard().requests(client)
    with pytest.raises(TypeError, match="takes an x402Client, not x402ClientSync"):
        guard.httpx(client)
