"""Adds to a listing what an agent would read beside it."""

import json
from functools import lru_cache

from tollcheck.listing.parsing import ParsedJson, parse
from tollcheck.listing.shapes import Flaw, Listing, SideText


def attach(listing: Listing, name: str, value: object) -> str:
    """Gives the value's pointer. It never takes the place of a key that the item has."""
    key = f"({name})"
    while key in listing.item:
        key += "_"
    listing.item[key] = value
    return f"/{key}"


def attach_side_text(listing: Listing, side: SideText) -> tuple[str, object]:
    """Gives its pointer and its value."""
    is_document = side.name == "document"
    parsed = parse_document(side) if is_document else _parse(side)
    pointer = attach(listing, side.name, parsed.value)
    listing.unread += parsed.unread_under(pointer)
    if is_document and listing.document is None:
        listing.document = pointer, side
    else:
        listing.strings |= parsed.strings
    return pointer, parsed.value


def _parse(side: SideText) -> ParsedJson:
    try:
        parsed = parse(side.text)
    except json.JSONDecodeError:
        parsed = parse(json.dumps(side.text))
    return parsed._replace(unread=[*parsed.unread, Flaw("", side.problem)]) if side.problem else parsed


parse_document = lru_cache(maxsize=4)(_parse)
