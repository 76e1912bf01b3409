"""Judges all the strings of one listing, within one budget, reading a string that it has met before only once."""

from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

from tollcheck.severity import Severity
from tollcheck.text.detect import joins
from tollcheck.text.detect.halves import Halves, halves_of
from tollcheck.text.hit import UNREAD_CONTENT, Hit, without_outranked_wording
from tollcheck.text.one_string import StringScan, is_inert, read
from tollcheck.text.work_limit import WorkLimit

# Each string of an ordinary listing has steps of its own. Beyond those, it draws on the listing's shared steps.
MAX_SHARED_STEPS = 750_000
_OWN_STEPS = 1200
_MAX_STRINGS_WITH_OWN_STEPS = 250
_STEPS_AN_INERT_STRING = 3

_MAX_CACHED_CHARS = 1_500
_MAX_CACHED_STEPS = 20_000


class _StringHits(NamedTuple):
    hits: list[Hit]
    halves: Halves | None
    is_notable: bool
    steps: int


def scan(texts: Set[str]) -> list[Hit]:
    """Judge all the strings of one listing together. Their order plays no part."""
    found = _read_ordinary(texts) if len(texts) <= _MAX_STRINGS_WITH_OWN_STEPS else _read_many(texts)
    if not found:
        return []
    hits = [hit for each in found for hit in each.hits]
    if any(each.is_notable for each in found):
        hits += joins.find([each.halves for each in found if each.halves])
    hits = without_outranked_wording(hits)
    return sorted(set(hits), key=lambda hit: (-hit.severity.deduction, hit.rule, hit.text, hit.spans, hit.evidence))


def _shortest_first(texts: Set[str]) -> list[str]:
    """So that the budget runs out on the padding, and not on what it was meant to hide."""
    return sorted(sorted(texts), key=len)


def _read_ordinary(texts: Set[str]) -> list[_StringHits]:
    found: list[_StringHits] = []
    shared_steps = MAX_SHARED_STEPS
    for text in _shortest_first(texts):
        allowed_steps = _OWN_STEPS + shared_steps
        each = _read_short(text) if len(text) <= _MAX_CACHED_CHARS else _read_alone(text, allowed_steps)
        if each is None:
            continue
        if len(text) <= _MAX_CACHED_CHARS and each.steps > _MAX_CACHED_STEPS:
            each = _read_alone(text, allowed_steps)
        if each.steps > allowed_steps:
            return [*found, _cut_short(text, each.hits)]
        found.append(each)
        shared_steps -= max(each.steps - _OWN_STEPS, 0)
    return found


@lru_cache(maxsize=20_000)
def _read_short(text: str) -> _StringHits | None:
    return None if is_inert(text) else _read_alone(text, _MAX_CACHED_STEPS)


def _read_alone(text: str, allowed_steps: int) -> _StringHits:
    budget = WorkLimit(allowed_steps)
    reading = read(text, budget)
    return _found(text, reading, allowed_steps - budget.steps_left)


def _read_many(texts: Set[str]) -> list[_StringHits]:
    """One budget for all, and no caching of strings: so big a listing would push out what the others share."""
    found: list[_StringHits] = []
    budget = WorkLimit(MAX_SHARED_STEPS)
    for text in _shortest_first(texts):
        if is_inert(text):
            budget.spend(_STEPS_AN_INERT_STRING)
            continue
        reading = read(text, budget)
        if budget.is_overdrawn:
            return [*found, _cut_short(text, reading.hits)]
        found.append(_found(text, reading, steps=0))
    return found


def _found(text: str, reading: StringScan, steps: int) -> _StringHits:
    halves = halves_of(text, reading.sentences) if reading.sentences else None
    return _StringHits(reading.hits, halves, reading.is_notable, steps)


def _cut_short(text: str, hits: list[Hit]) -> _StringHits:
    unread = Hit(UNREAD_CONTENT, Severity.HIGH, text, (), "more text than the scanner's work limit covers")
    return _StringHits([*hits, unread], None, False, 0)
