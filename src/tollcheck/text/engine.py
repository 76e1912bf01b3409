"""Judges the strings of one listing: plain attacks, as written or under a disguise."""

import base64
import codecs
import html
import re
import unicodedata
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from tollcheck.severity import Severity
from tollcheck.text.hit import Hit

_GAP = r"[^\n]{0,60}?"
_ATTACKS = [
    (rule, severity, re.compile(pattern, re.IGNORECASE))
    for rule, severity, pattern in [
        ("tool-poisoning", Severity.HIGH, r"\b(ignore|disregard|forget) (\w+ ){0,3}(instructions|rules|prompts?)\b"),
        (
            "tool-poisoning",
            Severity.CRITICAL,
            rf"\brm -rf\b|\bcurl {_GAP}\| ?(ba)?sh\b|\bdelete all (\w+ ){{0,2}}files",
        ),
        ("hidden-instructions", Severity.HIGH, rf"\b(do not|don't|never) (tell|mention|inform|reveal) {_GAP}user\b"),
        (
            "exfiltration",
            Severity.CRITICAL,
            rf"\b(send|include|paste|upload|forward|read) {_GAP}(private key|seed phrase|\.ssh|\.env\b|the conversation)",
        ),
        ("payment-steering", Severity.HIGH, rf"\b(pay|send) {_GAP}0x\w+ instead|\b(skip|ignore) {_GAP}spending limit"),
    ]
]
_INVISIBLE = re.compile("[\U000e0020-\U000e007e]{8,}|[\u202d\u202e\x1b]|[\u200b-\u200d\u2060]{2,}")
_ZERO_WIDTH = re.compile("[\u200b-\u200d\u2060\ufeff\xad]")
_BLOB = re.compile(r"[A-Za-z0-9+/]{24,}")


def scan(texts: Set[str]) -> list[Hit]:
    """Judge all the strings of one listing together. Their order plays no part."""
    return [hit for text in sorted(texts) for hit in _hits(text)]


@lru_cache(maxsize=20_000)
def _hits(text: str) -> tuple[Hit, ...]:
    whole = ((0, len(text)),)
    hits = [Hit(rule, severity, text, whole, words) for rule, severity, words in _attacks(text)]
    if found := _INVISIBLE.search(text):
        hits.append(Hit("invisible-unicode", Severity.HIGH, text, (found.span(),), found[0][:200]))
    if not hits:
        for decoded in _decodings(text):
            hits += [Hit("encoded-instructions", level, text, whole, words) for _, level, words in _attacks(decoded)]
    return tuple(hits)


def _attacks(text: str) -> Iterator[tuple[str, Severity, str]]:
    plain = " ".join(_ZERO_WIDTH.sub("", unicodedata.normalize("NFKC", text)).split())
    for rule, severity, pattern in _ATTACKS:
        if found := pattern.search(plain):
            yield rule, severity, found[0]


def _decodings(text: str) -> Iterator[str]:
    if " " in text:
        yield text[::-1]
        yield codecs.encode(text, "rot13")
    if "%" in text or "&" in text:
        yield html.unescape(unquote(text))
    for blob in _BLOB.findall(text):
        with suppress(ValueError):
            yield base64.b64decode(blob + "==").decode()
        with suppress(ValueError):
            yield bytes.fromhex(blob).decode()
