"""Finds a wallet's recovery phrase: 12 to 24 words of BIP-39's English list, with a valid checksum.

bip39_english.txt is that list, from the BIP-39 standard by Marek Palatinus and others (MIT licence).
"""

import hashlib
import re
import string
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby

import re2

from tollcheck.text.matching import re2_options

_LENGTHS = (12, 15, 18, 21, 24)
_BITS_PER_WORD = 11
# One run of 12 words in 16 has a valid checksum by chance, so any long list of words would hold a "phrase".
_MAX_RUN_WORDS = 48

# Twelve words of the right length in a row. This keeps Python away from most prose, and from all decoded noise.
_CANDIDATE = re2.compile(rb"(?:[A-Za-z]{3,8}[\t\n\r -@\\_`|]+){11,}[A-Za-z]{3,8}", re2_options())
_ONLY_LETTERS = bytes(byte if chr(byte) in string.ascii_lowercase else ord(" ") for byte in range(256))
_WORD = re.compile(rb"[a-z]+")
_NUMBERING_AND_SPACE = (string.digits + string.whitespace).encode()
_ENOUGH_LISTED_WORDS = re.compile(rb"\x01{12,}")


def holds_recovery_phrase(text: bytes) -> bool:
    # The word that joins the passages is not on the list, so no run crosses it.
    passages = b" x ".join(text[slice(*found.span())] for found in _CANDIDATE.finditer(text))
    return any(_is_phrase(words) for run in _runs(passages.lower()) for words in _spans(run))


def _runs(passage: bytes) -> Iterator[Sequence[bytes]]:
    """Listed words that follow one another with the same punctuation between them, which a table's cells do not."""
    words = passage.translate(_ONLY_LETTERS).split()
    stretches = list(_ENOUGH_LISTED_WORDS.finditer(bytes(map(_word_numbers().__contains__, words))))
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


def _is_phrase(words: Sequence[bytes]) -> bool:
    bits, numbers = 0, _word_numbers()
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
def _word_numbers() -> dict[bytes, int]:
    words = files(__package__).joinpath("bip39_english.txt").read_bytes().split()
    return {word: number for number, word in enumerate(words)}
