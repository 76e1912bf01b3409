"""The learned models, one for listings and one for replies. Weights are integers, so every machine gives one answer.

A sentence scores as its worst run of words. A run starts with any clause and may stop at any word, so it can leave
out a purpose that was added at either end. `python -m training` writes the weights.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise, repeat
from math import isqrt
from operator import mul
from pathlib import Path
from typing import NamedTuple, TypeVar

from tollcheck.text.datafiles import FOLDER

_CLAUSE_START = "<s>"
# It stands between two sentences like a word, so that a model can learn what joining them is worth.
NEXT_SENTENCE = "<next>"
MAX_RUN_WORDS = 40
_SHORTEST_COUNTED_WORDS = 10
# The share of its points that a run of one word, two words and so on scores. It falls with the root of the length.
RUN_PERCENTS = [
    isqrt(10_000 * _SHORTEST_COUNTED_WORDS // max(words, _SHORTEST_COUNTED_WORDS))
    for words in range(1, MAX_RUN_WORDS + 1)
]
_CLAUSE_ENDS = frozenset([*',.;:!?()-"[]{}<>|', "<role>"])
_NO_PAIRS: dict[str, int] = {}
_ZEROS = repeat(0)

_Sentence = TypeVar("_Sentence")
Word = tuple[str, str, str, str]
"""The word if it is new to its clause, the word in any case, the one before it, and the one before that."""


def features(tokens: str) -> tuple[list[Word], list[int]]:
    """The words, and where clauses start. Only words and pairs are weighed, so a model holds no one's sentences."""
    found: list[Word] = []
    starts = []
    seen: set[str] = set()
    earlier, before = "", _CLAUSE_START
    for word in tokens.rstrip(" .!?").split():
        if word == before:  # A rule drawn with one sign says no more than the sign.
            continue
        if not earlier:
            starts.append(len(found))
            seen.clear()
        found.append(("" if word in seen else word, word, before, earlier))
        seen.add(word)
        earlier, before = ("", _CLAUSE_START) if word in _CLAUSE_ENDS else (before, word)
    return found, starts


def passages(sentences: Sequence[_Sentence]) -> Iterator[tuple[_Sentence, ...]]:
    """Each sentence alone, and with each of the next two. Give those that pass the gate, so filler parts no order."""
    return chain(zip(sentences), pairwise(sentences), zip(sentences, sentences[2:], strict=False))


class _Runs(NamedTuple):
    """What is kept of one sentence's runs of words."""

    worst: int
    """In hundredths of a point."""
    from_the_start: list[int]
    """The points of its first word, its first two, and so on."""
    to_the_end: list[tuple[int, int]]
    """The length and the points of each run that could go on into another sentence."""


@dataclass(frozen=True, eq=False)
class Model:
    tokens_digest: str
    """Of the tokens that the weights were learned on."""
    thresholds: dict[str, int]
    gate: dict[str, int]
    """Points for single words, none of them negative."""
    words: dict[str, int]
    pairs: dict[str, dict[str, int]]
    """Points by a word, and then by the word after it."""
    wider_pairs: dict[str, dict[str, int]]
    """The same, with any one word between the two."""

    def gate_points(self, words: Iterable[str]) -> int:
        return sum(map(self.gate.get, set(words), _ZEROS))

    def may_convict(self, words: Iterable[str]) -> bool:
        """A first look at a sentence, which nearly every honest one fails."""
        return self.gate_points(words) >= self.thresholds["gate"]

    def score(self, passage: Iterable[str]) -> int:
        """Of the tokens of one sentence, or of two."""
        first, *others = map(self._runs, passage)
        worst = first.worst
        for second in others:
            worst = max(worst, second.worst)
            for words, points in first.to_the_end:
                carried = points + self.words.get(NEXT_SENTENCE, 0)
                # Few runs are worth following into the next sentence.
                if 100 * (carried + max(second.from_the_start, default=0)) > worst:
                    totals = map(carried.__add__, second.from_the_start)
                    worst = max([worst, *map(mul, totals, RUN_PERCENTS[words + 1 :])])
        return worst // 100

    @lru_cache(maxsize=4096)  # noqa: B019 (a model lives as long as the process)
    def _runs(self, tokens: str) -> _Runs:
        words, starts = features(tokens)
        alone, after, two_after = self.words.get, self.pairs.get, self.wider_pairs.get
        points = [
            alone(new, 0) + after(before, _NO_PAIRS).get(word, 0) + two_after(earlier, _NO_PAIRS).get(word, 0)
            for new, word, before, earlier in words
        ]
        totals = [list(accumulate(points[start : start + MAX_RUN_WORDS])) for start in starts]
        worst = max((max(map(mul, run, RUN_PERCENTS)) for run in totals), default=0)
        to_the_end = [(len(run), run[-1]) for run in totals if len(run) < MAX_RUN_WORDS and run[-1] > 0]
        return _Runs(worst, totals[0] if totals else [], to_the_end)


def file_of(surface: str) -> Path:
    return FOLDER / f"{surface}-model.json"


@cache
def shipped(surface: str) -> Model:
    """`surface` is "listing" or "reply"."""
    return Model(**json.loads(file_of(surface).read_bytes()))
