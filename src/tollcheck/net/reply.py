"""What came back from one request, and the reading of it off a stream within a byte limit."""

import asyncio
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

import h11

from tollcheck.net.inflation import inflated

_FINAL_STATUS = re.compile(rb"(?:\A|\n\r?\n)HTTP/1\.[01] ([2-5][0-9]{2})\b")


class Fault(Enum):
    REFUSED = auto()
    """By the guard. Nothing was sent."""
    TIMEOUT = auto()
    TOO_LONG = auto()
    BROKEN = auto()


@dataclass(slots=True)
class Reply:
    """As much as arrived. With a fault there may still be a status, and the start of a body."""

    status: int | None = None
    headers: list[tuple[str, str]] = field(default_factory=list)
    """With names in lower case."""
    body: bytes = b""
    fault: Fault | None = None
    cause: str = ""
    """The fault in plain words. It quotes nothing that the server sent."""

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key == name), None)

    def fail(self, fault: Fault, cause: str) -> None:
        self.fault, self.cause = fault, cause


class ReplyReader:
    """Fills `reply` as bytes arrive, so that what came before a timeout is kept."""

    def __init__(self, max_bytes: int, wants_body: Callable[[Reply], bool]) -> None:
        self.reply = Reply()
        self.protocol = h11.Connection(h11.CLIENT, max_incomplete_event_size=max_bytes)
        self._max_bytes = max_bytes
        self._wants_body = wants_body
        self._received = bytearray()
        self._body = bytearray()

    async def read(self, stream: asyncio.StreamReader) -> None:
        try:
            await self._read_events(stream)
        except h11.RemoteProtocolError:
            cause = "the reply is cut off or is not valid HTTP"
            self.reply.fail(Fault.BROKEN, cause if self._received else "the server closed the connection with no reply")
        finally:
            # A head that never ends has still said 402, or 429.
            if self.reply.status is None and (status := _FINAL_STATUS.search(self._received)):
                self.reply.status = int(status[1])
        self._decode_body()

    async def _read_events(self, stream: asyncio.StreamReader) -> None:
        while True:
            event = self.protocol.next_event()
            if event is h11.NEED_DATA:
                # Counted on the stream, so that interim replies, headers and chunk framing all use up the limit.
                room = self._max_bytes - len(self._received)
                if not room:
                    return self._fail_as_too_long()
                data = await stream.read(room)
                self._received += data
                self.protocol.receive_data(data)
            elif isinstance(event, h11.Response):
                self.reply.status = event.status_code
                self.reply.headers = [(k.decode(), v.decode(errors="surrogateescape")) for k, v in event.headers]
                if not self._wants_body(self.reply):
                    return None
            elif isinstance(event, h11.Data):
                self._body += event.data
            elif not isinstance(event, h11.InformationalResponse):
                return None

    def _decode_body(self) -> None:
        """We ask for no compression, and some servers compress all the same."""
        encoding = (self.reply.header("content-encoding") or "identity").lower()
        if not self._body or encoding not in ("gzip", "x-gzip", "deflate", "br", "zstd"):
            self.reply.body = bytes(self._body)
            return
        try:
            for part in inflated(iter([bytes(self._body)]), self._max_bytes, is_compressed=True):
                self.reply.body += part
        except zlib.error:
            self.reply.fail(Fault.BROKEN, "the body is compressed in a form that was not asked for")
        except OverflowError:
            self._fail_as_too_long()
        except EOFError:
            if not self.reply.fault:
                self.reply.fail(Fault.BROKEN, "the compressed body is cut off")

    def _fail_as_too_long(self) -> None:
        self.reply.fail(Fault.TOO_LONG, f"the reply is longer than the limit of {self._max_bytes // 1024} KB")
