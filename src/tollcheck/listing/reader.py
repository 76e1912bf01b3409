"""Reads an item by its shape, never by `x402Version`."""

import json
from typing import Any, NamedTuple

from tollcheck.listing.envelopes import offers_in
from tollcheck.listing.identity import identify, key_of
from tollcheck.listing.mcp_entries import is_mcp_entry, name_of_result, read_mcp_entry
from tollcheck.listing.options import MAX_OPTIONS, object_at, read_flat_terms, read_terms, states_an_option, text_at
from tollcheck.listing.parsing import ParsedJson, parse, to_json
from tollcheck.listing.pointers import containers_in
from tollcheck.listing.shapes import Flaw, Listing, Offer, RawItem, Surface
from tollcheck.listing.side_text import attach, attach_side_text
from tollcheck.listing.stated_recipients import stated_recipients
from tollcheck.listing.urls import path_of, site_of, tool_named_by
from tollcheck.messages.escaping import quoted

_V1_SCHEMA_KEYS = ("outputSchema", "output_schema")


class CallSchema(NamedTuple):
    pointer: str
    info: dict[str, Any]
    """v2's `info` block or v1's `outputSchema`: both describe the call under `input` and `output`."""
    schema: dict[str, Any]
    """v2's JSON Schema of `info`."""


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
    listing = _read_item(raw, url)
    if not isinstance(listing.item, dict):
        return listing
    for side in raw.beside:
        pointer, value = attach_side_text(listing, side)
        # A body often repeats its header, output example and all.
        if side.name == "body" and isinstance(value, dict):
            listing.example_pointers += _example_pointers(call_schemas(Offer(pointer, value)))
    if raw.kind == "route":
        listing.stated_recipients = stated_recipients(listing)
    if listing.offer and (flaw := _unjudged_terms(listing, listing.offer, is_reply=url is not None)):
        listing.unread.append(flaw)
    return listing


def read_text(value: object) -> Listing:
    """A string or any JSON value, as a listing that has nothing but its text."""
    raw = raw_item(value)
    parsed = ParsedJson(None, set(), [Flaw("", raw.problem)]) if raw.problem else parse(raw.text)
    return Listing(identify("text", raw.text), "text", "Text", *parsed)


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


def _read_item(raw: RawItem, url: str | None) -> Listing:
    if raw.problem:
        # Whatever text was kept of it is still read, as one string.
        kept = ParsedJson(raw.text, {raw.text}, []) if raw.text else ParsedJson(None, set(), [])
        return _unreadable(raw, kept, raw.problem)
    try:
        parsed = parse(raw.text)
    except json.JSONDecodeError as error:
        return _unreadable(raw, ParsedJson(None, set(), []), syntax_problem(error, raw.line or 1))
    if raw.kind == "route" and isinstance(parsed.value, str):
        parsed = parsed._replace(value={"(route)": parsed.value})
    item = parsed.value
    if not isinstance(item, dict):
        return _unreadable(raw, parsed, f"it is {quoted(item)}, not a JSON object")
    if raw.surface == "mcp" or (raw.surface is None and url is None and is_mcp_entry(item)):
        entry = read_mcp_entry(raw, parsed)
        return entry or _unreadable(raw._replace(surface="mcp"), parsed, f"the {raw.kind or 'tool'} has no name")
    offers = [Offer("", item)] if raw.kind == "route" else offers_in(parsed)
    if raw.surface is None and url is None and "accepts" not in offers[0].fields and (name := name_of_result(item)):
        return Listing(key_of("text", item), "text", name, item, parsed.strings, [], reply=raw.text)
    return _read_x402(raw, parsed, offers, url)


def _unjudged_terms(listing: Listing, offer: Offer, *, is_reply: bool) -> Flaw | None:
    """Terms that were not read are never Safe."""
    accepts = offer.fields.get("accepts")
    if isinstance(accepts, list) and len(accepts) > MAX_OPTIONS:
        return Flaw(f"{offer.pointer}/accepts", f"it has more than {MAX_OPTIONS:,} payment options")
    if not (listing.terms.pay_to or any(option.given for option in listing.options)):
        for place, node in containers_in(offer.fields):
            if isinstance(node, dict) and text_at(node, "payTo"):
                pointer = offer.pointer + (place.pointer if place else "")
                return Flaw(pointer, "these payment terms are not in an accepts list, so they were not judged")
    if is_reply and not isinstance(accepts, list):
        return Flaw(offer.pointer, "no payment terms could be read in it")
    return None


def _unreadable(raw: RawItem, parsed: ParsedJson, problem: str) -> Listing:
    surface: Surface = raw.surface or "x402"
    unread = [Flaw("", problem), *parsed.unread]
    return Listing(
        identify("unread", raw.text, problem), surface, "Unreadable item", parsed.value, parsed.strings, unread
    )


def _read_x402(raw: RawItem, parsed: ParsedJson, offers: list[Offer], requested_url: str | None) -> Listing:
    listing = Listing("", "x402", "", *parsed)
    listing.header, listing.kind = raw.header, raw.kind
    offer = root, fields = offers[0]
    is_one_option = raw.kind == "route" and states_an_option(fields)
    listing.is_only_declared = raw.kind == "route" and not (is_one_option or fields.get("accepts"))
    listing.offer = None if listing.is_only_declared else offer
    if is_one_option:
        listing.terms = read_flat_terms(fields, root)
    elif "accepts" in fields:
        listing.terms = read_terms(fields["accepts"], f"{root}/accepts")

    claimed, pointer = claimed_url(fields)
    if requested_url:
        listing.url = requested_url
    elif raw.url and raw.url != claimed:
        listing.url, listing.url_pointer = raw.url, attach(listing, "url", raw.url)
        listing.strings.add(raw.url)
    else:
        listing.url, listing.url_pointer = claimed, root + pointer

    schemas = call_schemas(offer)
    _read_call(listing, offer, schemas)
    if method := raw.method or listing.method or text_at(fields, "method"):
        listing.method = method.strip().upper()
    for other in offers[1:]:
        schemas += call_schemas(other)
    listing.example_pointers = _example_pointers(schemas)
    _name_and_identify(listing, raw, fields)
    return listing


def _read_call(listing: Listing, offer: Offer, schemas: list[CallSchema]) -> None:
    """Its descriptions, and the method or the tool."""
    root, fields = offer
    listing.tool_name = text_at(fields, "toolName")
    if listing.kind == "route" and (summary := text_at(fields, "summary")):
        listing.descriptions[f"{root}/summary"] = summary
    described = [(root, fields), (f"{root}/resource", fields.get("resource"))]
    for option in listing.terms.options:
        described.append((option.pointer, option.given))
    for pointer, info, _ in schemas:
        call = object_at(info, "input")
        listing.method = listing.method or text_at(call, "method")
        if call.get("type") == "mcp" or "toolName" in call:
            listing.tool_name = listing.tool_name or text_at(call, "toolName") or text_at(call, "tool")
            described.append((f"{pointer}/input", call))
    described.append((f"{root}/metadata", fields.get("metadata")))
    for pointer, node in described:
        if isinstance(node, dict) and "description" in node and (description := text_at(node, "description")):
            listing.descriptions[f"{pointer}/description"] = description


def call_schemas(offer: Offer) -> list[CallSchema]:
    root, fields = offer
    schemas = [_bazaar_block(fields, root)] if "extensions" in fields else []
    accepts = fields.get("accepts")
    for index, option in enumerate(accepts[:MAX_OPTIONS] if isinstance(accepts, list) else ()):
        if isinstance(option, dict):
            if "extensions" in option:
                schemas.append(_bazaar_block(option, f"{root}/accepts/{index}"))
            for key in _V1_SCHEMA_KEYS:
                if key in option:
                    schemas.append(CallSchema(f"{root}/accepts/{index}/{key}", object_at(option, key), {}))
    return schemas


def _bazaar_block(node: dict[str, Any], pointer: str) -> CallSchema:
    block = object_at(object_at(node, "extensions"), "bazaar")
    return CallSchema(f"{pointer}/extensions/bazaar/info", object_at(block, "info"), object_at(block, "schema"))


def _example_pointers(schemas: list[CallSchema]) -> list[str]:
    return [f"{at}/output/example" for at, info, _ in schemas if "example" in object_at(info, "output")]


def _name_and_identify(listing: Listing, raw: RawItem, fields: dict[str, Any]) -> None:
    url = listing.url
    name = text_at(fields, "serviceName") or text_at(object_at(fields, "resource"), "serviceName") or listing.tool_name
    if url is None:
        listing.unread.append(Flaw("", "it has no resource URL"))
        listing.id = identify("unread", raw.text)
        listing.name = name or "Item without a URL"
        return
    if site := site_of(url):
        listing.host = site.host
    elif not tool_named_by(url) and not (raw.kind == "route" and url.startswith("/")):
        listing.unread.append(Flaw(listing.url_pointer, f"{quoted(url)} is not a URL with a host"))
    # Coinbase names a paid MCP tool in the fragment, sometimes twice.
    if not name and "#" in url and fields.get("type") == "mcp":
        name = url.rpartition("#")[2]
    if not name and not (site and listing.url_pointer):
        name = tool_named_by(url if listing.url_pointer else claimed_url(fields)[0] or url)
    listing.name = name or (site.host + path_of(url) if site else url)
    listing.id = identify("x402", listing.method, url, listing.tool_name)
