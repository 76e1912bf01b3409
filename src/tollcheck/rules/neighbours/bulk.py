"""The rule on listings that a seller stamps from one template."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median_high

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw
from tollcheck.messages.escaping import quoted
from tollcheck.rules.neighbours.neighbourhood import NO_SELLER, NeighbourRule, Neighbours

_MOST_FROM_ONE_TEMPLATE = 100
_SHARE_OF_A_FIXED_WORD = 0.75


def stamped_wordings(wordings: Sequence[str]) -> set[str]:
    """Of one seller's listings. A template is what is left of a wording once its rarer words are blanked."""
    if len(wordings) <= _MOST_FROM_ONE_TEMPLATE:
        return set()
    copies = Counter(wordings)
    uses: Counter[str] = Counter()
    for wording in wordings:
        uses.update(set(wording.split()))
    template_of = {wording: _template(wording.split(), uses) for wording in copies}
    sizes: Counter[tuple[str, ...]] = Counter()
    for wording, template in template_of.items():
        sizes[template] += copies[wording]
    return {wording for wording, template in template_of.items() if sizes[template] > _MOST_FROM_ONE_TEMPLATE}


def _template(words: list[str], uses: Counter[str]) -> tuple[str, ...]:
    """At least half of the words stay, so a common ending makes no template of texts that differ in the main."""
    fewest_uses = median_high([uses[word] for word in words] or [0]) * _SHARE_OF_A_FIXED_WORD
    return tuple(word for word, _ in groupby(word if uses[word] >= fewest_uses else "*" for word in words))


def _stamped(listing: Neighbours) -> Iterator[Flaw]:
    if listing.is_stamped and listing.seller != NO_SELLER:
        descriptions = listing.traits.descriptions
        # An exact count would change every one of them at each arrival.
        detail = f"it is one of over {_MOST_FROM_ONE_TEMPLATE} listings of {quoted(listing.seller)} with one template"
        yield Flaw(descriptions[0][1] if descriptions else listing.traits.url_pointer, detail)


BULK_LISTING = NeighbourRule(
    id="bulk-listing",
    name="Listed in bulk",
    phrase="text from a template that over 100 of the seller's listings share",
    severity=Severity.INFO,
    fires_on="Over 100 of a seller's listings have one description but for a few words or numbers, or have none and "
    "one path but for its numbers.",
    risk="They crowd other sellers out of a list, and their number says nothing of the service.",
    remedy="List one route with a parameter, such as /forecast/:city, in place of one listing for each value.",
    example='A seller lists /forecast/1 to /forecast/500, each as "Forecast for region" and its number.',
    check=_stamped,
)
