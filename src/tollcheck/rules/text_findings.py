"""Runs the text rules on a listing, and places each hit at its pointer with its right weight."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tollcheck.listing.parsing import MAX_DEPTH_LEVELS, strings_in
from tollcheck.listing.pointers import Spot, spots_of, without
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing, SideText
from tollcheck.listing.side_text import parse_document
from tollcheck.result import Finding
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import RULES, TEXT_RULE_IDS
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE
from tollcheck.rules.wording import EXFILTRATION
from tollcheck.text import Hit, scan
from tollcheck.text.hit import KEY_FIELD, LOCAL_ACCESS, SUSPICIOUS_WORDING, without_outranked_wording

_MAX_POINTER_CHARS_PER_RULE = 64 * 1024
_MAX_SPANS = 50
# A body, or a 402 written as text, is held to the limit alone, and then set inside the item.
_MAX_LEVELS = 2 * MAX_DEPTH_LEVELS
# The first of these on the way to a place says which side of the call it is on.
_INPUT_STEPS = frozenset(
    ("input", "inputSchema", "input_schema", "parameters", "params", "queryParams", "requestBody", "arguments")
)
_OUTPUT_STEPS = frozenset(("output", "outputSchema", "output_schema", "responses"))
_ABOUT_THE_WHOLE = ("description", "title", "toolName", "tool")
_MAX_STEPS_SEARCHED = 256


def text_findings(listing: Listing) -> list[Finding]:
    findings = _own_findings(listing)
    if listing.document:
        findings += _document_findings(*listing.document)
    if not findings:
        return findings
    if listing.surface == "mcp":
        findings = [_as_on_a_local_tool(one) if one.rule == LOCAL_ACCESS else one for one in findings]
    return without_outranked_wording(findings)


def _as_on_a_local_tool(finding: Finding) -> Finding:
    return replace(finding, severity=finding.severity.stepped_down())


def _own_findings(listing: Listing) -> list[Finding]:
    hits = scan(listing.strings)
    if not hits:
        return []
    item = without(listing.item, [listing.document[0]] if listing.document else [])
    body = without(item, listing.example_pointers)
    if listing.example_pointers:
        body_strings = listing.strings.intersection(strings_in(body, _MAX_LEVELS))
        hits = _weigh_example(hits, listing.strings, body_strings)
    return list(_placed(hits, _spots(hits, item, body)))


@lru_cache(maxsize=4)
def _document_findings(pointer: str, document: SideText) -> list[Finding]:
    parsed = parse_document(document)
    hits, item = scan(parsed.strings), {pointer[1:]: parsed.value}
    return list(_placed(hits, spots_of(item, {hit.text for hit in hits})))


def live_text_findings(live: Listing) -> Iterator[Finding]:
    """A reading may have caught a deploy, so it never leads to Do not connect."""
    for finding in text_findings(live):
        if finding.rule in TEXT_RULE_IDS:
            yield replace(finding, severity=Severity.HIGH) if finding.severity is Severity.CRITICAL else finding


def _weigh_example(hits: list[Hit], strings: set[str], body_strings: set[str]) -> list[Hit]:
    """Judges the output example apart, so that nothing in it can lighten or mask a hit in the rest."""
    if all(hit.text in body_strings for hit in hits):
        return hits
    # A listing that used up the scanner's work limit is flagged for that, and does not get the work twice more.
    if any(hit.rule == UNREAD_CONTENT.id for hit in hits):
        return [hit if hit.text in body_strings else _stepped_down(hit) for hit in hits]
    in_example = without_outranked_wording(scan(strings - body_strings))
    weighed = [*scan(body_strings), *map(_stepped_down, in_example)]
    # An order that takes both parts to spell does not occur only in the example.
    found_apart = {hit.rule for hit in weighed}
    return weighed + [hit for hit in without_outranked_wording(hits) if hit.rule not in found_apart]


def _stepped_down(hit: Hit) -> Hit:
    """What could not be read is never Safe, wherever it stands."""
    return hit if hit.rule == UNREAD_CONTENT.id else replace(hit, severity=hit.severity.stepped_down())


def _spots(hits: list[Hit], item: Any, body: Any) -> dict[str, list[Spot]]:
    """Where each hit's string stands. The example counts only for a string that stands nowhere else."""
    wanted = {hit.text for hit in hits}
    spots = spots_of(body, wanted)
    return spots | spots_of(item, wanted - spots.keys())


def _placed(hits: list[Hit], spots: dict[str, list[Spot]]) -> Iterator[Finding]:
    position = {text: index for index, text in enumerate(spots)}
    findings: Counter[str] = Counter()
    pointer_chars: Counter[str] = Counter()
    for hit in sorted(hits, key=lambda hit: (-hit.severity.deduction, position[hit.text], hit.rule, hit.spans)):
        places = spots[hit.text]
        if hit.rule == KEY_FIELD:
            hit, places = replace(hit, rule=EXFILTRATION.id), list(filter(_is_of_an_input_field, places))
        for place, is_key in places:
            if findings[hit.rule] >= MAX_FINDINGS_PER_RULE or pointer_chars[hit.rule] > _MAX_POINTER_CHARS_PER_RULE:
                break
            evidence = f"in the key: {hit.evidence}" if is_key else hit.evidence
            flaw = Flaw(place.pointer if place else "", evidence, hit.severity)
            findings[hit.rule] += 1
            pointer_chars[hit.rule] += len(flaw.pointer)
            finding = RULES[hit.rule].finding(flaw, () if is_key else hit.spans[:_MAX_SPANS])
            # A named rule's remedy says to remove an order, which the seller may never have given.
            yield replace(finding, remedy=RULES[SUSPICIOUS_WORDING].remedy) if hit.is_inferred else finding


def _is_of_an_input_field(spot: Spot) -> bool:
    """Whether the string there is the name or the description of one."""
    steps: list[str | int] = []
    place = spot.place
    while place and len(steps) < _MAX_STEPS_SEARCHED:
        steps.insert(0, place.step)
        place = place.parent
    for index, step in enumerate(steps):
        below = steps[index + 1 :]
        # Version 1 keeps its input under `outputSchema`.
        if step in _OUTPUT_STEPS and below[:1] != ["input"]:
            return False
        if step in _INPUT_STEPS:
            return bool(below) and (spot.is_key or len(below) > 1 or below[0] not in _ABOUT_THE_WHOLE)
    return False
