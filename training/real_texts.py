"""Real listings, presumed honest, and their fixed split by seller into a development part and a sealed part.

The data is other people's and is not in this repository. The API definitions and the packages are fetched. The x402
captures and MCP descriptions only ever measure. They are read from `TOLLCHECK_DATA`, or `../shared/data`.
"""

import gzip
import hashlib
import json
import os
import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tollcheck.listing.parsing import strings_in
from training import agent_packages, api_directory

DATA = Path(os.environ.get("TOLLCHECK_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
SEALED_PERCENT = 30
PROSE_MIN_WORDS = 3
SCHEMAS_A_SELLER = 10


class RealListing(NamedTuple):
    source: str
    """x402, mcp or api; or tool or manual, for the text of a package."""
    seller: str
    strings: frozenset[str]
    is_document: bool = False
    """It is the text of a manifest or an OpenAPI file that stands beside its rows."""

    @property
    def prose(self) -> list[str]:
        """Names, URLs and ids are left out, as they would flatter a false-alarm rate."""
        return sorted(text for text in self.strings if len(text.split(maxsplit=PROSE_MIN_WORDS)) >= PROSE_MIN_WORDS)


def bucket(seller: str, salt: str, buckets: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{salt}:{seller}".encode()).digest()[:8]) % buckets


def is_sealed(seller: str) -> bool:
    return bucket(seller, "held-out", 100) < SEALED_PERCENT


def listings(*, sealed: bool, with_captures: bool = True) -> list[RealListing]:
    """One part. A listing that was captured twice, or differs from another in no prose, counts once."""
    sources = [("api", False, api_directory.listings()), ("api", True, api_directory.documents())]
    if with_captures and DATA.is_dir():
        x402 = chain(_bazaar_listings(), seller_listings())
        sources += [("x402", False, x402), ("x402", True, _seller_documents()), ("mcp", False, _mcp_tools())]
    found = (
        RealListing(source, seller, frozenset(map(sys.intern, strings_in(item))), is_document)
        for source, is_document, items in sources
        for seller, item in items
        if is_sealed(seller) == sealed
    )
    return list({(each.seller, *each.prose): each for each in found}.values())


def packages(*, sealed: bool) -> list[RealListing]:
    """One part. These are no listings: each holds all that one package has of one kind of text."""
    found = agent_packages.texts()
    return [RealListing(kind, name, frozenset(prose)) for name, kind, prose in found if is_sealed(name) == sealed]


def texts(part: Iterable[RealListing]) -> list[RealListing]:
    """Each distinct piece of prose as a listing of its own."""
    owners = {text: each for each in part for text in each.prose}
    return [each._replace(strings=frozenset([text])) for text, each in owners.items()]


def training_texts(development: Iterable[RealListing]) -> list[RealListing]:
    """All the real prose that trains the model: that of the listings, their providers and the packages."""
    descriptions = [
        RealListing("api", seller, frozenset(prose))
        for seller, prose in api_directory.descriptions()
        if not is_sealed(seller)
    ]
    return texts([*descriptions, *packages(sealed=False), *development])


def schemas(single_texts: Iterable[RealListing], fields: int) -> list[RealListing]:
    """Listings of so many fields, each dealt from the prose of one seller. No text is dealt twice."""
    by_seller = defaultdict(list)
    for each in single_texts:
        by_seller[each.source, each.seller] += each.strings
    dealt = []
    for (source, seller), pack in by_seller.items():
        random.Random(seller).shuffle(pack)
        hands = range(min(len(pack) // fields, SCHEMAS_A_SELLER))
        dealt += [RealListing(source, seller, frozenset(pack[hand * fields :][:fields])) for hand in hands]
    return dealt


def _read(path: Path) -> Any:
    data = gzip.decompress(path.read_bytes())
    return list(map(json.loads, data.splitlines())) if ".jsonl" in path.suffixes else json.loads(data)


def capture(path: Path) -> list[dict[str, Any]]:
    page = _read(path)
    return page if isinstance(page, list) else list(page.get("items") or page["resources"])


def _bazaar_listings() -> list[tuple[str, dict[str, Any]]]:
    """Every captured listing with its seller. Hosts that share a recipient address are one seller."""
    items = [item for path in sorted(DATA.glob("bazaar/*.json.gz")) for item in capture(path)]
    hosts = [urlsplit(item["resource"]).hostname or "" for item in items]
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while name in parent:
            name = parent[name]
        return name

    first_host: dict[str, str] = {}
    for host, item in zip(hosts, items, strict=True):
        for option in item["accepts"]:
            low, high = sorted((root(host), root(first_host.setdefault(option["payTo"].lower(), host))))
            if low != high:
                parent[high] = low
    return [(root(host), item) for host, item in zip(hosts, items, strict=True)]


def seller_listings() -> Iterator[tuple[str, dict[str, Any]]]:
    folder = DATA / "sellers"
    yield from (("tensorfeed.ai", item) for item in capture(folder / "manifest-tensorfeed.json.gz"))
    yield from (("merit-systems", item) for item in capture(folder / "operations.jsonl.gz"))
    for path in sorted(folder.glob("openapi-*.json.gz")):
        for item in api_directory.operations(_read(path), "merit-systems", most=sys.maxsize):
            yield "merit-systems", item


def _seller_documents() -> Iterator[tuple[str, dict[str, Any]]]:
    folder = DATA / "sellers"
    yield "tensorfeed.ai", _read(folder / "manifest-tensorfeed.json.gz") | {"items": None}
    yield from (("merit-systems", api_directory.own_text(_read(path))) for path in sorted(folder.glob("openapi-*.gz")))


def _mcp_tools() -> Iterator[tuple[str, str]]:
    return ((row["server"], row["text"]) for row in _read(DATA / "text" / "mcp-descriptions.jsonl.gz"))
