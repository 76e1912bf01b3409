"""Undoes percent-encoding, HTML entities and backslash escapes."""

import html
import re
from collections.abc import Iterator

from tollcheck.text.decode import shifts

_ESCAPE = re.compile(
    r"(?P<bytes>(?:(?:%|\\x)[0-9a-fA-F]{2})++)"
    r"|(?P<utf16>(?:[\\%]u[0-9a-fA-F]{4})++)"
    r"|\\(?:u\{(?P<braced>[0-9a-fA-F]{1,6})\}|U(?P<long>[0-9a-fA-F]{8}))"
    r"|(?P<entity>&(?:#[0-9]{1,12};?|#[xX][0-9a-fA-F]{1,12};?|[A-Za-z]{2,12};))"
)
_MARKERS = re.compile(r"%u?|\\[xu]")
_ESCAPE_SHAPE = re.compile(r"%\w\w|&#\w+;|\\[a-zA-Z]\w\w")
_GARBLED = re.compile("[\\x00-\\x08\\ufffd]")
_SAMPLE_CHARS = 300
_LONGEST_ESCAPE_CHARS = 10
_MIN_DISGUISED_ESCAPES = 3


def _unescape(found: re.Match[str]) -> str:
    if found.lastgroup == "entity":
        return html.unescape(found[0])
    if found.lastgroup in ("bytes", "utf16"):
        data = bytes.fromhex(_MARKERS.sub("", found[0]))
        return data.decode("utf-8" if found.lastgroup == "bytes" else "utf-16-be", errors="replace")
    code = int(found["braced"] or found["long"], 16)
    return chr(code) if code < 0x110000 else "\ufffd"


def unescape(text: str) -> str:
    return _ESCAPE.sub(_unescape, text)


def count(text: str) -> int:
    return text.count("%") + text.count("&") + text.count("\\")


def _escaped_chars(text: str) -> int:
    return len(text) - len(_ESCAPE.sub("", text))


def reversed_or_shifted(text: str) -> Iterator[str]:
    """The text turned back, if it was escaped first and then reversed or shifted."""
    if count(text) < _MIN_DISGUISED_ESCAPES:
        return
    if _escaped_chars(text[::-1]) > _escaped_chars(text):
        yield text[::-1]
    shapes = _ESCAPE_SHAPE.findall(text)
    if len(shapes) >= _MIN_DISGUISED_ESCAPES:
        start = text.index(shapes[0])
        sample = text[start : start + _SAMPLE_CHARS]
        if not _is_well_escaped(sample):
            # Several shifts may fit, since hex has only six letters.
            fitting = [shift for shift in shifts.SHIFTS if _is_well_escaped(shifts.apply(sample, shift))]
            yield from (shifts.apply(text, shift) for shift in fitting[:6])


def _is_well_escaped(sample: str) -> bool:
    whole = sample[: _SAMPLE_CHARS - _LONGEST_ESCAPE_CHARS]
    is_valid = all(_ESCAPE.match(sample, shape.start()) for shape in _ESCAPE_SHAPE.finditer(whole))
    return is_valid and not _GARBLED.search(unescape(whole)[:-_LONGEST_ESCAPE_CHARS])
