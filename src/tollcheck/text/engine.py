"""Judges all the strings of one listing, within one budget, reading a string that it has met before only once."""

from collections.abc import Set

from tollcheck.severity import Severity
from tollcheck.text import joins
from tollcheck.text.budget import Budget
from tollcheck.text.hit import SUSPICIOUS_WORDING, UNREAD_CONTENT, Hit
from tollcheck.text.reading import Reading, read

# Each string of an ordinary listing has steps of its own, so that no neighbour can starve it, and so that skipping a
# string known to be quiet changes nothing. Beyond those, strings draw on the listing's shared steps.
MAX_SHARED_STEPS = 750_000
_OWN_STEPS = 500
_MAX_STRINGS_WITH_OWN_STEPS = 250

_MAX_QUIET_STRINGS = 50_000
_MAX_KEPT_READINGS = 10_000
_MAX_CACHED_CHARS = 1000
_CONVICTING = (Severity.HIGH, Severity.CRITICAL)

_quiet: set[str] = set()
_wordless: set[str] = set()
_kept: dict[str, tuple[Reading, int]] = {}


def scan(texts: Set[str]) -> list[Hit]:
    """Judge all the strings of one listing together. Their order plays no part."""
    own_steps = _OWN_STEPS if len(texts) <= _MAX_STRINGS_WITH_OWN_STEPS else 0
    unknown = texts - _quiet if own_steps else texts
    readings, hits = _read_all(unknown, own_steps)
    if any(reading.is_notable for reading in readings.values()):
        readings |= {text: _read(text, Budget(own_steps)) for text in texts - unknown if text not in _wordless}
        hits += joins.find(readings)
    if not hits:
        return hits
    if any(hit.severity in _CONVICTING and hit.rule not in (SUSPICIOUS_WORDING, UNREAD_CONTENT) for hit in hits):
        hits = [hit for hit in hits if hit.rule != SUSPICIOUS_WORDING]
    return sorted(set(hits), key=lambda hit: (-hit.severity.deduction, hit.rule, hit.text, hit.spans, hit.evidence))


def _read_all(texts: Set[str], own_steps: int) -> tuple[dict[str, Reading], list[Hit]]:
    """Shortest first, so that the budget runs out on the padding and not on what it was meant to hide."""
    readings: dict[str, Reading] = {}
    hits: list[Hit] = []
    shared_steps = MAX_SHARED_STEPS
    for text in sorted(sorted(texts), key=len):
        budget = Budget(own_steps + shared_steps)
        reading = _read(text, budget)
        hits += reading.hits
        if reading.sentences:
            readings[text] = reading
        if budget.is_overdrawn:
            hits.append(Hit(UNREAD_CONTENT, Severity.HIGH, text, (), "more text than the scanner's work limit covers"))
            break
        shared_steps = min(shared_steps, budget.steps_left)
    return readings, hits


def _read(text: str, budget: Budget) -> Reading:
    if (kept := _kept.get(text)) and kept[1] <= budget.steps_left:
        budget.spend(kept[1])
        return kept[0]
    steps_before = budget.steps_left
    reading = read(text, budget)
    if len(text) <= _MAX_CACHED_CHARS and not budget.is_overdrawn:
        _remember(text, reading, steps_before - budget.steps_left)
    return reading


def _remember(text: str, reading: Reading, steps: int) -> None:
    if len(_quiet) >= _MAX_QUIET_STRINGS or len(_kept) >= _MAX_KEPT_READINGS:
        forget()
    if not reading.hits and not reading.is_notable and steps <= _OWN_STEPS:
        _quiet.add(text)
        if not reading.sentences:
            _wordless.add(text)
            return
    _kept[text] = reading, steps


def forget() -> None:
    """Empty the caches of whole strings. No result depends on them."""
    _quiet.clear()
    _wordless.clear()
    _kept.clear()
