"""Marks the words in which two versions of a text differ."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from rapidfuzz.distance import Indel

from tollcheck.catalog.records import Change
from tollcheck.web.pages.listing_text.marking import Passage, Span, passages

_CONTEXT_CHARS = 240
_CHANGED_CHARS = 8000
_CHARS_PER_PAGE = 60_000
# A rewritten sentence shares a few small words with the old one by chance, and reads better as one mark.
_CHANCE_MATCH_CHARS = 8
_HAN_AND_KANA = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# Spaces do not count at first, or appending a word would mark the one before it.
_WORDS = re.compile(rf"[^\s!-/:-@\[-`{{-~{_HAN_AND_KANA}]+|[^ ]")
_CHARACTERS = re.compile(".", re.DOTALL)


def difference(before: str | None, after: str | None) -> tuple[list[Passage], list[Passage]]:
    """Each side with its own words marked. Both show the same places, even where one side has nothing there."""
    old, new = before or "", after or ""
    changes = _changes(old, new, _WORDS) or _changes(old, new, _CHARACTERS)
    return _marked(old, changes), _marked(new, [(now, was) for was, now in changes])


def one_page(changes: Sequence[Change], most: int) -> tuple[int, int | None]:
    """How many of them a page shows, and the `before` of the next page if any is left.

    Marking takes time in step with the text, so long changes make a short page.
    """
    chars = list(accumulate(len(change.before or "") + len(change.after or "") for change in changes))
    shown = min(most, len(changes), bisect_left(chars, _CHARS_PER_PAGE) + 1)
    return shown, changes[shown - 1].number if shown < len(changes) else None


def _marked(text: str, changes: list[tuple[Span, Span]]) -> list[Passage]:
    spans = [own if other[0] < other[1] else _slid(text, *own) for own, other in changes]
    return passages(text, spans, plain_chars=_CONTEXT_CHARS, marked_chars=_CHANGED_CHARS)


def _slid(text: str, start: int, end: int) -> Span:
    """An inserted sentence reads better with its own full stop than with the one before it."""
    if end > start + 1 and text[start] in ".,;!?" and text.startswith(text[start], end):
        return _across(text, (start + 1, end), (start, end + 1))
    return start, end


def _changes(old: str, new: str, unit: re.Pattern[str]) -> list[tuple[Span, Span]]:
    old_units, new_units = list(unit.finditer(old)), list(unit.finditer(new))
    changes: list[tuple[Span, Span]] = []
    for step in Indel.opcodes([found[0] for found in old_units], [found[0] for found in new_units]):
        if step.tag == "equal":
            continue
        was, now = _span(old_units, step.src_start, step.src_end), _span(new_units, step.dest_start, step.dest_end)
        if changes and was[0] - changes[-1][0][1] <= _CHANCE_MATCH_CHARS:
            earlier_was, earlier_now = changes.pop()
            was, now = _across(old, earlier_was, was), _across(new, earlier_now, now)
        changes.append((was, now))
    return changes


def _span(units: list[re.Match[str]], first: int, stop: int) -> Span:
    """For no units, the empty span where they would stand."""
    end = units[stop - 1].end() if stop else 0
    return units[first].start() if first < stop else end, end


def _across(text: str, first: Span, last: Span) -> Span:
    stretch = text[first[0] : last[1]]
    return last[1] - len(stretch.lstrip(" ") or stretch), last[1]
