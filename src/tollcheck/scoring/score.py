"""The whole path for one item: listing, findings, verdict. It does no I/O."""

from functools import lru_cache

from tollcheck.listing.reader import raw_item, read_listing, read_text
from tollcheck.listing.shapes import Listing, Terms
from tollcheck.result import Finding, Result
from tollcheck.rules.payment.recipients import BURN_RECIPIENT, INVALID_RECIPIENT
from tollcheck.rules.registry import rules_of, run_rules
from tollcheck.rules.rule import ListingRule, TermsRule
from tollcheck.rules.text_findings import text_findings
from tollcheck.scoring.replies import check_reply
from tollcheck.scoring.verdict import judge

_RULES_FOR_ANY_ITEM = [rule for rule in rules_of(ListingRule) if rule.reads_any_item]


def check(item: object) -> Result:
    """Score one listing, decoded 402 or MCP tool definition. Any value gives a result, and nothing is sent anywhere."""
    return score(read_listing(raw_item(item)))


def check_text(value: object) -> Result:
    """Hold a string or any JSON value to the text rules of an x402 listing. `check_reply` is for replies."""
    return score(read_text(value))


def score(listing: Listing) -> Result:
    return judge(listing, findings_in(listing))


def findings_in(listing: Listing) -> list[Finding]:
    if listing.reply is not None:
        return list(check_reply(listing.reply).findings)
    findings = text_findings(listing)
    if listing.stated_recipients.options:
        for rule in (INVALID_RECIPIENT, BURN_RECIPIENT):
            findings += rule.findings(listing.stated_recipients)
    if listing.offer is None:
        return findings + [finding for rule in _RULES_FOR_ANY_ITEM for finding in rule.findings(listing)]
    terms = listing.terms
    in_terms = _findings_in_shared_terms(terms.shared) if terms.shared else run_rules(TermsRule, terms)
    return findings + run_rules(ListingRule, listing) + in_terms


@lru_cache(maxsize=2048)
def _findings_in_shared_terms(terms: Terms) -> list[Finding]:
    return run_rules(TermsRule, terms)
