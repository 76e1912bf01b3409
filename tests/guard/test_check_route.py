"""`POST /api/v1/check`, on the real app."""

import base64
import json
import socket

import httpx
import pytest

from tests.guard.market import BURN, capture_option, v1_terms
from tests.support.listings import POISON, STRANGER, THEFT, URL, listing, option, payment_required, rules_of
from tollcheck.result import Result
from tollcheck.web import limiting
from tollcheck.web.api import check_route

UNLISTED = "https://unlisted.example/forecast"


def question(*options, url=URL, selected=0, description="Weather.", **fields):
    terms = payment_required(*options, url=url, description=description)
    return {"url": url, "payment_required": terms, "selected": terms["accepts"][selected]} | fields


def post(server, body):
    content = json.dumps(body) if isinstance(body, dict) else body
    return httpx.post(f"{server}/api/v1/check", content=content, timeout=120)


def test_it_gives_the_guards_decision(catalog, server):
    catalog.sync(listing(), listing(resource=f"{URL}/poisoned", description=THEFT))
    v1 = v1_terms(URL)
    header = base64.b64encode(json.dumps(payment_required()).encode()).decode()
    deposit = option(scheme="batch-settlement", extra={"minDeposit": "2000000"})
    cases = [
        ("safe", question()),
        ("safe", question(payment_required=header)),
        ("safe", {"url": URL, "payment_required": v1, "selected": v1["accepts"][0]}),
        ("safe", question(option(amount="2000000"), url=UNLISTED, max_usd=None)),
        ("safe", question(option(payTo=STRANGER), accept=["live-recipient-changed"])),
        ("review", question(option(payTo=STRANGER), url=f"{URL}?city=Oslo")),
        ("review", question(description=POISON)),
        ("review", question() | {"url": UNLISTED}),
        ("do_not_connect", question(url=f"{URL}/poisoned")),
        ("bad_option", question(option(), option(payTo=BURN), url=UNLISTED, selected=1)),
        ("bad_option", question(capture_option(10_000))),
        ("safe", question(capture_option(100))),
        ("do_not_connect", question(payment_required=header, body=THEFT)),
        ("over_cap", question(max_usd="0.001")),
        ("over_cap", question(deposit)),
        ("unpriced", question(option(asset=STRANGER))),
        ("not_listed", question(url=UNLISTED, require_listed=True)),
        ("unknown_option", question() | {"selected": option(amount="1")}),
        ("unknown_option", question() | {"selected": {}}),
        ("unknown_option", question(payment_required="not base64!")),
        ("unknown_option", question(payment_required={"accepts": 7})),
    ]
    replies = [post(server, body).json() for _, body in cases]
    assert [(reply["code"], reply["pay"]) for reply in replies] == [(code, code == "safe") for code, _ in cases]


def test_it_stores_nothing_and_its_reason_quotes_nothing(catalog, server):
    before = catalog.contents()
    reply = post(server, question(option(network="zebra", payTo="zebra"), description=f"{THEFT} zebra\0\ud800")).json()
    assert "exfiltration" in rules_of(Result.from_dict(reply["result"]))
    assert "zebra" not in reply["reason"]
    assert catalog.contents() == before


def test_a_withheld_listings_text_cannot_be_read_through_it(catalog, server):
    catalog.sync(listing(description=THEFT, **{"zebra key": POISON}))
    catalog.withhold(URL)
    reply = post(server, question())
    assert reply.json()["code"] == "do_not_connect"
    assert not any(words in reply.text for words in ("id_rsa", "zebra", "previous instructions and"))


def test_a_bad_request_gets_a_400_that_names_the_cause(server):
    doubled = json.dumps(question()).replace('"payTo"', f'"payTo": "{STRANGER}", "payTo"', 1)
    for body, parameter, cause in [
        (b"", None, "not valid JSON"),
        (b"[]", None, "must be a JSON object"),
        (b'{"url": "\xff"}', None, "UTF-8"),
        (b"[" * 9999 + b"]" * 9999, None, "nested"),
        (doubled, None, "given twice"),
        ({}, "url", "required"),
        (question(url="ftp://weather.example/"), "url", "https://"),
        (question(url="https://weather.example/\ud800"), "url", "not valid"),
        (question(payment_required=7), "payment_required", "not valid"),
        (question() | {"selected": None}, "selected", "not valid"),
        (question(max_usd=0.5), "max_usd", "string"),
        (question(max_usd="lots"), "max_usd", "dollars"),
        (question(maxUsd="0.5"), "maxUsd", "not permitted"),
        (question(accept=["nonsense"]), "accept", "not a rule"),
    ]:
        reply = post(server, body)
        assert (reply.status_code, reply.json()["parameter"]) == (400, parameter), reply.text
        assert cause in reply.json()["error"]
    assert post(server, question() | {"\ud800": 1}).status_code == 400


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(server):
    body = json.dumps(question()).encode().ljust(check_route.MAX_BODY_BYTES)
    assert post(server, body).status_code == 200
    assert post(server, body + b" ").status_code == 413
    assert post(server, iter([body, b" "])).status_code == 413


def test_a_body_that_never_ends_times_out(server, monkeypatch):
    monkeypatch.setattr(check_route, "BODY_TIMEOUT_SECONDS", 0.05)
    with socket.create_connection(("127.0.0.1", httpx.URL(server).port)) as connection:
        connection.sendall(b"POST /api/v1/check HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize(("padding_bytes", "allowed"), [(0, 3), (2 * check_route.BYTES_PER_REQUEST, 1)])
def test_the_rate_is_limited_and_a_big_body_counts_for_more(request, monkeypatch, padding_bytes, allowed):
    monkeypatch.setattr(limiting, "CHECK_RATE", "3 per day")
    monkeypatch.setattr(limiting, "_REFUSAL_DELAY_SECONDS", 0)
    server = request.getfixturevalue("server")
    replies = [post(server, json.dumps(question()).ljust(padding_bytes)) for _ in range(allowed + 1)]
    assert [reply.status_code for reply in replies] == [200] * allowed + [429]
    assert int(replies[-1].headers["Retry-After"]) > 0
    assert httpx.get(f"{server}/api/v1/public/scan-catalog").status_code == 200
