"""Puts a reply to the reader, and applies the buyer's policy to what it finds."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from tollcheck.guard.given import as_json
from tollcheck.guard.log import host_of, log
from tollcheck.guard.policy import Policy
from tollcheck.guard.refusal import ReplyFlagged
from tollcheck.listing.shapes import Flaw
from tollcheck.result import Decision, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.scoring.replies import ReplyReader
from tollcheck.scoring.score import check, check_text
from tollcheck.scoring.verdict import rejudge


class ReplyReading(NamedTuple):
    state: Literal["clean", "flagged", "unread", "none"]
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
    """Reads one reply, whole or as it arrives, after its Content-Encoding is undone. No method raises."""

    def __init__(self, policy: Policy, url: str, content_type: str | None = None, head: str | None = None) -> None:
        """`head` is the text of its status line and headers, which errors and tools show to a model too."""
        self.reading = UNREAD
        self._policy, self._url, self._accepted = policy, url, policy.accepted_at(url)
        self._reader = None if policy.replies == "off" else ReplyReader(content_type, self._accepted)
        if head:
            self._step(lambda _: ReplyReader(accept=self._accepted).read(head))

    def feed(self, chunk: bytes) -> ReplyReading:
        """If the reading is blocked, this chunk must be held back."""
        return self._step(lambda reader: reader.feed(chunk))

    def finish(self) -> ReplyReading:
        return self._step(ReplyReader.finish, is_last=True)

    def read(self, body: object) -> ReplyReading:
        """A whole reply: bytes, text or a JSON value. With no body it is unread."""
        return self.reading if body is None else self._step(lambda reader: reader.read(as_json(body)), is_last=True)

    def read_definitions(self, definitions: Iterable[object]) -> ReplyReading:
        """Holds an MCP server's tools to a listing's standard, since a model takes them as instructions."""
        for result in map(check, definitions) if self._reader else ():
            counted = rejudge(result, [found for found in result.findings if found.rule not in self._accepted])
            if counted.decision is not Decision.SAFE:
                return self._end(counted)
        return self.finish()

    def _step(self, read: Callable[[ReplyReader], Result | None], *, is_last: bool = False) -> ReplyReading:
        try:
            result = self._reader and read(self._reader)
        except Exception as error:
            flaw = Flaw("", f"the reader failed with {type(error).__name__}")
            result = rejudge(check_text(""), [UNREAD_CONTENT.finding(flaw)])
        return self._end(result) if result and (is_last or result.decision is not Decision.SAFE) else self.reading

    def _end(self, result: Result) -> ReplyReading:
        self._reader, self.reading = None, ReplyReading("clean")
        if result.decision is not Decision.SAFE:
            rules = tuple(sorted({found.rule for found in result.findings}))
            log.warning("flagged reply host=%s: %s", host_of(self._url), ", ".join(rules))
            self.reading = ReplyReading("flagged", rules, result, self._policy.blocks_replies)
        return self.reading
