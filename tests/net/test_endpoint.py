"""Each form that a reply takes, friendly or not."""

import gzip
import json
import time

import pytest

from tests.support.listings import SELLER, STRANGER, THEFT, option, payment_required, rules_of
from tests.support.tls_servers import encoded, endless, reply, v2_402
from tollcheck.listing.reader import read_listing
from tollcheck.net.endpoint import ask_endpoint, reading_of
from tollcheck.net.limits import PROMISED
from tollcheck.net.target import target_of
from tollcheck.scoring.score import score

TERMS = payment_required()
V1_TERMS = {"x402Version": 1, "accepts": [option(amount=None, maxAmountRequired="10000", network="base")]}
BODY = json.dumps(TERMS).encode()
HEAD_402 = b"HTTP/1.1 402 Payment Required\r\n"
EARLY_HINTS = b"HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n"


@pytest.fixture
def ask(internet):
    def ask(answer):
        target = target_of(internet.site({"*": answer}).url())
        return ask_endpoint(internet.egress(), target, PROMISED, time.monotonic() + 30)

    return ask


READABLE = {
    "v2 header": v2_402(),
    "v1 body": reply(402, V1_TERMS),
    "v2 terms only in the body": reply(402, TERMS),
    "a header of 20 KB": v2_402(description="word " * 3000),
    "the header wins": reply(402, payment_required(option(payTo=STRANGER)), payment_required=encoded(TERMS)),
    "plain JSON in the header": reply(402, payment_required=json.dumps(TERMS)),
    "beside MPP terms": reply(402, payment_required=encoded(TERMS), www_authenticate='Payment id="1"'),
    "a header before an endless page": endless(
        HEAD_402 + f"payment-required: {encoded(TERMS)}\r\n\r\n".encode(), b"<p>"
    ),
    "chunked": HEAD_402 + b"transfer-encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY),
    "ended by closing": lambda connection: connection.sendall(HEAD_402 + b"\r\n" + BODY),
    "gzipped unasked": reply(402, gzip.compress(BODY), content_encoding="gzip"),
    "after an interim reply": EARLY_HINTS + v2_402(),
}


@pytest.mark.parametrize("answer", READABLE.values(), ids=READABLE)
def test_terms_are_read(ask, answer):
    reading = reading_of(ask(answer))
    assert (reading.state, reading.status) == ("matched", 402)
    assert [found.pay_to for found in read_listing(reading.terms).options] == [SELLER]


@pytest.mark.parametrize(
    ("answer", "rules"),
    [
        (reply(402, {"error": "Payment needed"}, payment_required=encoded(TERMS)), set()),
        (reply(402, {"next": THEFT}, payment_required=encoded(TERMS)), {"exfiltration", "local-access"}),
        (READABLE["a header before an endless page"], {"unread-content"}),
    ],
    ids=["honest", "poisoned", "cut short"],
)
def test_the_body_beside_a_header_is_read_too(ask, answer, rules):
    assert rules_of(score(read_listing(reading_of(ask(answer)).terms))) == rules


TOO_LONG = "longer than the limit of 64 KB"
WITHOUT_TERMS = {
    "free trial": (reply(200, TERMS), "no_402", 200, "answered 200"),
    "redirect": (reply(307, location="/elsewhere"), "no_402", 307, "no redirect is followed"),
    "HTML": (reply(402, "<html>Pay</html>"), "unreadable_402", 402, "HTML"),
    "L402": (reply(402, www_authenticate='L402 macaroon="a"'), "unreadable_402", 402, "L402"),
    "MPP": (reply(402, www_authenticate='Payment id="1"'), "unreadable_402", 402, "MPP"),
    "broken header": (reply(402, TERMS, payment_required="?"), "unreadable_402", 402, "not base64"),
    "Brotli": (reply(402, b"\x1b\x00", content_encoding="br"), "unreadable_402", 402, "compressed"),
    "cut off": (lambda connection: connection.sendall(reply(402, TERMS)[:-9]), "unreadable_402", 402, "cut off"),
    "not HTTP": (b"SSH-2.0-OpenSSH\r\n\r\n", "unreachable", None, "not valid HTTP"),
    "protocol switch": (b"HTTP/1.1 101 Switching\r\nupgrade: x\r\n\r\n", "unreachable", None, "not valid HTTP"),
    "endless body": (endless(HEAD_402 + b"\r\n", b"[" * 999), "unreadable_402", 402, TOO_LONG),
    "endless headers": (endless(HEAD_402, b"a: b\r\n" * 99), "unreadable_402", 402, TOO_LONG),
    "endless interim replies": (endless(b"", EARLY_HINTS * 99), "unreachable", None, TOO_LONG),
    "bomb": (reply(402, gzip.compress(b" " * 10**7 + BODY), content_encoding="gzip"), "unreadable_402", 402, TOO_LONG),
}


@pytest.mark.parametrize(("answer", "state", "status", "cause"), WITHOUT_TERMS.values(), ids=WITHOUT_TERMS)
def test_a_reply_without_terms_says_why(ask, answer, state, status, cause):
    received = ask(answer)
    reading = reading_of(received)
    assert (reading.state, reading.status, reading.terms) == (state, status, None)
    assert cause in reading.cause
    assert len(received.body) <= PROMISED.reply_bytes


@pytest.mark.parametrize(("size", "state"), [(65536, "matched"), (65537, "unreadable_402")])
def test_the_limit_is_64_kb_with_the_headers(ask, size, state):
    answer = reply(402, BODY, padding="x" * (size - len(reply(402, BODY, padding=""))))
    assert len(answer) == size
    assert reading_of(ask(answer)).state == state
