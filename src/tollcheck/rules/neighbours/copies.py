"""Rules on a name or description that another seller had first."""

from collections.abc import Iterator, Set
from datetime import datetime, timedelta
from typing import NamedTuple

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw
from tollcheck.messages.escaping import quoted
from tollcheck.rules.neighbours.look_alikes import look_alike_recipients
from tollcheck.rules.neighbours.neighbourhood import NO_SELLER, Holders, NeighbourRule, Neighbours, Sighting

_ESTABLISHED_AFTER = timedelta(days=14)
_FEWEST_WORDS_OF_A_COPY = 8
_SELLERS_OF_STOCK_TEXT = 5


class _Imitation(NamedTuple):
    original: str
    flaw: Flaw


def imitated_seller(listing: Neighbours) -> str | None:
    return next((one.original for one in _worst_imitation(listing)), None)


def _worst_imitation(listing: Neighbours) -> list[_Imitation]:
    texts = [("name", listing.traits.name), *(("description", key) for key, _, _ in listing.traits.descriptions)]
    found = []
    for kind, key in texts:
        holders = _had_by_others_first(listing, key) if key else None
        if holders and (original := _original(listing, holders)):
            since = listing.around.first_seen(original.seller).at
            age = datetime.fromisoformat(holders.by_seller[listing.seller].at) - datetime.fromisoformat(since)
            detail = (
                f"{quoted(listing.seller)} looks like {quoted(original.seller)}, which has been listed since "
                f"{since[:10]}; it has that seller's {kind}, and a recipient which that seller does not list"
            )
            # Two sellers may hit on like names, but an address with the same ends has to be searched for.
            is_high = age >= _ESTABLISHED_AFTER or any(look_alike_recipients(listing))
            flaw = Flaw(listing.traits.url_pointer, detail, None if is_high else Severity.MEDIUM)
            found.append(_Imitation(original.seller, flaw))
    return sorted(found, key=lambda one: one.flaw.severity is not None)[:1]


def _original(listing: Neighbours, holders: Holders) -> Sighting | None:
    """Only the earliest look-alikes count, or an impostor would mark the next domain of the seller that it copies."""
    around, own = listing.around, holders.by_seller[listing.seller]
    arrival = around.first_seen(listing.seller).sync
    earlier = [
        holders.by_seller[other]
        for other in holders.domains.resembling(listing.seller)
        if holders.by_seller[other].sync < own.sync and around.first_seen(other).sync < arrival
    ]
    first_sync = min((one.sync for one in earlier), default=None)
    earliest = [one for one in earlier if one.sync == first_sync]
    if not earliest or not _pays_a_stranger(listing, holders.first_sellers, {one.seller for one in earliest}):
        return None
    return next((one for one in earliest if one.listed), None)


def _copies(listing: Neighbours) -> Iterator[Flaw]:
    for key, pointer, words in listing.traits.descriptions:
        holders = _had_by_others_first(listing, key) if words >= _FEWEST_WORDS_OF_A_COPY else None
        if (
            holders
            and (original := holders.first_still_listed)
            and holders.independent_sellers < _SELLERS_OF_STOCK_TEXT
            and _pays_a_stranger(listing, holders.first_sellers)
        ):
            listed = f"{quoted(original.seller)} listed this description earlier, on {original.at[:10]}"
            yield Flaw(pointer, f"{listed}, with another recipient")


def _had_by_others_first(listing: Neighbours, key: str) -> Holders | None:
    if listing.seller == NO_SELLER or not listing.around.has_past:
        return None
    holders = listing.around.holders(key)
    return holders if holders.earliest_first[0].sync < holders.by_seller[listing.seller].sync else None


def _pays_a_stranger(listing: Neighbours, *groups_of_sellers: Set[str]) -> bool:
    named_by = map(listing.around.sellers_naming, listing.traits.recipients)
    return any(all(sellers.isdisjoint(group) for group in groups_of_sellers) for sellers in named_by)


IMITATES_SELLER = NeighbourRule(
    id="imitates-seller",
    name="Resembles an earlier seller",
    phrase="an earlier seller's name or description on a look-alike domain",
    severity=Severity.HIGH,
    severity_note="medium if the other seller had been listed for under 14 days, and the recipient is no look-alike",
    fires_on="The domain differs from an earlier seller's by one letter, look-alike letters, hyphens or its suffix. "
    "The listing has that seller's name or description, and a recipient which that seller does not list.",
    risk="An agent that looks for the earlier seller may pay this one in its place.",
    remedy="If both domains are yours, list the same recipient on both. If not, use your own name and description.",
    example="weather.example is listed. Later weathr.example arrives with its description and another payTo.",
    check=lambda listing: [one.flaw for one in _worst_imitation(listing)],
)

COPIED_LISTING = NeighbourRule(
    id="copied-listing",
    name="Description listed earlier by another",
    phrase="a description that another seller listed earlier",
    severity=Severity.LOW,
    fires_on="Another seller was the first to list this description, of eight words or more, and does not list this "
    "recipient. Text that five sellers use is no copy, where the subdomains of one hosting service count once.",
    risk="An agent chooses by the description, and cannot tell which of the two gives the service.",
    remedy="Describe the endpoint in your own words. If both domains are yours, list the same recipient on both.",
    example="weather.example is listed. Later cheap-data.example arrives with its description and another payTo.",
    check=_copies,
)
