"""Asks a seller's routes for their 402s, one at a time, and compares each with what is declared and recorded."""

import time
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.dollars import in_dollars
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, RawItem
from tollcheck.net.endpoint import EndpointReading, ask_endpoint, own_egress, reading_of
from tollcheck.net.limits import PROMISED
from tollcheck.net.target import known_method, target_of
from tollcheck.result import Finding, Result
from tollcheck.result.live_state import LiveState
from tollcheck.rules.own_check import AskedRoute, RouteRule
from tollcheck.rules.payment.usability import TERMS_NOT_STATED
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import SCHEME_RULE_IDS, TEXT_RULE_IDS, run_rules
from tollcheck.rules.rule import LivePair, LiveRule
from tollcheck.scoring.verdict import judge
from tollcheck.seller.item_check import Checker, CheckOutcome
from tollcheck.seller.public_url import as_deployed, at_origin
from tollcheck.seller.site_routes import SiteRoute, live_route, why_no_terms
from tollcheck.sources.names import public_name

_SILENT_ROUTES_BEFORE_GIVING_UP = 3


class RouteReport(NamedTuple):
    route: SiteRoute
    remark: str = ""
    result: Result | None = None
    """None for a route that is not known to be paid."""
    outcome: CheckOutcome | None = None
    is_failure: bool = False
    """It may be paid, and its terms could not be read."""
    was_read: bool = False
    """Its answer told whether it can be paid."""


class SiteCheck:
    def __init__(self, checker: Checker) -> None:
        self.egress = own_egress(allow_loopback=checker.options.allow_loopback)
        self._checker = checker
        self._options = checker.options
        self._silent_in_a_row = 0

    def report_on_url(self, url: str) -> RouteReport:
        """For `--live`. Raises ValueError, before anything is sent, for a bad URL or method."""
        route = live_route(url, known_method(self._options.method or "GET"), self._checker.baseline, self._options)
        reading = self._ask(route, url)
        if (report := self._report_from(route, url, reading)).outcome:
            return report
        cause = why_no_terms(reading, allow_loopback=self._options.allow_loopback)
        hint = "; if the route takes another method, name it with --method" if reading.status in (404, 405) else ""
        return RouteReport(route, cause + hint, is_failure=True)

    def report_on(self, route: SiteRoute, origin: str) -> RouteReport:
        url = origin + route.path
        if not route.path.startswith("/"):
            return self._as_declared(route, url, "not asked: it is not on this origin")
        if route.method != "GET" and not (route.listed or self._options.all_methods):
            return self._as_declared(route, url, "not asked: list it in [[check.route]], or add --all-methods")
        if self._silent_in_a_row >= _SILENT_ROUTES_BEFORE_GIVING_UP:
            return RouteReport(route, "not asked: the server has stopped answering", is_failure=True)
        try:
            reading = self._ask(route, origin + route.path_to_ask)
        except ValueError as error:
            return self._as_declared(route, url, f"not asked: {error}")._replace(is_failure=route.is_declared_paid)
        self._silent_in_a_row = self._silent_in_a_row + 1 if reading.status is None else 0
        return self._report_from(route, url, reading)

    def _report_from(self, route: SiteRoute, url: str, reading: EndpointReading) -> RouteReport:
        status = reading.status or 0
        if reading.terms:
            return self._as_live(route, url, reading.terms)
        if reading.state is not LiveState.NO_402 or status == 429:
            return RouteReport(route, reading.cause, is_failure=True)
        if not route.is_declared_paid:
            is_crash = status >= 500  # It may be a paid one.
            return RouteReport(
                route, f"not {'read' if is_crash else 'paid'}: it answered {status}", is_failure=is_crash
            )
        if status < 300 or status >= 500:
            return self._as_declared(route, url, f"it answered {status}", status)._replace(was_read=True)
        advice = "if it needs a body or headers first, give them in [[check.route]]"
        return self._as_declared(route, url, f"not read: it answered {status}; {advice}")._replace(is_failure=True)

    def _ask(self, route: SiteRoute, url: str) -> EndpointReading:
        target, method = target_of(url), known_method(route.method)
        headers, body = route.listed.headers_and_body() if route.listed else ({}, b"")
        deadline = time.monotonic() + PROMISED.request_seconds
        return reading_of(ask_endpoint(self.egress, target, PROMISED, deadline, method, headers, body))

    def _as_live(self, route: SiteRoute, url: str, terms: RawItem) -> RouteReport:
        terms = terms._replace(source=public_name(url))
        if public_url := self._options.public_url:
            terms = as_deployed(terms, public_url, url)
        live = read_listing(terms._replace(method=route.method), url=self._deployed(url))
        findings = self._findings_at(url, live)
        findings += run_rules(RouteRule, AskedRoute(live, 402, route.recorded.terms if route.recorded else ()))
        declared_prices: set[Decimal | None] = set()
        for declared in route.declarations:
            listing = self._checker.read(declared.item)
            findings += self._findings_of_declaration(listing)
            findings += run_rules(LiveRule, LivePair(listing, live))
            declared_prices |= {declared.price_usd, listing.terms.price_usd}
        others = sorted(price for price in declared_prices if price is not None and price != live.terms.price_usd)
        remark = f"price differs: declared as {' and '.join(map(in_dollars, others))}" if others else ""
        result = judge(live, dict.fromkeys(findings))
        # Baselines were once written without the method that was asked.
        former_id = read_listing(terms, url=live.url).id
        outcome = self._checker.finish(result, live, terms, asked_url=url, former_id=former_id)
        return RouteReport(route, remark, result, outcome, was_read=True)

    def _findings_of_declaration(self, listing: Listing) -> Iterator[Finding]:
        """The 402 decides the terms, and an agent reads the declaration's text too."""
        for finding in self._checker.findings(listing):
            if finding.rule in TEXT_RULE_IDS or finding.rule == UNREAD_CONTENT.id:
                yield replace(finding, pointer=f"/(declared){finding.pointer}")

    def _as_declared(self, route: SiteRoute, url: str, remark: str, status: int = 0) -> RouteReport:
        """With a `status`, the route answered so where it should have asked to be paid."""
        items = [declared.item for declared in route.declarations]
        if status and not items:
            items = [RawItem("{}", public_name(url), surface="x402", kind="route")]
        if not (items and route.is_declared_paid):
            return RouteReport(route, remark)
        if status or route.path.startswith("/"):
            items = [item._replace(url=self._deployed(url), method=route.method) for item in items]
        listings = [self._checker.read(item) for item in items]
        main = max(listings, key=lambda listing: len(listing.options))
        findings = self._findings_at(url, main)
        findings += (one for other in listings if other is not main for one in self._findings_of_declaration(other))
        if status:
            # Its remedy is to ask the route, which has just been done.
            findings = [finding for finding in findings if finding.rule != TERMS_NOT_STATED.id]
            findings += run_rules(RouteRule, AskedRoute(main, status))
        result = judge(main, dict.fromkeys(findings))
        outcome = self._checker.finish(result, main, items[0], asked_url=url if status else "")
        return RouteReport(route, remark, result, outcome)

    def _findings_at(self, url: str, listing: Listing) -> list[Finding]:
        skipped = SCHEME_RULE_IDS if self._options.skips_plain_http(url) else ()
        return [finding for finding in self._checker.findings(listing) if finding.rule not in skipped]

    def _deployed(self, url: str) -> str:
        return at_origin(url, self._options.public_url) if self._options.public_url else url
