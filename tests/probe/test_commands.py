"""The real commands."""

import gzip
import time

import pytest
import trustme

from tests.probe.operating import urls, wait_until
from tests.support.command import ROOT
from tests.support.listings import STRANGER, listing, option
from tests.support.tls_servers import ROBOTS, endless, gaps, reply, silence, v2_402
from tollcheck.net.limits import PROMISED, Limits
from tollcheck.result.live_state import LiveState

HEAD_402 = b"HTTP/1.1 402 Payment Required\r\n"


def counts_in(output):
    pairs = (line.split(maxsplit=1) for line in output.splitlines() if line.startswith(" "))
    return {label: int(count) for count, label in pairs if count != "0"}


def test_the_docs_give_every_state_its_meaning():
    page = (ROOT / "docs/live.md").read_text()
    assert [state for state in LiveState if f"| `{state}` | {state.meaning} |" not in page] == []


def test_the_promised_figures():
    assert Limits(2, 10, 64 * 1024, 4, 50, 500 * 1024, 5, 30, 600, 2, 3) == PROMISED


@pytest.mark.parametrize("command", ["probe", "probe --dry-run", "worker", "serve --probe --no-sync"])
def test_it_is_off_until_the_operator_says_who_is_asking(operator, internet, command):
    site = internet.site()
    operator.sync(site.url())
    missing = "TOLLCHECK_CONTACT" if command == "probe" else "TOLLCHECK_PUBLIC_URL"
    run = operator.command(*command.split(), **{missing: ""})
    assert (run.code, site.connections) == (2, 0)
    assert missing in run.err


def test_a_dry_run_shows_the_requests_and_sends_none(operator, internet):
    site, opted_out = internet.site(), internet.site()
    operator.sync(*urls(site, 52), opted_out.url(), listing(resource=site.url(), method="POST"))
    operator.command("optout", "add", opted_out.url())
    run = operator.command("probe", "--dry-run")
    assert run.out.splitlines()[:52] == [*(f"GET {url}" for url in [site.url(ROBOTS), *urls(site, 50)]), ""]
    assert list(counts_in(run.out).values()) == [1, 1, 50, 2, 1, 1]
    assert "at least 1 min 40 s" in run.out
    assert (run.code, site.connections) == (0, 0)


def test_hostile_servers_end_within_the_limits_and_cost_no_other_host_its_reading(operator, internet):
    dripped_for = []

    def drip(connection):
        started = time.monotonic()
        try:
            endless(HEAD_402 + b"padding: ", b"x", pause_seconds=0.05)(connection)
        finally:
            dripped_for.append(time.monotonic() - started)

    answers = (
        drip,
        endless(HEAD_402 + b"\r\n", b" " * 999),
        endless(HEAD_402, b"a: b\r\n" * 99),
        reply(402, gzip.compress(b" " * 10**7), content_encoding="gzip"),
    )
    hostile = [internet.site({"*": answer}) for answer in answers]
    untrusted, mute = internet.site(certificate=trustme.CA().issue_cert("x.example")), internet.site({ROBOTS: silence})
    honest = internet.site()
    operator.sync(*(site.url() for site in (*hostile, untrusted, mute)), *urls(honest, 3))

    probe = operator.start("probe", "--force", TOLLCHECK_BOT_NAME="MyBot")
    out, _ = probe.communicate()
    assert (probe.returncode, counts_in(out)) == (0, {"matched": 3, "unreadable_402": 4, "unreachable": 2})
    wait_until(lambda: dripped_for)
    assert 1 < dripped_for[0] < 8  # The shortened limit is three seconds.
    assert honest.requests[0].headers["user-agent"] == "MyBot/1.0 (+https://catalog.example/docs/x402)"
    assert honest.requests[1].raw.decode().split("\r\n") == [
        "GET /0 HTTP/1.1",
        f"Host: {honest.host}:{honest.port}",
        "User-Agent: MyBot/1.0 (+https://catalog.example/docs/x402)",
        "Accept: application/json",
        "Accept-Encoding: identity",
        "Connection: close",
        "",
        "",
    ]


def test_the_command_resumes_a_run_at_the_real_pace_and_does_one_a_week(operator, internet):
    site = internet.site({"*": v2_402(option(payTo=STRANGER))})
    operator.sync(site.url())
    operator.run(pace_seconds=2, keep_going=lambda: not site.requests)

    assert counts_in(operator.command("probe").out) == {"differs": 1}
    assert "--force starts another" in operator.command("probe").err
    assert site.paths == [ROBOTS, "/paid"]
    assert site.requests[1].headers["user-agent"] == "TollcheckBot/1.0 (+https://catalog.example/docs/x402)"
    assert "Live 402 differs" in operator.command("show", site.url()).out

    assert min(gaps(site)) >= 2


def test_a_sellers_request_does_not_reach_what_the_run_would_not(operator, internet):
    site, opted_out = internet.site(), internet.site()
    operator.sync(listing(resource=site.url(), method="POST"), opted_out.url())
    operator.command("optout", "add", opted_out.host)
    refusal = operator.command("rescore", "--live", site.url())
    assert refusal.code == 2
    assert "does not say GET" in refusal.err
    assert "opt-out list" in operator.command("rescore", "--live", opted_out.url()).err
    assert site.connections == opted_out.connections == 0


def test_a_dry_run_of_an_unfinished_run_shows_what_is_left(operator, internet):
    site = internet.site({"/0": reply(429, retry_after=600)})
    operator.sync(*urls(site, 2))
    operator.run(keep_going=lambda: not site.endpoint_paths)
    assert operator.command("probe", "--dry-run").out.splitlines()[:2] == [f"GET {site.url('/1')}", ""]


def test_the_opt_out_list(operator):
    assert operator.command("optout", "add", "https://BÜCHER.example.:8443/a").code == 0
    assert "already" in operator.command("optout", "add", "xn--bcher-kva.example").err
    assert operator.command("optout", "list").out.split("\t")[0] == "xn--bcher-kva.example"
    assert operator.command("optout", "add", "seller@shop.example").code == 2
    covered = operator.command("optout", "remove", "api.bücher.example")
    assert covered.code == 2
    assert "the entry for xn--bcher-kva.example covers it" in covered.err
    assert operator.command("optout", "remove", "bücher.example").code == 0
    assert operator.command("optout", "list").out == ""


def test_an_opt_out_says_how_many_listings_it_covers(any_operator):
    any_operator.sync(
        *(f"https://{host}/a" for host in ("a_b.example", "x.a_b.example", "x.axb.example", "xa_b.example"))
    )
    assert "covers 2 listings" in any_operator.command("optout", "add", "a_b.example").err
    assert "covers 0 listings, so check its spelling" in any_operator.command("optout", "add", "b.example").err
