"""Reads an item by its shape, never by `x402Version`."""

import hashlib
import json
from typing import Any

from tollcheck.escaping import quoted
from tollcheck.listing.options import MAX_OPTIONS, object_at, read_terms, text_at
from tollcheck.listing.parsing import ParsedJson, parse, to_json
from tollcheck.listing.shapes import Flaw, Listing, RawItem, Surface
from tollcheck.listing.urls import path_of, site_of

_V1_SCHEMA_KEYS = ("outputSchema", "output_schema")


def raw_item(value: object) -> RawItem:
    """A Python value, as an item to read."""
    try:
        return RawItem(to_json(value))
    except (TypeError, ValueError) as error:
        return RawItem("", problem=f"it is not JSON data: {error}")


def read_listing(raw: RawItem, *, url: str | None = None) -> Listing:
    """Never raises: what cannot be read is noted in `unread`.

    `url` is the address that a 402 really came from. It takes the place of the one that the 402 claims.
    """
    if raw.problem:
        return _unreadable(raw, ParsedJson(None, set(), []), raw.problem)
    try:
        parsed = parse(raw.text)
    except json.JSONDecodeError as error:
        return _unreadable(raw, ParsedJson(None, set(), []), syntax_problem(error, raw.line or 1))
    item = parsed.value
    if not isinstance(item, dict):
        return _unreadable(raw, parsed, f"it is {quoted(item)}, not a JSON object")
    if raw.surface == "mcp" or (raw.surface is None and url is None and _is_tool_definition(item)):
        return _read_tool(raw, parsed)
    return _read_x402(raw, parsed, url)


def syntax_problem(error: json.JSONDecodeError, first_line: int) -> str:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"it is not valid JSON: {cause.lower()} at line {first_line + error.lineno - 1}, column {error.colno}"


def claimed_url(item: dict[str, Any]) -> tuple[str | None, str]:
    """The URL that an item gives for itself, with its pointer."""
    if url := text_at(item, "resource"):
        return url, "/resource"
    if url := text_at(object_at(item, "resource"), "url"):
        return url, "/resource/url"
    if url := text_at(item, "url"):
        return url, "/url"
    accepts = item.get("accepts")
    for index, option in enumerate(accepts if isinstance(accepts, list) else ()):
        if isinstance(option, dict) and (url := text_at(option, "resource")):
            return url, f"/accepts/{index}/resource"
    return None, ""


def _identify(*identity: str | None) -> str:
    """Stored catalogs, baselines and links hold these ids, so the recipe may never change."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _unreadable(raw: RawItem, parsed: ParsedJson, problem: str) -> Listing:
    surface: Surface = raw.surface or "x402"
    unread = [Flaw("", problem), *parsed.unread]
    return Listing(
        _identify("unread", raw.text, problem), surface, "Unreadable item", parsed.value, parsed.strings, unread
    )


def _is_tool_definition(item: dict[str, Any]) -> bool:
    return "inputSchema" in item and "name" in item and item.keys().isdisjoint(("accepts", "resource", "url"))


def _read_tool(raw: RawItem, parsed: ParsedJson) -> Listing:
    name = text_at(parsed.value, "name")
    if name is None:
        return _unreadable(raw._replace(surface="mcp"), parsed, "the tool has no name")
    tool = Listing(_identify("mcp", raw.source, name), "mcp", name, *parsed, tool_name=name)
    _add_description(tool, parsed.value, "")
    return tool


def _read_x402(raw: RawItem, parsed: ParsedJson, requested_url: str | None) -> Listing:
    item = parsed.value
    resource = object_at(item, "resource")
    listing = Listing("", "x402", "", *parsed, header=raw.header, tool_name=text_at(item, "toolName"))
    listing.url, listing.url_pointer = (requested_url, "") if requested_url else claimed_url(item)

    if "accepts" in item:
        listing.terms = read_terms(item["accepts"])
        if len(listing.options) == MAX_OPTIONS and len(item["accepts"]) > MAX_OPTIONS:
            listing.unread.append(Flaw("/accepts", f"it has more than {MAX_OPTIONS:,} payment options"))

    _add_description(listing, item, "")
    _add_description(listing, resource, "/resource")
    options = listing.options
    for option in options:
        _add_description(listing, option.given, option.pointer)
    _read_bazaar_block(listing, item, "")
    for option in options:
        _read_bazaar_block(listing, option.given, option.pointer)
        for key in _V1_SCHEMA_KEYS:
            if key in option.given:
                _read_call_schema(listing, object_at(option.given, key), f"{option.pointer}/{key}")
    _add_description(listing, object_at(item, "metadata"), "/metadata")
    if method := listing.method or text_at(item, "method"):
        listing.method = method.strip().upper()

    _name_and_identify(listing, raw, text_at(item, "serviceName") or text_at(resource, "serviceName"))
    return listing


def _add_description(listing: Listing, node: dict[str, Any], pointer: str) -> None:
    if description := text_at(node, "description"):
        listing.descriptions[f"{pointer}/description"] = description


def _read_bazaar_block(listing: Listing, node: dict[str, Any], pointer: str) -> None:
    if "extensions" in node:
        info = object_at(object_at(object_at(node, "extensions"), "bazaar"), "info")
        _read_call_schema(listing, info, f"{pointer}/extensions/bazaar/info")


def _read_call_schema(listing: Listing, schema: dict[str, Any], pointer: str) -> None:
    """v2's `info` block and v1's `outputSchema` both describe the call under `input` and `output`."""
    call = object_at(schema, "input")
    listing.method = listing.method or text_at(call, "method")
    if call.get("type") == "mcp" or "toolName" in call:
        listing.tool_name = listing.tool_name or text_at(call, "toolName") or text_at(call, "tool")
        _add_description(listing, call, f"{pointer}/input")
    if "example" in object_at(schema, "output"):
        listing.example_pointers.append(f"{pointer}/output/example")


def _name_and_identify(listing: Listing, raw: RawItem, service_name: str | None) -> None:
    url = listing.url
    if url is None:
        listing.unread.append(Flaw("", "it has no resource URL"))
        listing.id = _identify("unread", raw.text)
        listing.name = service_name or listing.tool_name or "Item without a URL"
        return
    if site := site_of(url):
        listing.host = site.host
    else:
        listing.unread.append(Flaw(listing.url_pointer, f"{quoted(url)} is not a URL with a host"))
    # Coinbase names a paid MCP tool in the fragment, sometimes twice.
    fragment = url.rpartition("#")[2] if "#" in url and listing.item.get("type") == "mcp" else None
    listing.name = service_name or listing.tool_name or fragment or (site.host + path_of(url) if site else url)
    listing.id = _identify("x402", listing.method, url, listing.tool_name)
