"""When one seller's domain can be taken for another's."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING

from tollcheck.text.normalize.fold import fold

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_SHAPES = {"rn": "m", "vv": "w", "cl": "d", "0": "o", "1": "l", "i": "l", "3": "e", "5": "s"}
_SHAPE = re.compile("|".join(_SHAPES))
# In a shorter name, another letter makes another word.
_FEWEST_LETTERS_FOR_A_SLIP = 4
_MAX_DOMAINS_PER_FRAGMENT = 32


class DomainIndex:
    """It compares few pairs, since two names a slip apart are equal once each loses a letter or none."""

    def __init__(self, earliest_first: Iterable[str]) -> None:
        self._by_fragment: dict[str, list[str]] = defaultdict(list)
        for domain in earliest_first:
            for fragment in _fragments(domain):
                if len(self._by_fragment[fragment]) < _MAX_DOMAINS_PER_FRAGMENT:
                    self._by_fragment[fragment].append(domain)

    def resembling(self, domain: str) -> list[str]:
        near = {other for fragment in _fragments(domain) for other in self._by_fragment.get(fragment, ())}
        return sorted(other for other in near if other != domain and looks_like(domain, other))


# A seller's name and each of its descriptions ask of the same pairs.
@lru_cache(maxsize=4096)
def looks_like(domain: str, other: str) -> bool:
    return any(_is_at_most_a_slip(*pair) for pair in product(_readings(domain), _readings(other)))


def hosting_service(seller: str) -> str:
    """The domain that was bought, such as vercel.app for shop.vercel.app. Most sellers are their own."""
    return seller if _is_ip_address(seller) else _registry_suffixes().privatesuffix(seller) or seller


@lru_cache(maxsize=16_384)
def _readings(domain: str) -> frozenset[str]:
    """Its name without hyphens: as spelled, as it looks, and run into its suffix, which "shop-com.net" imitates."""
    if _is_ip_address(domain):
        return frozenset()
    name, _, suffix = domain.partition(".")
    if name.startswith("xn--"):
        with suppress(UnicodeError):
            name = fold(name[4:].encode().decode("punycode")).lower()
    name = name.replace("-", "")
    whole = [name + suffix.replace(".", "")] if len(name) >= _FEWEST_LETTERS_FOR_A_SLIP else []
    return frozenset([name, _SHAPE.sub(lambda found: _SHAPES[found[0]], name), *whole])


def _fragments(domain: str) -> set[str]:
    return {name[:cut] + name[cut + 1 :] for name in _readings(domain) for cut in range(len(name) + 1)}


def _is_at_most_a_slip(one: str, other: str) -> bool:
    """A letter added, dropped or changed, or two that swapped places."""
    from rapidfuzz.distance import OSA  # A check of one listing never needs it.

    return one == other or (max(len(one), len(other)) >= _FEWEST_LETTERS_FOR_A_SLIP and OSA.distance(one, other) == 1)


def _is_ip_address(seller: str) -> bool:
    return seller.startswith("[") or seller.rpartition(".")[2].isdigit()


@cache
def _registry_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # A check of one listing never needs it.

    return PublicSuffixList(only_icann=True)
