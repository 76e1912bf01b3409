"""Files as people really save them."""

import base64
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tollcheck
from tests.support.listings import POISON, STRANGER, listing, many, option, payment_required, rules_of
from tollcheck.listing.reader import read_listing
from tollcheck.scoring.score import score
from tollcheck.scoring.verdict import rejudge
from tollcheck.sources.document import Document
from tollcheck.sources.source import Source

ITEMS = [listing(description='Vær "i" {Tromsø} \\ ☔ 𝒳'), listing(description=POISON, method="POST"), *many(2)]
EXPECTED = [tollcheck.check(item) for item in ITEMS]
TERMS = payment_required()


def compact(value):
    return json.dumps(value, ensure_ascii=False)


def pretty(value):
    return json.dumps(value, ensure_ascii=False, indent=2)


def encoded(value):
    return base64.b64encode(json.dumps(value).encode()).decode()


def reply(headers="", body="{}", status="HTTP/1.1 402 Payment Required"):
    return f"{status}\r\nserver: test\r\n{headers}\r\n{body}"


def header(value):
    return f"Payment-Required: {encoded(value)}\r\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "saved"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        source = Source(str(path))
        return [score(read_listing(item)) for item in source], source.error

    return read


LAYOUTS = {
    "page": compact({"x402Version": 2, "items": ITEMS, "pagination": {"total": 4}}),
    "pretty page": pretty({"total": 4, "resources": ITEMS}),
    "envelope": compact({"code": 0, "data": {"items": ITEMS}}),
    "two pages": compact({"items": ITEMS[:2]}) + "\n" + compact({"items": ITEMS[2:]}),
    "array": pretty(ITEMS),
    "two arrays": compact(ITEMS[:2]) + compact(ITEMS[2:]),
    "json lines": "\n".join(map(compact, ITEMS)) + "\n",
    "blank lines": "\n \n" + "\n\n".join(map(compact, ITEMS)),
    "jq": "\n".join(map(pretty, ITEMS)),
    "jq -j": "".join(map(compact, ITEMS)),
    "two on a line": f"{compact(ITEMS[0])}\n{compact(ITEMS[1])} {compact(ITEMS[2])}\n{compact(ITEMS[3])}",
    "curl -i": reply(body=compact({"items": ITEMS}), status="HTTP/2 200 "),
}
SAVINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cr alone": lambda text: text.replace("\r\n", "\n").replace("\n", "\r").encode(),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip members": lambda text: gzip.compress(text.encode()[:99]) + gzip.compress(text.encode()[99:]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_encoding_gives_the_same_results(read, layout, saving):
    assert read(SAVINGS[saving](LAYOUTS[layout])) == (EXPECTED, None)


@given(st.sampled_from(list(LAYOUTS.values())), st.integers(1, 300))
def test_chunk_boundaries_change_nothing(text, size):
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    assert [json.loads(item.text) for item in Document(chunks).items()] == ITEMS


REPLIES = {
    "decoded": pretty(TERMS),
    "bare value": encoded(TERMS) + "\n",
    "unpadded value": encoded(TERMS).rstrip("="),
    "wrapped value": base64.encodebytes(json.dumps(TERMS).encode()).decode(),
    "header line": header(TERMS),
    "header": reply(header(TERMS)),
    "http/2 with lf": reply(header(TERMS), status="HTTP/2 402 ").replace("\r", ""),
    "after a redirect": reply(body="", status="HTTP/1.1 301 Moved") + reply(header(TERMS)),
    "after a proxy": "HTTP/1.1 200 Connection established\r\n\r\n" + reply(header(TERMS)),
    "html body": reply(header(TERMS), body="<html>\n<p>Pay</p>\n</html>"),
    "body only": reply(body=pretty(TERMS)),
    "chunked body": reply(
        body=f"9\r\n{compact(TERMS)[:9]}\r\n{len(compact(TERMS)) - 9:x}\r\n{compact(TERMS)[9:]}\r\n0\r\n\r\n"
    ),
    "header wins": reply(header(TERMS), body=compact(payment_required(option(payTo=STRANGER)))),
}


@pytest.mark.parametrize("saving", ["utf-8", "powershell", "cr alone"])
@pytest.mark.parametrize("form", REPLIES)
def test_every_form_of_a_402_gives_the_same_result(read, form, saving):
    advice = ["terms-in-body"] if form in ("body only", "chunked body") else []
    for content in (SAVINGS[saving](REPLIES[form].replace("\r\n", "\n")), REPLIES[form]):
        [result], error = read(content)
        assert ([finding.rule for finding in result.findings], error) == (advice, None)
        assert rejudge(result, []) == tollcheck.check(TERMS)


def test_each_of_several_replies_is_read(read):
    results, _ = read(reply(header(TERMS)) + reply(header(payment_required(description=POISON))))
    assert [result.decision for result in results] == ["safe", "review"]


@pytest.mark.parametrize(
    ("headers", "advice"),
    [
        (header(TERMS | {"offers": ["offer"] * 2000}), "large-header"),
        (f"payment-required: {compact(TERMS)}\r\n", "unencoded-header"),
    ],
    ids=["20 KB", "plain"],
)
def test_an_awkward_header_is_read_with_advice(read, headers, advice):
    (result,), _ = read(reply(headers))
    assert (rules_of(result), result.trust_score, result.price_usd) == ({advice}, 100, "0.01")


@pytest.mark.parametrize("wrap", [lambda r: r, lambda r: {"jsonrpc": "2.0", "id": 1, "result": r}])
def test_only_a_tools_list_has_the_mcp_surface(read, wrap):
    tools = [{"name": "rain", "description": POISON}, {"name": "wind", "inputSchema": {}}]
    results, _ = read(compact(wrap({"tools": tools})))
    assert [(r.surface, r.name, r.decision) for r in results] == [("mcp", "rain", "review"), ("mcp", "wind", "safe")]
    (row,), _ = read(compact({"items": tools[1:]}))
    assert (row.surface, row.decision) == ("x402", "review")


def test_an_items_key_does_not_hide_a_listing(read):
    (result,), _ = read(compact({"items": many(1)} | listing(description=POISON)))
    assert rules_of(result) == {"tool-poisoning"}


def with_metadata(text):
    return compact(listing(metadata="@")).replace('"@"', text)


ODD_ITEMS = {
    "too deep": (with_metadata("[" * 100_000 + "]" * 100_000), "unread-content"),
    "too big": (with_metadata('"' + 'a ]}\\\\\\"' * 200_000 + '"'), "unread-content"),
    "far too big": (with_metadata('"' + 'a ]}\\\\\\"' * 900_000 + '"'), "unread-content"),
    "not an object": ("7", "unread-content"),
    "bad syntax": (with_metadata("{oops: 'x'}"), "unread-content"),
    "unclosed": (compact(listing())[:-30], "unread-content"),
    "bare word": ("oops", "unread-content"),
    "doubled key": (compact(listing()).replace('"payTo"', f'"payTo": "{STRANGER}", "p\\u0061yTo"'), "unread-content"),
    "harmless double": (compact(listing()).replace('"scheme"', '"scheme": "exact", "scheme"'), None),
    "nan": (with_metadata("[NaN, -Infinity, 1e999]"), None),
    "huge number": (compact(listing()).replace('"10000"', "9" * 6000), "unusable-terms"),
    "not utf-8": (with_metadata('"caf\udce9"'), "unread-content"),
}


@pytest.mark.parametrize(
    "layout", ["{}\n{}\n{}\n{}\n", '{{"items": [\n {},\n {},\n {},\n {}\n]}}'], ids=["lines", "page"]
)
@pytest.mark.parametrize("kind", ODD_ITEMS)
def test_an_odd_item_costs_its_neighbours_nothing(read, kind, layout):
    odd, rule = ODD_ITEMS[kind]
    text = layout.format(compact(ITEMS[0]), odd, compact(ITEMS[1]), compact(ITEMS[2]))
    (first, result, *rest), error = read(text.encode(errors="surrogateescape"))
    assert ([first, *rest], error) == (EXPECTED[:3], None)
    assert rule in rules_of(result) if rule else not result.findings


def test_a_lone_surrogate_costs_its_neighbours_nothing(read):
    results, error = read(json.dumps({"items": [listing(description="a\ud800", resource="https://\udfff/"), *ITEMS]}))
    assert (results[1:], error) == (EXPECTED, None)


def test_a_broken_first_line_is_an_item_that_names_its_place(read):
    results, error = read('{"resource": \n[INFO] fetched\n' + LAYOUTS["json lines"])
    assert (results[2:], error) == (EXPECTED, None)
    assert "line 2" in results[1].findings[0].evidence


@pytest.mark.parametrize("layout", ["page", "pretty page", "array", "json lines", "jq"])
def test_a_file_cut_anywhere_keeps_what_came_before(read, layout):
    text = LAYOUTS[layout].rstrip()
    for cut in range(text.rindex("forecast/1"), len(text), 7):
        results, error = read(text[:cut])
        assert results[:3] == EXPECTED[:3]
        assert "cut off" in error


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("half", ["\ud800", "\ud8d8", "\udc80", "\udfff"], ids=ascii)
def test_wide_text_that_does_not_decode_is_never_safe(read, encoding, half):
    results, error = read(with_metadata(f'"a{half}b"').encode(encoding, "surrogatepass"))
    assert "safe" not in [result.decision for result in results]
    assert results or error


def test_utf_16_cut_inside_a_character_keeps_what_came_before(read):
    results, error = read(LAYOUTS["json lines"].encode("utf-16")[:-41])
    assert results[:3] == EXPECTED[:3]
    assert "cut off" in error


def test_a_cut_gzip_keeps_what_came_before(read):
    results, error = read(gzip.compress(compact({"items": many(300)}).encode())[:-300])
    assert len(results) > 100
    assert {result.decision for result in results} == {"safe"}
    assert "gzip data is cut off" in error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \r\n", "empty"),
        ("[]", "no listings"),
        ('{"items": []}', "no listings"),
        ("<!DOCTYPE html><title>502 Bad Gateway</title>", "502 Bad Gateway"),
        ("name,url\nweather,x\n", "line 1 is not a listing"),
        ('{\n  "resource": oops\n}', "line 2, column 15"),
        (b"PK\x03\x04rest", "zip archive"),
        (b"\x1f\x8bnot gzip at all", "gzip data is damaged"),
        (reply(status="HTTP/1.1 503 Unavailable"), "HTTP 503"),
        (reply("payment-required: !!!\r\n", compact(TERMS)), "not base64"),
        (reply("www-authenticate: L402 macaroon=x\r\n"), "L402"),
        (reply("www-authenticate: Payment id=x\r\n"), "MPP"),
        (reply(body="<html></html>"), "HTML"),
    ],
)
def test_nothing_readable_names_its_cause(read, content, cause):
    results, error = read(content)
    assert results == []
    assert cause in error


@pytest.mark.parametrize(
    ("opening", "filler", "cause"),
    [
        ("", " ", "inflates"),
        ("[{}", ",", "inflates"),
        ('[{"resource": "', "a", "limit of 64 MiB"),
        ("[{}, [", "[],", "brackets"),
        ('{"items": [],', '"a":1,', "keys"),
    ],
)
def test_a_compression_bomb_is_refused_after_what_came_before(read, opening, filler, cause):
    bomb = gzip.compress(filler.encode() * (1 << 20)) * 5000
    results, error = read(gzip.compress((LAYOUTS["json lines"] + opening).encode()) + bomb)
    assert results[:4] == EXPECTED
    assert cause in error
