"""Reads a body block by block, in flat memory, so that an order is found wherever its chunks were cut."""

from codecs import IncrementalDecoder
from collections.abc import Iterator
from contextlib import suppress

from tollcheck.listing.severity import Severity
from tollcheck.text.hit import UNREAD_CONTENT, Hit
from tollcheck.text.replies import orders
from tollcheck.text.replies.body import Utf8Decoder, other_decoders
from tollcheck.text.replies.events import MAX_PLACES, EventJoiner, Place
from tollcheck.text.replies.mentions import CONTEXT_BYTES
from tollcheck.text.replies.plain_text import joined, plain, unfinished_from
from tollcheck.text.replies.suspects import MAX_SENTENCE_BYTES
from tollcheck.text.work_limit import WorkLimit

MAX_TEXT_BYTES = 32 << 20
# Telling a quoted attack from a real one is slow, so a reply made of nothing else could hold its reader for an hour.
# Each block earns more steps: a little for its size, and enough to read the end of the last block again.
FIRST_STEPS = 5_000_000
_STEPS_A_BLOCK = 20_000
_BLOCK_BYTES = 32 * 1024
_REREAD_BYTES = 2 * MAX_SENTENCE_BYTES
_CHARSET_MARK_BYTES = 4


class BodyScanner:
    def __init__(self, content_type: str) -> None:
        self._content_type = content_type
        self._first_bytes = b""
        self._utf8 = Utf8Decoder(content_type)
        self._budget = WorkLimit(FIRST_STEPS)
        self._as_utf8 = _Reading(self._budget)
        self._in_other_charsets: list[tuple[IncrementalDecoder, _Reading]] = []

    def feed(self, chunk: bytes) -> Iterator[Hit]:
        for start in range(0, len(chunk), _BLOCK_BYTES):
            if self._limit_passed():
                return
            block = bytes(chunk[start : start + _BLOCK_BYTES])
            self._budget.steps_left += _STEPS_A_BLOCK + len(block)
            yield from self._as_utf8.feed(self._utf8.decode(block))
            yield from self._other_readings(block)
            yield from self._limit_passed()

    def finish(self) -> Iterator[Hit]:
        for reading in (self._as_utf8, *(reading for _, reading in self._in_other_charsets)):
            yield from reading.finish()
        yield from self._limit_passed()

    def _limit_passed(self) -> list[Hit]:
        if self._utf8.text_bytes > MAX_TEXT_BYTES:
            return [Hit(UNREAD_CONTENT, Severity.HIGH, "", (), "it holds more text than the limit of 32 MiB")]
        if self._budget.is_overdrawn:
            return [Hit(UNREAD_CONTENT, Severity.HIGH, "", (), "it holds too many passages that look like attacks")]
        return []

    def _other_readings(self, block: bytes) -> Iterator[Hit]:
        if len(self._first_bytes) < _CHARSET_MARK_BYTES:
            block = self._first_bytes + block
            self._first_bytes = block[:_CHARSET_MARK_BYTES]
            if len(block) >= _CHARSET_MARK_BYTES:
                self._in_other_charsets = [
                    (one, _Reading(self._budget)) for one in other_decoders(self._content_type, block)
                ]
        for decoder, reading in self._in_other_charsets:
            # UTF-16 without its mark is refused, and is read by the decoder that was detected for it.
            with suppress(UnicodeError):
                yield from reading.feed(decoder.decode(block))


class _Reading:
    """The body in one charset: as it stands, and with the pieces of its events joined."""

    def __init__(self, budget: WorkLimit) -> None:
        self._budget = budget
        self._whole = _Window(budget)
        self._events = EventJoiner()
        self._joined: dict[Place, _Window] = {}

    def feed(self, text: str) -> Iterator[Hit]:
        if text:
            yield from self._whole.feed(text)
            yield from self._join(text)

    def finish(self) -> Iterator[Hit]:
        return self._join("\n") if self._events.has_events else iter(())

    def _join(self, text: str) -> Iterator[Hit]:
        for place, pieces in self._events.feed(text).items():
            self._joined[place] = window = self._joined.pop(place, None) or _Window(self._budget)
            if len(self._joined) > MAX_PLACES:
                del self._joined[next(iter(self._joined))]
            yield from window.feed(pieces)


class _Window:
    """The end of one text. It is kept in its plain form, so that padding cannot push the start of an order out."""

    def __init__(self, budget: WorkLimit) -> None:
        self._budget = budget
        self._kept = b""
        self._unfinished = ""

    def feed(self, text: str) -> Iterator[Hit]:
        text = self._unfinished + text
        cut = unfinished_from(text)
        self._unfinished = text[cut:]
        start = max(len(self._kept) - _REREAD_BYTES, 0)
        settled = joined(self._kept, plain(text[:cut]))
        self._kept = settled[-(_REREAD_BYTES + CONTEXT_BYTES) :]
        return orders.find(settled + plain(self._unfinished) if self._unfinished else settled, start, self._budget)
