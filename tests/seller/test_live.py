import json

import pytest

from tests.support.command import tollcheck
from tests.support.listings import THEFT, payment_required
from tests.support.tls_servers import Internet, reply, v2_402
from tests.support.x402_sellers import mock_facilitator, official_seller, route, serving
from tollcheck import __version__, check


@pytest.fixture
def internet(tmp_path):
    with Internet(tmp_path) as sites:
        yield sites


def live(url, *flags, env=None):
    return tollcheck("check", "--live", url, "--format", "jsonl", *flags, env=env)


def test_a_development_server_with_the_official_middleware():
    routes = {"POST /forecast": route(), "GET /poisoned": route(description=THEFT)}
    with mock_facilitator() as facilitator, serving(official_seller(facilitator, routes)) as port:
        clean = live(f"http://127.0.0.1:{port}/forecast", "--method", "post", "--allow-loopback")
        poisoned = live(f"http://127.0.0.1:{port}/poisoned", "--allow-loopback")
    assert (clean.code, clean.results[0]["trust_score"], clean.results[0]["price_usd"]) == (0, 100, "0.01")
    assert "plain-http was not judged" in clean.err
    assert (poisoned.code, poisoned.results[0]["decision"]) == (1, "do_not_connect")
    assert facilitator.settled == []


def test_one_request_is_sent_and_the_402s_own_url_is_only_a_claim(internet):
    site = internet.site({"*": v2_402(url="http://inside.example/paid")})
    (result,) = live(site.url(), env=internet.environment).results
    assert {one["rule"] for one in result["findings"]} == {"plain-http", "host-mismatch", "no-bazaar-block"}
    assert result["endpoint_url"] == site.url()
    assert [(r.line, r.headers["user-agent"]) for r in site.requests] == [
        ("GET /paid HTTP/1.1", f"tollcheck/{__version__}")
    ]


@pytest.mark.parametrize("tls", [True, False])
def test_loopback_needs_the_flag(internet, tls):
    site = internet.site(tls=tls)
    run = live(site.url())
    assert (run.code, site.connections) == (2, 0)
    assert "--allow-loopback" in run.err


@pytest.mark.parametrize("status", [200, 204, 500])
def test_a_url_that_was_named_as_paid_and_asks_for_nothing_lacks_its_paywall(internet, tmp_path, status):
    run = live(internet.site({"*": reply(status)}).url(), "--sarif-file", tmp_path / "out", env=internet.environment)
    assert (run.code, [one["rule"] for one in run.results[0]["findings"]]) == (1, ["paywall-missing"])
    assert "0 of 1 route can be paid" in run.err and "paywall-missing" in (tmp_path / "out").read_text()


@pytest.mark.parametrize(
    ("answer", "cause"), [(reply(405), "--method"), (reply(302), "redirect"), (reply(402, "<html>"), "HTML")]
)
def test_no_readable_402_is_an_error_with_its_cause(internet, answer, cause):
    run = live(internet.site({"*": answer}).url(), env=internet.environment)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize("arguments", [["--live"], ["--live", "listing.json"], ["-", "--method", "POST"]])
def test_bad_usage(arguments):
    run = tollcheck("check", *arguments)
    assert run.code == 2
    assert run.err.startswith("tollcheck: ")


def test_the_method_is_reported_and_a_baseline_written_without_it_still_holds(internet, tmp_path):
    site = internet.site()
    terms = payment_required(url=site.url(), description=THEFT)
    site.answers["*"] = v2_402(url=site.url(), description=THEFT)
    without_method = check(terms).to_dict()
    (tmp_path / "known").write_text(json.dumps([without_method]))
    run = live(site.url(), "--method", "post", "--baseline", tmp_path / "known", env=internet.environment)
    assert (run.code, run.results[0]["method"], without_method["method"]) == (0, "POST", None)
    assert run.results[0]["id"] != without_method["id"]
