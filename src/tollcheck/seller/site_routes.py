"""Finds the routes of a site: in its OpenAPI file, its manifest and `tollcheck.toml`."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from tollcheck.chains.dollars import parse_usd
from tollcheck.listing.options import object_at
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import is_loopback, site_of
from tollcheck.messages.errors import UserError
from tollcheck.net.egress import Egress
from tollcheck.net.endpoint import EndpointReading, reading_of
from tollcheck.net.reply import Reply, ReplyReader
from tollcheck.net.target import BadUrl, Target, target_of
from tollcheck.report.baseline import Baseline, PaidRoute
from tollcheck.result.live_state import LiveState
from tollcheck.seller.options import PATH_PARAMETER, CheckOptions, ListedRoute, route_shape
from tollcheck.seller.public_url import at_origin, origin_of
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.decoding import decoded_text
from tollcheck.sources.document import Document
from tollcheck.sources.names import public_name
from tollcheck.sources.openapi.operations import is_marked_as_paid

MAX_FILE_BYTES = 16 << 20
MAX_ROUTES = 2000
_FILE_SECONDS = 30
_MAX_EXPONENT = 30


class DeclaredRoute(NamedTuple):
    item: RawItem
    url: str
    method: str | None
    is_marked: bool
    price_usd: Decimal | None
    """Where the file gives one fixed price in dollars."""


@dataclass(slots=True)
class SiteRoute:
    method: str
    path: str
    """As declared, parameters and all. On another origin, the whole URL."""
    declarations: list[DeclaredRoute] = field(default_factory=list)
    listed: ListedRoute | None = None
    recorded: PaidRoute | None = None
    """As the baseline has it."""

    @property
    def is_declared_paid(self) -> bool:
        return bool(self.listed or self.recorded) or any(declared.is_marked for declared in self.declarations)

    @property
    def path_to_ask(self) -> str:
        return PATH_PARAMETER.sub("1", self.listed.path if self.listed else self.path)


class SiteMap:
    def __init__(self, egress: Egress, options: CheckOptions, baseline: Baseline) -> None:
        self.origin = origin_of(options.site or "", "--site")
        self.failures: list[str] = []
        self.notes: list[str] = []
        self._egress = egress
        self._options = options
        self._baseline = baseline
        self._routes: dict[tuple[str, str], SiteRoute] = {}

    def routes(self) -> list[SiteRoute]:
        site = target_of(self._options.site or "")
        base_path = site.path.partition("?")[0].removesuffix("openapi.json").rstrip("/")
        for declared in self._file(site._replace(path=f"{base_path}/openapi.json"), every_operation=True):
            # Its `servers` name the deployed site, and these operations are still this server's.
            self._declare(declared, is_ours=True)
        well_known = site._replace(path="/.well-known/x402")
        for declared in self._file(well_known) or self._file(site._replace(path=f"{well_known.path}.json")):
            self._declare(declared, is_ours=False)
        for listed in self._options.route:
            self._route(listed.method.upper(), listed.path).listed = listed
        for recorded in recorded_on(self._baseline, self.origin, self._options):
            self._route(recorded.method, at_origin(recorded.url, "") or "/").recorded = recorded
        if len(self._routes) > MAX_ROUTES:
            raise UserError(f"{self.origin} declares more than the limit of {MAX_ROUTES:,} routes")
        return list(self._routes.values())

    def _declare(self, declared: DeclaredRoute, *, is_ours: bool) -> None:
        url = declared.url
        is_ours = is_ours or url.startswith("/") or self._is_on_site(url)
        path = (at_origin(url, "") or "/") if is_ours else url
        methods = (
            [method for method, shape in self._routes if shape == route_shape(path)] if not declared.method else []
        )
        for method in methods or [declared.method or "GET"]:
            self._route(method, path).declarations.append(declared)

    def _route(self, method: str, path: str) -> SiteRoute:
        return self._routes.setdefault((method, route_shape(path)), SiteRoute(method, path))

    def _is_on_site(self, url: str) -> bool:
        try:
            return target_of(url)._replace(path="").url in (self.origin, self._options.public_url)
        except BadUrl:
            return False

    def _file(self, target: Target, *, every_operation: bool = False) -> list[DeclaredRoute]:
        reader = ReplyReader(MAX_FILE_BYTES, wants_body=lambda head: head.status == 200)
        deadline = time.monotonic() + _FILE_SECONDS
        reply = self._egress.send("GET", target, reader, accept="application/json", deadline=deadline)
        if reply.status is None:
            cause = why_no_terms(reading_of(reply), allow_loopback=self._options.allow_loopback)
            raise UserError(f"{target.url}: {cause}")
        try:
            return self._routes_in(reply, target, every_operation)
        except SourceError as error:
            self.failures.append(f"{target.url}: {error}")
            return []

    def _routes_in(self, reply: Reply, target: Target, every_operation: bool) -> list[DeclaredRoute]:
        status = reply.status or 0
        if reply.fault or status >= 500 or status == 429:
            raise SourceError(reply.cause or f"it answered {status}")
        # Many sites answer every path with their home page.
        if status == 200 and not reply.body.lstrip().startswith(b"<"):
            text = decoded_text(iter([reply.body]), MAX_FILE_BYTES)
            items = Document(text, every_operation=every_operation, listings_only=True).items()
            return [_declared(item._replace(source=target.url), every_operation) for item in items]
        if status not in (200, 404):
            self.notes.append(f"{target.url} answered {status}, so it was not read")
        return []


def _declared(item: RawItem, needs_a_mark: bool) -> DeclaredRoute:
    listing = read_listing(item)
    row = listing.item if isinstance(listing.item, dict) else {}
    is_marked = not needs_a_mark or is_marked_as_paid(row)
    return DeclaredRoute(item, listing.url or listing.name, listing.method, is_marked, _price(row))


def _price(row: dict[str, Any]) -> Decimal | None:
    holder = object_at(row, "x-payment-info") or row
    price = holder.get("price")
    if isinstance(price, dict):
        price = price.get("amount") if str(price.get("currency", "USD")).upper() in ("USD", "USDC") else None
    with suppress(ValueError):
        usd = parse_usd(str(price))
        # An exponent of millions would take minutes to spell out.
        return usd if abs(usd.adjusted()) < _MAX_EXPONENT else None
    return None


def why_no_terms(reading: EndpointReading, *, allow_loopback: bool) -> str:
    if reading.state is LiveState.REFUSED and not allow_loopback:
        return f"{reading.cause}; for your own server on this machine, add --allow-loopback"
    return reading.cause


def recorded_on(baseline: Baseline, url: str, options: CheckOptions) -> list[PaidRoute]:
    """The baseline's routes on this URL's site. A development server may have another name and port at each run."""
    sites = {site_of(one) for one in (url, options.public_url) if one}
    return [one for one in baseline.routes if site_of(one.url) in sites or (is_loopback(one.url) and is_loopback(url))]


def live_route(url: str, method: str, baseline: Baseline, options: CheckOptions) -> SiteRoute:
    """For `--live`, where to name a URL is to list it as paid. Its path is the whole URL."""
    same = method, route_shape(at_origin(url, ""))
    recorded = (
        one for one in recorded_on(baseline, url, options) if (one.method, route_shape(at_origin(one.url, ""))) == same
    )
    return SiteRoute(method, public_name(url), listed=ListedRoute(target_of(url).path), recorded=next(recorded, None))
