"""Rules on whether the terms can be paid as stated."""

from collections.abc import Iterator

from tollcheck.listing.shapes import Flaw, Terms
from tollcheck.rules.rule import TermsRule
from tollcheck.severity import Severity


def _unusable_terms(terms: Terms) -> Iterator[Flaw]:
    if not terms.options:
        yield Flaw(terms.pointer, "there is no payment option")
    for option in terms.options:
        yield from option.flaws


UNUSABLE_TERMS = TermsRule(
    id="unusable-terms",
    name="Unusable payment terms",
    phrase="payment terms that are missing, malformed or contradictory",
    severity=Severity.MEDIUM,
    fires_on="The listing offers no way to pay, an amount cannot be read, or two fields for the same term disagree.",
    risk="Two clients may read two different prices, and the agent may sign the one that it was not shown.",
    remedy="Give each option one amount, one payTo and one asset. "
    'Write the amount in base units: "10000" is $0.01 of USDC.',
    example={"/accepts/0/amount": "$0.01"},
    check=_unusable_terms,
    stops_payment=True,
)
