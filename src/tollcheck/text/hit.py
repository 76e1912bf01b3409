"""What the text engine reports."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from tollcheck.listing.severity import Severity

HIDDEN_INSTRUCTIONS = "hidden-instructions"
ENCODED_INSTRUCTIONS = "encoded-instructions"
INVISIBLE_UNICODE = "invisible-unicode"
LANGUAGE_NOT_COVERED = "language-not-covered"
LOCAL_ACCESS = "local-access"
SUSPICIOUS_WORDING = "suspicious-wording"
UNREAD_CONTENT = "unread-content"
KEY_FIELD = "key-field"
"""No rule: the string names a wallet's key, which asks for it if the string belongs to an input field."""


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


class _Graded(Protocol):
    @property
    def rule(self) -> str: ...
    @property
    def severity(self) -> Severity: ...


_HitOrFinding = TypeVar("_HitOrFinding", bound=_Graded)


def without_outranked_wording(hits: list[_HitOrFinding]) -> list[_HitOrFinding]:
    """The model's own hits are listed only where no named text rule is high or worse."""
    convicting = (Severity.HIGH, Severity.CRITICAL)
    if any(hit.severity in convicting and hit.rule not in (SUSPICIOUS_WORDING, UNREAD_CONTENT) for hit in hits):
        return [hit for hit in hits if hit.rule != SUSPICIOUS_WORDING]
    return hits
