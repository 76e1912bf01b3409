"""Replies as they came off the wire: as `curl -i` prints one, its `PAYMENT-REQUIRED` value, or server-sent events."""

import re
from collections.abc import Iterator

from tollcheck.listing.payment_required import Unreadable402, terms_in_header, terms_in_reply
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, OverLimit, SourceError
from tollcheck.sources.cursor import Cursor

STATUS_LINE = re.compile(r"HTTP/[0-9](?:\.[0-9])? ([0-9]{3})")
_NEXT_REPLY = re.compile(r"(?<![^\n}>])HTTP/[0-9](?:\.[0-9])? [0-9]{3}[^\n]{0,40}\n")
_END_OF_HEAD = re.compile(r"\n\r*\n")
_CHUNK_SIZE = re.compile(rb"\s*([0-9a-fA-F]{1,8})(?:;[^\n]*)?\r?\n")

# Any JSON object in base64 starts with "ey" or, if pretty-printed, "ew".
HEADER_VALUE = re.compile(r"(?i:payment-required:)|e[wy][A-Za-z0-9+/_-]{16}")
_LINE_FEED = re.compile(r"\n")
_END_OF_WRAPPED_VALUE = re.compile(r"[^A-Za-z0-9+/_\r\n-]|\n\r?\n|\neyJ4NDAy")
_WRAPPED_LINE_CHARS = (64, 76)

EVENT_FIELD = re.compile(r"(?:event|data|id|retry):|: ")
_END_OF_EVENT = re.compile(r"\r?\n[ \t]*\r?\n|\r\r")
_LINE_END = re.compile(r"\r\n?")
_DATA = re.compile(r"^data: ?(.*)", re.MULTILINE)
_OTHER_LINE = re.compile(r"^(?!(?:event|data|id|retry)?:)\s*\S", re.MULTILINE)
# These define nothing: where to post, the end of the stream, and progress reports.
_NO_REPLY = re.compile(r'\s*(?:/\S*\s*\Z|\[DONE\]\s*\Z|\Z|\{(?:"jsonrpc":\s*"2.0",\s*)?"method":\s*"notifications/)')


def take_http_reply(cursor: Cursor) -> Iterator[RawItem]:
    """Moves past a 402 and gives its terms. Of any other reply it takes the head, and leaves the body to be read."""
    line, head = cursor.line, cursor.take_until(_END_OF_HEAD)
    status = int(head.split(maxsplit=2)[1][:3])
    if status != 402:
        cursor.skip_space()
        # An interim reply, a proxy's greeting or a followed redirect comes straight before the next head.
        if status >= 300 and not STATUS_LINE.match(cursor.ahead(20)):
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


def take_header_value(cursor: Cursor) -> RawItem:
    """With or without the header's name."""
    line, value = cursor.line, cursor.take_until(_LINE_FEED).strip()
    if len(value) in _WRAPPED_LINE_CHARS and ":" not in value:
        value += cursor.take_until(_END_OF_WRAPPED_VALUE)
        while cursor.ahead(1) == "=":
            cursor.advance(1)
    try:
        return terms_in_header(re.sub("(?i)^payment-required:", "", value).strip())._replace(line=line)
    except Unreadable402 as error:
        return RawItem(value, line=line, problem=str(error))


def take_event(cursor: Cursor) -> RawItem | None:
    """Its data, which may hold several items. None for an event that is no reply."""
    line, event = cursor.line, cursor.take_until(_END_OF_EVENT)
    if len(event) >= MAX_KEPT_ITEM_CHARS:
        raise OverLimit(f"the event at line {line} is larger than the limit of {MAX_KEPT_ITEM_CHARS >> 20} MiB")
    event = _LINE_END.sub("\n", event)
    if _OTHER_LINE.search(event):
        return RawItem(event, line=line, problem=f"line {line} starts an event that holds other text too")
    data = "\n".join(_DATA.findall(event))
    if _NO_REPLY.match(data):
        return None
    if not data.lstrip().startswith(("{", "[")):
        return RawItem(data, line=line, problem=f"the event at line {line} holds no JSON")
    return RawItem(data, line=line + event.partition("data:")[0].count("\n"))
