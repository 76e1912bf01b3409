"""A saved HTTP reply, as `curl -i` prints it."""

import re
from collections.abc import Iterator

from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.form import Stream

_STATUS_LINE = re.compile(r"HTTP/[0-9](?:\.[0-9])? ([0-9]{3})")
_NEXT_REPLY = re.compile(r"(?<![^\n}>])HTTP/[0-9](?:\.[0-9])? [0-9]{3}[^\n]{0,40}\n")
_END_OF_HEAD = re.compile(r"\n\r*\n")
_CHUNK_SIZE = re.compile(rb"\s*([0-9a-fA-F]{1,8})(?:;[^\n]*)?\r?\n")


def opens(stream: Stream) -> bool:
    return bool(_STATUS_LINE.match(stream.head))


def items(stream: Stream) -> Iterator[RawItem]:
    """Moves past a 402 and gives its terms. Of any other reply it takes the head, and leaves the body to be read."""
    cursor, line = stream.cursor, stream.cursor.line
    head = cursor.take_until(_END_OF_HEAD)
    status = int(head.split(maxsplit=2)[1][:3])
    if status != 402:
        cursor.skip_space()
        # An interim reply, a proxy's greeting or a followed redirect comes straight before the next head.
        if status >= 300 and not _STATUS_LINE.match(cursor.ahead(20)):
            raise SourceError(f"line {line} is an HTTP {status} reply, not a 402 or a catalogue")
        return

    lines = re.sub(r"\r?\n[ \t]+", " ", head).split("\n")[1:]
    headers = [(name, value) for name, _, value in (field.partition(":") for field in lines)]
    cursor.skip_space()
    body_line, body = cursor.line, cursor.take_until(_NEXT_REPLY)
    try:
        terms = terms_in_reply(headers, _dechunked(body))
    except Unreadable402 as error:
        raise SourceError(f"unreadable 402 at line {line}: {error}") from None
    stream.has_json = True
    terms = terms._replace(beside=tuple(side._replace(line=body_line) for side in terms.beside))
    names = [name.strip().lower() for name, _ in headers]
    yield terms._replace(line=body_line if terms.header is None else line + 1 + names.index("payment-required"))


def _dechunked(body: str) -> str:
    """Undoes chunked transfer coding, which a capture off the wire still has."""
    data, parts, position = body.encode(errors="surrogatepass"), [], 0
    while size := _CHUNK_SIZE.match(data, position):
        position = size.end() + int(size[1], 16)
        parts.append(data[size.end() : position])
    return b"".join(parts).decode(errors="surrogateescape") if parts else body
