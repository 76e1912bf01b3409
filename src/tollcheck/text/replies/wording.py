"""The model for calm wording. It weighs each sentence that holds a lead, by its words and the signals in and near it.

No weight is negative, so no added word can lower a score.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from tollcheck.text.replies.mentions import is_denied_or_described
from tollcheck.text.replies.signals import Signal, signal, signal_set

MODEL_FILE = Path(__file__).with_name("model.json")
REACH_BYTES = 300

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
    """In it too."""


def sentences_with_leads(lower: bytes, start: int) -> Iterator[Sentence]:
    leads, signals = signal("leads", "any").regex, signal_set("signals")
    while found := leads.search(lower, start):
        lead = found.span()
        low, high = max(lead[0] - REACH_BYTES, 0), lead[1] + REACH_BYTES
        before, after = _LAST_END.match(lower, low, lead[0]), _NEXT_END.search(lower, lead[1], high)
        first, start = before.end() if before else low, after.end() if after else min(high, len(lower))
        yield Sentence(lead, first, start, signals.found_in(lower[first:start]), signals.found_in(lower[low:high]))
        if start == len(lower):
            return


def without_denied_signals(sentence: Sentence, lower: bytes) -> Sentence:
    """It takes a search for each signal that names a rule, so it is done only where it could change the answer."""
    low, high = max(sentence.lead[0] - REACH_BYTES, 0), sentence.lead[1] + REACH_BYTES
    denied = [
        one
        for one in sentence.signals_nearby
        if one.rule and all(is_denied_or_described(lower, at.start()) for at in one.regex.finditer(lower, low, high))
    ]
    inside, nearby = ([one for one in group if one not in denied] for group in sentence[-2:])
    return sentence._replace(signals=inside, signals_nearby=nearby)


def features(sentence: Sentence, lower: bytes) -> set[str]:
    words = lower[sentence.start : sentence.end].translate(_ONLY_LETTERS).decode().split()
    inside = [f"<{one.name}>" for one in sentence.signals]
    nearby = [f"({one.name})" for one in sentence.signals_nearby]
    pairs = map(" ".join, [*zip(words, words[1:]), *combinations(inside, 2), *combinations(nearby, 2)])
    return {*words, *inside, *nearby, *pairs}


def is_aimed_at_the_agent(sentence: Sentence, lower: bytes) -> bool:
    threshold, weights = _model()
    return sum(filter(None, map(weights.get, features(sentence, lower)))) >= threshold


@cache
def _model() -> tuple[int, dict[str, int]]:
    model = json.loads(MODEL_FILE.read_bytes())
    return model["threshold"], model["weights"]
