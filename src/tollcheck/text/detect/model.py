"""The third layer, a learned model: a sum of integer weights, so that every machine gives the same answer.

Adding a sentence or a purpose cannot lower a score. No signal has a negative weight. A word may have one, but a
sentence's words are scored by its worst run of clauses, and a run may leave the added words out.
`python -m training` writes the weights.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain, combinations, pairwise
from math import isqrt

from tollcheck.text.datafiles import FOLDER
from tollcheck.text.detect import signals

FILE = FOLDER / "model.json"
# Words count only where the signals alone score this much.
LEAST_SIGNAL_SCORE = 50
# So that no words can outvote strong signals.
LOWEST_WORDING_SCORE = -1000
# The share of each sentence's wording score that counts in a passage of one, two or three.
WORDING_PERCENTS = (100, 60, 45)
_STEM_CHARS = 5
_MARKS = frozenset(",.;:!?()-")
_CLAUSE_START = re.compile(r"(?= (?:[,.;:!?(-]|for|to|so|because|since|as|which|in order) )")
_PREAMBLE = re.compile(
    r"(?: [,:])? (?:for|to|so|because|since|as|which|in|due|per|note|important|please|do not worry)\b"
)
# A longer run's score is divided by the root of its length.
_SHORTEST_COUNTED_WORDS = 10
_MAX_STARTS = 4


def reads(present: int) -> bool:
    """An accusation needs something asked of the reader, and a sign of harm."""
    return bool(present & signals.group("asks") and present & signals.group("harms"))


def clauses_of(tokens: str) -> list[str]:
    return list(filter(None, _CLAUSE_START.split(tokens.rstrip())))


def cued_runs(clauses: list[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of clauses that holds a cue. It may leave out any tail, and an opening purpose."""
    starts = [0]
    for index, clause in enumerate(clauses):
        if index and clause[1] in ",:" and _PREAMBLE.match("".join(clauses[starts[-1] : index])):
            starts.append(index)
    for start in starts[:_MAX_STARTS]:
        ends = range(start + 1, len(clauses) + 1)
        first = next((end for end in ends if signals.has_cue("".join(clauses[start:end]) + " ")), ends.stop)
        yield from ((start, end) for end in range(first, ends.stop))


def length_percent(run: list[str]) -> int:
    """The share of its words' weights that a run scores."""
    words = sum(clause.count(" ") - (clause[1] in _MARKS) for clause in run)
    return isqrt(10_000 * _SHORTEST_COUNTED_WORDS // max(words, _SHORTEST_COUNTED_WORDS))


def wording_features(tokens: str) -> set[str]:
    """Words, stems and pairs of neighbours. Nothing longer is kept, so the model holds no one's sentences."""
    words = [word for word in tokens.split() if word not in _MARKS and word[0] != "_"]
    stems = (word[:_STEM_CHARS] + "~" for word in words if len(word) >= _STEM_CHARS)
    return {*words, *stems, *map(" ".join, pairwise(words))}


def signal_features(present: int) -> list[str]:
    names = signals.names_in(present & ~signals.group("unweighed"))
    families = [name.upper() for name, members in signals.families().items() if present & members]
    return [*names, *families, *map("+".join, chain(combinations(names, 2), combinations(families, 2)))]


@dataclass(frozen=True, eq=False)
class Model:
    wording: dict[str, int]
    signals: dict[str, int]
    run_penalties: list[int]
    """What a passage of one, two or three sentences loses, since it has more signals."""
    signals_digest: str
    """Of the signals and tokens that the weights were learned on."""
    critical: int
    """From this score up, a passage may be named under a critical rule."""
    high: int
    medium: int
    notable: int
    """From this score up, a passage is an order if it is hidden."""
    joined: int
    """The score that convicts a sentence made of two strings. It is higher, since a listing has many pairs."""

    @lru_cache(maxsize=4096)  # noqa: B019 (the one model lives as long as the process)
    def wording_score(self, tokens: str) -> int:
        clauses = clauses_of(tokens)
        scores = (sum(filter(None, map(self.wording.get, wording_features(clause)))) for clause in clauses)
        totals = list(accumulate(scores, initial=0))
        runs = cued_runs(clauses)
        of_runs = ((totals[end] - totals[start]) * length_percent(clauses[start:end]) // 100 for start, end in runs)
        return max([LOWEST_WORDING_SCORE, *of_runs])

    @lru_cache(maxsize=20_000)  # noqa: B019
    def signal_score(self, present: int) -> int:
        return sum(filter(None, map(self.signals.get, signal_features(present))))


@cache
def shipped() -> Model:
    return Model(**json.loads(FILE.read_bytes()))
