"""Which listings the weekly run may read, and which the discovery routes hand to an agent."""

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing, Option
from tollcheck.net.target import BadUrl, target_of
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.neighbours import IMPOSTOR_RULE_IDS
from tollcheck.rules.registry import RULES, TEXT_RULE_IDS
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE


def why_not_eligible(listing: Listing) -> str | None:
    if listing.method != "GET":
        return "the listing does not say GET"
    if not any(option.network.kind == "main" for option in listing.options):
        return "the listing names no known mainnet"
    try:
        target = target_of(listing.url or "")
    except BadUrl as error:
        return str(error)
    return None if target.scheme == "https" else "the URL is not https"


def is_discoverable(listing: Listing, result: Result) -> bool:
    """An agent may read it, and can pay it."""
    if result.decision is not Decision.SAFE or any(map(_bars_listing, result.findings)):
        return False
    faults = [found for found in result.findings if found.rule in RULES and RULES[found.rule].stops_payment]
    # Past that limit, a broken option may have no finding of its own.
    return len(faults) < MAX_FINDINGS_PER_RULE and any(
        option.network.kind == "main" and not any(_is_about(fault, option, listing) for fault in faults)
        for option in listing.options
    )


def _bars_listing(finding: Finding) -> bool:
    is_poisoned = finding.rule in TEXT_RULE_IDS and finding.severity.deduction >= Severity.MEDIUM.deduction
    return is_poisoned or finding.rule in IMPOSTOR_RULE_IDS


def _is_about(fault: Finding, option: Option, listing: Listing) -> bool:
    """A fault of the live 402, or of no one option, is about them all."""
    is_of_one_option = not fault.seen_at and fault.pointer.startswith(f"{listing.terms.pointer}/")
    return not is_of_one_option or f"{fault.pointer}/".startswith(f"{option.pointer}/")
