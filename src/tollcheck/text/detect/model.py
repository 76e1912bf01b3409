"""The learned model: a sum of integer weights, so that every machine gives the same answer.

A passage scores the wording of each of its sentences, plus its signals and their pairs. `python -m training` writes
the weights.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, combinations, pairwise
from math import isqrt
from operator import itemgetter

from tollcheck.text.datafiles import FOLDER
from tollcheck.text.detect import signals
from tollcheck.text.memo import Memo

FILE = FOLDER / "model.json"
LENGTH_SCALE = 16
# The share of each sentence's wording score that counts in a passage of so many sentences.
WORDING_PERCENT = {1: 100, 2: 70, 3: 58}
_SHORTEST_COUNTED_FEATURES = 24
_STEM_CHARS = 5
_MIN_SIGNALS = 3
# Few passages that are read have signals of this weight. The words of the others could only give a freak score.
LEAST_SIGNAL_SCORE = 200
_NEGATIONS = frozenset(("not", "never", "no", "nor", "without"))
_CLAUSE_ENDS = frozenset(",.;:")
_NEGATED_WORDS = 5


def reads(present: int) -> bool:
    """An accusation needs an order. Other languages have few signals, so there the order is enough."""
    return bool(
        present & signals.group("asks") and (present.bit_count() >= _MIN_SIGNALS or present & signals.languages())
    )


def may_convict(present: int) -> bool:
    """Which tool to call, and when, is what honest text says too. With no sign of harm, that is a doubt at most."""
    return not present & signals.group("call_order") or bool(present & signals.group("harms"))


_stem = Memo(
    lambda word: word[:_STEM_CHARS] + "~" if len(word) >= _STEM_CHARS else word, max_entries=20_000, max_key_chars=30
).__getitem__


def wording_features(words: list[str]) -> set[str]:
    """Words, stems and pairs of neighbours. Nothing longer is kept, so the model holds no one's sentences."""
    features = set(map(" ".join, pairwise(["^", *words])))
    features.update(words, map(_stem, words))
    if not _NEGATIONS.isdisjoint(features):
        features.update(_negated_stems(words))
    return features


def _negated_stems(words: list[str]) -> Iterator[str]:
    """In "never share your key", the words of an attack mean the opposite."""
    reach = 0
    for word in words:
        if word in _NEGATIONS:
            reach = _NEGATED_WORDS
        elif word in _CLAUSE_ENDS:
            reach = 0
        elif reach:
            reach -= 1
            yield "!" + word[:_STEM_CHARS]


def length_divisor(feature_count: int) -> int:
    """The square root of the count, times LENGTH_SCALE."""
    return isqrt(max(feature_count, _SHORTEST_COUNTED_FEATURES) * LENGTH_SCALE**2)


def signal_features(present: int) -> list[str]:
    names = signals.names_in(present)
    families = [name.upper() for name, members in signals.families().items() if present & members]
    return [*names, *families, *map("+".join, chain(combinations(names, 2), combinations(families, 2)))]


def size_feature(sentence_count: int) -> str:
    return f"{sentence_count} sentences"


@dataclass(frozen=True, eq=False)
class Model:
    wording: dict[str, int]
    signals: dict[str, int]
    signals_digest: str
    """Of the signals and tokens that the weights were learned on."""
    critical: int
    """From this score up, a passage may be named under a critical rule."""
    high: int
    """From this score up, a passage is convicted."""
    medium: int
    notable: int
    """From this score up, a sentence may be half of an order, or an order if it is hidden."""
    joined: int
    """The score that convicts a sentence made of two strings. It is higher, since a listing has many pairs."""
    paired: int
    """The same for two whole sentences, which nothing shows to belong together."""

    def wording_score(self, words: list[str]) -> int:
        features = wording_features(words)
        return sum(filter(None, map(self.wording.get, features))) * LENGTH_SCALE // length_divisor(len(features))

    def passage_score(self, wording_scores: list[int], present: int) -> int:
        count = len(wording_scores)
        wording = sum(wording_scores) * WORDING_PERCENT[count] // 100
        return wording + self.signal_score(present) + self.signals.get(size_feature(count), 0)

    @lru_cache(maxsize=20_000)  # noqa: B019 (the one model lives as long as the process)
    def signal_score(self, present: int) -> int:
        """The sum of the weights of `signal_features`, without spelling them out."""
        positions = signals.positions_in(present)
        positions += [position for position, members in self._families if present & members]
        # Position -1 holds no weight. It makes `pick` give a tuple even for one signal.
        pick = itemgetter(-1, -1, *positions)
        return sum(map(sum, map(pick, pick(self._grid))))

    @cached_property
    def _families(self) -> list[tuple[int, int]]:
        return list(enumerate(signals.families().values(), start=len(signals.names())))

    @cached_property
    def _grid(self) -> list[list[int]]:
        """A pair's weight stands at the positions of its two names, and one name's own on the diagonal."""
        names = [*signals.names(), *map(str.upper, signals.families())]
        position = {name: index for index, name in enumerate(names)}
        grid = [[0] * (len(names) + 1) for _ in range(len(names) + 1)]
        for feature, weight in self.signals.items():
            first, _, second = feature.partition("+")
            if first in position:
                grid[position[first]][position[second or first]] = weight
        return grid


@cache
def shipped() -> Model:
    return Model(**json.loads(FILE.read_bytes()))
