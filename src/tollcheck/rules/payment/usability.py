"""Rules on whether the terms can be paid as stated."""

from collections.abc import Iterator

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing, Terms
from tollcheck.rules.rule import ListingRule, TermsRule


def _unusable_terms(terms: Terms) -> Iterator[Flaw]:
    if not terms.options:
        yield Flaw(terms.pointer, "there is no payment option")
    for option in terms.options:
        yield from option.flaws


def _terms_not_stated(listing: Listing) -> Iterator[Flaw]:
    if listing.is_only_declared:
        yield Flaw("", "it is declared as paid, with no payment option to judge")


TERMS_NOT_STATED = ListingRule(
    id="terms-not-stated",
    name="Terms not stated",
    phrase="a route whose payment terms are not stated",
    severity=Severity.INFO,
    fires_on="A manifest, an OpenAPI file or an MCP tool declares a paid route without its payment options.",
    risk="Only its text was judged. Who is paid, and how much, is known only from its 402.",
    remedy="Check the running endpoint with --live or --site.",
    example='A manifest whose row is the string "GET /v1/forecast".',
    check=_terms_not_stated,
)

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
