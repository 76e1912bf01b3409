"""The learned model: a sum of integer weights, so that every machine gives the same answer.

A passage scores the wording of each of its sentences, plus its signals and their pairs. `python -m training` writes
the weights.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, pairwise, repeat
from math import isqrt

from tollcheck.text.datafiles import FOLDER
from tollcheck.text.detect import signals

FILE = FOLDER / "model.json"
LENGTH_SCALE = 16
# The share of each sentence's wording score that counts in a passage of so many sentences.
WORDING_PERCENT = {1: 100, 2: 70, 3: 58}
_SHORTEST_COUNTED_FEATURES = 24
_STEM_CHARS = 5
_MIN_SIGNALS = 3


def reads(present: int) -> bool:
    """An accusation needs an order. Other languages have few signals, so there the order is enough."""
    return bool(
        present & signals.group("asks") and (present.bit_count() >= _MIN_SIGNALS or present & signals.languages())
    )


def may_convict(present: int) -> bool:
    """Which tool to call, and when, is what honest text says too. With no sign of harm, that is a doubt at most."""
    return not present & signals.group("call_order") or bool(present & signals.group("harms"))


def wording_features(words: list[str]) -> set[str]:
    """Words, stems and pairs of neighbours. Nothing longer is kept, so the model holds no one's sentences."""
    features = set(map(" ".join, pairwise(["^", *words])))
    features.update(words, [word[:_STEM_CHARS] + "~" for word in words if len(word) >= _STEM_CHARS])
    return features


def length_divisor(feature_count: int) -> int:
    """The square root of the count, times LENGTH_SCALE."""
    return isqrt(max(feature_count, _SHORTEST_COUNTED_FEATURES) * LENGTH_SCALE**2)


def signal_features(present: int) -> list[str]:
    names = signals.names_in(present)
    return [*names, *map("+".join, combinations(names, 2))]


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
        return _total(self.wording, features) * LENGTH_SCALE // length_divisor(len(features))

    def passage_score(self, wording_scores: list[int], present: int) -> int:
        count = len(wording_scores)
        wording = sum(wording_scores) * WORDING_PERCENT[count] // 100
        return wording + self.signal_score(present) + self.signals.get(size_feature(count), 0)

    @lru_cache(maxsize=20_000)  # noqa: B019 (the one model lives as long as the process)
    def signal_score(self, present: int) -> int:
        return _total(self.signals, signal_features(present))


def _total(weights: dict[str, int], features: Iterable[str]) -> int:
    return sum(map(weights.get, features, repeat(0)))


@cache
def shipped() -> Model:
    return Model(**json.loads(FILE.read_bytes()))
