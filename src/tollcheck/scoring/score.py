"""The whole path for one item: listing, findings, verdict. It does no I/O."""

from collections.abc import Sequence

from tollcheck.listing.reader import raw_item, read_listing, read_text
from tollcheck.listing.shapes import Listing
from tollcheck.result import Finding, Result
from tollcheck.rules.payment.recipients import BURN_RECIPIENT, INVALID_RECIPIENT
from tollcheck.rules.payment.usability import TERMS_NOT_STATED
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import run_rules
from tollcheck.rules.rule import ListingRule, PaymentRequiredRule, TermsRule
from tollcheck.rules.text_findings import text_findings
from tollcheck.scoring.replies import check_reply
from tollcheck.scoring.verdict import judge


def check(item: object) -> Result:
    """Score one listing, decoded 402 or MCP tool definition. Any value gives a result, and nothing is sent anywhere."""
    return score(read_listing(raw_item(item)))


def check_text(value: object) -> Result:
    """Hold a string or any JSON value to the text rules of an x402 listing. `check_reply` is for replies."""
    return score(read_text(value))


def score(listing: Listing) -> Result:
    return judge(listing, findings_in(listing))


def findings_in(listing: Listing) -> list[Finding]:
    return _findings_in_text(listing) + _findings_in_terms(listing)


def findings_in_each(listings: Sequence[Listing]) -> list[list[Finding]]:
    """One kind of work at a time stays in the processor's caches, which is faster than one listing at a time."""
    in_text = list(map(_findings_in_text, listings))
    return [found + _findings_in_terms(listing) for found, listing in zip(in_text, listings, strict=True)]


def _findings_in_text(listing: Listing) -> list[Finding]:
    return text_findings(listing) if listing.reply is None else list(check_reply(listing.reply).findings)


def _findings_in_terms(listing: Listing) -> list[Finding]:
    findings: list[Finding] = []
    if listing.stated_recipients.options:
        for rule in (INVALID_RECIPIENT, BURN_RECIPIENT):
            findings += rule.findings(listing.stated_recipients)
    if listing.offer is None:
        return [*findings, *UNREAD_CONTENT.findings(listing), *TERMS_NOT_STATED.findings(listing)]
    findings += run_rules(ListingRule, listing)
    findings += run_rules(TermsRule, listing.terms)
    return findings + run_rules(PaymentRequiredRule, listing) if listing.is_402 else findings
