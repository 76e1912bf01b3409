"""Scores the 402 that an endpoint gave to its own seller, or to anyone who checks it with `--live`."""

from typing import NamedTuple

from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, RawItem
from tollcheck.net.endpoint import EndpointReading
from tollcheck.result import Finding
from tollcheck.result.live_state import LiveState
from tollcheck.rules.registry import SCHEME_RULE_IDS
from tollcheck.seller.item_check import Checker
from tollcheck.seller.public_url import as_deployed, at_origin
from tollcheck.sources.names import public_name


class LiveTerms(NamedTuple):
    item: RawItem
    listing: Listing
    findings: list[Finding]
    former_id: str
    """Baselines were once written without the method that was asked."""


def score_terms(checker: Checker, terms: RawItem, url: str, method: str) -> LiveTerms:
    public_url = checker.options.public_url
    asked_url = url
    terms = terms._replace(source=public_name(url))
    if public_url:
        terms, url = as_deployed(terms, public_url, url), at_origin(url, public_url)
    listing = read_listing(terms._replace(method=method), url=url)
    findings = without_scheme_findings(checker, asked_url, checker.findings(listing))
    return LiveTerms(terms, listing, findings, read_listing(terms, url=url).id)


def without_scheme_findings(checker: Checker, asked_url: str, findings: list[Finding]) -> list[Finding]:
    skips = skips_plain_http(checker, asked_url)
    return [finding for finding in findings if not (skips and finding.rule in SCHEME_RULE_IDS)]


def skips_plain_http(checker: Checker, url: str) -> bool:
    """Only a development server is asked over http, and its scheme says nothing of the deployed one."""
    return url.lower().startswith("http://") and not checker.options.public_url


def why_no_terms(reading: EndpointReading, *, allow_loopback: bool) -> str:
    if reading.state is LiveState.REFUSED and not allow_loopback:
        return f"{reading.cause}; for your own server on this machine, add --allow-loopback"
    return reading.cause
