"""One result as a person reads it."""

import os
import shutil
import textwrap
from itertools import groupby
from typing import TextIO

from tollcheck.chains.dollars import in_dollars
from tollcheck.listing.severity import Severity
from tollcheck.messages.escaping import visible
from tollcheck.result import Decision, Finding, Result

_PLACES_SHOWN_PER_RULE = 3
_MAX_LABEL_CHARS = 200
_WIDTH_COLUMNS = 110
_ANSI_CODES: dict[str, str] = {
    Decision.DO_NOT_CONNECT: "1;31",
    Decision.REVIEW: "1;33",
    Decision.SAFE: "1;32",
    Severity.CRITICAL: "1;31",
    Severity.HIGH: "31",
    Severity.MEDIUM: "33",
    Severity.LOW: "36",
    Severity.INFO: "2",
    "strong": "1",
    "faint": "2",
}


class Terminal:
    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._has_colour = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        # Piped output is not wrapped, so that grep finds a whole sentence.
        self._columns = max(40, min(shutil.get_terminal_size().columns, _WIDTH_COLUMNS)) if out.isatty() else None

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_ANSI_CODES[style]}m{text}\x1b[0m" if self._has_colour else text

    def line(self, text: str = "") -> None:
        self._out.write(text + "\n")

    def prose(self, text: str, indent: int = 0) -> None:
        margin = " " * indent
        if self._columns:
            self.line(textwrap.fill(text, self._columns, initial_indent=margin, subsequent_indent=margin))
        else:
            self.line(margin + text)

    def result(self, result: Result, place: str = "") -> None:
        name = self.paint(visible(result.name, _MAX_LABEL_CHARS), "strong")
        self.line(f"{self.paint(result.answer, result.decision)}  {result.trust_score}/100  {name}")
        if facts := "  ".join(filter(None, [*_call_and_price(result), visible(place)])):
            self.line("  " + self.paint(facts, "faint"))
        self.prose(result.decision_reason, 2)
        for _, findings in groupby(result.findings, key=lambda finding: (finding.severity, finding.rule)):
            self._rule(list(findings))
        self.line()

    def _rule(self, findings: list[Finding]) -> None:
        first = findings[0]
        self.line(f"  {self.paint(f'{first.severity:<8}', first.severity)}  {first.rule}")
        for finding in findings[:_PLACES_SHOWN_PER_RULE]:
            where = f"{visible(finding.pointer, _MAX_LABEL_CHARS)}: " if finding.pointer else ""
            seen = f" (in the live 402 of {finding.seen_at[:10]})" if finding.seen_at else ""
            self.prose(f"{where}{finding.evidence}{seen}", 12)
        if len(findings) > _PLACES_SHOWN_PER_RULE:
            self.prose(f"and {len(findings) - _PLACES_SHOWN_PER_RULE} more places", 12)
        self.prose(f"Fix: {first.remedy}", 12)


def _call_and_price(result: Result) -> list[str]:
    if result.endpoint_url is None:
        return ["MCP tool"] if result.surface == "mcp" else []
    call = " ".join(visible(part, _MAX_LABEL_CHARS) for part in (result.method, result.endpoint_url) if part)
    if not (result.networks or result.pay_to):
        return [call]
    price = in_dollars(result.price_usd) if result.price_usd is not None else "price not converted"
    return [call, f"{price} (test network)" if result.testnet_only else price]
