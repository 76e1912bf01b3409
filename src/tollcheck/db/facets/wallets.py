"""Which recipients count as wallets, and the key under which every spelling of one is found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tollcheck.chains.addresses import canonical
from tollcheck.chains.networks import find_network

# Wallets are shown even for a withheld listing, so neither prose nor a long list may pass.
_ADDRESS = re.compile(r"[A-Za-z0-9:._-]{1,128}")
_MAX_NAMED = 200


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
