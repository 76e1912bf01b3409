"""What is already known, so that CI fails only on what is new.

A baseline is a JSON array. An entry has a listing's `id` and its findings' `rule`, `severity` and `evidence`, so
results serve as one too. `--write-baseline` adds digests of each listing's text, the terms of each route that it
asked, and a last entry with the rules of the day.
"""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tollcheck.listing.identity import key_of
from tollcheck.listing.pointers import resolve
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing
from tollcheck.messages.errors import UserError, cause_of
from tollcheck.report.files import replace_file
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.own_check import RecordedOption
from tollcheck.rules.registry import RULES, TEXT_RULE_IDS
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE
from tollcheck.scoring.verdict import rejudge

# What a baseline that names no rules was written by.
_FIRST_TEXT_RULES = {
    *("tool-poisoning", "hidden-instructions", "encoded-instructions", "exfiltration"),
    *("invisible-unicode", "payment-steering", "suspicious-wording"),
}
_RAISED_SINCE = {"burn-recipient": Severity.HIGH}
# Shorter strings are keys and values, and would make a baseline large.
_LEAST_TEXT_CHARS = 12


class PaidRoute(NamedTuple):
    method: str
    url: str
    terms: list[RecordedOption]


@dataclass(slots=True)
class _Known:
    """Of one listing."""

    deductions: dict[tuple[str, str], int] = field(default_factory=dict)
    """By rule and evidence. The pointer is left out, so that moving a field or an option makes nothing new."""
    texts: set[str] = field(default_factory=set)
    contents: set[str] = field(default_factory=set)


class Baseline:
    def __init__(self, entries: Sequence[dict[str, Any]] = ()) -> None:
        self.routes: list[PaidRoute] = []
        self._rules = next((frozenset(entry["rules"]) for entry in entries if "rules" in entry), None)
        self._known: dict[str, _Known] = {}
        for entry in entries:
            known = self._known.setdefault(entry["id"], _Known())
            known.texts.update(entry.get("texts", "").split())
            known.contents.update(entry.get("content", "").split())
            for finding in entry["findings"]:
                key, severity = (finding["rule"], finding["evidence"]), Severity(finding["severity"])
                severity = _RAISED_SINCE.get(key[0], severity) if self._rules is None else severity
                known.deductions[key] = max(severity.deduction, known.deductions.get(key, 0))
            if "terms" in entry:
                terms = [RecordedOption(**option) for option in entry["terms"]]
                self.routes.append(PaidRoute(entry["method"], entry["endpoint_url"], terms))

    def known_findings(self, listing_id: str, listing: Listing, findings: Sequence[Finding]) -> list[Finding]:
        known = self._known.get(listing_id)
        if known is None:
            return []
        # Past its limit a rule reports no more, so once the listing has changed, a new finding may lie behind the old.
        is_edited = bool(known.contents) and _content(listing) not in known.contents
        cut_short = _rules_at_their_limit(findings) if is_edited else set()
        return [
            finding
            for finding in findings
            if finding.rule not in cut_short
            and (
                known.deductions.get((finding.rule, finding.evidence), -1) >= finding.severity.deduction
                or (finding.rule in TEXT_RULE_IDS and self._is_on_old_text(known, listing, finding))
            )
        ]

    def _is_on_old_text(self, known: _Known, listing: Listing, finding: Finding) -> bool:
        is_newer = finding.rule not in (self._rules or _FIRST_TEXT_RULES)
        with suppress(LookupError):
            if is_newer and _text_digest(resolve(listing.item, finding.pointer)) in known.texts:
                return True
        # The evidence is all the text that some baselines hold, and a later release may quote more or less of it.
        words = finding.evidence.strip("…")
        return any(
            (is_newer or (self._rules is None and rule == finding.rule and deduction >= finding.severity.deduction))
            and (words in evidence or (is_newer and evidence.strip("…") in words))
            for (rule, evidence), deduction in known.deductions.items()
            if rule in TEXT_RULE_IDS
        )


def read_baseline(path: Path) -> Baseline:
    try:
        entries = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: {cause_of(error)}; --write-baseline makes one") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: it is not valid JSON: {error}") from None
    try:
        return Baseline(entries)
    except (TypeError, KeyError, ValueError, AttributeError):
        raise UserError(f"{path}: it is not a baseline; --write-baseline makes one") from None


def baseline_entry(result: Result, listing: Listing, *, is_live: bool) -> dict[str, Any]:
    findings = [
        {"rule": finding.rule, "severity": finding.severity, "evidence": finding.evidence}
        for finding in result.findings
        if finding.severity.deduction
    ]
    texts = sorted(_text_digest(text) for text in listing.strings if len(text) >= _LEAST_TEXT_CHARS)
    entry: dict[str, Any] = {"id": result.id, "endpoint_url": result.endpoint_url, "findings": findings}
    if is_live:
        entry |= {"method": result.method, "terms": [RecordedOption.of(one)._asdict() for one in listing.options]}
    if _rules_at_their_limit(result.findings):
        entry["content"] = _content(listing)
    return entry | {"texts": " ".join(texts)}


def write_baseline(path: Path, entries: list[dict[str, Any]]) -> None:
    rules = {"id": "", "findings": [], "rules": sorted(RULES)}
    replace_file(path, json.dumps([*sorted(entries, key=lambda entry: entry["id"]), rules], indent=2) + "\n")


def decision_beyond(result: Result, accepted: list[Finding]) -> Decision:
    """The answer that the other findings earn, alone or by tipping the accepted ones over a line."""
    old = [finding for finding in result.findings if finding in accepted]
    if rejudge(result, old).decision is not result.decision:
        return result.decision
    return rejudge(result, [finding for finding in result.findings if finding not in old]).decision


def _rules_at_their_limit(findings: Sequence[Finding]) -> set[str]:
    return {rule for rule, count in Counter(one.rule for one in findings).items() if count >= MAX_FINDINGS_PER_RULE}


def _content(listing: Listing) -> str:
    """Times and counters are left out, by the characters that they are made of."""
    return key_of(sorted(text for text in listing.strings if text.strip("0123456789TZ:+.-") or ":" not in text))


def _text_digest(text: object) -> str:
    return key_of(text)[:12]
