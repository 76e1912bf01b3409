"""Finds the recipients that a seller's own file states outside `accepts`: in a row, or at the file's top."""

from collections.abc import Iterator
from typing import Any

from tollcheck.listing.options import object_at, read_recipient, text_at
from tollcheck.listing.pointers import Place
from tollcheck.listing.shapes import Listing, Terms

_KEYS = ("payTo", "pay_to", "payToAddress", "recipient")
_HOLDERS = ("x-payment-info", "x-x402", "x402", "payment", "pricing")
KEYS_THAT_STATE_RECIPIENTS = (*_KEYS, *_HOLDERS, "network")
# The network of x402's own examples. It decides only how an 0x address is judged.
_USUAL_EVM_NETWORK = "eip155:8453"


def stated_recipients(listing: Listing) -> Terms:
    """Each is an option that has a recipient and a network, and nothing else."""
    holders = list(_holders(listing.item, ""))
    if listing.document and isinstance(top := listing.item[listing.document[0][1:]], dict):
        holders += _holders(top, listing.document[0])
    networks = [text_at(node, "network") for _, node in holders]
    judged = set(listing.terms.pay_to)
    options = []
    for (pointer, node), own_network in zip(holders, networks, strict=True):
        for at, address, network in _recipients_in(node, pointer):
            is_evm = address.startswith("0x")
            # A file that takes Base and Solana may name one network, above both addresses.
            shared = next((name for name in networks if name and ("solana" in name.lower()) != is_evm), None)
            if address not in judged:
                judged.add(address)
                options.append(
                    read_recipient(address, network or own_network or shared or _USUAL_EVM_NETWORK * is_evm, at)
                )
    return Terms(options, pointer="")


def _holders(node: dict[str, Any], pointer: str) -> Iterator[tuple[str, dict[str, Any]]]:
    yield pointer, node
    yield from ((f"{pointer}/{key}", object_at(node, key)) for key in _HOLDERS if key in node)


def _recipients_in(node: dict[str, Any], pointer: str) -> Iterator[tuple[str, str, str | None]]:
    """With their pointers. A file may give one address, or one for each network."""
    for key in _KEYS:
        if address := text_at(node, key):
            yield f"{pointer}/{key}", address, None
        for network in object_at(node, key):
            if address := text_at(node[key], network):
                yield f"{pointer}/{key}{Place(None, network).pointer}", address, network
