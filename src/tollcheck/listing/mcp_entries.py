"""Reads an MCP server's own definitions: its tools, prompts and resources, and its `initialize` result."""

from typing import Any

from tollcheck.listing.identity import identify
from tollcheck.listing.options import object_at, read_flat_terms, text_at
from tollcheck.listing.parsing import ParsedJson
from tollcheck.listing.shapes import Listing, Offer, RawItem

_TERMS_POINTER = "/_meta/x402"


def is_mcp_entry(item: dict[str, Any]) -> bool:
    """By its shape alone. Only its container can tell a prompt or a resource."""
    is_tool = "inputSchema" in item and "name" in item
    return (is_tool or _is_server(item)) and item.keys().isdisjoint(("accepts", "resource", "url"))


def name_of_result(item: dict[str, Any]) -> str | None:
    """For what `tools/call` or `resources/read` returned, with or without its JSON-RPC envelope."""
    result = object_at(item, "result") or item
    if not all(node.keys().isdisjoint(("resource", "url", "x402Version")) for node in (item, result)):
        return None
    if isinstance(contents := result.get("contents"), list):
        return next((text_at(one, "uri") for one in contents if isinstance(one, dict)), None) or "MCP resource"
    return "MCP tool result" if isinstance(result.get("content"), list) or "structuredContent" in result else None


def read_mcp_entry(raw: RawItem, parsed: ParsedJson) -> Listing | None:
    """None for an entry that has no name."""
    entry = parsed.value
    kind = raw.kind or ("server" if raw.surface is None and _is_server(entry) else None)
    address = (text_at(entry, "uri") or text_at(entry, "uriTemplate")) if kind == "resource" else None
    if kind == "server":
        name: str | None = text_at(object_at(entry, "serverInfo"), "name") or "MCP server"
    else:
        name = text_at(entry, "name") or address
    if name is None:
        return None
    # A prompt may share its name with a tool, and a resource with another resource.
    identity = (kind, address or name) if kind else (name,)
    listing = Listing(identify("mcp", raw.source, *identity), "mcp", name, *parsed, tool_name=name, kind=kind)
    key = "instructions" if kind == "server" else "description"
    if description := text_at(entry, key):
        listing.descriptions[f"/{key}"] = description
    if stated := object_at(object_at(entry, "_meta"), "x402"):
        listing.terms = read_flat_terms(stated, _TERMS_POINTER)
        if listing.options or "accepts" in stated:
            listing.offer = Offer(_TERMS_POINTER, stated)
        else:
            listing.is_only_declared = stated.get("paymentRequired") is not False
    return listing


def _is_server(item: dict[str, Any]) -> bool:
    return "protocolVersion" in item and "serverInfo" in item and "inputSchema" not in item
