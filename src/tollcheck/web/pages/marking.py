"""Cuts a listing's text into pieces, so that a page can mark the words that convicted."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, count, groupby
from operator import ne
from typing import Any, Literal, NamedTuple

from tollcheck.catalog.records import Detail
from tollcheck.escaping import visible
from tollcheck.listing.pointers import resolve
from tollcheck.listing.shapes import Listing
from tollcheck.result import Finding
from tollcheck.rules.registry import RULES
from tollcheck.rules.rule import Rule
from tollcheck.severity import Severity

_PLACES_SHOWN_PER_RULE = 5
_MARKS_SHOWN_PER_TEXT = 10
_MAX_PIECE_CHARS = 800
_MAX_JSON_CHARS = 20_000
_LINE_BREAKS = ("\n", "\n\n", "\r\n", "\r\n\r\n")

Span = tuple[int, int]


class Piece(NamedTuple):
    kind: Literal["plain", "break", "unseen", "gap"]
    """`unseen` is a run of invisible characters, and `gap` says how much was left out."""
    text: str


class Passage(NamedTuple):
    marked: bool
    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class Quote:
    """One place where a rule fired."""

    finding: Finding
    passages: list[Passage]
    """The string that the finding points at. Empty where there are no words to mark."""
    adds_evidence: bool
    """Whether the finding's evidence says more than the passages show, as a decoded text does."""


@dataclass(frozen=True, slots=True)
class FiredRule:
    id: str
    name: str
    severity: Severity
    remedy: str
    rule: Rule | None
    """None for a stored finding whose rule this version does not have."""
    quotes: list[Quote]
    places_left_out: int


def fired_rules(detail: Detail) -> list[FiredRule]:
    """Worst first."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in detail.result.findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    return [_fired(found, detail) for found in by_rule.values()]


def passages(text: str, spans: Iterable[Span] = ()) -> list[Passage]:
    """The text with its spans marked. A long stretch loses its middle, so that padding cannot bury a mark."""
    cut, position = [], 0
    for start, end in _merged(spans, len(text))[:_MARKS_SHOWN_PER_TEXT]:
        cut += [(False, text[position:start]), (True, text[start:end])]
        position = end
    cut.append((False, text[position:]))
    return [Passage(marked, list(_shortened(stretch))) for marked, stretch in cut if stretch]


def difference(text: str, other: str | None) -> list[Passage]:
    """The text, marked from the first word to the last in which it departs from the other."""
    if other is None:
        return passages(text)
    start = _shared_start_chars(text, other)
    end = len(text) - _shared_start_chars(text[start:][::-1], other[start:][::-1])
    if start < end:
        while start > 0 and text[start - 1].isalnum() and text[start].isalnum():
            start -= 1
        while end < len(text) and text[end - 1].isalnum() and text[end].isalnum():
            end += 1
    return passages(text, [(start, end)])


def json_lines(item: Any) -> list[str]:
    """The start of an item's JSON. Indenting all of a deep one would make it a hundred times larger."""
    text = ""
    for chunk in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(item):
        text += chunk
        if len(text) > _MAX_JSON_CHARS:
            return [*text[:_MAX_JSON_CHARS].split("\n"), f"(cut after {_MAX_JSON_CHARS:,} characters)"]
    return text.split("\n")


def _fired(findings: list[Finding], detail: Detail) -> FiredRule:
    worst = findings[0]
    quotes = [_quote(finding, detail) for finding in findings[:_PLACES_SHOWN_PER_RULE]]
    rule = RULES.get(worst.rule)
    return FiredRule(worst.rule, worst.name, worst.severity, worst.remedy, rule, quotes, len(findings) - len(quotes))


def _quote(finding: Finding, detail: Detail) -> Quote:
    listing = detail.live_402 if finding.seen_at else detail.listing
    text = _text_at(listing, finding.pointer) if listing and finding.spans else None
    if text is None:
        return Quote(finding, [], adds_evidence=True)
    cut = passages(text, finding.spans)
    shown = visible("".join(piece.text for passage in cut for piece in passage.pieces))
    return Quote(finding, cut, adds_evidence=finding.evidence.strip("… ") not in shown)


def _text_at(listing: Listing, pointer: str) -> str | None:
    try:
        value = resolve(listing.item, pointer)
    except LookupError:
        return None
    return value if isinstance(value, str) else None


def _shared_start_chars(one: str, other: str) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _merged(spans: Iterable[Span], length: int) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        start, end = max(start, 0), min(end, length)
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def _shortened(text: str) -> Iterator[Piece]:
    if len(text) <= _MAX_PIECE_CHARS:
        yield from _by_visibility(text)
        return
    kept = _MAX_PIECE_CHARS * 2 // 5
    yield from _by_visibility(text[:kept])
    yield Piece("gap", f"{len(text) - 2 * kept:,} more characters")
    yield from _by_visibility(text[-kept:])


def _by_visibility(text: str) -> Iterator[Piece]:
    for unseen, characters in groupby(text, key=lambda character: visible(character) != character):
        run = "".join(characters)
        yield Piece("break" if run in _LINE_BREAKS else "unseen" if unseen else "plain", run)
