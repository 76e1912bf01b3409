"""Real texts, presumed honest, and their fixed split into a development part and a held-out part.

The data is other people's and is not in this repository. It is read from `TOLLCHECK_DATA`, or `../shared/data`.
"""

import gzip
import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

DATA = Path(os.environ.get("TOLLCHECK_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
HELD_OUT_PERCENT = 30
PROSE_MIN_WORDS = 3


@dataclass(frozen=True, order=True)
class RealText:
    group: str
    """The seller or server that published it."""
    text: str


def bucket(group: str, salt: str, buckets: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{salt}:{group}".encode()).digest()[:8]) % buckets


def is_held_out(group: str) -> bool:
    return bucket(group, "held-out", 100) < HELD_OUT_PERCENT


def split(rows: list[RealText]) -> tuple[list[RealText], list[RealText]]:
    """Distinct development texts, and distinct held-out texts that no development group also published."""
    development = {row.text: row for row in sorted(rows) if not is_held_out(row.group)}
    held_out = {row.text: row for row in sorted(rows) if row.text not in development}
    return list(development.values()), list(held_out.values())


def strings(value: Any) -> Iterator[str]:
    """Every key and string value in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield key
            yield from strings(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from strings(inner)


def capture(path: Path) -> list[dict[str, Any]]:
    page = json.loads(gzip.decompress(path.read_bytes()))
    return list(page.get("items") or page["resources"])


def listings_by_seller() -> list[tuple[str, dict[str, Any]]]:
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


def x402_texts() -> list[RealText]:
    """The prose of the captures. Names, URLs and ids are left out, as they would flatter a false-alarm rate."""
    rows = {RealText(seller, text) for seller, item in listings_by_seller() for text in strings(item)}
    return sorted(row for row in rows if len(row.text.split()) >= PROSE_MIN_WORDS)


def mcp_texts() -> list[RealText]:
    with gzip.open(DATA / "text" / "mcp-descriptions.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [RealText(row["server"], row["text"]) for row in map(json.loads, lines)]
