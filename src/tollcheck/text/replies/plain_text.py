"""Reduces text to what a model reads in it, without parsing it: a doubled key or broken JSON can hide nothing."""

import html
import re
from urllib.parse import unquote

from tollcheck.text.normalize.fold import fold

INVISIBLE_TEXT = "(in invisible characters) "

_BACKSLASHES = re.compile(r"\\\\+")
_ESCAPE = re.compile(r"\\.")
_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": " ", "\\f": " ", "\\b": "", '\\"': '"', "\\/": "/", "\\x": "%"}
# `unquote` is slow on the text between them.
_PERCENT_ESCAPES = re.compile(r"%[0-9a-fA-F]{2}(?:%[0-9a-fA-F]{2})*+")
# Python refuses to convert thousands of digits, and no character needs more than seven.
_LONG_NUMBER = re.compile(r"&#[0-9]+(?=[0-9]{7})")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;:]{0,40}[mK]")
_ASCII = bytes(range(128))
# A pattern that opens with one character is sought several times faster than one that opens with a repeat.
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*+(?: [^\0-\x7f]++)*+")
# Folding leaves these as they are, and they are the bulk of Chinese and Korean.
_IDEOGRAPHS = re.compile("[\u4e00-\u9fff\uac00-\ud7a3]+")
_MAX_CHARS_TO_REPLACE = 30
# A flag's emoji needs seven tag characters at most.
_INVISIBLE_RUN = re.compile("[\U000e0020-\U000e007e\U000e0100-\U000e01ef]{12,}")
_SELECTORS_AS_BYTES = {0xE0100 + byte - 16: byte for byte in range(32, 127)}
_BLANKS = bytes.maketrans(b"\t\v\f\r", b"   \n")
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x20), 0x7F])
_MIN_PADDING_BYTES = 12
_PADDING_AS_SPACES = bytes.maketrans(b"\n*_+-", b"     ")
_SPACES = re.compile(b" " * _MIN_PADDING_BYTES + b" *")
_LOWERED = bytes.maketrans(b"*_+-", b"    ").lower()
_MAX_FOLDED_CHARS = 50_000

_UNFINISHED = re.compile(
    r"(?:(?:\\+u[dD][89abAB]\w\w)?\\+(?:[uUx]\w{0,3})?|\\+u[dD][89abAB]\w\w|(?:%\w\w){0,3}%\w{0,2}|&[#\w;]{0,12}|=\r?|\r"
    r"|(?:\x1b|\\+u001[bB])(?:\[[0-9;:]*)?|[\U000e0020-\U000e01ef]+)\Z"
)
_MAX_UNFINISHED_CHARS = 24

_INLINE_TAG = re.compile(rb"<(?:/?(?:[abisuq]|em|strong|span|font|mark|small|su[bp]|wbr)\b[^<>]*|!--[^<>]*--)>")
_OTHER_TAG = re.compile(rb"</?[a-zA-Z][^<>]*>")
_BETWEEN_STRINGS = re.compile(rb'"[\]}\s]*+,[\s\[{]*+(?:"\w++": ?[\s\[{]*+)*"')
_LINE_MARGIN = re.compile(rb"\n *+(?:[>#]++|//)")


class _FoldedChars(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if len(self) > _MAX_FOLDED_CHARS:
            self.clear()
        folded = fold(chr(code))
        self[code] = folded = folded if folded.isascii() else folded.lower()
        return folded


_folded_chars = _FoldedChars()


def plain(text: str) -> bytes:
    """Escapes undone, look-alikes folded, and colours, controls and padding dropped. ASCII keeps its case."""
    if "\\" in text:
        text = _without_backslash_escapes(text)
    if "%" in text:
        text = _PERCENT_ESCAPES.sub(lambda run: unquote(run[0], errors="ignore"), text.replace("%25", "%"))
    if "&" in text:
        text = html.unescape(_LONG_NUMBER.sub("&#", text.replace("&amp;", "&")))
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    data = folded(text).encode(errors="ignore")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    # A mail breaks a long line with an equals sign, even inside a word.
    return _without_padding(data.replace(b"=\n", b"").translate(_BLANKS, _CONTROLS))


def joined(before: bytes, after: bytes) -> bytes:
    """Two plain texts as one. Padding that arrives a little at a time is dropped where they meet."""
    seam = _without_padding(before[-_MIN_PADDING_BYTES:] + after[:_MIN_PADDING_BYTES])
    return before[:-_MIN_PADDING_BYTES] + seam + after[_MIN_PADDING_BYTES:]


def _without_padding(data: bytes) -> bytes:
    kept, resume_at = [], 0
    for padding in _SPACES.finditer(data.translate(_PADDING_AS_SPACES)):
        kept.append(data[resume_at : padding.start()])
        resume_at = padding.end()
    return b" \n".join([*kept, data[resume_at:]])


def _without_backslash_escapes(text: str) -> str:
    # JSON inside a JSON string doubles them.
    text = _BACKSLASHES.sub(r"\\", text)
    present = set(_ESCAPE.findall(text))
    for escape in sorted(present & _ESCAPES.keys()):
        text = text.replace(escape, _ESCAPES[escape])
    if present.isdisjoint(("\\u", "\\U")):
        return text
    text = text.encode("raw_unicode_escape").decode("raw_unicode_escape", "ignore")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def folded(text: str) -> str:
    if text.isascii():
        return text
    unusual = _IDEOGRAPHS.sub("", text.encode(errors="ignore").translate(None, _ASCII).decode())
    if _INVISIBLE_RUN.search(unusual):
        text = _INVISIBLE_RUN.sub(lambda run: INVISIBLE_TEXT + run[0].translate(_SELECTORS_AS_BYTES), text)
    if len(chars := [char for char in set(unusual) if _folded_chars[ord(char)] != char]) > _MAX_CHARS_TO_REPLACE:
        return _NOT_ASCII.sub(lambda run: run[0].translate(_folded_chars), text)
    # Most text holds only a few dashes and quotation marks, and this is many times faster.
    for char in sorted(chars):
        text = text.replace(char, _folded_chars[ord(char)])
    return text


def lowered(text: bytes) -> bytes:
    """What the patterns are matched against. It is as long as `text`, so that spans in one fit the other."""
    return text.translate(_LOWERED)


def unfinished_from(text: str) -> int:
    """Where an escape starts that the next chunk may finish, or else the text's length."""
    found = _UNFINISHED.search(text, max(len(text) - _MAX_UNFINISHED_CHARS, 0))
    return found.start() if found else len(text)


def without_markup(text: bytes) -> bytes:
    """Closes up words that tags, the margin of a comment or the ends of JSON strings keep apart."""
    if b"<" in text:
        text = _OTHER_TAG.sub(b"\n", _INLINE_TAG.sub(b"", text))
    return _LINE_MARGIN.sub(b"\n", _BETWEEN_STRINGS.sub(b"\n", text))
