"""What a request's body holds in compressed form: as a whole, as an attached file, or in base64."""

import binascii
import bz2
import lzma
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from tollcheck.guard.outgoing.encodings import base64_digits
from tollcheck.messages.errors import UserError

# As for a document in an archive, in base64, in a body that is compressed once more.
_MAX_LAYERS = 5
# Text shrinks to a tenth or so. What grows far more would keep the guard busy for hours.
_MAX_GROWTH, _GROWTH_ALLOWANCE_BYTES = 200, 64 << 20
_PIECE_BYTES = 4096
_UNPACKED_PIECE_BYTES = 64 * 1024
_ENCODINGS_NOT_UNDONE = ("br", "zstd", "compress")
_ZIP_HEADER = struct.Struct("<26xHH")
_NOT_BASE64_TEXT = re.compile(rb"[^\w+/\\\r\n-]")
_START = re.compile(rb"\x1f\x8b\x08|PK\x03\x04.{4}\x08\x00|BZh[1-9]1AY&SY|\xfd7zXZ\x00|H4sI|UEsDB", re.DOTALL)
_MAX_START_BYTES = 10
_ZLIB_START = re.compile(rb"\x78[\x01\x5e\x9c\xda]")


class Unsearchable(UserError):
    """The request may hold a secret that cannot be seen. The message quotes none of it."""


class _Reader:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._pieces = (one[at : at + _PIECE_BYTES] for one in chunks for at in range(0, len(one), _PIECE_BYTES))
        self.unread = b""

    def peek(self, size: int) -> bytes:
        """At least so many bytes, unless they end sooner."""
        while len(self.unread) < size and (piece := next(self._pieces, b"")):
            self.unread += piece
        return self.unread

    def skip(self, size: int) -> None:
        self.unread = self.peek(size)[size:]


def layers(body: Iterable[bytes], content_encoding: str = "") -> Iterator[bytes]:
    """The body, then what its compressed parts hold, then what theirs do. It reads `body` several times.

    Raises Unsearchable.
    """
    assert not isinstance(body, Iterator)
    names = [name.strip() for name in content_encoding.lower().split(",")]
    size = 0
    for chunk in body:
        size += len(chunk)
        yield chunk
    if size and (name := next((name for name in _ENCODINGS_NOT_UNDONE if name in names), None)):
        raise Unsearchable(f"a body with Content-Encoding {name} cannot be searched for secrets. Send it as gzip")
    allowance = _GROWTH_ALLOWANCE_BYTES + _MAX_GROWTH * size
    for depth in range(1, _MAX_LAYERS + 2):
        layer, before = body, allowance
        for done in range(depth):
            layer = _unpacked(_Reader(layer), is_deflate=names[::-1][done : done + 1] == ["deflate"])
        for chunk in layer:
            allowance -= len(chunk)
            if allowance < 0 or depth > _MAX_LAYERS:
                raise Unsearchable("the body is compressed too tightly to be searched for secrets. Send it unpacked")
            yield chunk
        if allowance == before:
            return


def _unpacked(reader: _Reader, *, is_deflate: bool) -> Iterator[bytes]:
    # Two bytes would be too weak a sign anywhere else. Servers also take deflate with no sign at all.
    if (has_header := bool(_ZLIB_START.match(reader.peek(2)))) or is_deflate:
        yield from _decompressed(reader, zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS))
    while text := reader.peek(_PIECE_BYTES):
        if found := _START.search(text):
            reader.skip(found.start())
            yield from _OPENERS[found[0][:1]](reader)
        else:
            reader.skip(len(text) if len(text) < _PIECE_BYTES else len(text) - _MAX_START_BYTES)


def _decompressed(reader: _Reader, decompressor: Any) -> Iterator[bytes]:
    """Leaves the reader after the compressed part, or inside what only looked like one."""
    with suppress(zlib.error, lzma.LZMAError, OSError):
        while not decompressor.eof and (piece := reader.peek(_PIECE_BYTES)):
            reader.skip(1)
            unpacked = decompressor.decompress(piece, _UNPACKED_PIECE_BYTES)
            while unpacked:
                yield unpacked
                # zlib hands back the input that it has yet to read, and the others keep it.
                rest = getattr(decompressor, "unconsumed_tail", b"")
                unpacked = not decompressor.eof and decompressor.decompress(rest, _UNPACKED_PIECE_BYTES)
            reader.unread = decompressor.unused_data


def _zip_entry(reader: _Reader) -> Iterator[bytes]:
    header = reader.peek(_ZIP_HEADER.size).ljust(_ZIP_HEADER.size)
    reader.skip(_ZIP_HEADER.size + sum(_ZIP_HEADER.unpack_from(header)))
    return _decompressed(reader, zlib.decompressobj(-zlib.MAX_WBITS))


def _from_base64(reader: _Reader) -> Iterator[bytes]:
    digits, end = b"", None
    while not end and (text := reader.peek(_PIECE_BYTES)):
        end = _NOT_BASE64_TEXT.search(text)
        # A backslash belongs with the letter after it.
        size = end.start() if end else len(text.removesuffix(b"\\")) or 1
        reader.skip(size)
        digits += base64_digits(text[:size].replace(rb"\n", b"").replace(rb"\r", b""))
        whole = len(digits) - len(digits) % 4
        yield binascii.a2b_base64(digits[:whole])
        digits = digits[whole:]
    yield binascii.a2b_base64(digits.ljust(4, b"A"))[: len(digits) * 3 // 4]


_OPENERS: dict[bytes, Callable[[_Reader], Iterator[bytes]]] = {
    b"\x1f": lambda reader: _decompressed(reader, zlib.decompressobj(16 + zlib.MAX_WBITS)),
    b"B": lambda reader: _decompressed(reader, bz2.BZ2Decompressor()),
    b"\xfd": lambda reader: _decompressed(reader, lzma.LZMADecompressor()),
    b"P": _zip_entry,
    b"H": _from_base64,
    b"U": _from_base64,
}
