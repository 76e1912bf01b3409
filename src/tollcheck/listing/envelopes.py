"""Finds the 402 inside an MCP tool result, a JSON-RPC error or an A2A task."""

import json
from collections.abc import Iterator
from typing import Any

from tollcheck.listing.parsing import ParsedJson, parse, to_json
from tollcheck.listing.pointers import Place
from tollcheck.listing.shapes import Flaw, Offer

# The keys on the way to a 402, in the order in which clients look.
_JSON_RPC = ("result", "error", "data", "x402")
_MCP = ("structuredContent", "content", "text", "_meta", "x402/error")
_A2A = ("task", "statusUpdate", "status", "message", "metadata", "x402.payment.required")
_STEPS = (*_JSON_RPC, *_MCP, *_A2A)
_STEPS_BUT_METADATA = frozenset(_STEPS) - {"metadata"}
_MAX_STEPS = 8


def offers_in(item: ParsedJson) -> list[Offer]:
    """The one that counts comes first. One that differs from it is noted in `unread`."""
    # Nearly every item is a plain listing, whose `metadata` is not an A2A message's.
    if "accepts" in item.value and _STEPS_BUT_METADATA.isdisjoint(item.value) and _A2A[-1] not in item.strings:
        return [Offer("", item.value)]
    offers = list(_offers(item, item.value, None, _MAX_STEPS)) or [Offer("", item.value)]
    accepts = offers[0].fields.get("accepts")
    if rival := next((one for one in offers[1:] if one.fields["accepts"] != accepts), None):
        item.unread.append(Flaw(rival.pointer, "it holds two 402s that differ, and clients may take either"))
    return offers


def payment_required_in(value: object) -> dict[str, Any] | None:
    """A copy of the 402 that is judged: the value itself, or the one in its envelope."""
    fields = offers_in(parse(to_json(value)))[0].fields if isinstance(value, dict) else {}
    return fields if "accepts" in fields else None


def _offers(item: ParsedJson, node: Any, place: Place | None, steps_left: int) -> Iterator[Offer]:
    if not steps_left:
        return
    if isinstance(node, list):
        for index, child in enumerate(node):
            yield from _offers(item, child, Place(place, index), steps_left - 1)
    elif isinstance(node, dict):
        if "accepts" in node and (place is None or isinstance(node["accepts"], list)):
            yield Offer(place.pointer if place else "", node)
        for step in filter(node.__contains__, _STEPS):
            if step in ("text", "message") and isinstance(node[step], str):
                yield from _offer_in_text(item, node, step, Place(place, step))
            else:
                yield from _offers(item, node[step], Place(place, step), steps_left - 1)


def _offer_in_text(item: ParsedJson, block: dict[str, Any], key: str, place: Place) -> Iterator[Offer]:
    """A 402 written as JSON text is parsed where it stands, so that pointers can lead into it.

    A server may put words before it, such as "Error executing tool:". They stay, under a key of their own.
    """
    text = block[key]
    prefix, brace, rest = text.partition("{")
    try:
        parsed = parse(brace + rest)
    except json.JSONDecodeError:
        return
    if isinstance(parsed.value.get("accepts"), list):
        block[key] = parsed.value
        item.strings.discard(text)
        item.strings.update(parsed.strings)
        if prefix.strip():
            name = f"(before {key})"
            block[name] = [block[name], prefix] if name in block else prefix
            item.strings.add(prefix)
        item.unread.extend(parsed.unread_under(place.pointer))
        yield Offer(place.pointer, parsed.value)
