"""One listing's rows in the facet tables."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import blake2b

from tollcheck.db.facets.wallets import NamedWallet
from tollcheck.listing.shapes import Listing

# UTF-8 never holds the byte 255, so moving every byte up by one frees 0 to part the fields.
_ONE_UP = bytes([*range(1, 256), 255])
_SORTED_BYTES = 100
# A match counts half as much in a text this long, so padding a listing with words costs it rank.
_HALVING_TEXT_BYTES = 2000
_MAX_WEIGHED_BYTES = 4096
_TESTNET_WEIGHT = 0.8


@dataclass(slots=True, kw_only=True)
class Facets:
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
    price_usd: Decimal | None
    highest_usd: Decimal | None
    live_state: str | None
    discoverable_as: str | None
    imitates: str | None
    search_text: bytes
    """The `search_form` of its name, and then of its other texts."""
    networks: dict[str, Decimal | None] = field(default_factory=dict)
    """With the price on each."""
    rules: set[str] = field(default_factory=set)
    features: set[tuple[str, str]] = field(default_factory=set)
    wallets: set[NamedWallet] = field(default_factory=set)

    @property
    def feature_set(self) -> str | None:
        """A digest of its features. Many listings share one, so a filter finds the sets first and then their rows."""
        if not self.features:
            return None
        return blake2b(json.dumps(sorted(self.features)).encode(), digest_size=8).hexdigest()

    @property
    def sort_name(self) -> bytes:
        return self.search_text[:_SORTED_BYTES].partition(b"\0")[0]

    @property
    def weight(self) -> int:
        """What a match of words is worth in it, up to a million. A score of 0 costs a third."""
        length = _HALVING_TEXT_BYTES + min(len(self.search_text), _MAX_WEIGHED_BYTES)
        share = (200 + self.score) / 300 * (_TESTNET_WEIGHT if self.testnet_only else 1) * _HALVING_TEXT_BYTES / length
        return round(share * 1_000_000)


def highest_price(listing: Listing) -> Decimal | None:
    """Of the options that its `price_usd` is the lowest of."""
    kind = "test" if listing.terms.testnet_only else "main"
    prices = (option.price_usd for option in listing.options if option.network.kind == kind)
    return max((price for price in prices if price is not None), default=None)


def search_form(fields: Iterable[str]) -> bytes:
    """Caseless, and such that no query matches across two fields. It sorts as its first field does."""
    return b"\0".join(field.casefold().encode(errors="surrogatepass").translate(_ONE_UP) for field in fields)
