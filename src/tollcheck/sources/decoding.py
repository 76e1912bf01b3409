"""From bytes as people save them to text: gzip under any name, byte-order marks, UTF-16 and UTF-32."""

import codecs
import json
import zlib
from collections.abc import Iterator
from itertools import chain

from tollcheck.sources.bounds import INFLATION_GRACE_BYTES, MAX_INFLATION_RATIO, CutOff, OverLimit, SourceError

CHUNK_BYTES = 256 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW_BITS = 31
# A gzipped file may be gzipped once more in transit.
_MAX_GZIP_LAYERS = 2
_OTHER_ARCHIVES = {b"PK\x03\x04": "zip", b"BZh9": "bzip2", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd"}


def decoded_text(chunks: Iterator[bytes], max_bytes: int) -> Iterator[str]:
    bytes_in = 0

    def counted(chunks: Iterator[bytes]) -> Iterator[bytes]:
        nonlocal bytes_in
        for chunk in chunks:
            bytes_in += len(chunk)
            yield chunk

    head, chunks = _peek(counted(chunks))
    for _ in range(_MAX_GZIP_LAYERS):
        if head.startswith(_GZIP_MAGIC):
            head, chunks = _peek(_inflated(chunks))
    if archive := _OTHER_ARCHIVES.get(head[:4]):
        raise SourceError(f"it is a {archive} archive; unpack it, or use gzip")

    # A byte that is not UTF-8 becomes a lone surrogate, which costs the item that holds it and no other.
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("surrogateescape")
    bytes_out = 0
    try:
        for chunk in chunks:
            bytes_out += len(chunk)
            if bytes_out > max_bytes:
                raise OverLimit(f"it is larger than the limit of {max_bytes >> 20:,} MiB")
            if bytes_out > max(INFLATION_GRACE_BYTES, bytes_in * MAX_INFLATION_RATIO):
                raise OverLimit(f"it inflates to more than the limit of {MAX_INFLATION_RATIO} times its size")
            yield decoder.decode(chunk)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise SourceError(f"its {error.encoding.upper()} text is damaged or cut off: {error.reason}") from None


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= 4:
            break
    return head, chain([head], chunks)


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Inflates in small steps, and hands over all that came before a fault. `gzip.open` would drop its last buffer."""
    inflater = zlib.decompressobj(_GZIP_WINDOW_BITS)
    try:
        for chunk in chunks:
            while chunk:
                if inflater.eof:
                    # Tape tools pad with zeros, and `cat a.gz b.gz` starts another member.
                    if not (chunk := chunk.lstrip(b"\0")):
                        break
                    inflater = zlib.decompressobj(_GZIP_WINDOW_BITS)
                yield inflater.decompress(chunk, CHUNK_BYTES)
                chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error as error:
        raise SourceError(f"its gzip data is damaged ({error})") from None
    if not inflater.eof:
        raise CutOff("its gzip data is cut off")
