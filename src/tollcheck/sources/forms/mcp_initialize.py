"""An MCP server's reply to `initialize`, in its JSON-RPC envelope."""

from collections.abc import Iterator

from tollcheck.listing.options import object_at
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.cursor import Value
from tollcheck.sources.form import Stream
from tollcheck.sources.members import member_keys, take_value


def opens(stream: Stream) -> bool:
    found = stream.json_object
    if not isinstance(found, Value) or not found.parsed.keys() <= {"jsonrpc", "id", "result"}:
        return False
    result = object_at(found.parsed, "result")
    return "protocolVersion" in result and "serverInfo" in result and "accepts" not in result


def items(stream: Stream) -> Iterator[RawItem]:
    stream.has_json = True
    for key in member_keys(stream.cursor, levels=0):
        line, value = stream.cursor.line, take_value(stream.cursor)
        if key == "result" and value:
            yield RawItem(value.text, line=line, surface="mcp", kind="server")
