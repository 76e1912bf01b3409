"""A request's body: kept, so that the bytes that were checked are those that are sent, and known by its digest."""

import hashlib
import re
import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

CHUNK_BYTES = 64 * 1024
_MAX_BYTES_IN_MEMORY = 1024 * 1024
_BOUNDARY = re.compile(r'multipart/.*?\bboundary="?([^";\s]{1,200})', re.IGNORECASE)


class Spool:
    """Bytes that can be read any number of times. A large body waits in a temporary file that has no name."""

    def __init__(self, chunks: Iterable[bytes | str] = ()) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for chunk in chunks:
            self.add(chunk)

    def add(self, chunk: bytes | str) -> None:
        self._file.seek(self.size)
        self.size += self._file.write(chunk.encode() if isinstance(chunk, str) else chunk)

    def __iter__(self) -> Iterator[bytes]:
        for start in range(0, self.size, CHUNK_BYTES):
            self._file.seek(start)
            yield self._file.read(CHUNK_BYTES)


class Purchase(NamedTuple):
    """The request that met the 402."""

    url: str
    method: str = "GET"
    digest: str | None = None
    """Of the method, the URL and the body. None stands for a request without a body."""
    first_url: str | None = None
    """Before any redirect."""


def purchase_of(method: str, url: str, body: Iterable[bytes], headers: Iterable[tuple[str, str]] = ()) -> Purchase:
    url = url.partition("#")[0]
    content_type = next((value for name, value in headers if name.lower() == "content-type"), None)
    return Purchase(url, method, request_digest(method, url, body, content_type))


def request_digest(method: str, url: str, body: Iterable[bytes], content_type: str | None = None) -> str:
    """The same for the same purchase. A multipart boundary is left out, since clients draw a new one each time."""
    digest = hashlib.sha256(f"{method.upper()} {url}\n".encode(errors="replace"))
    found = _BOUNDARY.match(content_type or "")
    for chunk in _without(found[1].encode(errors="replace"), body) if found else body:
        digest.update(chunk)
    return digest.hexdigest()


def _without(boundary: bytes, chunks: Iterable[bytes]) -> Iterable[bytes]:
    tail = b""
    for chunk in chunks:
        *parts, rest = (tail + chunk).split(boundary)
        # The end may be the start of a boundary.
        head, tail = rest[: -len(boundary)], rest[-len(boundary) :]
        yield b"\0".join([*parts, head])
    yield tail
