"""Judges a reply, whole or as it arrives. It is flagged only for text that is aimed at the agent."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from tollcheck.listing.parsing import strings_in
from tollcheck.listing.pointers import spots_of
from tollcheck.listing.shapes import Flaw, Listing
from tollcheck.result import Finding, Result
from tollcheck.rules.registry import RULES
from tollcheck.scoring.verdict import judge
from tollcheck.text.hit import UNREAD_CONTENT, Hit, without_outranked_wording
from tollcheck.text.replies.plain_text import plain
from tollcheck.text.replies.scanner import BodyScanner

_ID_CHARS = 32
_MAX_BYTES_WITH_POINTERS = 1 << 20
# The rules' own remedies tell a seller how to mend a listing.
_REMEDY = "Keep this reply from the agent. If the quoted words are honest, accept this rule for the host."
_REMEDY_IF_UNREAD = "Ask for a smaller reply, or accept this rule for a host that you trust."


def check_reply(body: object, content_type: str | None = None) -> Result:
    """Judge bytes, text or a JSON value as a reply. It is flagged unless the answer is Safe."""
    return ReplyReader(content_type).read(body)


class ReplyReader:
    """Reads one reply. Findings of the rules in `accept` do not count, and are left out."""

    def __init__(self, content_type: str | None = None, accept: Iterable[str] = ()) -> None:
        self._scanner = BodyScanner(content_type or "")
        self._accepted = frozenset(accept)
        self._digest = hashlib.sha256()
        self._hits: dict[str, Hit] = {}

    def feed(self, chunk: bytes) -> Result | None:
        """A flagged result if this chunk brings a new finding, so that the caller can hold the chunk back."""
        self._digest.update(chunk)
        return self._result() if self._record(self._scanner.feed(chunk)) else None

    def finish(self) -> Result:
        self._record(self._scanner.finish())
        return self._result()

    def read(self, body: object) -> Result:
        """A whole reply, in place of `feed` and `finish`."""
        if isinstance(body, bytes | bytearray | memoryview):
            return self._read_whole(bytes(body))
        # It has been decoded already, so the charset that it came in no longer holds.
        self._scanner = BodyScanner("text/plain")
        try:
            text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False, default=str)
        except (TypeError, ValueError, RecursionError) as error:
            self._record([Hit(UNREAD_CONTENT, RULES[UNREAD_CONTENT].severity, "", (), f"it is no JSON value: {error}")])
            return self.finish()
        return self._read_whole(text.encode(errors="ignore"))

    def _read_whole(self, body: bytes) -> Result:
        self.feed(body)
        self._record(self._scanner.finish())
        return self._result(_json_in(body) if self._hits else None)

    def _record(self, hits: Iterable[Hit]) -> bool:
        """Keeps the first of each rule's worst hits, and says whether any was kept."""
        is_new = False
        for hit in hits:
            known = self._hits.get(hit.rule)
            if hit.rule not in self._accepted and (not known or hit.severity.deduction > known.severity.deduction):
                self._hits[hit.rule] = hit
                is_new = True
        return is_new

    def _result(self, document: object = None) -> Result:
        reply = Listing(self._digest.hexdigest()[:_ID_CHARS], "text", "Reply", None, set(), [])
        return judge(reply, [_finding(hit, document) for hit in without_outranked_wording([*self._hits.values()])])


def _finding(hit: Hit, document: object) -> Finding:
    finding = RULES[hit.rule].finding(Flaw(_pointer_to(hit.text, document), hit.evidence, hit.severity))
    return replace(finding, remedy=_REMEDY_IF_UNREAD if hit.rule == UNREAD_CONTENT else _REMEDY)


def _json_in(body: bytes) -> object:
    """It is parsed only to say where a finding stands, so a large or broken one is let be."""
    with suppress(ValueError, RecursionError):
        return json.loads(body) if len(body) <= _MAX_BYTES_WITH_POINTERS else None
    return None


def _pointer_to(words: str, document: object) -> str:
    # The words were found in the raw JSON, so they may run past the ends of their string.
    wanted = max(words.split('"'), key=len).strip().encode()
    with suppress(RecursionError):
        for text in strings_in(document) if wanted else ():
            if wanted in b" ".join(plain(text).split()):
                place = spots_of(document, {text})[text][0].place
                return place.pointer if place else ""
    return ""
