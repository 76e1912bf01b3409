"""The guard's decision on one payment."""

from dataclasses import dataclass
from enum import StrEnum

from tollcheck.result import Result


class CannotDecide(Exception):
    """The guard lacks something that it needs. The message says what, and holds no listing text."""


class Code(StrEnum):
    SAFE = "safe"
    APPROVED = "approved"
    REVIEW = "review"
    DO_NOT_CONNECT = "do_not_connect"
    BAD_OPTION = "bad_option"
    UNKNOWN_OPTION = "unknown_option"
    NOT_LISTED = "not_listed"
    UNPRICED = "unpriced"
    OVER_CAP = "over_cap"
    OVER_BUDGET = "over_budget"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Ruling:
    code: Code
    reason: str
    """Quotes nothing of the 402 or the listing, so it is fit for a log and for a model."""
    result: Result
    """Its price, networks and recipients are those of the selected option."""

    @property
    def pay(self) -> bool:
        return self.code in (Code.SAFE, Code.APPROVED)
