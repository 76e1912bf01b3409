"""Rules on what could not be read or used."""

from collections.abc import Iterator

from tollcheck.listing.shapes import Flaw, Terms
from tollcheck.rules.rule import Rule
from tollcheck.severity import Severity

UNREAD_CONTENT = Rule(
    id="unread-content",
    name="Unread content",
    phrase="content that could not be read",
    severity=Severity.HIGH,
    fires_on="An item that is not an object, has no URL, passes a size, depth or decoding limit, "
    "or gives one key twice with different values.",
    risk="An agent may read what Tollcheck could not, so no answer about that part would be honest.",
    remedy="Publish one valid JSON object with a resource URL, each key once, within 1 MiB and 128 levels.",
    example={"/resource": None},
    find=lambda listing: listing.unread,
)


def _unusable_terms(terms: Terms) -> Iterator[Flaw]:
    if not terms.options:
        yield Flaw(terms.pointer, "there is no payment option")
    for option in terms.options:
        yield from option.flaws


UNUSABLE_TERMS = Rule(
    id="unusable-terms",
    name="Unusable payment terms",
    phrase="payment terms that are missing, malformed or contradictory",
    severity=Severity.MEDIUM,
    fires_on="The listing offers no way to pay, an amount cannot be read, or two fields for the same term disagree.",
    risk="Two clients may read two different prices, and the agent may sign the one that it was not shown.",
    remedy="Give each option one amount, one payTo and one asset. "
    'Write the amount in base units: "10000" is $0.01 of USDC.',
    example={"/accepts/0/amount": "$0.01"},
    find_in_terms=_unusable_terms,
)
