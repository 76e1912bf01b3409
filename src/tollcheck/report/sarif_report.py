"""SARIF 2.1.0, for code-scanning tools: one SARIF result for each finding, at its line."""

import heapq
import json
import os
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from urllib.parse import quote

from tollcheck import __version__
from tollcheck.listing.identity import key_of
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import path_of, site_of
from tollcheck.messages.escaping import visible
from tollcheck.report.base import Report
from tollcheck.report.line_finder import LineFinder
from tollcheck.result import Finding, Result
from tollcheck.rules.registry import RULES
from tollcheck.rules.rule import Rule
from tollcheck.scoring.verdict import SCOPES
from tollcheck.sources.names import shown_name
from tollcheck.sources.source import STANDARD_INPUT, is_url

_LEVELS = {Severity.CRITICAL: "error", Severity.HIGH: "error", Severity.MEDIUM: "warning"}
_SECURITY_SEVERITIES = {Severity.CRITICAL: "9.5", Severity.HIGH: "8.0", Severity.MEDIUM: "5.0", Severity.LOW: "2.0"}
# SARIF messages give meaning to brackets (links) and braces (placeholders).
_MESSAGE_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_MAX_LABEL_CHARS = 200
# GitHub refuses a file with more.
MAX_RESULTS = 25_000


class _Alert(NamedTuple):
    deduction: int
    result_json: str


class SarifReport(Report[list[_Alert]]):
    """Nothing is written until the end, when it is known whether the run may count: a missing alert is a closed one."""

    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._has_results = False
        self._count = 0
        self._worst: list[tuple[int, int, str]] = []

    @staticmethod
    def render(result: Result, origin: RawItem | None = None) -> list[_Alert]:
        if not result.findings:
            return []
        origin = origin or RawItem("")
        lines, uri = LineFinder(origin), _uri(origin.source, result)
        occurrences: Counter[str] = Counter()
        alerts = []
        for finding in result.findings:
            # Code scanning follows an alert by it.
            digest = key_of(result.id, finding.rule, finding.severity, finding.evidence)
            occurrences[digest] += 1
            # GitHub reads only the first.
            fingerprints = {"primaryLocationLineHash": f"{digest}:{occurrences[digest]}", "tollcheck/v1": digest}
            alert = _sarif_result(result, finding, uri, lines.line_of(finding.pointer))
            alerts.append(_Alert(finding.severity.deduction, json.dumps(alert | {"partialFingerprints": fingerprints})))
        return alerts

    def add(self, entry: list[_Alert]) -> None:
        self._has_results = True
        for alert in entry:
            self._count += 1
            keep = heapq.heappush if self._count <= MAX_RESULTS else heapq.heappushpop
            keep(self._worst, (alert.deduction, -self._count, alert.result_json))

    def close(self) -> None:
        if self._has_results:
            # The results go into the place of the log's last array, which is empty.
            opening, _, closing = json.dumps(self._log()).rpartition("[]")
            in_order = (alert for _, _, alert in sorted(self._worst, key=lambda kept: -kept[1]))
            self.out.write(opening + "[\n" + ",\n".join(in_order) + f"\n]{closing}\n")
        super().close()

    def _log(self) -> dict[str, Any]:
        notices = [("error", failure) for failure in self.failures]
        if self._count > MAX_RESULTS:
            notices.append(("warning", f"Only the worst {MAX_RESULTS:,} of {self._count:,} findings are given."))
        invocation = {
            "executionSuccessful": not self.failures,
            "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
        }
        driver = {"name": "Tollcheck", "version": __version__, "rules": [_describe(rule) for rule in RULES.values()]}
        run = {"tool": {"driver": driver}, "invocations": [invocation], "properties": {"scope": SCOPES["x402"]}}
        schema = "https://json.schemastore.org/sarif-2.1.0.json"
        return {"$schema": schema, "version": "2.1.0", "runs": [run | {"results": []}]}


def _message(text: str) -> dict[str, str]:
    return {"text": visible(text).translate(_MESSAGE_ESCAPES)}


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
    evidence = finding.evidence.removesuffix(".")
    message = f"{finding.name} in {name}: {evidence}. Fix: {finding.remedy} Answer: {result.answer}."
    return {
        "ruleId": finding.rule,
        "level": _LEVELS.get(finding.severity, "note"),
        "message": _message(message),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}],
        "properties": {
            "id": result.id,
            "decision": result.decision,
            "severity": finding.severity,
            "pointer": visible(finding.pointer),
            "scope": result.scope,
        },
    }


def _uri(source: str, result: Result) -> str:
    """GitHub refuses a URL here, so what came over the network gets a made-up path, with no port or query."""
    if is_url(source):
        url = result.endpoint_url if site_of(result.endpoint_url or "") else shown_name(source)
        site = site_of(url or "")
        steps = [site.host if site else "", *path_of(url or "").split("/")]
        return quote("/".join(["x402", *(step for step in steps if step.strip("."))]), errors="replace")
    if source == STANDARD_INPUT:
        return "stdin"
    path = Path(source)
    if path.is_absolute():
        if not path.is_relative_to(Path.cwd()):
            return path.as_uri()
        path = path.relative_to(Path.cwd())
    return quote(os.fsencode(path.as_posix()))
