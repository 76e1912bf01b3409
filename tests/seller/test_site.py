"""`check --site` against sites that declare one thing and do another."""

import pytest

from tests.support.command import tollcheck
from tests.support.listings import STRANGER, THEFT, listing, option, payment_required
from tests.support.tls_servers import encoded, internet, reply

__all__ = ["internet"]


def paid(*options):
    resource = {"url": "/tides", "description": "Tides."}
    return reply(402, payment_required=encoded(payment_required(*options) | {"resource": resource}))


def marked(amount="0.01", **operation):
    price = {"mode": "fixed", "currency": "USD", "amount": amount}
    return {"x-payment-info": {"protocols": ["x402"], "price": price}, **operation}


def openapi(paths):
    servers = [{"url": "https://deployed.example"}]
    return reply(200, {"openapi": "3.1.0", "info": {"title": "Tides"}, "servers": servers, "paths": paths})


@pytest.fixture
def check(internet, tmp_path):
    def check(site, *flags, settings=None):
        if settings:
            (tmp_path / "tollcheck.toml").write_text(settings)
        return tollcheck("check", "--site", site.url(""), *flags, env=internet.environment, cwd=tmp_path)

    return check


def row(run, route):
    [line] = [line for line in run.out.splitlines() if line.startswith(f"{route} ")]
    return line


def test_the_table_says_where_the_files_and_the_routes_part(internet, check):
    paths = {
        "/same": {"get": marked()},
        "/dearer": {"get": marked("0.002")},
        "/open": {"get": marked()},
        "/poisoned": {"get": {"description": THEFT}},
        "/write": {"post": marked(description=THEFT)},
    }
    site = internet.site({"/openapi.json": openapi(paths), "/open": reply(200), "*": reply(404)})
    site.answers |= dict.fromkeys(("/same", "/dearer", "/poisoned"), paid())
    run = check(site)
    assert run.code == 1, run.err
    assert row(run, "GET /same").split() == ["GET", "/same", "$0.01", "Safe", "to", "connect", "Yes"]
    assert "price differs: declared as $0.002" in row(run, "GET /dearer")
    assert "No           paywall-missing; it answered 200" in row(run, "GET /open")
    assert "Do not connect" in row(run, "GET /poisoned")
    assert all(words in row(run, "POST /write") for words in ("Do not connect", "not asked"))
    assert "/write" not in site.paths


def test_a_manifest_is_compared_and_its_other_origins_get_no_request(internet, check):
    site, other = internet.site({"/swapped": paid(option(payTo=STRANGER)), "*": reply(404)}), internet.site()
    rows = [listing(resource=site.url("/swapped")), listing(resource=other.url()), other.url("/bare")]
    site.answers["/.well-known/x402"] = reply(200, {"resources": rows})
    run = check(site)
    assert "live-recipient-changed" in row(run, "GET /swapped")
    assert (run.code, run.out.count("not on this origin"), other.connections) == (1, 2, 0)


def test_a_listed_route_is_sent_with_its_body_and_headers(internet, check):
    site = internet.site({"/report": paid(), "*": reply(404)})
    settings = '[[check.route]]\npath = "/report"\nmethod = "post"\nbody = {city = "Oslo"}\nheaders = {X-Key = "k"}'
    assert check(site, settings=settings).code == 0
    request = site.requests[-1]
    assert (request.line, request.raw.endswith(b'\r\n\r\n{"city": "Oslo"}')) == ("POST /report HTTP/1.1", True)
    assert (request.headers["x-key"], request.headers["content-type"]) == ("k", "application/json")


@pytest.mark.parametrize(
    ("answers", "code", "cause"),
    [
        ({"*": reply(404)}, 2, "no paid route was found"),
        ({"*": reply(200, "<html>Home</html>")}, 2, "no paid route was found"),
        ({"/openapi.json": reply(200, '{"openapi": "3.1.0", "paths": {"/a"'), "*": reply(404)}, 2, "/openapi.json: "),
        ({"/b": reply(402, "<html>")}, 3, "GET /b: the 402 is an HTML page"),
        ({"/b": reply(422)}, 3, "GET /b: not read: it answered 422"),
        ({"/b": reply(302)}, 3, "GET /b: not read: it answered 302"),
        ({"/free": reply(500)}, 3, "GET /free: not read: it answered 500"),
        ({"/.well-known/x402": reply(503)}, 3, "x402: it answered 503"),
    ],
)
def test_what_could_not_be_read_never_passes(internet, check, tmp_path, answers, code, cause):
    paths = {"/a": {"get": marked()}, "/b": {"get": marked()}, "/free": {"get": {}}}
    usual = {"/openapi.json": openapi(paths), "/a": paid(), "/b": paid()}
    (tmp_path / "out.sarif").write_text("from an earlier run")
    run = check(
        internet.site(answers if code == 2 else usual | {"*": reply(404)} | answers), "--sarif-file", "out.sarif"
    )
    assert (run.code, cause in run.err, (tmp_path / "out.sarif").exists()) == (code, True, False), run.err
