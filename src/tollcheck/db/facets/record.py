"""What one listing's rows in the facet tables are made from."""

import json
import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

from tollcheck.chains.addresses import canonical
from tollcheck.chains.networks import find_network

# Wallets are shown even for a withheld listing, so neither prose nor a long list may pass.
_ADDRESS = re.compile(r"[A-Za-z0-9:._-]{1,128}")
_MAX_NAMED = 200
_SORTED_BYTES = 100
# A match counts half as much in a text this long, so padding a listing with words costs it rank.
_HALVING_TEXT_BYTES = 2000
_MAX_WEIGHED_BYTES = 4096
_TESTNET_WEIGHT = 0.8


class NamedWallet(NamedTuple):
    wallet: str
    """Its key."""
    address: str
    networks: str
    """The known ones on which it is named, with spaces between."""


def is_wallet(recipient: str) -> bool:
    return _ADDRESS.fullmatch(recipient) is not None


def wallet_key(address: str) -> str:
    # TON alone has spellings that differ in more than letter case.
    return canonical("ton", address.strip()).lower()


def named_wallets(networks_and_addresses: Sequence[Sequence[str]]) -> list[NamedWallet]:
    named: dict[str, tuple[str, set[str]]] = {}
    for network, address in networks_and_addresses[:_MAX_NAMED]:
        if is_wallet(address):
            _, networks = named.setdefault(wallet_key(address), (address, set()))
            if find_network(network).kind != "unknown":
                networks.add(network)
    return [NamedWallet(key, address, " ".join(sorted(networks))) for key, (address, networks) in named.items()]


class Facets(NamedTuple):
    listing_id: str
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
    texts: list[str]
    """What a literal search finds it by, its name first."""
    terms: str
    """What a search by words does."""

    def to_json(self) -> str:
        """With a digest in place of the texts and terms."""
        digest = str(short_key([self.texts, self.terms]))
        return json.dumps(self._replace(texts=[], terms=digest), separators=(",", ":"))

    @property
    def feature_set(self) -> str | None:
        """Many listings share one, so a filter finds the sets first and then their rows."""
        return f"{short_key(self.features):x}" if self.features else None

    @property
    def sort_name(self) -> bytes:
        return _caseless(self.texts[0])[:_SORTED_BYTES]

    @property
    def weight(self) -> int:
        """What a match of words is worth in it, up to a million. A score of 0 costs a third."""
        length = _HALVING_TEXT_BYTES + min(len(_caseless(" ".join(self.texts))), _MAX_WEIGHED_BYTES)
        worth = (200 + self.score) / 300 * (_TESTNET_WEIGHT if self.testnet_only else 1)
        return round(worth * _HALVING_TEXT_BYTES / length * 1_000_000)


def feature_names(schemes: Iterable[str], extensions: Iterable[str]) -> list[str]:
    return sorted({f"scheme {name}" for name in schemes} | {f"extension {name}" for name in extensions})


def short_key(value: object) -> int:
    """A digest of 64 bits, which a database compares and groups faster than text."""
    return int.from_bytes(blake2b(json.dumps(value).encode(), digest_size=8).digest(), signed=True)


def _caseless(text: str) -> bytes:
    return text.casefold().encode(errors="surrogatepass")
