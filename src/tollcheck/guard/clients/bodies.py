"""Keeps a request's body, so that the bytes that were checked are the bytes that are sent, each time."""

import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

CHUNK_BYTES = 64 * 1024
_MAX_BYTES_IN_MEMORY = 1024 * 1024


class Spool:
    """Bytes that can be read any number of times. A large body waits in a temporary file that has no name."""

    def __init__(self) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, chunk: bytes | str) -> None:
        self._file.seek(self.size)
        self.size += self._file.write(chunk.encode() if isinstance(chunk, str) else chunk)

    def __iter__(self) -> Iterator[bytes]:
        for start in range(0, self.size, CHUNK_BYTES):
            self._file.seek(start)
            yield self._file.read(CHUNK_BYTES)
