"""The whole path for one item: listing, findings, verdict. It does no I/O."""

from functools import lru_cache

from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.listing.shapes import Listing, Terms
from tollcheck.result import Finding, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import RULES
from tollcheck.rules.text_findings import text_findings
from tollcheck.scoring.verdict import judge

_LISTING_RULES = [rule for rule in RULES.values() if rule.find]
_TERMS_RULES = [rule for rule in RULES.values() if rule.find_in_terms]


def check(item: object) -> Result:
    """Score one listing, decoded 402 or MCP tool definition. Any value gives a result, and nothing is sent anywhere."""
    return score(read_listing(raw_item(item)))


def score(listing: Listing) -> Result:
    return judge(listing, findings_in(listing))


def findings_in(listing: Listing) -> list[Finding]:
    findings = text_findings(listing)
    if listing.surface != "x402" or not isinstance(listing.item, dict):
        return [*findings, *UNREAD_CONTENT.findings_in(listing)]
    for rule in _LISTING_RULES:
        findings += rule.findings_in(listing)
    terms = listing.terms
    return findings + (_findings_in_shared_terms(terms) if terms.is_shared else _findings_in_terms(terms))


def _findings_in_terms(terms: Terms) -> list[Finding]:
    return [finding for rule in _TERMS_RULES for finding in rule.findings_in_terms(terms)]


_findings_in_shared_terms = lru_cache(maxsize=2048)(_findings_in_terms)
