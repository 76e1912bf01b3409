"""Inflates what a stranger compressed, within one bound."""

import zlib
from collections.abc import Iterator
from itertools import chain

CHUNK_BYTES = 256 * 1024
# Real catalogues inflate about 10 times and a bomb about 1,000, which shows long before a large size limit does.
_MAX_RATIO = 400
_GRACE_BYTES = 64 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_ZLIB_WINDOW_BITS = 47


def inflated(chunks: Iterator[bytes], max_bytes: int, *, is_compressed: bool = False) -> Iterator[bytes]:
    """Gives all that comes before a fault. Then raises zlib.error, EOFError at a cut, or OverflowError at the bound.

    Without `is_compressed`, only gzip is inflated, and anything else passes as it is.
    """
    bytes_in = bytes_out = 0

    def counted(chunks: Iterator[bytes]) -> Iterator[bytes]:
        nonlocal bytes_in
        for chunk in chunks:
            bytes_in += len(chunk)
            yield chunk

    chunks = counted(chunks)
    # A gzipped file may be gzipped once more in transit.
    for is_declared in (is_compressed, False):
        head, chunks = peek(chunks)
        if is_declared or head.startswith(_GZIP_MAGIC):
            chunks = _one_layer(chunks)
    for chunk in chunks:
        yield chunk[: max_bytes - bytes_out]
        bytes_out += len(chunk)
        if bytes_out > max_bytes:
            raise OverflowError(f"it is larger than the limit of {max_bytes >> 20:,} MiB")
        if bytes_out > max(_GRACE_BYTES, bytes_in * _MAX_RATIO):
            raise OverflowError(f"it inflates to more than the limit of {_MAX_RATIO} times its size")


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """At least the first four bytes, and the whole stream again."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= 4:
            break
    return head, chain([head], chunks)


def _one_layer(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """In small steps. `gzip.open` would drop its last buffer at a fault."""
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB_WINDOW_BITS)
    for chunk in chunks:
        while chunk:
            if inflater.eof:
                # Tape tools pad with zeros, and `cat a.gz b.gz` starts another member.
                if not (chunk := chunk.lstrip(b"\0")):
                    break
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB_WINDOW_BITS)
            yield inflater.decompress(chunk, CHUNK_BYTES)
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()
    if not inflater.eof:
        raise EOFError
