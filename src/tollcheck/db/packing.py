"""How a raw item is kept. Stored catalogs depend on it."""

import json
import zlib
from typing import Any

from tollcheck.listing.shapes import RawItem, SideText


def pack(item: RawItem) -> bytes:
    """One line of JSON with what the item's container said, and then the item's own text, compressed."""
    container = json.dumps(
        [item.source if item.surface != "x402" else "", item.surface, item.header, *context_of(item)]
    )
    return zlib.compress(f"{container}\n{item.text}".encode(errors="surrogatepass"), level=1)


def unpack(packed: bytes) -> RawItem:
    container, _, text = zlib.decompress(packed).decode(errors="surrogatepass").partition("\n")
    source, surface, header, *context = json.loads(container)
    item = RawItem(text, source, surface=surface, header=header)
    if not context:
        return item
    beside, kind, url, method = context
    sides = tuple(SideText(name, side_text, problem=problem) for name, side_text, problem in beside)
    return item._replace(beside=sides, kind=kind, url=url, method=method)


def context_of(item: RawItem) -> list[Any]:
    """What else the container said. Most say nothing, and their items are kept as the first release kept them."""
    context = [[(side.name, side.text, side.problem) for side in item.beside], item.kind, item.url, item.method]
    return context if any(context) else []
