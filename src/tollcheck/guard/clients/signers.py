"""Finds the private keys that an x402 client's local signers hold, so that no request can carry them."""

import re
from collections.abc import Iterator
from types import ModuleType

from tollcheck.guard.outgoing.secrets import key_in

# From a scheme to its options, its signer, the signer's account and the account's key.
_MAX_DEPTH = 5
_KEY_ATTRIBUTE = re.compile(r"_*(?:(?:private|secret)_?)?key(?:_hex|_bytes)?|_*(?:seed|secret)", re.IGNORECASE)


def keys_held_by(scheme: object) -> Iterator[bytes]:
    """The SDK has no way to ask, and builders write signers of their own, so this looks through the attributes."""
    holders, seen = [scheme], {id(scheme)}
    for _ in range(_MAX_DEPTH):
        attributes = [pair for holder in holders for pair in list(getattr(holder, "__dict__", {}).items())]
        holders = []
        for name, value in attributes:
            if isinstance(value, str | bytes):
                if _KEY_ATTRIBUTE.fullmatch(name) and (key := key_in(value)):
                    yield bytes(key)
            elif type(value).__name__ == "Keypair" and hasattr(value, "__bytes__"):
                yield bytes(value)
            elif id(value) not in seen and not isinstance(value, type | ModuleType):
                seen.add(id(value))
                holders.append(value)
