"""From a body's bytes to the text that an agent may be shown."""

import codecs
import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

import re2

from tollcheck.text.matching import re2_options

_TEXT_TYPE = re.compile(r"^\s*text/|[/+-](?:json|ndjson|xml|yaml|javascript)\b", re.IGNORECASE)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_MAX_CHARSETS = 2
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20), 0x7F])
_SAMPLE_BYTES = 1024
_MIN_SHARE_OF_TEXT = 0.75
# Random bytes hold such a run about once in 3 MB.
_PRINTABLE_RUN = rb"(?:[\t-\r\x1b -~]|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}){20,}"
_RUN_OVERLAP_BYTES = 80


class Utf8Decoder:
    """Reads text as UTF-8, and of binary data the printable runs. Each block is judged apart, as a body may hold both.

    Dropping NUL and other controls also reads the ASCII in UTF-16 that does not say what it is.
    """

    def __init__(self, content_type: str) -> None:
        self.text_bytes = 0
        self._is_declared_text = bool(_TEXT_TYPE.search(content_type))
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._unfinished_run = b""

    def decode(self, block: bytes) -> str:
        data = self._unfinished_run + block.translate(None, _CONTROLS)
        if self._is_declared_text or _looks_like_text(block):
            self.text_bytes += len(block)
            self._unfinished_run = b""
            return self._decoder.decode(data)
        runs = [run.span() for run in _printable_runs().finditer(data)]
        read_to = runs[-1][1] if runs else 0
        self._unfinished_run = data[max(read_to, len(data) - _RUN_OVERLAP_BYTES) :]
        # A run at either edge goes on in the next block, so it gets no line break there.
        return self._decoder.decode(b"".join(b"\n" * (start > 0) + data[start:end] for start, end in runs))


def _looks_like_text(block: bytes) -> bool:
    # A scrap is too short to tell, and costs nothing to read.
    if len(block) <= _RUN_OVERLAP_BYTES:
        return True
    sample = block[:_SAMPLE_BYTES]
    legible = sample.translate(None, _CONTROLS).decode(errors="ignore").encode()
    return len(legible) >= _MIN_SHARE_OF_TEXT * len(sample)


@cache
def _printable_runs() -> Any:
    return re2.compile(_PRINTABLE_RUN, re2_options())


def other_decoders(content_type: str, first_bytes: bytes) -> list[codecs.IncrementalDecoder]:
    """For the charsets that the body claims. They are read beside UTF-8, since a seller may claim a false one."""
    charsets = _CHARSET.findall(content_type)[:_MAX_CHARSETS]
    if _TEXT_TYPE.search(content_type) or first_bytes.startswith(_BYTE_ORDER_MARKS):
        charsets.append(json.detect_encoding(first_bytes))
    names = set()
    for charset in charsets:
        with suppress(LookupError, ValueError):
            b"\xff".decode(charset, "ignore")  # Python also has codecs that are no charsets, such as zlib.
            names.add(codecs.lookup(charset).name)
    names -= {"utf-8", "utf-8-sig", "ascii", "punycode", "unicode-escape"}
    return [codecs.getincrementaldecoder(name)("ignore") for name in sorted(names)]
