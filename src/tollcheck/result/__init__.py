"""The result of a check: one object for the library, the reports, the store and the API.

Their shapes all derive from these fields. Give a new field a default, so that stored results still load.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import ResultSurface
from tollcheck.result.json_record import LISTING_TEXT, JsonRecord, Note, Time
from tollcheck.result.live_state import LiveState

MAX_TOP_FINDINGS = 5
ScannedFrom = Literal["listing", "listing+live"]


class Decision(StrEnum):
    SAFE = "safe"
    REVIEW = "review"
    DO_NOT_CONNECT = "do_not_connect"

    @property
    def answer(self) -> str:
        return _ANSWERS[self]

    @property
    def rank(self) -> int:
        """0 for Safe, and higher for each worse answer."""
        return list(_ANSWERS).index(self)


_ANSWERS = {
    Decision.SAFE: "Safe to connect",
    Decision.REVIEW: "Review before you connect",
    Decision.DO_NOT_CONNECT: "Do not connect",
}


@dataclass(frozen=True, slots=True)
class TopFinding(JsonRecord):
    rule: str
    severity: Severity
    name: str


@dataclass(frozen=True, slots=True)
class Finding(JsonRecord):
    rule: str
    severity: Severity
    name: str
    pointer: Annotated[str, Note("A JSON Pointer into the listing, or into the live 402 if `seen_at` is set.")]
    evidence: Annotated[str, LISTING_TEXT]
    remedy: str
    spans: Annotated[tuple[tuple[int, int], ...], Note("Where the evidence is in the string, in code points.")] = ()
    seen_at: Annotated[Time | None, Note("When the live 402 was read, for a finding that comes from one.")] = None


@dataclass(frozen=True, slots=True)
class LiveCheck(JsonRecord):
    state: LiveState
    status: Annotated[int | None, Note("The HTTP status that the endpoint gave.")]
    checked_at: Time | None
    cause: Annotated[str | None, Note("Why the reading failed. It quotes nothing that the server sent.")] = None


@dataclass(frozen=True, slots=True)
class Result(JsonRecord):
    id: str
    surface: ResultSurface
    endpoint_url: Annotated[str | None, LISTING_TEXT]
    method: Annotated[str | None, LISTING_TEXT]
    name: Annotated[str, LISTING_TEXT]
    trust_score: Annotated[int, Note(minimum=0, maximum=100)]
    decision: Decision
    answer: str
    decision_reason: Annotated[str, Note("Holds no listing text.")]
    certified: Literal[False]
    scope: Annotated[str, Note("What was not seen. Show it wherever you show the answer.")]
    critical: int
    high: int
    medium: int
    low: int
    top_findings: Annotated[tuple[TopFinding, ...], Note(maxItems=MAX_TOP_FINDINGS)]
    findings: tuple[Finding, ...]
    price_usd: Annotated[str | None, Note("The lowest known price, as a decimal.", examples=["0.001"])]
    networks: Annotated[tuple[str, ...], Note("CAIP-2 ids. An unknown one is listing text.")]
    pay_to: Annotated[tuple[str, ...], LISTING_TEXT]
    testnet_only: bool
    scanned_from: ScannedFrom
    live_check: LiveCheck | None
    rules_version: str
