"""Whether a route can be paid as its seller meant, and if not, which findings are why."""

from collections.abc import Sequence

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing
from tollcheck.listing.urls import is_loopback
from tollcheck.result import Finding
from tollcheck.rules.payment.prices import TESTNET_ONLY
from tollcheck.rules.registry import RULES
from tollcheck.rules.rule import LiveRule
from tollcheck.seller.options import CheckOptions


def obstacles(
    listing: Listing, findings: Sequence[Finding], known: Sequence[Finding], options: CheckOptions, asked_url: str
) -> list[Finding]:
    """In the order of `findings`. There are none if the route can be paid. `known` are those in the baseline."""
    faults = [finding for finding in findings if _breaks_its_option(finding)]
    no_option_is_left = all(
        any(_is_about(fault, option.pointer, listing) for fault in faults) for option in listing.options
    )
    is_deployed = bool(options.public_url) or not is_loopback(asked_url)
    wants_real_money = is_deployed and not set(listing.terms.networks) <= set(options.expect_networks)
    return [
        finding
        for finding in findings
        if RULES[finding.rule].fails_payment == "always"
        or (no_option_is_left and finding in faults)
        or (wants_real_money and finding.rule == TESTNET_ONLY.id)
        # A guarded buyer pays only on Safe. Others still pay, so this is the one kind that a baseline can accept.
        or (finding.severity.deduction >= Severity.HIGH.deduction and finding not in known)
    ]


def _breaks_its_option(finding: Finding) -> bool:
    rule = RULES[finding.rule]
    return rule.fails_payment == "option" or (rule.stops_payment and not isinstance(rule, LiveRule))


def _is_about(fault: Finding, option_pointer: str, listing: Listing) -> bool:
    """A fault of no one option is about them all."""
    is_of_one_option = fault.pointer.startswith(f"{listing.terms.pointer}/")
    return not is_of_one_option or f"{fault.pointer}/".startswith(f"{option_pointer}/")
