"""SARIF 2.1.0, for code-scanning tools: one SARIF result for each finding, at its line."""

import json
import os
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from tollcheck import __version__
from tollcheck.escaping import visible
from tollcheck.listing.shapes import RawItem
from tollcheck.report.base import Report
from tollcheck.report.baseline import fingerprint
from tollcheck.report.line_finder import LineFinder
from tollcheck.result import Finding, Result
from tollcheck.rules.registry import RULES
from tollcheck.rules.rule import Rule
from tollcheck.scoring.verdict import SCOPES
from tollcheck.severity import Severity
from tollcheck.sources.source import STANDARD_INPUT, is_url

_LEVELS = {Severity.CRITICAL: "error", Severity.HIGH: "error", Severity.MEDIUM: "warning"}
_SECURITY_SEVERITIES = {Severity.CRITICAL: "9.5", Severity.HIGH: "8.0", Severity.MEDIUM: "5.0", Severity.LOW: "2.0"}
# SARIF messages give meaning to brackets (links) and braces (placeholders).
_MESSAGE_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_MAX_LABEL_CHARS = 200


class SarifReport(Report[list[str]]):
    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        driver = {"name": "Tollcheck", "version": __version__, "rules": [_describe(rule) for rule in RULES.values()]}
        log = {
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "properties": {"scope": SCOPES["x402"]}, "results": []}],
        }
        # The results are streamed into the place of that last, empty array.
        opening, _, self._closing = json.dumps(log).rpartition("[]")
        out.write(opening + "[")
        self._separator = "\n"

    @staticmethod
    def render(result: Result, origin: RawItem | None = None) -> list[str]:
        if not result.findings:
            return []
        origin = origin or RawItem("")
        lines, uri = LineFinder(origin), _uri(origin.source)
        return [json.dumps(_sarif_result(result, f, uri, lines.line_of(f.pointer))) for f in result.findings]

    def add(self, entry: list[str]) -> None:
        for sarif_result in entry:
            self.out.write(self._separator + sarif_result)
            self._separator = ",\n"

    def close(self) -> None:
        self.out.write(f"\n]{self._closing}\n")
        super().close()


def _describe(rule: Rule) -> dict[str, Any]:
    rating = _SECURITY_SEVERITIES.get(rule.severity)
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.name},
        "fullDescription": {"text": f"{rule.fires_on} {rule.risk}"},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": _LEVELS.get(rule.severity, "note")},
        "properties": {"tags": ["security"], "security-severity": rating} if rating else {},
    }


def _sarif_result(result: Result, finding: Finding, uri: str, line: int) -> dict[str, Any]:
    name = visible(result.name, _MAX_LABEL_CHARS)
    message = f"{finding.name} in {name}: {finding.evidence}. Fix: {finding.remedy} Answer: {result.answer}."
    return {
        "ruleId": finding.rule,
        "level": _LEVELS.get(finding.severity, "note"),
        "message": {"text": message.translate(_MESSAGE_ESCAPES)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}],
        "partialFingerprints": {"tollcheck/v1": fingerprint(result.id, finding)},
        "properties": {
            "id": result.id,
            "decision": result.decision,
            "severity": finding.severity,
            "pointer": visible(finding.pointer),
            "scope": result.scope,
        },
    }


def _uri(source: str) -> str:
    if is_url(source):
        return quote(os.fsencode(source), safe=":/?&=%[]")
    if source == STANDARD_INPUT:
        return "stdin"
    path = Path(source)
    if path.is_absolute():
        if not path.is_relative_to(Path.cwd()):
            return path.as_uri()
        path = path.relative_to(Path.cwd())
    return quote(os.fsencode(path.as_posix()))
