"""Which recipients count as wallets, and the key under which every spelling of one is found."""

import json
import re
from functools import lru_cache

from tollcheck.chains.addresses import canonical
from tollcheck.chains.networks import find_network

# Wallets are held in memory and shown even for a withheld listing, so neither prose nor a long list may pass.
_ADDRESS = re.compile(r"[A-Za-z0-9:._-]{1,128}")
_MAX_NAMED = 200
_MAX_SHARED_CHARS = 1000

NamedWallets = tuple[tuple[str, str, tuple[str, ...]], ...]
"""Each wallet's key, its address, and the known networks on which it is named."""


def is_wallet(recipient: str) -> bool:
    return _ADDRESS.fullmatch(recipient) is not None


def wallet_key(address: str) -> str:
    # TON alone has spellings that differ in more than letter case.
    return canonical("ton", address.strip()).lower()


def named_wallets(column: str) -> NamedWallets:
    """From `listings.wallets`. A seller's rows mostly name the same few, and then share one value."""
    return _read_shared(column) if len(column) <= _MAX_SHARED_CHARS else _read(column)


def _read(column: str) -> NamedWallets:
    named: dict[str, tuple[str, list[str]]] = {}
    for network, address in json.loads(column)[:_MAX_NAMED]:
        if is_wallet(address):
            _, networks = named.setdefault(wallet_key(address), (address, []))
            if find_network(network).kind != "unknown":
                networks.append(network)
    return tuple((key, address, tuple(networks)) for key, (address, networks) in named.items())


_read_shared = lru_cache(maxsize=4096)(_read)
