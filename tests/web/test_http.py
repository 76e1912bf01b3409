"""What holds for every route: caching, HEAD, CORS, security headers, and life behind a proxy."""

import pytest

from tests.support.listings import POISON, URL, listing, many
from tests.support.site import CATALOG, Page


def test_every_route_answers_head_and_if_none_match(site):
    site.sync([listing()])
    for path in site.paths():
        full, head = site.get(path), site.client.head(path)
        again = site.client.get(path, headers={"If-None-Match": f'"other", {full.headers["etag"]}'})
        assert (full.status_code, head.status_code, again.status_code) == (200, 200, 304), path
        assert head.content == again.content == b""
        assert head.headers["etag"] == again.headers["etag"] == full.headers["etag"]
        assert head.headers["content-length"] == full.headers["content-length"] != "0"


def test_an_old_etag_gets_the_new_answer(site):
    site.sync([listing()])
    path = f"{CATALOG}/{site.id_of(URL)}"
    old = site.get(path)
    site.sync([listing(description=POISON)])
    new = site.client.get(path, headers={"If-None-Match": old.headers["etag"]})
    assert (old.headers["cache-control"], new.json()["decision"]) == ("no-cache", "review")


def test_every_reply_forbids_inline_scripts_and_outside_assets(site):
    site.sync([listing()])
    for path in [*site.paths(), "/nothing", "/?limit=0"]:
        headers = site.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"
        assert "set-cookie" not in headers


def test_any_origin_may_read(site):
    origin = {"Origin": "https://app.example"}
    for reply in site.client.get(CATALOG, headers=origin), site.client.get(f"{CATALOG}?limit=0", headers=origin):
        assert reply.headers["access-control-allow-origin"] == "*"
        assert "ETag" in reply.headers["access-control-expose-headers"]
        assert "access-control-allow-credentials" not in reply.headers
    asked = {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "if-none-match"}
    assert site.client.options(CATALOG, headers=origin | asked).status_code == 200


def test_nothing_takes_a_write(site):
    site.sync([listing()])
    for path in site.paths():
        for method in "POST", "PUT", "PATCH", "DELETE":
            assert site.client.request(method, path).status_code == 405, (method, path)


def test_a_long_reply_is_compressed(site):
    site.sync(many(20))
    assert site.get(CATALOG, surface="x402").headers["content-encoding"] == "gzip"


@pytest.mark.parametrize("settings", [{"public_url": "https://scores.example/toll/"}])
def test_behind_a_proxy_addresses_come_from_the_public_url(site):
    site.sync([listing()])
    site.sync([listing(description=POISON)])
    claimed = {"Host": "claimed.example", "X-Forwarded-Host": "claimed.example"}
    for path in [*site.paths(), "/changes/", "/nothing"]:
        reply = site.client.get(path, headers=claimed)
        assert "claimed.example" not in reply.text + str(reply.headers), path
        assert all(link.startswith(("/toll/", "#", "https://scores.example/toll/")) for link in Page(reply).links), path
    assert f"https://scores.example/toll/listings/{site.id_of(URL)}" in site.get("/changes.atom").text
    assert site.get("/openapi.json").json()["servers"] == [{"url": "https://scores.example/toll"}]


def test_without_a_public_url_an_odd_host_header_stays_text(site):
    site.sync([listing()])
    for path in site.paths():
        for host in '"><b>', "[", "a:b:c":
            reply = site.client.get(path, headers={"Host": host})
            assert reply.status_code == 200 and "<b>" not in reply.text, (path, host)
