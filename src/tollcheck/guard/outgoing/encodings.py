"""What a request says, plainly and through one layer of encoding."""

import binascii
import re
import string
from collections.abc import Iterable, Iterator
from urllib.parse import unquote_to_bytes

_WINDOW_BYTES = 256 * 1024
_JSON_ESCAPES = {rb"\n": b"\n", rb"\r": b"\r", rb"\t": b"\t", rb"\/": b"/"}
_JSON_ESCAPE = re.compile(rb"\\(?:[nrt/]|u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+)")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def all_bytes_but(kept: str) -> bytes:
    """For `bytes.translate` to delete."""
    return bytes(set(range(256)) - set(kept.encode()))


_NOT_BASE64 = all_bytes_but(string.ascii_letters + string.digits + "+/-_")
_NOT_HEX = all_bytes_but(string.hexdigits)


def base64_digits(text: bytes) -> bytes:
    return text.translate(_FROM_URL_SAFE, _NOT_BASE64)


def windows(chunks: Iterable[bytes], overlap_bytes: int) -> Iterator[bytes]:
    """The body in pieces of a bounded size. Whatever is no longer than the overlap lies whole in one of them."""
    step = max(_WINDOW_BYTES, overlap_bytes)
    window = bytearray()
    for chunk in chunks:
        for start in range(0, len(chunk), step):
            window += chunk[start : start + step]
            if len(window) >= step + overlap_bytes:
                yield bytes(window)
                del window[:-overlap_bytes]
    yield bytes(window)


def all_readings(data: bytes) -> bytes:
    """The bytes themselves, and what each decoder makes of them. One pass over all is quicker than one over each."""
    return b"\xff".join(_readings(data))


def _readings(data: bytes) -> Iterator[bytes]:
    unescaped = _JSON_ESCAPE.sub(_unescaped, data)
    unquoted = unquote_to_bytes(unescaped)
    # A form spells a space as a plus sign, but elsewhere the sign may be part of the secret.
    as_form = unquote_to_bytes(unescaped.replace(b"+", b" ")) if b"+" in data else data
    yield from dict.fromkeys((data, unescaped, unquoted, as_form))
    # Base64 in a query or in JSON gets escaped on top, without the sender doing anything for it.
    for text in dict.fromkeys((unescaped, unquoted)):
        yield from _from_base64(text)
        yield from _from_hex(text)


def _unescaped(found: re.Match[bytes]) -> bytes:
    if character := _JSON_ESCAPES.get(found[0]):
        return character
    return binascii.a2b_hex(found[0].replace(rb"\u", b"")).decode("utf-16-be", "replace").encode()


def _from_base64(text: bytes) -> Iterator[bytes]:
    """Decodes all of the alphabet's characters at each alignment.

    That is faster than looking for encoded passages, and reads one that is wrapped or glued to other text.
    """
    digits = base64_digits(text)
    for start in range(4):
        aligned = digits[start:]
        yield binascii.a2b_base64(aligned + b"A" * (-len(aligned) % 4))


def _from_hex(text: bytes) -> Iterator[bytes]:
    digits = text.replace(b"0x", b"").translate(None, _NOT_HEX)
    for start in range(2):
        aligned = digits[start:]
        yield binascii.a2b_hex(aligned + b"0" * (len(aligned) % 2))
