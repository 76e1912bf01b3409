"""Passes a streamed reply on chunk by chunk, each only once it has been read."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from typing import NoReturn

from tollcheck.guard.clients.payer import Payments
from tollcheck.guard.outgoing.body import Spool
from tollcheck.guard.replies import ReplyScreen

# A little over the most text that is read, so that a flagged text is kept whole while a long download is not copied.
_MAX_KEPT_BYTES = 40 * 1024 * 1024
# A compressed byte may stand for a thousand.
_DECODED_AT_ONCE_BYTES = 8 * 1024
_HEADERS_OF_THE_ENCODING = ("content-encoding", "content-length", "transfer-encoding")

Decoder = Callable[[bytes], bytes]
"""The HTTP library's own, so that what is read is what the caller will get. An empty chunk flushes it."""


class ScreenedStream:
    """`as_response` makes the error's reply."""

    def __init__(
        self,
        screen: ReplyScreen,
        headers: Mapping[str, str],
        decode: Decoder,
        payments: Payments,
        as_response: Callable[[dict[str, str], bytes], object],
    ) -> None:
        self._screen, self._headers, self._decode = screen, headers, decode
        self._payments, self._as_response = payments, as_response
        length = headers.get("content-length", "")
        self._bytes_left = int(length) if length.isdecimal() else None
        self._kept: Spool | None = Spool()
        self._withheld = bytearray()
        self._is_recorded = False

    @property
    def is_blocked(self) -> bool:
        """From the start, if its headers are flagged. Reading it then raises."""
        return self._screen.reading.is_blocked

    def passing(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Raises ReplyFlagged in place of the chunk that completes an order."""
        try:
            for chunk in chunks:
                if self._admit(chunk):
                    yield chunk
                elif not self._is_worth_waiting_for():
                    break
            else:
                self._admit(b"")
        except Exception:
            self.close(is_cut_off=True)
            if not self.is_blocked:
                raise
        self.close()
        if self.is_blocked:
            self._raise(map(self._decode, filter(None, chunks)))

    async def passing_async(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        try:
            async for chunk in chunks:
                if self._admit(chunk):
                    yield chunk
                elif not self._is_worth_waiting_for():
                    break
            else:
                self._admit(b"")
        except (Exception, asyncio.CancelledError) as error:
            self.close(is_cut_off=True)
            if not self.is_blocked or isinstance(error, asyncio.CancelledError):
                raise
        await self.close_async()
        if self.is_blocked:
            self._raise(self._decode(chunk) async for chunk in chunks if chunk)

    def close(self, *, is_cut_off: bool = False) -> None:
        """If the caller has stopped reading, the part that it got is what counts."""
        if not self._is_recorded:
            self._is_recorded = True
            self._payments.finish(self._screen.finish(), is_cut_off=is_cut_off)

    async def close_async(self) -> None:
        if not self._is_recorded:
            await asyncio.to_thread(self.close)

    def _admit(self, chunk: bytes) -> bool:
        """An empty chunk is the end."""
        step = _DECODED_AT_ONCE_BYTES if "content-encoding" in self._headers else len(chunk) or 1
        pieces = [chunk[start : start + step] for start in range(0, len(chunk), step)]
        if self._bytes_left is not None:
            self._bytes_left -= len(chunk)
        for piece in pieces:
            self._read(self._decode(piece))
        # Some orders show only at the end, and where that is known, the last chunk can still be held back.
        if not chunk or self._bytes_left == 0:
            self._read(self._decode(b""))
            self._screen.finish()
        return not self.is_blocked

    def _read(self, text: bytes) -> None:
        if self._screen.feed(text).is_blocked:
            self._withheld += text
            return
        kept, self._kept = self._kept, None
        # A full disk must not stop an honest download.
        with suppress(OSError):
            if kept and kept.size < _MAX_KEPT_BYTES:
                kept.add(text)
                self._kept = kept

    def _is_worth_waiting_for(self) -> bool:
        """Whether to fetch the rest of a flagged reply before raising. One of no stated length may never end."""
        return self._bytes_left is not None and len(self._withheld) + self._bytes_left < _MAX_KEPT_BYTES

    def _raise(self, rest: Iterator[bytes] | AsyncIterator[bytes]) -> NoReturn:
        headers = {name: value for name, value in self._headers.items() if name.lower() not in _HEADERS_OF_THE_ENCODING}
        error = self._screen.reading.error(self._as_response(headers, b"".join([*(self._kept or ()), self._withheld])))
        error.rest = rest
        raise error
