"""The one way out. Names go to a fake resolver, and every address in play is one of our own on loopback."""

import threading
import time
from datetime import UTC, datetime

import pytest
import trustme

from tests.support.tls_servers import reply
from tollcheck import __version__
from tollcheck.messages.errors import UserError
from tollcheck.net.endpoint import ask_endpoint, read_live, reading_of
from tollcheck.net.limits import PROMISED
from tollcheck.net.target import target_of


def read(egress, url, seconds=30):
    return reading_of(ask_endpoint(egress, target_of(url), PROMISED, time.monotonic() + seconds))


def test_it_dials_the_checked_address_and_keeps_the_name_for_tls(internet):
    site = internet.site(name="shop.example")
    assert read(internet.egress(), site.url()).state == "matched"
    assert site.requests[0].server_name == "shop.example"
    assert site.requests[0].headers["host"] == f"shop.example:{site.port}"


@pytest.mark.parametrize("name", [None, "shop.example"])
def test_an_address_that_is_not_public_is_never_dialled(internet, name):
    site = internet.site(name=name)
    reading = read(internet.egress(allowed=None), site.url())
    assert (reading.state, site.connections) == ("refused", 0)
    assert "is not public (loopback)" in reading.cause


def test_one_bad_address_among_good_ones_refuses_the_host(internet):
    site = internet.site(name="shop.example")
    [good] = internet.names["shop.example"]
    internet.names["shop.example"] = [good] * 5 + ["127.9.9.9"]
    assert read(internet.egress(allowed=good), site.url()).state == "refused"
    assert site.connections == 0


def test_a_name_that_resolves_differently_the_second_time_gains_nothing(internet):
    site = internet.site(name="shop.example")
    [good] = internet.names["shop.example"]
    answers = [[good], ["127.9.9.9"]]
    egress = internet.egress(allowed=good, resolve=lambda name: answers.pop(0))
    assert read(egress, site.url()).state == "matched"
    assert len(answers) == 1
    assert read(egress, site.url()).state == "refused"
    assert site.connections == 1


def test_the_next_address_is_tried_when_one_takes_no_connection(internet):
    site = internet.site(name="shop.example")
    internet.names["shop.example"].insert(0, "127.9.9.9")
    assert read(internet.egress(), site.url()).state == "matched"


def test_a_name_that_does_not_resolve(internet):
    assert read(internet.egress(), "https://gone.example/")[:3] == (
        "unreachable",
        None,
        "the host's name does not resolve",
    )


def test_a_lookup_that_hangs_ends_at_the_deadline(internet):
    released = threading.Event()
    reading = read(internet.egress(resolve=lambda name: released.wait()), "https://slow.example/", seconds=0.1)
    released.set()
    assert (reading.state, reading.cause) == ("unreachable", "no whole reply came within the time limit")


def test_nothing_is_sent_after_the_deadline(internet):
    site = internet.site()
    assert read(internet.egress(), site.url(), seconds=-1).state == "unreachable"
    assert not site.requests


def test_proxy_settings_are_ignored(internet, monkeypatch):
    site, proxy = internet.site(), internet.site(tls=False)
    monkeypatch.delenv("NO_PROXY")
    for name in ("HTTPS_PROXY", "https_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url(""))
    assert read(internet.egress(), site.url()).state == "matched"
    assert proxy.connections == 0


@pytest.mark.parametrize("fault", ["unknown authority", "another name", "expired"])
def test_a_bad_certificate_gets_no_request(internet, fault):
    certificate = {
        "unknown authority": trustme.CA().issue_cert("shop.example"),
        "another name": internet.authority.issue_cert("other.example"),
        "expired": internet.authority.issue_cert("shop.example", not_after=datetime(2020, 1, 1, tzinfo=UTC)),
    }[fault]
    site = internet.site(name="shop.example", certificate=certificate)
    reading = read(internet.egress(), site.url())
    assert (reading.state, site.requests) == ("unreachable", [])
    assert reading.cause.startswith("its TLS certificate is not valid")


def test_a_dropped_connection_is_not_asked_again(internet):
    site = internet.site({"*": lambda connection: None})
    assert read(internet.egress(), site.url()).state == "unreachable"
    assert site.connections == 1


def test_a_closed_port_is_named_as_such(internet):
    site = internet.site()
    site.close()
    assert read(internet.egress(), site.url()).cause == "the connection failed: connection refused"


class TestASellersOwnCheck:
    def test_it_sends_one_request_under_its_own_name(self, internet, monkeypatch):
        site = internet.site()
        for name, value in internet.environment.items():
            monkeypatch.setenv(name, value)
        assert read_live(site.url(), "post").terms
        [request] = site.requests
        assert request.line == "POST /paid HTTP/1.1"
        assert request.headers["user-agent"] == f"tollcheck/{__version__}"
        assert request.headers["content-length"] == "0"

    def test_loopback_and_http_take_the_option(self, internet):
        site = internet.site({"*": reply(200)}, tls=False)
        assert read_live(site.url()).state == "refused"
        assert site.connections == 0
        assert read_live(site.url(), allow_loopback=True)[:3] == ("no_402", 200, "it answered 200, not 402")

    def test_an_allowed_network_does_not_allow_http(self, internet):
        site = internet.site(tls=False)
        assert read(internet.egress(), site.url()).state == "refused"
        assert site.connections == 0

    @pytest.mark.parametrize(
        ("setting", "value"), [("TOLLCHECK_UNSAFE_ALLOW_NETWORKS", "all"), ("TOLLCHECK_CA_FILE", "missing.pem")]
    )
    def test_a_bad_setting_is_named(self, internet, monkeypatch, setting, value):
        monkeypatch.setenv(setting, value)
        with pytest.raises(UserError, match=setting):
            read_live(internet.site().url())

    def test_a_method_cannot_write_the_request(self, internet):
        with pytest.raises(ValueError, match="the method must be one of GET"):
            read_live(internet.site().url(), "GET / HTTP/1.1\r\n", allow_loopback=True)
