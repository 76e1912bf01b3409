"""How a raw item is kept, and the keys by which text of any size is indexed. Stored catalogs depend on both."""

import hashlib
import json
import zlib

from tollcheck.listing.shapes import RawItem


def pack(item: RawItem) -> bytes:
    """One line of JSON with what the item's container said, and then the item's own text, compressed."""
    container = json.dumps([item.source if item.surface != "x402" else "", item.surface, item.header])
    return zlib.compress(f"{container}\n{item.text}".encode(errors="surrogatepass"), level=1)


def unpack(packed: bytes) -> RawItem:
    container, _, text = zlib.decompress(packed).decode(errors="surrogatepass").partition("\n")
    source, surface, header = json.loads(container)
    return RawItem(text, source, surface=surface, header=header)


def key_of(*parts: object) -> str:
    """32 characters that stand for any JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
