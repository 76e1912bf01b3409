"""What these rules look at: one listing, and who else has had its name, its description or an address like its own."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from functools import cached_property
from typing import NamedTuple

from tollcheck.rules.neighbours.domains import DomainIndex, hosting_service
from tollcheck.rules.neighbours.traits import Trait, Traits, address_trait, domain_trait
from tollcheck.rules.rule import FlawRule

NO_SELLER = ""


class Sighting(NamedTuple):
    """When a seller was first seen with a trait."""

    sync: int
    """Higher for a later sync. Within one, nothing is earlier than anything else."""
    seller: str
    key: str
    address: str
    at: str
    listed: bool
    """Whether a listing of the seller's still has it."""


class Holders:
    """The sightings that share a key. A stock phrase has thousands, so each question is worked out once."""

    def __init__(self, sightings: Iterable[Sighting]) -> None:
        self.earliest_first = sorted(sightings)

    @cached_property
    def by_seller(self) -> dict[str, Sighting]:
        """Each one's earliest."""
        return {one.seller: one for one in reversed(self.earliest_first)}

    @cached_property
    def by_address(self) -> dict[str, dict[str, Sighting]]:
        """And then by seller. Both come earliest first."""
        found: dict[str, dict[str, Sighting]] = defaultdict(dict)
        for one in self.earliest_first:
            found[one.address][one.seller] = one
        return found

    @cached_property
    def first_sellers(self) -> set[str]:
        return {one.seller for one in self.earliest_first if one.sync == self.earliest_first[0].sync}

    @cached_property
    def first_still_listed(self) -> Sighting | None:
        """One of the first sellers that still has it."""
        return next((one for one in self.earliest_first if one.listed and one.seller in self.first_sellers), None)

    @cached_property
    def first_address_still_listed(self) -> str | None:
        in_use = (
            address for address, sellers in self.by_address.items() if any(one.listed for one in sellers.values())
        )
        return next(in_use, None)

    @cached_property
    def first_address_by_seller(self) -> dict[str, str]:
        """Of each one's addresses, the one that anyone listed first."""
        return {seller: address for address, sellers in reversed(self.by_address.items()) for seller in sellers}

    @cached_property
    def independent_sellers(self) -> int:
        return len({hosting_service(one.seller) for one in self.earliest_first if one.listed})

    @cached_property
    def domains(self) -> DomainIndex:
        return DomainIndex(one.seller for one in self.earliest_first)

    def first_of(self, address: str) -> Sighting:
        return next(iter(self.by_address[address].values()))


class Neighbourhood:
    """The catalog's sightings, fetched as they are needed."""

    def __init__(self, fetch: Callable[[Collection[str]], Iterable[Sighting]], *, has_past: bool) -> None:
        self.has_past = has_past
        """False in a first sync: nothing is earlier than anything else, so nothing needs to be fetched."""
        self._fetch = fetch
        self._shared: dict[str, Holders] = {}
        self._unshared: dict[str, Holders] = {}
        self._domains: dict[str, Sighting] = {}

    def prepare(self, sellers: Iterable[str], listings: Iterable[Traits]) -> None:
        """Fetches at one go what these will ask for, and forgets the earlier sightings that only one seller has."""
        if self.has_past:
            self._unshared.clear()
            keys = {trait.key for traits in listings for trait in traits.all()}
            self._load(keys.union(domain_trait(seller).key for seller in sellers).difference(self._shared))

    def holders(self, key: str) -> Holders:
        if key not in self._shared and key not in self._unshared:
            self._load([key])
        return self._shared.get(key) or self._unshared[key]

    def first_seen(self, seller: str) -> Sighting:
        if seller not in self._domains:
            self._domains[seller] = self.holders(domain_trait(seller).key).earliest_first[0]
        return self._domains[seller]

    def sellers_naming(self, address: str) -> Set[str]:
        """Now or in the past."""
        return self.holders(address_trait(address).key).by_address[address].keys()

    def _load(self, keys: Collection[str]) -> None:
        by_key = defaultdict(list)
        for sighting in self._fetch(keys):
            by_key[sighting.key].append(sighting)
        for key, sightings in by_key.items():
            (self._shared if len(sightings) > 1 else self._unshared)[key] = Holders(sightings)


class Neighbours(NamedTuple):
    seller: str
    traits: Traits
    around: Neighbourhood
    is_stamped: bool
    """Whether over a hundred of the seller's listings share its template."""


class NeighbourRule(FlawRule[Neighbours]):
    """Looks at a listing and the rest of the catalog."""


def traits_held(seller: str, listings: Iterable[Traits]) -> set[Trait]:
    """Listings that belong to no seller have only their addresses."""
    held = {trait for traits in listings for trait in traits.all()}
    if seller == NO_SELLER:
        return {trait for trait in held if trait.address}
    return held | {domain_trait(seller)}
