"""What a valid address looks like on each family of chains, and when two spellings are one address."""

import base64
import binascii
import re
from collections.abc import Callable
from functools import lru_cache

import base58

from tollcheck.chains.csv_tables import rows

# Longer than any chain's address. It keeps hostile input away from base58, which is quadratic.
_MAX_ADDRESS_CHARS = 200
_BURN_ADDRESSES = {(row["family"], row["address"]) for row in rows("burn_addresses.csv")}
_HEX_ADDRESS = re.compile(r"0[xX][0-9a-fA-F]+")
_BASE58 = "[1-9A-HJ-NP-Za-km-z]"


def is_valid(family: str, address: str) -> bool:
    return len(address) <= _MAX_ADDRESS_CHARS and _is_valid(family, address)


def canonical(family: str, address: str) -> str:
    """The spelling under which addresses are compared."""
    if family == "ton":
        return _ton_raw(address) or address
    return address.lower() if _HEX_ADDRESS.fullmatch(address) else address


def is_burn(family: str, canonical_address: str) -> bool:
    # A network that is not in the table is most often an EVM chain under its nickname.
    return ("evm" if family == "unknown" else family, canonical_address) in _BURN_ADDRESSES


@lru_cache(maxsize=16_384)
def _is_valid(family: str, address: str) -> bool:
    shape, checksum_holds = _FAMILIES[family]
    try:
        return re.fullmatch(shape, address) is not None and (checksum_holds is None or checksum_holds(address))
    except ValueError:
        return False


def _eip55(address: str) -> bool:
    digits = address[2:]
    if digits in (digits.lower(), digits.upper()):
        return True
    from Crypto.Hash import keccak  # Slow to import, and only mixed case needs it.

    nibbles = keccak.new(digest_bits=256, data=digits.lower().encode()).digest().hex()
    return all(c.isupper() == (n >= "8") for c, n in zip(digits, nibbles, strict=False) if c > "9")


def _solana(address: str) -> bool:
    return len(base58.b58decode(address)) == 32


def _base32(text: str) -> bytes:
    return base64.b32decode(text + "=" * (-len(text) % 8))


def _stellar(address: str) -> bool:
    raw = _base32(address)
    return raw[0] in (0x30, 0x10, 0x60) and binascii.crc_hqx(raw[:-2], 0).to_bytes(2, "little") == raw[-2:]


def _algorand(address: str) -> bool:
    from Crypto.Hash import SHA512  # hashlib has SHA-512/256 only with some builds of OpenSSL.

    raw = _base32(address)
    return SHA512.new(raw[:32], truncate="256").digest()[-4:] == raw[32:]


def _base58check(version: int, alphabet: bytes) -> Callable[[str], bool]:
    def holds(address: str) -> bool:
        raw = base58.b58decode_check(address, alphabet=alphabet)
        return len(raw) == 21 and raw[0] == version

    return holds


def _ton_raw(address: str) -> str | None:
    if re.fullmatch(r"-?[0-9]{1,3}:[0-9a-fA-F]{64}", address):
        return address.lower()
    if not re.fullmatch(r"[A-Za-z0-9_+/-]{48}", address):
        return None
    raw = base64.urlsafe_b64decode(address)
    if binascii.crc_hqx(raw[:34], 0).to_bytes(2, "big") != raw[34:]:
        return None
    return f"{int.from_bytes(raw[1:2], signed=True)}:{raw[2:34].hex()}"


def _bech32(address: str) -> bool:
    prefix, _, data = address.rpartition("1")
    values = [*(ord(c) >> 5 for c in prefix), 0, *(ord(c) & 31 for c in prefix)]
    values += map("qpzry9x8gf2tvdw0s3jn54khce6mua7l".index, data)
    remainder = 1
    for value in values:
        top, remainder = remainder >> 25, (remainder & 0x1FFFFFF) << 5 ^ value
        for bit, generator in enumerate((0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)):
            remainder ^= generator * (top >> bit & 1)
    return remainder == 1


_FAMILIES: dict[str, tuple[str, Callable[[str], bool] | None]] = {
    "evm": (r"0x[0-9a-fA-F]{40}", _eip55),
    "solana": (_BASE58 + "{32,44}", _solana),
    "stellar": (r"[GC][A-Z2-7]{55}|M[A-Z2-7]{68}", _stellar),
    "algorand": (r"[A-Z2-7]{58}", _algorand),
    "aptos": (r"0x[0-9a-fA-F]{64}", None),
    "sui": (r"0x[0-9a-fA-F]{64}", None),
    "hedera": (r"[0-9]+\.[0-9]+\.[0-9]+", None),
    "xrpl": ("r" + _BASE58 + "{24,34}", _base58check(0x00, base58.XRP_ALPHABET)),
    "tron": ("T" + _BASE58 + "{33}", _base58check(0x41, base58.BITCOIN_ALPHABET)),
    "ton": (r".+", lambda address: _ton_raw(address) is not None),
    "cardano": (r"addr(_test)?1[02-9ac-hj-np-z]{50,}", _bech32),
    "near": (r"(?=.{2,64}$)[a-z0-9]+([._-][a-z0-9]+)*", None),
    "concordium": (_BASE58 + "{45,55}", None),
    "keeta": (r"keeta_[a-z0-9]+", None),
}
