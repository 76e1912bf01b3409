"""Which recipients count as wallets, and the key under which every spelling of one is found."""

import json
import re
from functools import lru_cache

from tollcheck.chains.addresses import canonical
from tollcheck.chains.networks import find_network

# Wallets are held in memory and shown even for a withheld listing, so neither prose nor a long list may pass.
_ADDRESS = re.compile(r"[A-Za-z0-9:._-]{1,128}")
_MAX_NAMED = 200

NamedWallets = tuple[tuple[str, str | None], ...]
"""Each address, with its network if that is a known one."""


def wallet_key(address: str) -> str:
    # TON alone has spellings that differ in more than letter case.
    return canonical("ton", address.strip()).lower()


@lru_cache(maxsize=4096)
def _shared(named: NamedWallets) -> NamedWallets:
    return named


def named_wallets(column: str) -> NamedWallets:
    """From `listings.wallets`. Rows that name the same wallets share one value."""
    named = [
        (address, network if find_network(network).kind != "unknown" else None)
        for network, address in json.loads(column)
        if _ADDRESS.fullmatch(address)
    ]
    return _shared(tuple(named[:_MAX_NAMED]))
