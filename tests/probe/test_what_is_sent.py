"""Each promise to a stranger's server, checked in that server's own log."""

import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.probe.operating import urls
from tests.support.listings import STRANGER, listing, option
from tests.support.tls_servers import ROBOTS, gaps, most_in_progress, reply, silence, v2_402
from tollcheck.probe.optouts import add_optout, remove_optout


class TestWhichRequests:
    def test_the_url_goes_out_exactly_as_listed(self, any_operator, internet):
        site = internet.site()
        path = "/A/../b//{id}/:x/%2f%7E?q=a+b&q=%20&r=|"
        any_operator.sync(site.url(f"{path}#part"))
        assert any_operator.run() == {"matched": 1}
        assert [request.line for request in site.requests] == [f"GET {ROBOTS} HTTP/1.1", f"GET {path} HTTP/1.1"]

    def test_listings_that_come_to_one_request_share_it(self, any_operator, internet):
        site = internet.site(name="shop.example")
        any_operator.sync(site.url("/a#one"), site.url("/a#two"), f"HTTPS://SHOP.example.:{site.port}/a")
        assert any_operator.run() == {"matched": 3}
        assert site.paths == [ROBOTS, "/a"]

    def test_a_host_with_no_eligible_endpoint_gets_nothing(self, operator, internet):
        site, other = internet.site(name="shop.example"), internet.site()
        operator.sync(
            other.url(),
            listing(resource=site.url("/post"), method="POST"),
            listing(resource=site.url("/unsaid"), method=None),
            listing(option(network="base-sepolia"), resource=site.url("/test")),
            listing(option(network="eip155:987654321"), resource=site.url("/unknown")),
            site.url().replace("https", "http"),
            site.url().replace("//", "//user:secret@"),
            site.url("/a HTTP/1.1\r\nX-PAYMENT: 1\r\n\r\nGET /b"),
        )
        assert operator.run() == {"matched": 1, "not_eligible": 7}
        assert (site.connections, internet.lookups) == (0, [])
        assert operator.state(site.url("/post")) == "not_eligible"

    def test_an_endpoint_that_a_sync_changes_in_mid_run_is_not_asked(self, operator, internet):
        site = internet.site()

        def change_the_listing(connection):
            operator.sync(site.url("/0"), listing(option(network="base-sepolia"), resource=site.url("/1")))
            connection.sendall(v2_402())

        site.answers["/0"] = change_the_listing
        operator.sync(*urls(site, 2))
        operator.run()
        assert site.endpoint_paths == ["/0"]

    def test_no_redirect_is_followed_and_no_cookie_comes_back(self, operator, internet):
        site = internet.site({"/0": reply(302, location="/elsewhere", set_cookie="a=b")})
        operator.sync(*urls(site, 2))
        assert operator.run() == {"no_402": 1, "matched": 1}
        assert site.endpoint_paths == ["/0", "/1"]
        assert "cookie" not in site.requests[-1].headers

    def test_a_host_that_is_not_public_gets_not_even_a_connection(self, operator, internet):
        site = internet.site(name="shop.example")
        operator.sync(*urls(site, 2))
        assert operator.run(internet.egress(allowed=None)) == {"refused": 2}
        assert site.connections == 0

    @pytest.mark.parametrize("robots", [reply(404), reply(301, location="/moved")], ids=["endpoint", "redirect"])
    def test_a_name_that_turns_private_after_robots_txt_is_refused(self, operator, internet, robots):
        site = internet.site({ROBOTS: robots}, name="shop.example")
        [good] = internet.names["shop.example"]
        answers = iter([[good], ["127.9.9.9"]])
        operator.sync(*urls(site, 3))
        assert operator.run(internet.egress(allowed=good, resolve=lambda name: next(answers))) == {"refused": 3}
        assert site.paths == [ROBOTS]


class TestHowMany:
    def test_50_a_run_with_open_findings_first_and_then_the_least_recently_read(self, operator, internet):
        site = internet.site({"/40": v2_402(option(payTo=STRANGER))})
        operator.sync(*urls(site, 60))
        assert operator.run(pace_seconds=0) == {"matched": 49, "differs": 1, "not_reached": 10}
        assert operator.state(site.url("/55")) == "not_reached"
        operator.run(pace_seconds=0)
        numbers = [int(path[1:]) for path in site.endpoint_paths]
        assert numbers == [*range(50), 40, *range(50, 60), *range(39)]
        assert operator.state(site.url("/45")) == "matched"

    def test_the_limit_is_for_the_host_whatever_the_port(self, operator, internet):
        sites = [internet.site(name="shop.example") for _ in range(2)]
        operator.sync(*urls(sites[0], 2), *urls(sites[1], 2))
        operator.run(endpoints_per_host=3)
        assert [site.paths for site in sites] == [[ROBOTS, "/0", "/1"], [ROBOTS, "/0"]]

    def test_four_hosts_at_a_time_and_the_longest_first(self, any_operator, internet):
        is_begun = threading.Event()

        def after_the_longest(connection):
            """On a busy machine, a short host could otherwise end before the longest one's request arrives."""
            is_begun.wait(5)
            connection.sendall(reply(404))

        def as_the_longest(connection):
            is_begun.set()
            connection.sendall(reply(404))

        sites = [internet.site({ROBOTS: robots}) for robots in [after_the_longest] * 6 + [as_the_longest]]
        any_operator.sync(*(url for site in sites[:-1] for url in urls(site, 2)), *urls(sites[-1], 5))
        any_operator.run(pace_seconds=0.25, on_queue=True)
        assert 1 < most_in_progress(sites) <= 4
        assert sites[-1] in sorted(sites, key=lambda site: site.requests[0].at)[:4]


class TestPace:
    def test_hosts_under_one_registrable_domain_share_it(self, any_operator, internet):
        sites = [internet.site(name=name) for name in ("shop.example", "a.shop.example", "b.c.shop.example")]
        any_operator.sync(*(site.url() for site in sites))
        assert any_operator.run(pace_seconds=0.1) == {"matched": 3}
        assert min(gaps(*sites)) >= 0.1

    def test_it_holds_after_a_slow_handshake(self, operator, internet):
        site = internet.site()
        site.handshake_delays = [0.4, 0, 0.25]
        operator.sync(*urls(site, 3))
        operator.run(pace_seconds=0.3)
        assert min(gaps(site)) >= 0.3

    def test_it_holds_from_one_run_into_the_next(self, operator, internet):
        site = internet.site()
        operator.sync(site.url())
        operator.run(pace_seconds=0.15)
        operator.run(pace_seconds=0.15)
        assert len(site.requests) == 4
        assert min(gaps(site)) >= 0.15


class TestSlowingDown:
    @pytest.mark.parametrize(
        ("answer", "seconds"),
        [
            (reply(429, retry_after=1), 1),
            (reply(503), 0.3),
            (reply(429, retry_after=-5), 0.3),
            (reply(429, retry_after="Sun, 06 Nov 1994 08:49:37 GMT"), 0.3),
            (reply(503, retry_after=0), 0.05),
        ],
        ids=["seconds", "unsaid", "negative", "past", "zero"],
    )
    def test_the_whole_host_waits_and_the_endpoint_is_not_asked_again(self, operator, internet, answer, seconds):
        site = internet.site({"/0": answer})
        operator.sync(*urls(site, 2))
        assert operator.run(pace_seconds=0.05, default_wait_seconds=0.3) == {"no_402": 1, "matched": 1}
        assert site.endpoint_paths == ["/0", "/1"]
        assert gaps(site)[-1] >= seconds

    def test_a_date_is_waited_for(self, operator, internet):
        def busy(connection):
            connection.sendall(reply(429, retry_after=format_datetime(datetime.now(UTC) + timedelta(seconds=2), True)))

        site = internet.site({"/0": busy})
        operator.sync(*urls(site, 2))
        operator.run()
        assert gaps(site)[-1] >= 1

    @pytest.mark.parametrize("seconds", ["601", "9" * 400])
    def test_over_ten_minutes_leaves_the_host_even_in_a_forced_run(self, any_operator, internet, seconds):
        site = internet.site({"/0": reply(429, retry_after=seconds)})
        any_operator.sync(*urls(site, 2))
        assert any_operator.run() == {"no_402": 1, "not_reached": 1}
        any_operator.run()
        assert site.paths == [ROBOTS, "/0"]

    def test_the_wait_holds_for_a_run_that_starts_during_it(self, operator, internet):
        site = internet.site({"*": reply(429, retry_after=1)})
        operator.sync(site.url())
        operator.run()
        operator.run()
        assert gaps(site)[1] >= 1

    def test_two_such_replies_leave_the_host_until_the_next_run(self, any_operator, internet):
        site = internet.site({"/0": reply(429, retry_after=0), "/2": reply(503, retry_after=0)})
        any_operator.sync(*urls(site, 4))
        any_operator.run()
        assert site.endpoint_paths == ["/0", "/1", "/2"]
        any_operator.run()
        assert site.endpoint_paths[3] == "/3"

    def test_three_timeouts_in_a_row_leave_the_host(self, operator, internet):
        site = internet.site({"*": silence, "/1": v2_402()})
        operator.sync(*urls(site, 7))
        assert operator.run(request_seconds=0.7) == {"unreachable": 4, "matched": 1, "not_reached": 2}
        assert site.endpoint_paths == ["/0", "/1", "/2", "/3", "/4"]


class TestOptingOut:
    def test_it_covers_subdomains_and_no_lookalike(self, any_operator, internet):
        names = ("shop.example", "api.eu.shop.example", "myshop.example")
        shop, api, other = (internet.site(name=name) for name in names)
        any_operator.sync(shop.url(), api.url().replace("shop.example", "SHOP.example."), other.url())
        add_optout(any_operator.store, "shop.example")
        assert any_operator.state(shop.url()) == "opted_out"
        assert any_operator.run() == {"opted_out": 2, "matched": 1}
        assert (shop.connections, api.connections, set(internet.lookups)) == (0, 0, {"myshop.example"})

        remove_optout(any_operator.store, "shop.example")
        assert any_operator.state(shop.url()) == "not_reached"
        assert any_operator.run() == {"matched": 3}

    def test_it_stops_a_run_that_is_under_way(self, any_operator, internet):
        site, later = internet.site(name="a.shop.example"), internet.site(name="b.shop.example")

        def opt_out(connection):
            add_optout(any_operator.store, "shop.example")
            connection.sendall(v2_402())

        site.answers["/1"] = opt_out
        any_operator.sync(*urls(site, 4), later.url())
        assert any_operator.run() == {"matched": 1, "opted_out": 4}
        assert (site.endpoint_paths, later.connections) == (["/0", "/1"], 0)
        assert {any_operator.state(url) for url in urls(site, 4)} == {"opted_out"}

    def test_it_ends_a_long_wait(self, operator, internet):
        site = internet.site({"/0": reply(429, retry_after=600)})
        operator.sync(*urls(site, 2))

        def opt_out_once_waiting():
            if site.endpoint_paths:
                time.sleep(0.1)
                add_optout(operator.store, site.host)
            return True

        assert operator.run(keep_going=opt_out_once_waiting)["opted_out"] >= 1
        assert site.endpoint_paths == ["/0"]
