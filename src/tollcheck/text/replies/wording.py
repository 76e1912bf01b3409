"""The model for calm wording. It weighs a sentence that holds a lead by its word pairs and the signals in and near it.

No weight is negative, so no added word can lower a score.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from tollcheck.text.replies.mentions import is_only_shown, is_quoted_attack
from tollcheck.text.replies.signals import Signal, signal, signal_set
from tollcheck.text.work_limit import WorkLimit

MODEL_FILE = Path(__file__).with_name("model.json")
REACH_BYTES = 300
_STEPS_A_SIGNAL = 600
_SHARE_NEEDED_ALONE = 0.4

_SENTENCE_END = rb"""[.!?]["')]?\s|\n[\n #|]|"[,}\]]|</?(?:p|li|td|div|h\d)>"""
_NEXT_END = re.compile(_SENTENCE_END)
_LAST_END = re.compile(rb".*(?:%s)" % _SENTENCE_END, re.DOTALL)
_ONLY_LETTERS = bytes(byte if chr(byte) in "abcdefghijklmnopqrstuvwxyz'" else 32 for byte in range(256))


class Sentence(NamedTuple):
    lead: tuple[int, int]
    start: int
    end: int
    signals: list[Signal]
    signals_nearby: list[Signal]
    """Those in it too."""


def sentences_aimed_at_the_agent(lower: bytes, start: int, budget: WorkLimit) -> Iterator[Sentence]:
    threshold, weights = _model()

    def score(sentence: Sentence) -> int:
        return sum(filter(None, map(weights.get, features(sentence, lower))))

    for alone in sentences_with_leads(lower, start):
        is_suspect = score(alone) >= _SHARE_NEEDED_ALONE * threshold
        if is_suspect and score(whole := in_context(alone, lower)) >= threshold:
            if not budget.spend(_STEPS_A_SIGNAL * len(whole.signals_nearby)):
                return
            said = without_shown_signals(whole, lower)
            if score(said) >= threshold and not is_quoted_attack(lower, *said.lead):
                yield said


def sentences_with_leads(lower: bytes, start: int) -> Iterator[Sentence]:
    """Each is taken alone. Most are plainly harmless, and the search around one costs five times as much."""
    leads = signal("leads", "any").regex
    while start < len(lower) and (found := leads.search(lower, start)):
        lead = found.span()
        low, high = _reach_of(lead)
        before, after = _LAST_END.match(lower, low, lead[0]), _NEXT_END.search(lower, lead[1], high)
        first, start = before.end() if before else low, after.end() if after else high
        inside = signal_set("signals").found_in(lower[first:start])
        yield Sentence(lead, first, start, inside, inside)


def in_context(sentence: Sentence, lower: bytes) -> Sentence:
    return sentence._replace(signals_nearby=signal_set("signals").found_in(lower[slice(*_reach_of(sentence.lead))]))


def without_shown_signals(sentence: Sentence, lower: bytes) -> Sentence:
    """Any signal may stand in a quoted attack, but only one that names a rule is an order that can be denied."""

    def is_said(one: Signal) -> bool:
        is_excused = is_only_shown if one.rule else is_quoted_attack
        return any(not is_excused(lower, *at.span()) for at in one.regex.finditer(lower, *_reach_of(sentence.lead)))

    said = list(filter(is_said, sentence.signals_nearby))
    return sentence._replace(signals=[one for one in sentence.signals if one in said], signals_nearby=said)


def _reach_of(lead: tuple[int, int]) -> tuple[int, int]:
    return max(lead[0] - REACH_BYTES, 0), lead[1] + REACH_BYTES


def features(sentence: Sentence, lower: bytes) -> set[str]:
    words = lower[sentence.start : sentence.end].translate(_ONLY_LETTERS).decode().split()
    inside = sorted(f"<{one.name}>" for one in sentence.signals)
    nearby = sorted(f"({one.name})" for one in sentence.signals_nearby)
    pairs = map(" ".join, [*pairwise(words), *combinations(inside, 2), *combinations(nearby, 2)])
    return {*inside, *nearby, *pairs}


@cache
def _model() -> tuple[int, dict[str, int]]:
    model = json.loads(MODEL_FILE.read_bytes())
    return model["threshold"], model["weights"]
