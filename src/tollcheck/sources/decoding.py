"""From bytes as people save them to text: gzip under any name, byte-order marks, UTF-16 and UTF-32."""

import codecs
import json
import zlib
from collections.abc import Iterator

from tollcheck.net.inflation import inflated, peek
from tollcheck.sources.bounds import CutOff, OverLimit, SourceError

_OTHER_ARCHIVES = {b"PK\x03\x04": "zip", b"BZh9": "bzip2", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd"}


def decoded_text(chunks: Iterator[bytes], max_bytes: int) -> Iterator[str]:
    try:
        head, chunks = peek(inflated(chunks, max_bytes))
        if archive := _OTHER_ARCHIVES.get(head[:4]):
            raise SourceError(f"it is a {archive} archive; unpack it, or use gzip")
        # A byte that is not UTF-8 becomes a lone surrogate, which costs the item that holds it and no other.
        yield from codecs.iterdecode(chunks, json.detect_encoding(head), "surrogateescape")
    except UnicodeDecodeError as error:
        raise SourceError(f"its {error.encoding.upper()} text is damaged or cut off: {error.reason}") from None
    except zlib.error as error:
        raise SourceError(f"its gzip data is damaged ({error})") from None
    except EOFError:
        raise CutOff("its gzip data is cut off") from None
    except OverflowError as error:
        raise OverLimit(str(error)) from None
