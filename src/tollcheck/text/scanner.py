"""Judges all the strings of one listing, within one budget, reading a string that it has met before only once."""

from collections.abc import Set

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import joins
from tollcheck.text.hit import UNREAD_CONTENT, Hit, without_outranked_wording
from tollcheck.text.memo import Memo
from tollcheck.text.one_string import StringScan, is_inert, read
from tollcheck.text.work_limit import WorkLimit

MAX_STEPS = 900_000
_STEPS_AN_INERT_STRING = 3

# A listing within these bounds is ordinary, and its strings are read one by one through a cache.
_MAX_ORDINARY_STRINGS = 2_000
_MAX_ORDINARY_STEPS = 120_000


def scan(texts: Set[str]) -> list[Hit]:
    """Judge all the strings of one listing together. Their order plays no part."""
    found = _read_apart(texts) if len(texts) <= _MAX_ORDINARY_STRINGS else None
    if found is None:
        found = _read_together(texts)
    notable = [each for each in found if each.is_notable or each.hits]
    if not notable:
        return []
    hits = [hit for each in notable for hit in each.hits]
    if any(each.is_notable for each in notable):
        hits += joins.find({each.text: each.sentences for each in found if each.sentences})
    hits = without_outranked_wording(hits)
    return sorted(set(hits), key=lambda hit: (-hit.severity.deduction, hit.rule, hit.text, hit.spans, hit.evidence))


def _read_apart(texts: Set[str]) -> list[StringScan] | None:
    """None when the strings take more work than an ordinary listing's."""
    found, steps = [], 0
    for each in filter(None, map(_scan_of, texts)):
        found.append(each)
        steps += each.steps
        if steps > _MAX_ORDINARY_STEPS:
            return None
    return found


def _read_alone(text: str) -> StringScan | None:
    return None if is_inert(text) else read(text, WorkLimit(_MAX_ORDINARY_STEPS))


_scan_of = Memo(_read_alone, max_entries=25_000, max_key_chars=1_000).__getitem__


def _read_together(texts: Set[str]) -> list[StringScan]:
    """Shortest first, so that the budget runs out on the padding, and not on what it was meant to hide."""
    found: list[StringScan] = []
    budget = WorkLimit(MAX_STEPS)
    for text in sorted(sorted(texts), key=len):
        if is_inert(text):
            budget.spend(_STEPS_AN_INERT_STRING)
            continue
        each = read(text, budget)
        if budget.is_overdrawn:
            unread = Hit(UNREAD_CONTENT, Severity.HIGH, text, (), "more text than the scanner's work limit covers")
            return [*found, StringScan(text, [*each.hits, unread], [], False, each.steps)]
        found.append(each)
    return found
