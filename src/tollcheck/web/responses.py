"""Replies in JSON, whole or streamed."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from starlette.responses import JSONResponse, Response, StreamingResponse

from tollcheck import __version__

# Another request may go ahead between two chunks, so one should take only a few milliseconds to make.
_CHUNK_BYTES = 32 * 1024
_MAX_WHOLE_CHUNKS = 4


def json_bytes(content: Any) -> bytes:
    """Written as ASCII: a lone surrogate has no UTF-8 form, and an invisible character shows as its escape."""
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


class JSON(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json_bytes(content)


def json_with_array(
    head: dict[str, Any], name: str, items: Iterable[bytes], tail: Callable[[], dict[str, Any]], *, version: str
) -> Response:
    """An object with the fields of `head`, an array under `name`, and those of `tail`, which is asked last.

    A long one is streamed. `version` is the catalog's, from before anything was read.
    """
    chunks = _chunks(json_bytes(head | {name: []})[:-2], items, tail)
    start = list(islice(chunks, _MAX_WHOLE_CHUNKS + 1))
    if len(start) <= _MAX_WHOLE_CHUNKS:
        return Response(b"".join(start), media_type=JSON.media_type)
    tag = {"ETag": f'W/"{__version__}-{version}"'}
    return StreamingResponse(chain(start, chunks), headers=tag, media_type=JSON.media_type)


def _chunks(opening: bytes, items: Iterable[bytes], tail: Callable[[], dict[str, Any]]) -> Iterator[bytes]:
    """All of one size, so that a reply in progress holds a large item only once."""

    def parts() -> Iterator[bytes]:
        yield opening
        for count, item in enumerate(items):
            yield from (b",", item) if count else (item,)
        yield b"]," + json_bytes(tail())[1:]

    chunk = bytearray()
    for part in (memoryview(one) for one in parts()):
        while len(part) > (room := _CHUNK_BYTES - len(chunk)):
            yield bytes(chunk + part[:room])
            chunk, part = bytearray(), part[room:]
        chunk += part
    yield bytes(chunk)
