"""Splits text into the words that are searched. The databases' own parsers differ, so neither is used."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import snowballstemmer

_MAX_WORDS = 3000
_MAX_WORD_CHARS = 24
_MAX_CODE_CHARS = 100
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese, and Korean, whose particles join their words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_CHUNK = re.compile(r"[A-Za-z0-9\x80-\U0010ffff]+")
_RUN = re.compile(f"[0-9]+|(?P<unspaced>[{_UNSPACED}]+)|[^ 0-9{_UNSPACED}]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Accents, Hebrew and Arabic vowel points, and variation selectors: people type words without them.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\ufe00-\ufe0f]")


class Words(NamedTuple):
    in_order: tuple[str, ...]
    """Without case, accents or endings. A language without spaces gives each two neighbouring characters."""
    parts: tuple[str, ...]
    """What else finds the text: the parts of `getTokenPrice`, and single characters of such a language."""


def words_of(text: str) -> Words:
    in_order: list[str] = []
    parts: list[str] = []
    for chunk in islice(_CHUNK.finditer(text), _MAX_WORDS):
        words = _of_short_chunk(chunk[0]) if len(chunk[0]) <= _MAX_WORD_CHARS else _of_chunk(chunk[0][:_MAX_WORDS])
        in_order += words.in_order
        parts += words.parts
        if len(in_order) >= _MAX_WORDS:
            break
    return Words(tuple(in_order[:_MAX_WORDS]), tuple(parts[:_MAX_WORDS]))


def unicode_host(host: str) -> str:
    """As people write it: bücher.example for xn--bcher-kva.example. Its letters may pass for others, so show both."""
    return ".".join(map(_unicode_label, host.split("."))) if "xn--" in host else host


def _unicode_label(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            decoded = label[4:].encode().decode("punycode")
            return decoded if decoded and decoded.isprintable() else label
    return label


def _of_chunk(chunk: str) -> Words:
    if len(chunk) > _MAX_WORD_CHARS and chunk.isascii() and not chunk.isalpha():  # An address or a hash.
        return Words((chunk[:_MAX_CODE_CHARS].lower(),), ())
    runs = _runs(chunk)
    parts = [character for run in runs for character in run["unspaced"] or ""]
    if (humps := _CAMEL_HUMP.sub(" ", chunk)) != chunk:
        parts += _words_in(_runs(humps))
    return Words(tuple(_words_in(runs)), tuple(parts))


_of_short_chunk = lru_cache(maxsize=20_000)(_of_chunk)


def _runs(chunk: str) -> list[re.Match[str]]:
    if not chunk.isascii():
        bare = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", chunk)))
        chunk = "".join(one if unicodedata.category(one)[0] in "LMN" else " " for one in bare)
    return list(_RUN.finditer(chunk.casefold()))


def _words_in(runs: list[re.Match[str]]) -> Iterator[str]:
    for run in runs:
        if run["unspaced"] and len(run[0]) > 1:
            yield from map("".join, pairwise(run[0]))
        else:
            yield _stem(run[0][:_MAX_WORD_CHARS])


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word)) if word.isascii() and word.isalpha() else word
