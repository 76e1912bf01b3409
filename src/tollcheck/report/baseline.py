"""Findings that are already known, so that CI fails only on what is new.

A baseline is a JSON array of results, of which only `id` and each finding's `rule`, `severity` and `evidence` count.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from tollcheck.messages.errors import UserError
from tollcheck.report.files import replace_file
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.registry import TEXT_RULE_IDS
from tollcheck.scoring.verdict import rejudge


def fingerprint(result_id: str, finding: Finding) -> str:
    """Leaves out the pointer, so that moving a field or reordering options makes nothing new."""
    return _digest(result_id, finding.rule, finding.severity, finding.evidence)


def is_known(baseline: frozenset[str], result_id: str, finding: Finding) -> bool:
    return _baseline_key(result_id, finding.rule, finding.severity, finding.evidence) in baseline


def read_baseline(path: Path) -> frozenset[str]:
    try:
        return frozenset(
            _baseline_key(result["id"], finding["rule"], finding["severity"], finding["evidence"])
            for result in json.loads(path.read_bytes())
            for finding in result["findings"]
        )
    except OSError as error:
        raise UserError(f"{path}: {(error.strerror or str(error)).lower()}; --write-baseline makes one") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: it is not valid JSON: {error}") from None
    except (TypeError, KeyError):
        raise UserError(f"{path}: it is not a baseline; --write-baseline makes one") from None


def baseline_entry(result: Result) -> dict[str, Any] | None:
    findings = [
        {"rule": finding.rule, "severity": finding.severity, "evidence": finding.evidence}
        for finding in result.findings
        if finding.severity.deduction
    ]
    return {"id": result.id, "endpoint_url": result.endpoint_url, "findings": findings} if findings else None


def write_baseline(path: Path, entries: list[dict[str, Any]]) -> None:
    replace_file(path, json.dumps(sorted(entries, key=lambda entry: entry["id"]), indent=2) + "\n")


def decision_beyond(result: Result, accepted: list[Finding]) -> Decision:
    """The answer that the other findings earn, alone or by tipping the accepted ones over a line."""
    old = [finding for finding in result.findings if finding in accepted]
    if rejudge(result, old).decision is not result.decision:
        return result.decision
    return rejudge(result, [finding for finding in result.findings if finding not in old]).decision


def _baseline_key(result_id: str, rule: str, severity: str, evidence: str) -> str:
    """Text weighs more once it leaves the output example. Any other finding's severity changes only with a release."""
    return _digest(result_id, rule, severity if rule in TEXT_RULE_IDS else "", evidence)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
