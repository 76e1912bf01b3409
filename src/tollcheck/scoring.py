"""The whole path for one item: listing, findings, verdict. It does no I/O."""

from tollcheck.listing.model import Listing
from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.result import Finding, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import ADVICE_RULES, PAYMENT_RULES
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE
from tollcheck.rules.text_findings import text_findings
from tollcheck.verdict import judge

_X402_RULES = (UNREAD_CONTENT, *PAYMENT_RULES, *ADVICE_RULES)


def check(item: object) -> Result:
    """Score one listing, decoded 402 or MCP tool definition. Any value gives a result, and nothing is sent anywhere."""
    return score(read_listing(raw_item(item)))


def score(listing: Listing) -> Result:
    return judge(listing, findings_in(listing))


def findings_in(listing: Listing) -> list[Finding]:
    findings = text_findings(listing)
    has_terms_to_judge = listing.surface == "x402" and isinstance(listing.item, dict)
    for rule in _X402_RULES if has_terms_to_judge else (UNREAD_CONTENT,):
        found = 0
        for flaw in rule.find(listing) if rule.find else ():
            findings.append(rule.finding(flaw))
            if (found := found + 1) == MAX_FINDINGS_PER_RULE:
                break
    return findings
