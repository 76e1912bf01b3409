"""Judges all the strings of one listing, within one budget, reading a string that it has met before only once."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import re2

from tollcheck.listing.severity import Severity
from tollcheck.text.datafiles import word_list
from tollcheck.text.detect import joins
from tollcheck.text.hit import UNREAD_CONTENT, Hit
from tollcheck.text.matching import re2_options
from tollcheck.text.memo import Memo
from tollcheck.text.one_string import StringScan, read
from tollcheck.text.work_limit import WorkLimit

MAX_STEPS = 900_000
# A listing within this size is ordinary. Each of its strings has its own budget, so the outcome can be cached.
_MAX_ORDINARY_CHARS = 30_000
_ORDINARY_STEPS_A_CHAR = 25
_ORDINARY_STEPS_A_STRING = 500
# Most strings that are new are amounts, times and addresses.
_INERT = re.compile(r"[\d.:TZ+-]{1,23}|[\d-]{10}T[\d.:Z+]+|0x[\da-fA-F]{40}", re.ASCII)
_EXCERPT_BYTES = 300
_MAX_EXCERPTS = 2_000


def scan(texts: Set[str]) -> list[Hit]:
    """Judge all the strings of one listing together. Their order plays no part."""
    is_ordinary = sum(map(len, texts)) <= _MAX_ORDINARY_CHARS
    found = list(filter(None, map(_scan_of, texts))) if is_ordinary else [_TOO_MUCH_WORK]
    if not found:
        return []
    if _TOO_MUCH_WORK in found:
        found = list(_read_together(texts))
    hits = {hit for each in found for hit in each.hits}
    if halves := {each.text: each.rank_as_half for each in found if each.rank_as_half is not None}:
        hits.update(joins.find(texts, halves))
    return sorted(hits, key=_place_in_order)


def _place_in_order(hit: Hit) -> tuple[object, ...]:
    """Every field counts, or the order of a set would show through."""
    return -hit.severity.deduction, hit.rule, hit.text, hit.spans, hit.evidence, hit.is_inferred


_TOO_MUCH_WORK = StringScan("", [], None)


def _read_alone(text: str) -> StringScan | None:
    if _INERT.fullmatch(text):
        return None
    budget = WorkLimit(_ORDINARY_STEPS_A_STRING + _ORDINARY_STEPS_A_CHAR * len(text))
    found = read(text, budget)
    return _TOO_MUCH_WORK if budget.is_overdrawn else found


_scan_of = Memo(_read_alone, max_entries=25_000, max_key_chars=2_000).__getitem__


def _read_together(texts: Set[str]) -> Iterator[StringScan]:
    """Shortest first, so that the budget runs out on the padding, and not on what it was meant to hide."""
    budget, ordered = WorkLimit(MAX_STEPS), sorted(sorted(texts), key=len)
    for index, text in enumerate(ordered):
        yield from filter(None, [read(text, budget)])
        if budget.is_overdrawn:
            unread = Hit(UNREAD_CONTENT, Severity.HIGH, text, (), "more text than the scanner's work limit covers")
            yield StringScan(text, [unread], None)
            yield from _read_excerpts(ordered[index:])
            return


def _read_excerpts(texts: list[str]) -> Iterator[StringScan]:
    """Padding must not soften an answer, so the likeliest places in what is left get a budget of their own."""
    budget = WorkLimit(MAX_STEPS // 3)
    for excerpt, text in dict(islice(_excerpts(texts), _MAX_EXCERPTS)).items():
        if found := read(excerpt, budget):
            yield StringScan(text, [replace(hit, text=text, spans=()) for hit in found.hits], None)


def _excerpts(texts: list[str]) -> Iterator[tuple[str, str]]:
    """Both ends of the longest strings, and then the words around each of the worst signs."""
    for text in texts[-20:]:
        yield from ((text[: 2 * _EXCERPT_BYTES], text), (text[-2 * _EXCERPT_BYTES :], text))
    for text in texts:
        data, position = text.encode(errors="replace"), 0
        while sign := _worst_signs().search(data, position):
            position = sign.end() + _EXCERPT_BYTES // 2
            around = data[max(sign.start() - _EXCERPT_BYTES, 0) : sign.end() + _EXCERPT_BYTES]
            yield around.decode(errors="ignore"), text


@cache
def _worst_signs() -> Any:
    return re2.compile(f"(?i){'|'.join(sorted(word_list('worst_signs')))}".encode(), re2_options())
