"""The rule on an address that passes for an earlier one wherever addresses are shortened."""

from collections.abc import Iterator

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw
from tollcheck.messages.escaping import quoted
from tollcheck.rules.neighbours.neighbourhood import NO_SELLER, NeighbourRule, Neighbours
from tollcheck.rules.neighbours.traits import address_trait


def look_alike_recipients(listing: Neighbours) -> Iterator[Flaw]:
    if not listing.around.has_past:
        return
    flaws = []
    for address, pointer in listing.traits.recipients.items():
        holders = listing.around.holders(address_trait(address).key)
        if len(holders.by_address) == 1:
            continue
        since = holders.first_of(address).sync
        # A hijacker takes the seller's own address out of the listing, so that one counts even once it is gone.
        own = holders.first_address_by_seller[listing.seller]
        other = holders.first_address_still_listed or address
        if listing.seller != NO_SELLER and holders.first_of(own).sync < since:
            earlier, lister, severity = own, "this seller listed", None
        elif holders.first_of(other).sync < since:
            earlier, lister, severity = other, "was listed", Severity.MEDIUM
        else:
            continue
        likeness = f"{quoted(address)} starts and ends like {quoted(earlier)}"
        flaws.append(Flaw(pointer, f"{likeness}, which {lister} earlier", severity))
    yield from sorted(flaws, key=lambda flaw: flaw.severity is not None)


LOOK_ALIKE_RECIPIENT = NeighbourRule(
    id="look-alike-recipient",
    name="Look-alike recipient",
    phrase="a recipient that starts and ends like an earlier, different one",
    severity=Severity.HIGH,
    severity_note="medium if only another seller listed the earlier one",
    fires_on="A payTo differs from an address that was listed earlier, but has its first four and last four characters "
    "after any prefix such as 0x.",
    risk="Wallets and logs show only the ends of an address, so a person would take the one for the other.",
    remedy="Compare the whole address with your own. If you did not list it, secure the endpoint now.",
    example="Yesterday's listing paid 0x1111aaaa…aaaa2222, and today's pays 0x1111bbbb…bbbb2222.",
    check=look_alike_recipients,
)
