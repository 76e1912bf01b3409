"""Tells whether two requests are the same purchase, without keeping the text of either."""

import hashlib
import re
from collections.abc import Iterable

_BOUNDARY = re.compile(r'multipart/.*?\bboundary="?([^";\s]{1,200})', re.IGNORECASE)


def request_digest(method: str, url: str, body: Iterable[bytes], content_type: str | None = None) -> str:
    """A multipart boundary is left out, since clients draw a new one each time they send the same form."""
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
