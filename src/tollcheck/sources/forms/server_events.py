"""An MCP reply that was saved as server-sent events."""

import re
from collections.abc import Iterator

from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_KEPT_ITEM_CHARS, OverLimit, SourceError
from tollcheck.sources.form import Stream

_FIELD = re.compile(r"(?:event|data|id|retry):|: ")
_END_OF_EVENT = re.compile(r"\r?\n[ \t]*\r?\n|\r\r")
_LINE_END = re.compile(r"\r\n?")
_DATA = re.compile(r"^data: ?(.*)", re.MULTILINE)
_OTHER_LINE = re.compile(r"^(?!(?:event|data|id|retry)?:)\s*\S", re.MULTILINE)
# These define nothing: where to post, the end of the stream, and progress reports.
_NO_REPLY = re.compile(r'\s*(?:/\S*\s*\Z|\[DONE\]\s*\Z|\Z|\{(?:"jsonrpc":\s*"2.0",\s*)?"method":\s*"notifications/)')


def opens(stream: Stream) -> bool:
    return bool(_FIELD.match(stream.head))


def items(stream: Stream) -> Iterator[RawItem]:
    """Moves past one event."""
    line, event = stream.cursor.line, stream.cursor.take_until(_END_OF_EVENT)
    if len(event) >= MAX_KEPT_ITEM_CHARS:
        raise OverLimit(f"the event at line {line} is larger than the limit of {MAX_KEPT_ITEM_CHARS >> 20} MiB")
    event = _LINE_END.sub("\n", event)
    if _OTHER_LINE.search(event):
        yield RawItem(event, line=line, problem=f"line {line} starts an event that holds other text too")
        return
    data = "\n".join(_DATA.findall(event))
    if _NO_REPLY.match(data):
        return
    if not data.lstrip().startswith(("{", "[")):
        yield RawItem(data, line=line, problem=f"the event at line {line} holds no JSON")
        return
    line += event.partition("data:")[0].count("\n")
    try:
        for item in stream.read_inner(data):
            stream.has_json = True
            yield item._replace(line=line + (item.line or 1) - 1)
    except SourceError as error:
        raise SourceError(f"in the event at line {line}, {error}") from None
