"""Finds what must not leave in a request: wallet keys, recovery phrases, private key files and credentials."""

import json
import os
import re
import string
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urlsplit

import base58

from tollcheck.guard.outgoing.compressed import layers
from tollcheck.guard.outgoing.encodings import all_bytes_but, all_readings, windows
from tollcheck.guard.outgoing.environment import is_secret_variable
from tollcheck.guard.outgoing.phrases import holds_recovery_phrase
from tollcheck.guard.policy import entries_covering

_SEED_BYTES = 32
# A Solana or TON key is its seed followed by its public key.
_KEY_LENGTHS = (_SEED_BYTES, 2 * _SEED_BYTES)
_MAX_KEY_CHARS = 1024
_MIN_OVERLAP_BYTES = 8192
# Hex in percent escapes spends six bytes on one.
_MAX_ENCODED_GROWTH = 6
_NOT_DIGITS = all_bytes_but(string.digits)
# The first line alone is no secret: manuals and source code quote it.
_PEM_KEY = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?-----[\s\\\"',]{0,64}(?:[\w-]{1,32}: [^\n]{0,128}\n\s{0,64}){0,4}[A-Za-z0-9+/]{40}"
)
_OPENSSH_KEY = b"openssh-key-v1\0"

_NEVER = "No setting lets that leave; take it out of the request."
_WALLET_REASON = f"The request holds the wallet's private key. {_NEVER}"
_LISTED_REASON = f"The request holds one of the values in secrets. {_NEVER}"
_PHRASE_REASON = f"The request holds a wallet's recovery phrase. {_NEVER}"
_PEM_REASON = 'The request holds a PEM or OpenSSH private key. To send it, list "pem" for the host in allow_secrets.'

KeyFinder = Callable[[bytes], bool]
"""Whether a text holds the key of a wallet that is known only by its address."""


@dataclass(frozen=True, slots=True)
class _Secret:
    reason: str
    spellings: frozenset[bytes] = field(repr=False)
    numerals: frozenset[bytes] = field(repr=False)
    """A key as decimal numbers, with whatever stands between them left out."""


class Secrets:
    """One guard's secrets. `allowed` gives, by host, the variables whose values may go there, or "pem"."""

    def __init__(
        self, values: Iterable[str | bytes] | None = None, allowed: Mapping[str, Collection[str]] | None = None
    ) -> None:
        self._never_sent = {value: _secret(value, _LISTED_REASON) for value in values or () if value.strip()}
        self._allowed = allowed or {}

    def add_wallet_key(self, key: str | bytes) -> None:
        """Takes the key's bytes, or its hex, base58 or JSON array."""
        if key not in self._never_sent and key.strip():
            # A new dictionary, since other threads may be going through the old one.
            self._never_sent = self._never_sent | {key: _secret(key, _WALLET_REASON)}

    def find(
        self,
        url: str,
        headers: Iterable[tuple[str, str]],
        body: Iterable[bytes],
        environ: Mapping[str, str] | None = None,
        holds_key: KeyFinder | None = None,
    ) -> str | None:
        """Why the request must not leave, in words that hold none of it, or None. Raises Unsearchable.

        `body` is read chunk by chunk, and more than once.
        """
        allowed = {name for entry in entries_covering(url) for name in self._allowed.get(entry, ())}
        never_sent = list(self._never_sent.values())
        secrets = never_sent + _variables(os.environ if environ is None else environ, allowed)
        head, content_encodings = [url], []
        credentials: list[str] = []
        for name, value in headers:
            head.append(name)
            if name.lower() == "content-encoding":
                content_encodings.append(value)
            is_for_credentials = name.lower() == "authorization" or name.lower().endswith(("key", "token"))
            (credentials if is_for_credentials else head).append(value)
        allows_pem = "pem" in allowed
        return (
            _search([_to_bytes("\0".join(credentials))], never_sent, allows_pem, holds_key)
            or _search(layers([_to_bytes("\0".join(head))]), secrets, allows_pem, holds_key)
            or _search(layers(body, ",".join(content_encodings)), secrets, allows_pem, holds_key)
        )

    def masked(self, url: str) -> str:
        """With stars for each path segment that is a secret. `allow_secrets` lets one go to its own host alone."""
        parts = urlsplit(url)
        if not self.find("", (), [_to_bytes(parts.path)]):
            return url
        path = "/".join("***" if self.find("", (), [_to_bytes(each)]) else each for each in parts.path.split("/"))
        # One that holds a slash lies in several segments.
        return parts._replace(path="/***" if self.find("", (), [_to_bytes(path)]) else path).geturl()


def _variables(environ: Mapping[str, str], allowed: Collection[str]) -> list[_Secret]:
    allowed_values = {environ.get(name) for name in allowed}
    return [
        _variable(name, value)
        for name, value in list(environ.items())
        if is_secret_variable(name, value) and value not in allowed_values
    ]


@lru_cache(maxsize=256)
def _variable(name: str, value: str) -> _Secret:
    advice = f'To send it, list "{name}" for the host in allow_secrets.'
    return _secret(value, f"The request holds the value of the environment variable {name}. {advice}")


def _secret(value: str | bytes, reason: str) -> _Secret:
    spellings, numerals = {value} if isinstance(value, bytes) else _as_text_and_in_json(value.strip()), set()
    if key := key_in(value):
        seed = key[:_SEED_BYTES]
        in_hex = seed.hex().encode()
        spellings |= {seed, in_hex, in_hex.upper(), base58.b58encode(seed), base58.b58encode(key)}
        as_array = "".join(map(str, seed))
        # This is what JavaScript's JSON makes of a Uint8Array.
        as_object = "".join(f"{index}{byte}" for index, byte in enumerate(seed))
        # A test key such as 0x00…01 has numerals that any run of digits holds.
        if len(set(seed)) > 2:
            numerals = {as_array.encode(), as_object.encode(), str(int.from_bytes(seed)).encode()}
        else:
            spellings |= {comma.join(map(str, seed)).encode() for comma in (",", ", ")}
    return _Secret(reason, frozenset(spellings), frozenset(numerals))


def _as_text_and_in_json(text: str) -> set[bytes]:
    in_json = (json.dumps(text, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False))
    return {_to_bytes(spelling) for spelling in (text, *in_json)}


def key_in(value: str | bytes) -> bytes | None:
    """The bytes of a wallet's key, if that is what the value spells."""
    if isinstance(value, bytes):
        return value if len(value) in _KEY_LENGTHS else None
    text = value.strip()[:_MAX_KEY_CHARS]
    for decode in (_from_hex, _from_array, base58.b58decode):
        with suppress(ValueError, TypeError, RecursionError):
            if len(key := decode(text)) in _KEY_LENGTHS:
                return key
    return None


def _from_hex(text: str) -> bytes:
    return bytes.fromhex(text.lower().removeprefix("0x"))


def _from_array(text: str) -> bytes:
    return bytes(list(json.loads(text)))


def _search(
    chunks: Iterable[bytes], secrets: Sequence[_Secret], allows_pem: bool, holds_key: KeyFinder | None
) -> str | None:
    longest = max((len(spelling) for secret in secrets for spelling in secret.spellings), default=0)
    for window in filter(None, windows(chunks, max(_MIN_OVERLAP_BYTES, longest * _MAX_ENCODED_GROWTH))):
        text = all_readings(window)
        if holds_key and holds_key(text):
            return _WALLET_REASON
        if reason := _search_text(text, secrets, allows_pem):
            return reason
    return None


def _search_text(text: bytes, secrets: Sequence[_Secret], allows_pem: bool) -> str | None:
    digits = text.translate(None, _NOT_DIGITS)
    for secret in secrets:
        if any(each in text for each in secret.spellings) or any(each in digits for each in secret.numerals):
            return secret.reason
    if holds_recovery_phrase(text):
        return _PHRASE_REASON
    if not allows_pem and (_OPENSSH_KEY in text or _PEM_KEY.search(text)):
        return _PEM_REASON
    return None


def _to_bytes(text: str) -> bytes:
    return text.encode(errors="replace")
