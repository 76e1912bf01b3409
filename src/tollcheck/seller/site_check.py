"""Asks a seller's routes for their 402s, one at a time, and compares each with what is declared and recorded."""

import time
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.tokens import format_usd
from tollcheck.listing.shapes import Listing, RawItem
from tollcheck.net.egress import Egress
from tollcheck.net.endpoint import EndpointReading, ask_endpoint, known_method, reading_of
from tollcheck.net.limits import PROMISED
from tollcheck.net.target import target_of
from tollcheck.result import Finding, Result
from tollcheck.result.live_state import LiveState
from tollcheck.rules.own_check import AskedRoute, RouteRule
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import TEXT_RULE_IDS, run_rules
from tollcheck.rules.rule import LivePair, LiveRule
from tollcheck.scoring.verdict import judge
from tollcheck.seller.endpoints import score_terms, without_scheme_findings
from tollcheck.seller.item_check import Checker, CheckOutcome
from tollcheck.seller.options import ListedRoute
from tollcheck.seller.public_url import at_origin
from tollcheck.seller.site_routes import SiteRoute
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
    def __init__(self, egress: Egress, origin: str, checker: Checker) -> None:
        self._egress = egress
        self._origin = origin
        self._checker = checker
        self._silent_in_a_row = 0

    def report_on(self, route: SiteRoute) -> RouteReport:
        if not route.path.startswith("/"):
            return self._as_declared(route, "not asked: it is not on this origin")
        if route.method != "GET" and not (route.listed or self._checker.options.all_methods):
            return self._as_declared(route, "not asked: list it in [[check.route]], or add --all-methods")
        if self._silent_in_a_row >= _SILENT_ROUTES_BEFORE_GIVING_UP:
            return RouteReport(route, "not asked: the server has stopped answering", is_failure=True)
        try:
            reading = self._ask(route)
        except ValueError as error:
            return self._as_declared(route, f"not asked: {error}")._replace(is_failure=route.is_declared_paid)
        self._silent_in_a_row = self._silent_in_a_row + 1 if reading.status is None else 0
        return self.report_from(route, self._origin + route.path, reading)

    def report_from(self, route: SiteRoute, url: str, reading: EndpointReading) -> RouteReport:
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
            return self._as_declared(route, f"it answered {status}", url, status)._replace(was_read=True)
        advice = "if it needs a body or headers first, give them in [[check.route]]"
        return self._as_declared(route, f"not read: it answered {status}; {advice}")._replace(is_failure=True)

    def _ask(self, route: SiteRoute) -> EndpointReading:
        target, listed = target_of(self._origin + route.path_to_ask), route.listed or ListedRoute(route.path)
        deadline = time.monotonic() + PROMISED.request_seconds
        method = known_method(route.method)
        return reading_of(ask_endpoint(self._egress, target, PROMISED, deadline, method, listed.headers, listed.body))

    def _as_live(self, route: SiteRoute, url: str, terms: RawItem) -> RouteReport:
        live = score_terms(self._checker, terms, url, route.method)
        findings, live_price = list(live.findings), live.listing.terms.price_usd
        findings += run_rules(RouteRule, AskedRoute(live.listing, 402, route.recorded.terms if route.recorded else ()))
        declared_prices: set[Decimal | None] = set()
        for declared in route.declarations:
            listing = self._checker.read(declared.item)
            findings += self._findings_of_declaration(listing)
            findings += run_rules(LiveRule, LivePair(listing, live.listing))
            declared_prices |= {declared.price_usd, listing.terms.price_usd}
        others = sorted(price for price in declared_prices if price is not None and price != live_price)
        remark = f"price differs: declared as {' and '.join(f'${format_usd(one)}' for one in others)}" if others else ""
        result = judge(live.listing, dict.fromkeys(findings))
        outcome = self._checker.finish(result, live.listing, live.item, asked_url=url, former_id=live.former_id)
        return RouteReport(route, remark, result, outcome, was_read=True)

    def _findings_of_declaration(self, listing: Listing) -> Iterator[Finding]:
        """The 402 decides the terms, and an agent reads the declaration's text too."""
        for finding in self._checker.findings(listing):
            if finding.rule in TEXT_RULE_IDS or finding.rule == UNREAD_CONTENT.id:
                yield replace(finding, pointer=f"/(declared){finding.pointer}")

    def _as_declared(self, route: SiteRoute, remark: str, asked_url: str = "", status: int = 0) -> RouteReport:
        """With `asked_url`, the route answered `status` there, where it should have asked to be paid."""
        items = [declared.item for declared in route.declarations]
        if asked_url and not items:
            items = [RawItem("{}", public_name(asked_url), surface="x402", kind="route")]
        if not (items and route.is_declared_paid):
            return RouteReport(route, remark)
        if asked_url or route.path.startswith("/"):
            url, public_url = asked_url or self._origin + route.path, self._checker.options.public_url
            url = at_origin(url, public_url) if public_url else url
            items = [item._replace(url=url, method=route.method) for item in items]
        listings = [self._checker.read(item) for item in items]
        main = max(listings, key=lambda listing: len(listing.options))
        findings = without_scheme_findings(self._checker, asked_url or self._origin, self._checker.findings(main))
        findings += (one for other in listings if other is not main for one in self._findings_of_declaration(other))
        findings += run_rules(RouteRule, AskedRoute(main, status)) if asked_url else ()
        result = judge(main, dict.fromkeys(findings))
        return RouteReport(route, remark, result, self._checker.finish(result, main, items[0], asked_url=asked_url))
