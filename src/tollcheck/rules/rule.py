"""What a rule is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from tollcheck.escaping import visible
from tollcheck.listing.shapes import Flaw, Listing, Terms
from tollcheck.result import Finding
from tollcheck.severity import Severity

# A rule deducts once however often it fires, so these bound a result's size without touching its score.
MAX_FINDINGS_PER_RULE = 100
MAX_EVIDENCE_CHARS = 400


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    id: str
    name: str
    phrase: str
    """Completes the sentence "The listing contains …"."""
    severity: Severity
    severity_note: str = ""
    fires_on: str
    risk: str
    remedy: str
    example: dict[str, Any] | str = field(default_factory=dict)
    """Values, by pointer, that make a clean listing trip the rule. Prose, where it takes more than a listing."""
    find: Callable[[Listing], Iterable[Flaw]] | None = None
    find_in_terms: Callable[[Terms], Iterable[Flaw]] | None = None
    """In place of `find`, for a rule on the payment options alone. It runs once for listings that share them."""

    def finding(self, flaw: Flaw, severity: Severity | None = None, spans: tuple[tuple[int, int], ...] = ()) -> Finding:
        evidence = visible(flaw.detail, MAX_EVIDENCE_CHARS)
        return Finding(self.id, severity or self.severity, self.name, flaw.pointer, evidence, self.remedy, spans)

    def findings_in(self, listing: Listing) -> Iterable[Finding]:
        return self.findings(self.find(listing)) if self.find else self.findings_in_terms(listing.terms)

    def findings_in_terms(self, terms: Terms) -> Iterable[Finding]:
        return self.findings(self.find_in_terms(terms)) if self.find_in_terms else ()

    def findings(self, flaws: Iterable[Flaw]) -> Iterable[Finding]:
        return map(self.finding, islice(flaws, MAX_FINDINGS_PER_RULE)) if flaws else ()
