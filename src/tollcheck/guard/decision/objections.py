"""The reasons for which a payment is refused, and the decision that they add up to."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.result import Finding, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.scoring.verdict import judge


class Code(StrEnum):
    """Where there are several objections, the first in this order gives the code."""

    PAUSED = "paused"
    SECRET_IN_REQUEST = "secret_in_request"
    SIGNED_MISMATCH = "signed_mismatch"
    ERROR = "error"
    DO_NOT_CONNECT = "do_not_connect"
    UNKNOWN_OPTION = "unknown_option"
    BAD_OPTION = "bad_option"
    HOST_NOT_ALLOWED = "host_not_allowed"
    NETWORK_NOT_ALLOWED = "network_not_allowed"
    NOT_LISTED = "not_listed"
    TOKEN_APPROVAL = "token_approval"
    UNPRICED = "unpriced"
    OVER_CAP = "over_cap"
    OVER_BUDGET = "over_budget"
    UNDELIVERED = "undelivered"
    REVIEW = "review"
    MAYBE_PAID = "maybe_paid"
    NEEDS_APPROVAL = "needs_approval"
    APPROVED = "approved"
    SAFE = "safe"


PAYING_CODES = (Code.SAFE, Code.APPROVED)
APPROVABLE_CODES = (Code.REVIEW, Code.MAYBE_PAID, Code.NEEDS_APPROVAL)


class Objection(NamedTuple):
    code: Code
    reason: str
    """Holds no seller's text. It ends with the setting that would lift it, where that takes a setting."""
    detail: str = ""
    """The old and the new value, for the person who is asked to approve."""
    finding: Finding | None = None
    remedy: str = ""
    """A sentence that ends with the command that would lift it."""


@dataclass(frozen=True, slots=True)
class PaymentDecision:
    code: Code
    cause: str
    result: Result
    """Its price, networks and recipients are those of the selected option."""
    observed: bool = False
    """`code` is a refusal's, and `mode="observe"` pays all the same."""
    id: int | None = None
    """Of its row in the ledger."""
    concerns: frozenset[str] = frozenset()
    details: tuple[str, ...] = ()
    approval_id: int | None = None
    """Of the approved refusal that this payment uses up."""
    remedy: str = ""
    """What a person can do, where that depends on the ledger."""

    @property
    def reason(self) -> str:
        """Quotes nothing of the 402 or the listing, so it is fit for a log and for a model."""
        return f"{self.cause} {self.remedy}".rstrip()

    @property
    def pay(self) -> bool:
        return self.observed or self.code in PAYING_CODES

    @property
    def is_approvable(self) -> bool:
        return not self.pay and self.code in APPROVABLE_CODES

    def __bool__(self) -> bool:
        return self.pay

    def to_dict(self) -> dict[str, object]:
        return {"pay": self.pay, "code": self.code.value, "reason": self.reason, "result": self.result.to_dict()}


def unjudged(reason: str, code: Code = Code.ERROR) -> PaymentDecision:
    return PaymentDecision(code, reason, _unread_result())


@cache
def _unread_result() -> Result:
    """What could not be judged is never Safe."""
    nothing = read_listing(RawItem("", problem="the guard could not judge this 402"))
    return judge(nothing, UNREAD_CONTENT.findings(nothing))
