"""How robots.txt is fetched, checked in the server's log."""

import gzip
from itertools import pairwise

import pytest

from tests.probe.operating import urls
from tests.support.tls_servers import ROBOTS, endless, gaps, reply

RULES = "User-agent: TollcheckBot\nDisallow: /0\n"
KIB_500 = 500 * 1024


def test_it_is_read_once_a_run_before_anything_else_and_obeyed(any_operator, internet):
    site = internet.site({ROBOTS: reply(200, RULES)})
    any_operator.sync(*urls(site, 3))
    assert any_operator.run() == {"robots": 1, "matched": 2}
    assert any_operator.state(site.url("/0")) == "robots"
    any_operator.run()
    assert site.paths == [ROBOTS, "/1", "/2"] * 2


def test_disallowed_endpoints_use_up_none_of_the_hosts_share(operator, internet):
    site = internet.site({ROBOTS: reply(200, "User-agent: *\nDisallow: /\nAllow: /119")})
    operator.sync(*urls(site, 120))
    assert operator.run() == {"robots": 119, "matched": 1}


@pytest.mark.parametrize("status", [401, 402, 403, 404, 410])
def test_a_site_without_one_may_be_read(operator, internet, status):
    site = internet.site({ROBOTS: reply(status, RULES)})
    operator.sync(site.url("/0"))
    assert operator.run() == {"matched": 1}


LEFT_ALONE = {
    "429": (reply(429), "robots"),
    "500": (reply(500), "robots"),
    "503": (reply(503), "robots"),
    "redirect to nowhere": (reply(302), "robots"),
    "dropped": (lambda connection: None, "unreachable"),
    "cut off": (lambda connection: connection.sendall(reply(200, RULES)[:-12]), "unreachable"),
    "endless headers": (endless(b"HTTP/1.1 200 OK\r\n", b"a: b\r\n" * 999), "unreachable"),
    "undecodable": (reply(200, b"\x1b\x00", content_encoding="br"), "unreachable"),
}


@pytest.mark.parametrize(("answer", "state"), LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_when_it_cannot_be_had_the_host_is_left_alone_on_every_port(operator, internet, answer, state):
    site, other_port = internet.site({ROBOTS: answer}, name="shop.example"), internet.site(name="shop.example")
    operator.sync(*urls(site, 2), other_port.url())
    assert operator.run() == {state: 3}
    assert (site.paths, other_port.connections) == ([ROBOTS], 0)
    assert operator.state(other_port.url()) == state


@pytest.mark.parametrize("where", ["subdomain", "http", "credentials"])
def test_a_redirect_off_the_host_or_off_https_is_not_followed(operator, internet, where):
    other = internet.site(name="www.shop.example" if where == "subdomain" else "shop.example", tls=where != "http")
    location = other.url(ROBOTS).replace("//", "//user@" if where == "credentials" else "//")
    site = internet.site({ROBOTS: reply(301, location=location)}, name="shop.example")
    operator.sync(site.url())
    assert operator.run() == {"robots": 1}
    assert (site.paths, other.connections) == ([ROBOTS], 0)


@pytest.mark.parametrize(("redirects", "asked"), [(5, ["/1"]), (6, [])])
def test_five_redirects_are_followed_at_the_pace(operator, internet, redirects, asked):
    hops = [ROBOTS, *(f"/hop{number}" for number in range(redirects))]
    answers = {hop: reply(307, location=following[1:]) for hop, following in pairwise(hops)}
    site = internet.site(answers | {hops[-1]: reply(200, RULES)})
    operator.sync(*urls(site, 2))
    operator.run(pace_seconds=0.1)
    assert site.paths == hops[:6] + asked
    assert min(gaps(site)) >= 0.1


def test_a_redirect_to_a_listed_url_is_that_urls_one_request(operator, internet):
    site = internet.site({ROBOTS: reply(302, location="/0")})
    operator.sync(*urls(site, 2), site.url(ROBOTS))
    operator.run()
    assert site.paths == [ROBOTS, "/0", "/1"]


def _padded(last_lines, size):
    start = "User-agent: *\nDisallow: /1\n"
    return (start + "#" * (size - len(start) - len(last_lines) - 1) + "\n" + last_lines).encode()


BIG = {
    "a rule at the very end": reply(200, _padded("Disallow: /0", KIB_500)),
    "a rule past the limit": reply(200, _padded("Disallow: /0\n", KIB_500) + b"Allow: /0\n"),
    "a rule cut by the limit": reply(200, _padded("Disallow: /0\nAllow: /0", KIB_500) + b"-and-more\n"),
    "endless": endless(b"HTTP/1.1 200 OK\r\n\r\n" + _padded("Disallow: /0\n", KIB_500), b"#\n" * 999),
    "bomb": reply(200, gzip.compress(_padded("Disallow: /0\n", KIB_500) + b"\n" * 10**7), content_encoding="gzip"),
}


@pytest.mark.parametrize("answer", BIG.values(), ids=BIG)
def test_the_first_500_kib_count(operator, internet, answer):
    site = internet.site({ROBOTS: answer})
    operator.sync(*urls(site, 3))
    operator.run()
    assert site.endpoint_paths == ["/2"]
