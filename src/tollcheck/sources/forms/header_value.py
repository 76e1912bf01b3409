"""A bare `PAYMENT-REQUIRED` value, with or without the header's name."""

import re
from collections.abc import Iterator

from tollcheck.listing.payment_required import Unreadable402, terms_in_header
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.form import Stream

# Any JSON object in base64 starts with "ey" or, if pretty-printed, "ew".
_OPENING = re.compile(r"(?i:payment-required:)|e[wy][A-Za-z0-9+/_-]{16}")
_LINE_FEED = re.compile(r"\n")
_END_OF_WRAPPED_VALUE = re.compile(r"[^A-Za-z0-9+/_\r\n-]|\n\r?\n|\neyJ4NDAy")
_WRAPPED_LINE_CHARS = (64, 76)


def opens(stream: Stream) -> bool:
    return bool(_OPENING.match(stream.head))


def items(stream: Stream) -> Iterator[RawItem]:
    cursor, line = stream.cursor, stream.cursor.line
    value = cursor.take_until(_LINE_FEED).strip()
    if len(value) in _WRAPPED_LINE_CHARS and ":" not in value:
        value += cursor.take_until(_END_OF_WRAPPED_VALUE)
        while cursor.ahead(1) == "=":
            cursor.advance(1)
    try:
        item = terms_in_header(re.sub("(?i)^payment-required:", "", value).strip())._replace(line=line)
    except Unreadable402 as error:
        item = RawItem(value, line=line, problem=str(error))
    stream.has_json |= item.problem is None
    yield item
