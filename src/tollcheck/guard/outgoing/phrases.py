"""Finds a wallet's recovery phrase: 12 to 24 words of one of BIP-39's lists, with a valid checksum.

bip39_words.txt has a line for each list, from the BIP-39 standard by Marek Palatinus and others (MIT licence).
"""

import hashlib
import re
import string
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import count, groupby

import re2

from tollcheck.text.matching import re2_options

_LENGTHS = (12, 15, 18, 21, 24)
_BITS_PER_WORD = 11
# One run of 12 words in 16 has a valid checksum by chance, so any long list of words would hold a "phrase".
_MAX_RUN_WORDS = 48

# In UTF-8: a Latin word with its accents, composed or not, and one in Hangul, Chinese characters or hiragana.
_LATIN_WORD = rb"(?:(?:[A-Za-z]|\xc3[\x80-\xbf])(?:\xcc[\x80-\x83])?){3,9}"
_ASIAN_WORD = rb"(?:[\xe1\xe4-\xed][\x80-\xbf]{2}|\xe3[\x81\x82][\x80-\xbf])+"
_GAP = rb"(?:[\t\n\r -@\\_`|]|\xe3\x80\x80)+"
# Twelve such words in a row. This keeps Python away from most prose, and from all decoded noise.
_CANDIDATE = re2.compile(
    b"|".join(b"(?:%s%s){11,}%s" % (word, _GAP, word) for word in (_LATIN_WORD, _ASIAN_WORD)), re2_options()
)
_ACCENT = re.compile("[\u0300-\u0303]")
_WORD = re.compile(rb"[a-z\x80-\xff]+")
_ONLY_LETTERS = bytes(byte if _WORD.match(bytes([byte])) else ord(" ") for byte in range(256))
_NUMBERING_AND_SPACE = (string.digits + string.whitespace).encode()
_ENOUGH_LISTED_WORDS = re.compile(rb"\x01{12,}")

_Numbers = Mapping[bytes, int]


def holds_recovery_phrase(text: bytes) -> bool:
    # Several readings of a text hold the same passages. The word that joins them is on no list, so no run crosses it.
    passages = _folded(b" x ".join(dict.fromkeys(text[slice(*found.span())] for found in _CANDIDATE.finditer(text))))
    words = passages.translate(_ONLY_LETTERS).split()
    if not words or not _stretches(words, _words_of_any_list()):
        return False
    return any(
        _is_phrase(span, numbers)
        for language, numbers in _word_lists().items()
        for run in _runs(passages, words, numbers)
        # The Chinese lists hold the commonest characters, so some part of any spaced-out sentence would pass.
        for span in ([run] if language.startswith("chinese") else _spans(run))
    )


def _folded(text: bytes) -> bytes:
    """In lower case and without accents, which wallets do not ask for."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.decode(errors="replace")).lower()).encode()


def _stretches(words: Sequence[bytes], listed: Container[bytes]) -> list[re.Match[bytes]]:
    return list(_ENOUGH_LISTED_WORDS.finditer(bytes(map(listed.__contains__, words))))


def _runs(passage: bytes, words: Sequence[bytes], numbers: _Numbers) -> Iterator[Sequence[bytes]]:
    """Listed words that follow one another with the same punctuation between them, which a table's cells do not."""
    stretches = _stretches(words, numbers)
    gaps = _WORD.split(passage)[1:] if stretches else []
    for stretch in stretches:
        between = range(stretch.start(), stretch.end() - 1)
        for _, alike in groupby(between, lambda index: gaps[index].translate(None, _NUMBERING_AND_SPACE)):
            indexes = list(alike)
            first, end = indexes[0], indexes[-1] + 2
            if end - first < min(_LENGTHS):
                continue
            if end - first <= _MAX_RUN_WORDS:
                yield words[first:end]
                continue
            # It may be a file of phrases, one to a line.
            for line_end in [*(index + 1 for index in indexes if b"\n" in gaps[index]), end]:
                if line_end - first in _LENGTHS:
                    yield words[first:line_end]
                first = line_end


def _spans(run: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    """Where in a run a phrase may lie. Words such as "secret" and "please" are listed too, and may stand beside one."""
    if len(run) == max(_LENGTHS):
        # Most likely these are meant as a whole, and some part of them would pass by chance.
        yield from (run, run[:12], run[12:])
        return
    for length in _LENGTHS:
        for start in range(len(run) - length + 1):
            yield run[start : start + length]


def _is_phrase(words: Sequence[bytes], numbers: _Numbers) -> bool:
    if len(words) not in _LENGTHS:
        return False
    bits = 0
    for word in words:
        bits = bits << _BITS_PER_WORD | numbers[word]
    checksum_bits = len(words) // 3
    entropy, checksum = divmod(bits, 1 << checksum_bits)
    digest = hashlib.sha256(entropy.to_bytes(checksum_bits * 4)).digest()
    return digest[0] >> (8 - checksum_bits) == checksum and not _is_repetition(words)


def _is_repetition(words: Sequence[bytes]) -> bool:
    """Filler such as "hello world hello world"."""
    return any(words[period:] == words[:-period] for period in range(1, len(words) // 2 + 1))


@cache
def _word_lists() -> dict[str, _Numbers]:
    lines = _folded(files(__package__).joinpath("bip39_words.txt").read_bytes()).splitlines()
    return {name.decode(): dict(zip(words, count(), strict=False)) for name, *words in map(bytes.split, lines)}


@cache
def _words_of_any_list() -> set[bytes]:
    return set().union(*_word_lists().values())
