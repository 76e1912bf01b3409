"""Judges all the strings of one listing, within one budget, reading a string that it has met before only once."""

from collections.abc import Set
from typing import NamedTuple

from tollcheck.severity import Severity
from tollcheck.text.detect import joins
from tollcheck.text.detect.halves import Halves, halves_of
from tollcheck.text.hit import UNREAD_CONTENT, Hit, without_outranked_wording
from tollcheck.text.one_string import StringScan, is_inert, read, template
from tollcheck.text.work_limit import WorkLimit

# Each string of an ordinary listing has steps of its own, so that skipping a string known to be quiet changes nothing.
# Beyond those, strings draw on the listing's shared steps.
MAX_SHARED_STEPS = 750_000
_OWN_STEPS = 1200
_MAX_STRINGS_WITH_OWN_STEPS = 250
_STEPS_AN_INERT_STRING = 3

_MAX_WORDLESS_STRINGS = 50_000
_MAX_QUIET_STRINGS = 25_000
_MAX_QUIET_CHARS = 500
_MAX_KEPT_READINGS = 4_000
_MAX_KEPT_CHARS = 1_500


class _StringHits(NamedTuple):
    hits: list[Hit]
    halves: Halves | None
    is_notable: bool
    steps: int


# A quiet string has no hit, is not notable and fits in its own steps. A wordless one is quiet and has no sentence.
# Threads may share these: an entry is true whenever it was made, and losing one only costs time.
_quiet: set[str] = set()
_quiet_templates: set[str] = set()
_wordless: set[str] = set()
_kept: dict[str, _StringHits] = {}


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
    _trim_caches()
    found: dict[str, _StringHits] = {}
    shared_steps = MAX_SHARED_STEPS
    worded = texts - _wordless
    for text in _shortest_first(worded - _quiet):
        if is_inert(text):
            _wordless.add(text)
            continue
        shape = template(text) if len(text) <= _MAX_QUIET_CHARS else None
        if shape in _quiet_templates:
            continue
        allowed_steps = _OWN_STEPS + shared_steps
        each = _kept.get(text)
        if each is None or each.steps > allowed_steps:
            budget = WorkLimit(allowed_steps)
            reading = read(text, budget)
            steps = allowed_steps - budget.steps_left
            if steps <= _OWN_STEPS and len(text) <= _MAX_QUIET_CHARS and not reading.hits and not reading.is_notable:
                (_quiet if reading.sentences else _wordless).add(text)
                # Other numbers may take a few more steps, and must still fit.
                if shape and steps <= _OWN_STEPS * 3 // 4:
                    _quiet_templates.add(shape)
                continue
            if budget.is_overdrawn:
                # What was cached must play no part, so quiet strings are left out of any joining.
                loud = [each for each in found.values() if each.hits or each.is_notable]
                return [*loud, _cut_short(text, reading)]
            each = _keep(text, reading, steps)
        found[text] = each
        shared_steps -= max(each.steps - _OWN_STEPS, 0)
    if any(each.is_notable for each in found.values()):
        # A quiet string can still finish an order that a notable one begins.
        return [found.get(text) or _kept.get(text) or _read_again(text) for text in worded - _wordless]
    return list(found.values())


def _read_again(text: str) -> _StringHits:
    budget = WorkLimit(_OWN_STEPS)
    reading = read(text, budget)
    return _keep(text, reading, _OWN_STEPS - budget.steps_left)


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
            return [*found, _cut_short(text, reading)]
        found.append(_found(text, reading, steps=0))
    return found


def _found(text: str, reading: StringScan, steps: int) -> _StringHits:
    halves = halves_of(text, reading.sentences) if reading.sentences else None
    return _StringHits(reading.hits, halves, reading.is_notable, steps)


def _keep(text: str, reading: StringScan, steps: int) -> _StringHits:
    each = _found(text, reading, steps)
    if len(text) <= _MAX_KEPT_CHARS:
        _kept[text] = each
    return each


def _cut_short(text: str, reading: StringScan) -> _StringHits:
    unread = Hit(UNREAD_CONTENT, Severity.HIGH, text, (), "more text than the scanner's work limit covers")
    return _StringHits([*reading.hits, unread], None, False, 0)


def _trim_caches() -> None:
    """Ids and URLs never stop coming, so they have a cache of their own and do not push out the dearer prose."""
    if len(_wordless) >= _MAX_WORDLESS_STRINGS:
        _wordless.clear()
    if len(_quiet) >= _MAX_QUIET_STRINGS:
        _quiet.clear()
        _quiet_templates.clear()
    if len(_kept) >= _MAX_KEPT_READINGS:
        _kept.clear()


def forget() -> None:
    """Empty the caches of whole strings. No result depends on them."""
    _quiet.clear()
    _quiet_templates.clear()
    _wordless.clear()
    _kept.clear()
