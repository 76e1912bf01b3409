"""Recognises a wallet's private key by the address that it gives.

JavaScript signers keep their key in a closure, so a parent process can name only the address.
"""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

import base58
import re2
from Crypto.Hash import keccak
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from tollcheck.guard.outgoing.compressed import Unsearchable
from tollcheck.guard.outgoing.secrets import KeyFinder, Secrets
from tollcheck.text.matching import compile_set, re2_options

# Each takes over a millisecond to try, and any transaction hash looks like a key.
MAX_TRIED_VALUES = 10_000
_TOO_MANY = (
    "the request holds too many values that are shaped like a private key to tell whether one is the wallet's. "
    "Put that key in an environment variable or in secrets, or split the request"
)

_KEY_BYTES = 32
_KEY_DIGITS = 2 * _KEY_BYTES
# What stands beside a key may be a hex digit too, as in "%22" or in the noise around a decoded passage.
_MAX_STRAY_DIGITS = 6
# A file in base64 is full of stretches that are base58 by chance.
_MAX_WORD_AROUND_BASE58 = 256

_LONG_WORD = r"[\w+/-]{43,}"
# An array, or the object that JavaScript's JSON makes of a Uint8Array.
_NUMBERS = r'(?:(?:\\?"\d\d?\\?":\s*)?\d{1,3}\s*,\s*){31,}(?:\\?"\d\d?\\?":\s*)?\d{1,3}'
_HAS_EITHER = compile_set([_LONG_WORD, _NUMBERS])
_LONG_WORDS, _ARRAYS = (re2.compile(pattern.encode(), re2_options()) for pattern in (_LONG_WORD, _NUMBERS))
_NUMBER = re.compile(rb"(\d+)\s*(?:,|$)")
_HEX = re.compile(rb"[0-9a-fA-F]{64,}")
_BASE58 = re.compile(rb"[1-9A-HJ-NP-Za-km-z]{43,}")
# Of 32 bytes, and of a Solana key's 64.
_ENCODED_LENGTHS = (43, 44, 86, 87, 88)


class Wallets:
    """Teaches `secrets` each wallet's key as soon as it turns up. From then on nothing has to be tried."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._known: set[str] = set()
        self._sought: set[str] = set()

    def add(self, address: str) -> None:
        address = address.lower() if address.startswith("0x") else address
        if address not in self._known:
            self._sought.add(address)

    def finder(self, keep_alive: Callable[[], None]) -> KeyFinder:
        """For the texts of one request. It keeps its own addresses, since another thread may find a key meanwhile."""
        sought, tried = self._sought.copy(), set[bytes]()

        def holds_key(text: bytes) -> bool:
            keep_alive()
            is_found = False
            for key in _key_shaped(text) if sought and _HAS_EITHER(text) else ():
                tried.add(key)
                if len(tried) > MAX_TRIED_VALUES:
                    raise Unsearchable(_TOO_MANY)
                keep_alive()
                for address in sought:
                    if address == (_evm_address(key) if address.startswith("0x") else _solana_address(key)):
                        self._learn(address, key)
                        is_found = True
            return is_found

        return holds_key

    def _learn(self, address: str, key: bytes) -> None:
        # In this order, so that a request in another thread is checked one way or the other.
        self._secrets.add_wallet_key(key if address.startswith("0x") else key + base58.b58decode(address))
        self._known.add(address)
        self._sought.discard(address)


def _key_shaped(text: bytes) -> Iterator[bytes]:
    for word in (found.group() for found in _LONG_WORDS.finditer(text)):
        for digits in _HEX.findall(word):
            spare = len(digits) - _KEY_DIGITS
            for start in range(spare + 1) if spare <= _MAX_STRAY_DIGITS else (0, spare):
                yield bytes.fromhex(digits[start : start + _KEY_DIGITS].decode())
        for digits in _BASE58.findall(word) if len(word) <= _MAX_WORD_AROUND_BASE58 else ():
            if len(digits) in _ENCODED_LENGTHS:
                yield from _seed_of(base58.b58decode(digits))
        if len(word) in _ENCODED_LENGTHS:
            yield from _seed_of(base64.urlsafe_b64decode(word + b"=="))
    for found in _ARRAYS.finditer(text):
        with suppress(ValueError):
            yield from _seed_of(bytes(map(int, _NUMBER.findall(found.group()))))


def _seed_of(key: bytes) -> Iterator[bytes]:
    if len(key) in (_KEY_BYTES, 2 * _KEY_BYTES):
        yield key[:_KEY_BYTES]


@lru_cache(maxsize=MAX_TRIED_VALUES)
def _evm_address(key: bytes) -> str | None:
    try:
        point = ec.derive_private_key(int.from_bytes(key), ec.SECP256K1()).public_key().public_numbers()
    except ValueError:
        return None
    public_key = point.x.to_bytes(_KEY_BYTES) + point.y.to_bytes(_KEY_BYTES)
    return "0x" + keccak.new(data=public_key, digest_bits=256).hexdigest()[-40:]


def _solana_address(seed: bytes) -> str:
    return base58.b58encode(ed25519.Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()).decode()
