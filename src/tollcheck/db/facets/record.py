"""What one listing's rows in the facet tables are made from."""

import json
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from tollcheck.db.facets.wallets import NamedWallet

_SORTED_BYTES = 100
# A match counts half as much in a text this long, so padding a listing with words costs it rank.
_HALVING_TEXT_BYTES = 2000
_MAX_WEIGHED_BYTES = 4096
_TESTNET_WEIGHT = 0.8


class Facets(NamedTuple):
    """It is stored as JSON."""

    surface: str
    listed: bool
    testnet_only: bool
    source_id: int
    seller: str | None
    host: str | None
    first_seen_at: str
    decision: str
    score: int
    has_critical: bool
    has_high: bool
    price_usd: str | None
    highest_usd: str | None
    live_state: str | None
    discoverable_as: str | None
    imitates: str | None
    networks: dict[str, str | None]
    """With the price on each."""
    rules: list[str]
    features: list[str]
    """Its schemes and extensions, if the discovery routes serve it."""
    wallets: list[NamedWallet]

    @property
    def feature_set(self) -> str | None:
        """A digest of its features. Many listings share one, so a filter finds the sets first and then their rows."""
        return _digest(json.dumps(self.features).encode()) if self.features else None


class IndexedListing(NamedTuple):
    id: str
    facets: Facets
    search_text: bytes
    """The `search_form` of its name, and then of its other texts."""
    terms: str

    def to_json(self) -> str:
        """It changes whenever any part does."""
        return json.dumps([self.facets, _digest(self.search_text), _digest(self.terms.encode())], separators=(",", ":"))

    @property
    def sort_name(self) -> bytes:
        return self.search_text[:_SORTED_BYTES].partition(b"\0")[0]

    @property
    def weight(self) -> int:
        """What a match of words is worth in it, up to a million. A score of 0 costs a third."""
        length = _HALVING_TEXT_BYTES + min(len(self.search_text), _MAX_WEIGHED_BYTES)
        worth = (200 + self.facets.score) / 300 * (_TESTNET_WEIGHT if self.facets.testnet_only else 1)
        return round(worth * _HALVING_TEXT_BYTES / length * 1_000_000)


def facets_from_json(record: str) -> Facets:
    return Facets(*json.loads(record)[0])


def feature_names(schemes: Iterable[str], extensions: Iterable[str]) -> list[str]:
    return sorted({f"scheme {name}" for name in schemes} | {f"extension {name}" for name in extensions})


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
