"""Recognises a wallet's private key by the address that it gives.

JavaScript signers keep their key in a closure, so a parent process can name only the address.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import base58
import re2
from Crypto.Hash import keccak
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from tollcheck.guard.outgoing.encodings import readings, windows
from tollcheck.guard.outgoing.secrets import Secrets

# Each takes over a millisecond to try, and any transaction hash looks like a key.
MAX_TRIED_VALUES = 1_000

_KEY_BYTES = 32
_KEY_DIGITS = 2 * _KEY_BYTES
_OVERLAP_BYTES = 8192
# What stands beside a key may be a hex digit too, as in "%22" or in the noise around a decoded passage.
_MAX_STRAY_DIGITS = 6
# A file in base64 is full of stretches that are base58 by chance.
_MAX_WORD_AROUND_BASE58 = 256

_LATIN_1 = re2.Options()
_LATIN_1.encoding = re2.Options.Encoding.LATIN1
_LONG_WORD = re2.compile(rb"[\w+/-]{43,}", _LATIN_1)
# An array, or the object that JavaScript's JSON makes of a Uint8Array.
_NUMBERS = re2.compile(rb'(?:(?:\\?"\d\d?\\?":\s*)?\d{1,3}\s*,\s*){31,}(?:\\?"\d\d?\\?":\s*)?\d{1,3}', _LATIN_1)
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

    def look_for_keys(self, chunks: Iterable[bytes]) -> None:
        tried: set[bytes] = set()
        for window in windows(chunks, _OVERLAP_BYTES):
            if not self._sought:
                return
            for key in _key_shaped(b"\xff".join(readings(window))):
                tried.add(key)
                if len(tried) > MAX_TRIED_VALUES:
                    return
                self._try(key)

    def _try(self, key: bytes) -> None:
        for address in self._sought.copy():
            if address == (_evm_address(key) if address.startswith("0x") else _solana_address(key)):
                # In this order, so that a request in another thread is checked one way or the other.
                self._secrets.add_wallet_key(key if address.startswith("0x") else key + base58.b58decode(address))
                self._known.add(address)
                self._sought.discard(address)


def _key_shaped(text: bytes) -> Iterator[bytes]:
    for word in (found.group() for found in _LONG_WORD.finditer(text)):
        for digits in _HEX.findall(word):
            spare = len(digits) - _KEY_DIGITS
            for start in range(spare + 1) if spare <= _MAX_STRAY_DIGITS else (0, spare):
                yield bytes.fromhex(digits[start : start + _KEY_DIGITS].decode())
        for digits in _BASE58.findall(word) if len(word) <= _MAX_WORD_AROUND_BASE58 else ():
            if len(digits) in _ENCODED_LENGTHS:
                yield from _seed_of(base58.b58decode(digits))
        if len(word) in _ENCODED_LENGTHS:
            yield from _seed_of(base64.urlsafe_b64decode(word + b"=="))
    for found in _NUMBERS.finditer(text):
        with suppress(ValueError):
            yield from _seed_of(bytes(map(int, _NUMBER.findall(found.group()))))


def _seed_of(key: bytes) -> Iterator[bytes]:
    if len(key) in (_KEY_BYTES, 2 * _KEY_BYTES):
        yield key[:_KEY_BYTES]


@lru_cache(maxsize=2 * MAX_TRIED_VALUES)
def _evm_address(key: bytes) -> str | None:
    try:
        point = ec.derive_private_key(int.from_bytes(key), ec.SECP256K1()).public_key().public_numbers()
    except ValueError:
        return None
    public_key = point.x.to_bytes(_KEY_BYTES) + point.y.to_bytes(_KEY_BYTES)
    return "0x" + keccak.new(data=public_key, digest_bits=256).hexdigest()[-40:]


def _solana_address(seed: bytes) -> str:
    return base58.b58encode(ed25519.Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()).decode()
