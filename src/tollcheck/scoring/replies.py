"""Judges a reply, whole or as it arrives. It is flagged only for text that is aimed at the agent."""

import codecs
import re
from collections.abc import Iterable

from tollcheck.listing.parsing import to_json
from tollcheck.listing.severity import Severity
from tollcheck.result import Finding, Result
from tollcheck.scoring.score import check_text
from tollcheck.scoring.verdict import rejudge

_WINDOW_CHARS = 64 * 1024
_OVERLAP_CHARS = 400
_RULES = ("tool-poisoning", "hidden-instructions", "encoded-instructions", "exfiltration", "payment-steering")
_PIECE = re.compile(r'"(?:content|text|response)": ?"((?:[^"\\]|\\.)*)"')


def check_reply(body: object, content_type: str | None = None) -> Result:
    """Judge bytes, text or a JSON value as a reply. It is flagged unless the answer is Safe."""
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else to_json(body)).encode(errors="replace")
    reader = ReplyReader(content_type)
    reader.feed(body)
    return reader.finish()


class ReplyReader:
    """Reads one reply. Findings of the rules in `accept` do not count."""

    def __init__(self, content_type: str | None = None, accept: Iterable[str] = ()) -> None:
        self._rules = set(_RULES).difference(accept)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._text = ""
        self._findings: dict[str, Finding] = {}

    def feed(self, chunk: bytes) -> Result | None:
        """A flagged result if this chunk completes an order, so that the caller can hold it back."""
        known = len(self._findings)
        for start in range(0, len(chunk), _WINDOW_CHARS):
            self._text = self._text[-8 * _OVERLAP_CHARS :] + self._decoder.decode(chunk[start : start + _WINDOW_CHARS])
            for found in check_text([self._text, "".join(_PIECE.findall(self._text))]).findings:
                if found.rule in self._rules and found.severity in (Severity.HIGH, Severity.CRITICAL):
                    self._findings.setdefault(found.rule, found)
        return self.finish() if len(self._findings) > known else None

    def finish(self) -> Result:
        return rejudge(check_text(""), self._findings.values())
