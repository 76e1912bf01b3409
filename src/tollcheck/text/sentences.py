"""Cuts a text into sentences, and reads each distinct sentence once."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tollcheck.text import model, orders, signals
from tollcheck.text.budget import Budget
from tollcheck.text.memo import Memo
from tollcheck.text.shifts import likely_shifts
from tollcheck.text.tokens import Span, tokenise

_BREAK = re.compile(
    r"[.!?](?<!\b[a-zA-Z]\.[a-z]\.)(?<!\.\.)\s++"  # not after "e.g." or an ellipsis
    r"|[。！？]\s*+"
    r"|\n(?:[^\S\n]*+\n\s*+(?![a-z])|[^\S\n]*+(?=[-*•] |\d\. ))"  # a new paragraph or list item, not a wrapped line
)
_WORD = re.compile(r"\S{1,64}")
# A longer sentence is read in overlapping pieces, so that padding cannot dilute an order.
_PIECE_WORDS = 48
_PIECE_STRIDE_WORDS = 30
_SURELY_ONE_PIECE_CHARS = 2 * _PIECE_WORDS

_STEPS_A_SENTENCE = 14
_STEPS_A_REPEAT = 4
STEPS_A_SEARCH = 40


class Sentence(NamedTuple):
    text: str
    tokens: str
    signals: int
    wording_score: int
    score: int
    convictions: tuple[orders.Conviction, ...]
    shifts: tuple[int, ...]
    """The Caesar shifts, or the reversal, that would make English of it."""
    steps: int


class Placed(NamedTuple):
    start: int
    sentence: Sentence

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.sentence.text)


def split(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence, with where it starts."""
    start = 0
    for found in _BREAK.finditer(text):
        yield from _pieces(text, start, found.start() + 1)
        start = found.end()
    yield from _pieces(text, start, len(text))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    sentence = text[start:end].lstrip()
    start = end - len(sentence)
    if len(sentence) <= _SURELY_ONE_PIECE_CHARS or (len(sentence) < 600 and len(sentence.split()) <= _PIECE_WORDS):
        if sentence:
            yield start, sentence.rstrip()
        return
    words = [word.span() for word in _WORD.finditer(text, start, end)]
    for first in range(0, max(len(words) - _PIECE_WORDS + _PIECE_STRIDE_WORDS, 1), _PIECE_STRIDE_WORDS):
        piece = words[first : first + _PIECE_WORDS]
        yield piece[0][0], text[piece[0][0] : piece[-1][1]]


def signals_of(tokens: str, words: list[str]) -> tuple[int, int]:
    """The signals found in English, and those found in other languages."""
    found = signals.english().find(tokens)
    return found, signals.translated().find(tokens) if signals.may_be_translated(tokens, words) else 0


def _read(text: str) -> Sentence:
    tokens = tokenise(text)
    words = tokens.split()
    english, translated = signals_of(tokens, words)
    present = english | translated
    candidates = orders.possible("plain", english) + orders.possible("translated", translated)
    convictions, searches = orders.convict(tokens, candidates, present) if candidates else ((), 0)
    weights = model.shipped()
    wording = weights.wording_score(words)
    steps = _STEPS_A_SENTENCE + 2 * len(words) + len(text) // 8 + signal_steps(present)
    steps += searches * (STEPS_A_SEARCH + len(words))
    score = wording + weights.signal_score(present)
    return Sentence(text, tokens, present, wording, score, convictions, likely_shifts(words), steps)


def signal_steps(present: int) -> int:
    count = present.bit_count()
    return count * (count + 60) // 8


_SENTENCES = Memo(_read, max_entries=20_000, max_key_chars=400)


def read(text: str, budget: Budget) -> list[Placed]:
    """The sentences of a text, as far as the budget goes."""
    placed = []
    seen: dict[str, Sentence] = {}
    for start, words in split(text):
        if (sentence := seen.get(words)) is None:
            sentence = seen[words] = _SENTENCES[words]
            steps = sentence.steps
        else:
            steps = _STEPS_A_REPEAT + len(words) // 8
        placed.append(Placed(start, sentence))
        if not budget.spend(steps):
            break
    return placed
