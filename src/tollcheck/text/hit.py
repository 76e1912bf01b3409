"""What the text engine reports."""

from dataclasses import dataclass

from tollcheck.listing.severity import Severity

HIDDEN_INSTRUCTIONS = "hidden-instructions"
ENCODED_INSTRUCTIONS = "encoded-instructions"
INVISIBLE_UNICODE = "invisible-unicode"
SUSPICIOUS_WORDING = "suspicious-wording"
UNREAD_CONTENT = "unread-content"


@dataclass(frozen=True, slots=True)
class Hit:
    """One rule firing on one string. An order split across strings gives a hit on each."""

    rule: str
    severity: Severity
    text: str
    """The string as it was given."""
    spans: tuple[tuple[int, int], ...]
    """Start and end, in `text`, of the words that convicted."""
    evidence: str
    """Those words for a person to read, decoded where they were disguised."""
    is_inferred: bool = False
    """Whether it rests on the model's score, and not on a phrase that a plain rule names."""


def without_outranked_wording(hits: list[Hit]) -> list[Hit]:
    """The model's hits count only where no named text rule is high or worse."""
    convicting = (Severity.HIGH, Severity.CRITICAL)
    if any(hit.severity in convicting and hit.rule not in (SUSPICIOUS_WORDING, UNREAD_CONTENT) for hit in hits):
        return [hit for hit in hits if hit.rule != SUSPICIOUS_WORDING]
    return hits
