"""Reads saved HTTP replies, as `curl -i` prints them, and bare `PAYMENT-REQUIRED` values."""

import re

from tollcheck.listing.payment_required import Unreadable402, terms_in_header, terms_in_reply
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, SourceError
from tollcheck.sources.cursor import Cursor

STATUS_LINE = re.compile(r"HTTP/[0-9](?:\.[0-9])? ([0-9]{3})")
# Any JSON object in base64 starts with "ey" or, if pretty-printed, "ew".
HEADER_VALUE = re.compile(r"(?i:payment-required:)|e[wy][A-Za-z0-9+/_-]{16}")

_NEXT_REPLY = re.compile(r"(?<![^\n}>])HTTP/[0-9](?:\.[0-9])? [0-9]{3}[^\n]{0,40}\n")
_END_OF_HEAD = re.compile(r"\n\r*\n")
_END_OF_LINE = re.compile(r"\n")
_END_OF_WRAPPED_VALUE = re.compile(r"[^A-Za-z0-9+/_\r\n-]|\n\r?\n|\neyJ4NDAy")
_CHUNK_SIZE = re.compile(rb"\s*([0-9a-fA-F]{1,8})(?:;[^\n]*)?\r?\n")
_WRAPPED_LINE_CHARS = (64, 76)


def take_reply(cursor: Cursor) -> RawItem | None:
    """Moves past a 402 and gives its terms. Of any other reply it takes the head, and leaves the body to be read."""
    line = cursor.line
    head = _take_until(cursor, _END_OF_HEAD)
    status = int(head.split(maxsplit=2)[1][:3])
    if status != 402:
        cursor.skip_space()
        # An interim reply, a proxy's greeting or a followed redirect comes straight before the next head.
        if status >= 300 and not STATUS_LINE.match(cursor.ahead(20)):
            raise SourceError(f"line {line} is an HTTP {status} reply, not a 402 or a catalogue")
        return None

    lines = re.sub(r"\r?\n[ \t]+", " ", head).split("\n")[1:]
    headers = [(name, value) for name, _, value in (field.partition(":") for field in lines)]
    cursor.skip_space()
    body_line, body = cursor.line, _take_until(cursor, _NEXT_REPLY)
    try:
        terms = terms_in_reply(headers, _dechunked(body))
    except Unreadable402 as error:
        raise SourceError(f"unreadable 402 at line {line}: {error}") from None
    if terms.header is None:
        return terms._replace(line=body_line)
    return terms._replace(line=line + 1 + [name.strip().lower() for name, _ in headers].index("payment-required"))


def take_header_value(cursor: Cursor) -> RawItem:
    line = cursor.line
    value = _take_until(cursor, _END_OF_LINE).strip()
    if len(value) in _WRAPPED_LINE_CHARS and ":" not in value:
        value += _take_until(cursor, _END_OF_WRAPPED_VALUE)
        while cursor.ahead(1) == "=":
            cursor.advance(1)
    try:
        return terms_in_header(re.sub("(?i)^payment-required:", "", value).strip())._replace(line=line)
    except Unreadable402 as error:
        return RawItem(value, line=line, problem=str(error))


def _take_until(cursor: Cursor, end: re.Pattern[str]) -> str:
    distance = cursor.find(end, MAX_KEPT_ITEM_CHARS)
    text = cursor.ahead(MAX_KEPT_ITEM_CHARS if distance is None else distance)
    cursor.skip_to(end)
    return text


def _dechunked(body: str) -> str:
    """Undoes chunked transfer coding, which a capture off the wire still has."""
    data, parts, position = body.encode(errors="surrogatepass"), [], 0
    while size := _CHUNK_SIZE.match(data, position):
        position = size.end() + int(size[1], 16)
        parts.append(data[size.end() : position])
    return b"".join(parts).decode(errors="surrogateescape") if parts else body
