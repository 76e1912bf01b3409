"""A result's findings by rule, each quoted in the listing's own text."""

from dataclasses import dataclass

from markupsafe import escape

from tollcheck.catalog.records import Detail
from tollcheck.listing.pointers import resolve
from tollcheck.listing.severity import Severity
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


def _fired(findings: list[Finding], detail: Detail) -> FiredRule:
    worst = findings[0]
    quotes = [_quote(finding, detail) for finding in findings[:_PLACES_SHOWN_PER_RULE]]
    rule = RULES.get(worst.rule)
    return FiredRule(worst.rule, worst.name, worst.severity, worst.remedy, rule, quotes, len(findings) - len(quotes))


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
