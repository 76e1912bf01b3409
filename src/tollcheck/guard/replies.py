"""Puts a reply to the reader, and applies the buyer's policy to what it finds."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tollcheck.guard.given import as_json
from tollcheck.guard.log import host_of, log
from tollcheck.guard.policy import Policy
from tollcheck.guard.refusal import ReplyFlagged
from tollcheck.guard.settlement import ReplyState
from tollcheck.listing.shapes import Flaw
from tollcheck.listing.urls import site_of
from tollcheck.result import Decision, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.scoring.replies import ReplyReader
from tollcheck.scoring.score import check, check_text
from tollcheck.scoring.verdict import rejudge


class ReplyReading(NamedTuple):
    state: ReplyState
    rules: tuple[str, ...] = ()
    """Those that flagged it."""
    result: Result | None = None
    is_blocked: bool = False

    @property
    def reason(self) -> str:
        rules = ", ".join(self.rules)
        return f"The reply breaks these rules: {rules}. To let such replies through, list them for the host in accept."

    def error(self, reply: object) -> ReplyFlagged:
        assert self.result
        return ReplyFlagged(self.reason, self.result, reply)

    def enforce(self, reply: object) -> None:
        if self.is_blocked:
            raise self.error(reply)


UNREAD = ReplyReading("unread")
NO_REPLY = ReplyReading("none")


class ReplyScreen:
    """Reads one reply as it arrives, after its Content-Encoding is undone. No method raises."""

    def __init__(self, policy: Policy, url: str, content_type: str | None) -> None:
        self.reading = UNREAD
        self._policy, self._url = policy, url
        self._reader = None if policy.replies == "off" else ReplyReader(content_type, _accepted(policy, url))

    def feed(self, chunk: bytes) -> ReplyReading:
        """If the reading is blocked, this chunk must be held back."""
        return self._step(lambda reader: reader.feed(chunk), is_last=False)

    def finish(self) -> ReplyReading:
        return self._step(ReplyReader.finish, is_last=True)

    def _step(self, read: Callable[[ReplyReader], Result | None], *, is_last: bool) -> ReplyReading:
        if self._reader is None:
            return self.reading
        try:
            result = read(self._reader)
        except Exception as error:
            result = _unread(error)
        if result and (is_last or result.decision is not Decision.SAFE):
            self._reader, self.reading = None, _reading_of(result, self._policy, self._url)
        return self.reading


def screen_reply(policy: Policy, url: str, body: object, content_type: str | None) -> ReplyReading:
    """Reads a whole reply: bytes, text or a JSON value. With no body it is unread."""
    if body is None or policy.replies == "off":
        return UNREAD
    if isinstance(body, bytearray | memoryview):
        body = bytes(body)
    try:
        result = ReplyReader(content_type, _accepted(policy, url)).read(as_json(body))
    except Exception as error:
        result = _unread(error)
    return _reading_of(result, policy, url)


def screen_definitions(policy: Policy, url: str, definitions: Iterable[object]) -> ReplyReading:
    """Holds an MCP server's tools to a listing's standard, since a model takes them as instructions."""
    if policy.replies == "off":
        return UNREAD
    accepted = _accepted(policy, url)
    results = (
        rejudge(result, [found for found in result.findings if found.rule not in accepted])
        for result in map(check, definitions)
    )
    flagged = next((result for result in results if result.decision is not Decision.SAFE), None)
    return _reading_of(flagged, policy, url) if flagged else ReplyReading("clean")


def _accepted(policy: Policy, url: str) -> frozenset[str]:
    site = site_of(url)
    return policy.accepted_at(site and site.host)


def _unread(error: Exception) -> Result:
    flaw = Flaw("", f"the reader failed with {type(error).__name__}")
    return rejudge(check_text(""), [UNREAD_CONTENT.finding(flaw)])


def _reading_of(result: Result, policy: Policy, url: str) -> ReplyReading:
    if result.decision is Decision.SAFE:
        return ReplyReading("clean")
    rules = tuple(sorted({found.rule for found in result.findings}))
    log.warning("flagged reply host=%s: %s", host_of(url), ", ".join(rules))
    return ReplyReading("flagged", rules, result, policy.replies == "block" and policy.mode != "observe")
