"""How a raw item is kept. Stored catalogs depend on it."""

import json
import zlib

from tollcheck.listing.shapes import RawItem, SideText


def pack(item: RawItem) -> bytes:
    """One line of JSON with what the item's container said, and then the item's own text, compressed."""
    container = {
        "source": item.source if item.surface != "x402" else "",
        "beside": [(side.name, side.text, side.problem) for side in item.beside],
        **{name: getattr(item, name) for name in ("surface", "header", "kind", "url", "method")},
    }
    return zlib.compress(f"{json.dumps(container)}\n{item.text}".encode(errors="surrogatepass"), level=1)


def unpack(packed: bytes) -> RawItem:
    line, _, text = zlib.decompress(packed).decode(errors="surrogatepass").partition("\n")
    container = json.loads(line)
    beside = tuple(SideText(name, side_text, problem=problem) for name, side_text, problem in container.pop("beside"))
    return RawItem(text, beside=beside, **container)
