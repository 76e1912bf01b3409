"""What the text engine reports."""

from dataclasses import dataclass

from tollcheck.severity import Severity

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
