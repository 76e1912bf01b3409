"""A result's findings by rule, each quoted in the listing's own text."""

from dataclasses import dataclass

from markupsafe import escape

from tollcheck.catalog.records import Detail
from tollcheck.listing.pointers import resolve
from tollcheck.listing.shapes import Listing
from tollcheck.result import Finding
from tollcheck.rules.registry import RULES
from tollcheck.rules.rule import Rule
from tollcheck.web.pages.listing_text.marking import Passage, merged, passages

_PLACES_SHOWN_PER_RULE = 5
_MARKS_SHOWN_PER_TEXT = 10


@dataclass(frozen=True, slots=True)
class Quote:
    """One place where a rule fired."""

    finding: Finding
    text: str
    """The string that the finding points at. Empty where there are no words to mark."""
    passages: list[Passage]

    @property
    def adds_evidence(self) -> bool:
        """Whether the finding's evidence says more than the passages show, as a decoded text does."""
        shown = "".join(escape(piece.text) for passage in self.passages for piece in passage.pieces)
        return not self.passages or escape(self.finding.evidence.strip("… ")) not in shown


def fired_rules(detail: Detail) -> list[tuple[Rule | None, list[Quote], int]]:
    """Worst first: each rule, unless this version lacks it, its first few places, and how many are left out."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in detail.result.findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    return [
        (
            RULES.get(rule),
            [_quote(one, detail) for one in found[:_PLACES_SHOWN_PER_RULE]],
            len(found[_PLACES_SHOWN_PER_RULE:]),
        )
        for rule, found in by_rule.items()
    ]


def _quote(finding: Finding, detail: Detail) -> Quote:
    listing = detail.live_402 if finding.seen_at else detail.listing
    text = _text_at(listing, finding.pointer) if listing and finding.spans else ""
    return Quote(finding, text, passages(text, merged(finding.spans, len(text))[:_MARKS_SHOWN_PER_TEXT]))


def _text_at(listing: Listing, pointer: str) -> str:
    try:
        value = resolve(listing.item, pointer)
    except LookupError:
        return ""
    return value if isinstance(value, str) else ""
