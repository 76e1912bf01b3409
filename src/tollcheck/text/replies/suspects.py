"""Picks the few sentences of a reply that the model reads: those whose words pass its gate.

One pass finds the gate's words, so a sentence that has none costs nothing more.
"""

import re
from collections.abc import Iterator
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

from tollcheck.text.detect.model import Model
from tollcheck.text.normalize.words import Span

MAX_SENTENCE_BYTES = 400

SENTENCE_END = re.compile(
    rb'[.!?"\n<](?:(?<=[.!?])[^a-z0-9.!?]'
    rb'|(?<=")[,}\]]'  # a JSON string
    rb'|(?<=\n)[^a-z0-9.!?",}\]]'  # a paragraph, or a line before one that opens with a space or a sign, as in lists
    rb"|(?<=<)/(?:p|li|td|div)>)"
)
_ONLY_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


def words_of(lower: bytes) -> list[str]:
    return lower.translate(_ONLY_WORDS).decode().split()


def suspects(lower: bytes, start: int, weights: Model) -> Iterator[Span]:
    """A long sentence is read in pieces that overlap."""
    for first, end in _passing_sentences(lower, start, weights):
        if end - first > MAX_SENTENCE_BYTES:
            offsets = range(first, end - MAX_SENTENCE_BYTES // 2, MAX_SENTENCE_BYTES // 2)
            pieces = [(offset, min(offset + MAX_SENTENCE_BYTES, end)) for offset in offsets]
            yield from (piece for piece in pieces if weights.may_convict(words_of(lower[slice(*piece)])))
        # What `start` cuts into was judged whole before.
        elif first > start or not start:
            yield first, end


def _passing_sentences(lower: bytes, start: int, weights: Model) -> Iterator[Span]:
    (finder, points), needed = _gate_words(weights), weights.thresholds["gate"]
    # With a space before the text, a match starts where its word does in the text.
    spaced = b" %b " % lower[start:].translate(_ONLY_WORDS)
    end = start
    for word, offset, _ in finder.find_matches_as_indexes(spaced, overlapping=True):
        if start + offset >= end:
            previous_end, first_word, seen, missing = end, start + offset, set(), needed
            end = found.start() if (found := SENTENCE_END.search(lower, first_word)) else len(lower)
        if missing > 0 and word not in seen:
            seen.add(word)
            missing -= points[word]
            if missing <= 0:
                starts = (found.end() for found in SENTENCE_END.finditer(lower, previous_end, first_word))
                yield max(starts, default=previous_end), end


@cache
def _gate_words(weights: Model) -> tuple[BytesAhoCorasick, list[int]]:
    finder = BytesAhoCorasick([f" {word} ".encode() for word in weights.gate], implementation=Implementation.DFA)
    return finder, list(weights.gate.values())
