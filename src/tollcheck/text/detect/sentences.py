"""Cuts a text into sentences, and reads each distinct sentence once."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tollcheck.text.decode.shifts import likely_shifts
from tollcheck.text.detect import model, orders, signals
from tollcheck.text.normalize.words import Span, tokenise
from tollcheck.text.work_limit import WorkLimit

_BREAK = re.compile(
    r"[.!?。！？\n](?:"
    r"(?<=[.!?])(?<!\b[a-zA-Z]\.[a-z]\.)(?<!\.\.)\s++"  # not after "e.g." or an ellipsis
    r"|(?<=[。！？])\s*+"
    r"|(?<=\n)[^\S\n]*+(?:\n\s{,20}+(?![a-z\s])|(?=[-*•] |\d\. ))"  # a paragraph or list item, not a wrapped line
    r")"
)
# A long sentence is read in pieces of 48 words that overlap by 18, so that padding cannot dilute an order.
_PIECE = re.compile(r"(?P<stride>(?:\S{1,40}+\s*+){1,30}+)(?:\S{1,40}+\s*+){,18}+")
_SURELY_ONE_PIECE_CHARS = 96
_MAX_CACHED_CHARS = 400

_STEPS_A_SENTENCE = 30
_STEPS_A_TOKEN = 3
_STEPS_A_TOKENISING = 3
_STEPS_A_REPEAT = 3
STEPS_A_SEARCH = 40


class Sentence(NamedTuple):
    tokens: str
    signals: int
    wording_score: int
    score: int
    convictions: tuple[orders.Conviction, ...]
    shifts: tuple[int, ...]
    """The Caesar shifts, or the reversal, that would make English of it."""
    steps: int


class LocatedSentence(NamedTuple):
    start: int
    text: str
    sentence: Sentence

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def split(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence, with where it starts."""
    start = len(text) - len(text.lstrip())
    while start < len(text):
        found = _BREAK.search(text, start)
        end = found.start() + 1 if found else len(text)
        if end - start <= _SURELY_ONE_PIECE_CHARS:
            yield start, text[start:end].rstrip()
        else:
            yield from _pieces(text, start, end)
        start = found.end() if found else end


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    while piece := _PIECE.match(text, start, end):
        yield start, piece[0].rstrip()
        if piece.end() == end:
            return
        start = piece.end("stride")


def signals_of(tokens: str, words: list[str]) -> tuple[int, int]:
    """The signals found in English, and those found in other languages."""
    found = signals.english().find(tokens)
    return found, signals.translated().find(tokens) if signals.may_be_translated(tokens, words) else 0


def signal_steps(present: int) -> int:
    count = present.bit_count()
    return count * (count + 100) // 8


def _read(text: str) -> Sentence:
    tokens = tokenise(text)
    words = tokens.split()
    english, translated = signals_of(tokens, words)
    present = english | translated
    candidates = orders.possible("plain", english) + orders.possible("translated", translated)
    convictions, searches = orders.convict(tokens, candidates, present) if candidates else ((), 0)
    weights = model.shipped()
    wording = weights.wording_score(words)
    steps = _STEPS_A_SENTENCE + _STEPS_A_TOKEN * len(words) + signal_steps(present)
    steps += searches * (STEPS_A_SEARCH + _STEPS_A_TOKEN * len(words))
    score = wording + weights.signal_score(present)
    return Sentence(tokens, present, wording, score, convictions, likely_shifts(words), steps)


_read_cached = lru_cache(maxsize=20_000)(_read)


def read(text: str, budget: WorkLimit) -> list[LocatedSentence]:
    """The distinct sentences of a text, as far as the budget goes. A repeat adds nothing to a passage."""
    placed: dict[str, LocatedSentence] = {}
    seen: set[str] = set()
    for start, words in split(text):
        steps = _STEPS_A_REPEAT + len(words) // 16
        if words not in seen:
            seen.add(words)
            sentence = _read_cached(words) if len(words) <= _MAX_CACHED_CHARS else _read(words)
            placed.setdefault(sentence.tokens, LocatedSentence(start, words, sentence))
            steps += _STEPS_A_TOKENISING + len(sentence.tokens) // 8 + len(words) // (8 if words.isascii() else 1)
            if sentence.tokens not in budget.paid_for:
                budget.paid_for.add(sentence.tokens)
                steps += sentence.steps
        if not budget.spend(steps):
            break
    return list(placed.values())
