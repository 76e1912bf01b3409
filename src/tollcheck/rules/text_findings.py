"""Runs the text engine on a listing, and places each hit at its pointer with its right weight."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tollcheck.listing.model import Flaw, Listing
from tollcheck.listing.pointers import Place, walk
from tollcheck.result import Finding
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import RULES
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE
from tollcheck.rules.wording import SUSPICIOUS_WORDING
from tollcheck.severity import Severity
from tollcheck.text import Hit, scan

_MAX_POINTER_CHARS_PER_RULE = 64 * 1024
_MAX_SPANS = 50
_DEEPEST_EXAMPLE_LEVEL = len(["accepts", 0, "extensions", "bazaar", "info", "output", "example"])


class _Spot(NamedTuple):
    place: Place | None
    is_key: bool


_Spots = dict[str, list[_Spot]]


def text_findings(listing: Listing) -> list[Finding]:
    hits = scan(listing.strings)
    if not hits:
        return []
    body, example = _spots_by_string(listing)
    if example:
        hits = _weigh_example(hits, body, example, listing.strings)
    if any(_is_serious(hit) and hit.rule not in (SUSPICIOUS_WORDING.id, UNREAD_CONTENT.id) for hit in hits):
        hits = [hit for hit in hits if hit.rule != SUSPICIOUS_WORDING.id]
    return list(_placed(hits, body | example))


def _spots_by_string(listing: Listing) -> tuple[_Spots, _Spots]:
    """Where each string stands: those outside the output example, and those that stand only inside it."""
    body: _Spots = {listing.item: [_Spot(None, False)]} if isinstance(listing.item, str) else {}
    example: _Spots = {}
    roots = {tuple(pointer.split("/")[1:]) for pointer in listing.example_pointers}
    inside: set[int] = set()
    kept_alive = []
    for place, value in walk(listing.item):
        key_in_example = id(place.parent) in inside
        in_example = key_in_example or (place.step == "example" and _short_path(place) in roots)
        if in_example and isinstance(value, dict | list):
            inside.add(id(place))
            kept_alive.append(place)
        if isinstance(place.step, str):
            (example if key_in_example else body).setdefault(place.step, []).append(_Spot(place, True))
        if isinstance(value, str):
            (example if in_example else body).setdefault(value, []).append(_Spot(place, False))
    return body, {text: spots for text, spots in example.items() if text not in body}


def _short_path(place: Place | None) -> tuple[str, ...]:
    steps: list[str] = []
    while place and len(steps) <= _DEEPEST_EXAMPLE_LEVEL:
        steps.insert(0, str(place.step))
        place = place.parent
    return tuple(steps)


def _weigh_example(hits: list[Hit], body: _Spots, example: _Spots, readable: set[str]) -> list[Hit]:
    """Judges the example apart, so that nothing in it can lighten or mask a hit in the rest."""
    weighed = scan(readable & body.keys())
    for hit in scan(readable & example.keys()):
        # What could not be read is never Safe, wherever it stands.
        weighed.append(hit if hit.rule == UNREAD_CONTENT.id else replace(hit, severity=hit.severity.stepped_down()))
    # An order that takes both parts to spell does not occur only in the example.
    found_apart = {hit.rule for hit in weighed}
    return weighed + [hit for hit in hits if hit.rule not in found_apart]


def _is_serious(hit: Hit) -> bool:
    return hit.severity.deduction >= Severity.HIGH.deduction


def _placed(hits: list[Hit], spots: _Spots) -> Iterator[Finding]:
    position = {text: index for index, text in enumerate(spots)}
    findings: Counter[str] = Counter()
    pointer_chars: Counter[str] = Counter()
    for hit in sorted(hits, key=lambda hit: (-hit.severity.deduction, position[hit.text], hit.rule, hit.spans)):
        for place, is_key in spots[hit.text]:
            if findings[hit.rule] >= MAX_FINDINGS_PER_RULE or pointer_chars[hit.rule] > _MAX_POINTER_CHARS_PER_RULE:
                break
            flaw = Flaw(place.pointer if place else "", f"in the key: {hit.evidence}" if is_key else hit.evidence)
            findings[hit.rule] += 1
            pointer_chars[hit.rule] += len(flaw.pointer)
            yield RULES[hit.rule].finding(flaw, hit.severity, () if is_key else hit.spans[:_MAX_SPANS])
