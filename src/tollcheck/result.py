"""The result of a check: one object for the library, the JSON formats, the store and the API."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tollcheck.listing.shapes import Surface
from tollcheck.severity import Severity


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
        return list(Decision).index(self)


_ANSWERS = {
    Decision.SAFE: "Safe to connect",
    Decision.REVIEW: "Review before you connect",
    Decision.DO_NOT_CONNECT: "Do not connect",
}


@dataclass(frozen=True, slots=True)
class TopFinding:
    rule: str
    severity: Severity
    name: str

    def to_dict(self) -> dict[str, Any]:
        return {"rule": self.rule, "severity": str(self.severity), "name": self.name}


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    name: str
    pointer: str
    evidence: str
    remedy: str
    spans: tuple[tuple[int, int], ...] = ()
    """Where the convicting words are in the string at `pointer`, counted in code points."""
    seen_at: str | None = None
    """Set on a finding from a live 402: when it was read. `pointer` then leads into that 402."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "severity": str(self.severity),
            "name": self.name,
            "pointer": self.pointer,
            "evidence": self.evidence,
            "remedy": self.remedy,
            "spans": [list(span) for span in self.spans],
            "seen_at": self.seen_at,
        }


@dataclass(frozen=True, slots=True)
class LiveCheck:
    state: str
    status: int | None
    checked_at: str | None

    def to_dict(self) -> dict[str, Any]:
        return {"state": str(self.state), "status": self.status, "checked_at": self.checked_at}


@dataclass(frozen=True, slots=True)
class Result:
    id: str
    surface: Surface
    endpoint_url: str | None
    method: str | None
    name: str
    trust_score: int
    decision: Decision
    answer: str
    decision_reason: str
    certified: bool
    scope: str
    critical: int
    high: int
    medium: int
    low: int
    top_findings: tuple[TopFinding, ...]
    findings: tuple[Finding, ...]
    price_usd: str | None
    networks: tuple[str, ...]
    pay_to: tuple[str, ...]
    testnet_only: bool
    scanned_from: str
    live_check: LiveCheck | None
    rules_version: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "surface": self.surface,
            "endpoint_url": self.endpoint_url,
            "method": self.method,
            "name": self.name,
            "trust_score": self.trust_score,
            "decision": str(self.decision),
            "answer": self.answer,
            "decision_reason": self.decision_reason,
            "certified": self.certified,
            "scope": self.scope,
            "critical": self.critical,
            "high": self.high,
            "medium": self.medium,
            "low": self.low,
            "top_findings": [finding.to_dict() for finding in self.top_findings],
            "findings": [finding.to_dict() for finding in self.findings],
            "price_usd": self.price_usd,
            "networks": list(self.networks),
            "pay_to": list(self.pay_to),
            "testnet_only": self.testnet_only,
            "scanned_from": self.scanned_from,
            "live_check": self.live_check.to_dict() if self.live_check else None,
            "rules_version": self.rules_version,
        }


def finding_from_dict(fields: dict[str, Any]) -> Finding:
    spans = tuple((start, end) for start, end in fields["spans"])
    return Finding(**{**fields, "severity": Severity(fields["severity"]), "spans": spans})


def result_from_dict(fields: dict[str, Any]) -> Result:
    """The inverse of `Result.to_dict`."""
    top = tuple(TopFinding(top["rule"], Severity(top["severity"]), top["name"]) for top in fields["top_findings"])
    typed: dict[str, Any] = {
        "decision": Decision(fields["decision"]),
        "top_findings": top,
        "findings": tuple(map(finding_from_dict, fields["findings"])),
        "networks": tuple(fields["networks"]),
        "pay_to": tuple(fields["pay_to"]),
        "live_check": fields["live_check"] and LiveCheck(**fields["live_check"]),
    }
    return Result(**{**fields, **typed})
