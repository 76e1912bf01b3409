"""The time that the TypeScript package adds to a payment: python -m benchmarks.typescript [LISTINGS [LEDGER_ROWS]]

Each listed endpoint is bought from once through the package and its child process, and once through the SDK's own
wrapper, from the call to the parsed reply. The limits, catalog and ledger are those of benchmarks.guard. The network
and the signing are left out, since they cost the same either way. It needs `npm install` in clients/typescript.
"""

import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.guard import CATALOG_SIZE, LEDGER_ROWS, LIMITS, reply_of, sampled_listings, synced_folder
from benchmarks.measuring import TOLLCHECK, print_table
from tollcheck.listing.options import object_at

PACKAGE = Path(__file__).resolve().parent.parent / "clients" / "typescript"
PAYMENTS_PER_CASE = 2_000
LONG_REPLY_BYTES = 16 * 1024
# The library, whether the ledger is on disk, and whether replies are long.
CASES = [("fetch", False, False), ("fetch", True, False), ("axios", True, False), ("fetch", True, True)]


def short_reply(listing: dict[str, Any]) -> str:
    """The seller's own example, or else its description."""
    output = object_at(object_at(object_at(listing["extensions"] or {}, "bazaar"), "info"), "output")
    return json.dumps(output.get("example") or {"text": listing["description"]})


def long_reply(listings: list[Any], shuffle: random.Random) -> str:
    """A page of search results, in which no text has been seen before."""
    found: list[dict[str, str]] = []
    while len(json.dumps(found)) < LONG_REPLY_BYTES:
        found.append({"text": f"{shuffle.choice(listings)['description']} Number {shuffle.getrandbits(32)}."})
    return json.dumps(found)


def measure(via: str, options: dict[str, Any], listings: list[Any], replies: list[str]) -> list[str]:
    sellers = []
    for listing, reply in zip(listings, replies, strict=True):
        headers, url = reply_of(listing)
        headers = {name.lower(): value for name, value in headers.items()}
        sellers.append({"url": url, "network": listing["accepts"][0]["network"], "headers": headers, "reply": reply})
    limits = {name: value for name, value in LIMITS.items() if name != "approve"}
    case = json.dumps({"via": via, "options": limits | options | {"command": TOLLCHECK}, "sellers": sellers})
    command = ["node", "--import", "tsx", "benchmark/added-time.ts"]
    done = subprocess.run(command, cwd=PACKAGE, input=case, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    measured = json.loads(done.stdout)
    added = statistics.quantiles(measured["addedMs"], n=100)
    return [
        f"{statistics.mean(map(len, replies)):,.0f}",
        f"{len(measured['addedMs']):,} of {len(listings):,}",
        *(f"{ms:.1f}" for ms in (added[49], added[94], added[98])),
        f"{measured['startMs']:,.0f}",
        f"{os.getloadavg()[0]:.1f}",
    ]


def measure_all(folder: Path, size: int, ledger_rows: int) -> None:
    shuffle, ledger = random.Random(0), folder / "ledger.db"
    listings = sampled_listings(folder, size, len(CASES) * PAYMENTS_PER_CASE, ledger_rows)
    rows = []
    for number, (via, is_on_disk, is_long) in enumerate(CASES):
        own = listings[number :: len(CASES)]
        replies = [long_reply(listings, shuffle) if is_long else short_reply(one) for one in own]
        options = {"catalog": f"sqlite:///{folder}/catalog.db", "ledger": str(ledger) if is_on_disk else None}
        rows.append([via, "on disk" if is_on_disk else "in memory", *measure(via, options, own, replies)])
    print(f"\nMilliseconds added to a payment, with {size:,} listings and {ledger_rows:,} ledger rows on disk\n")
    print_table(["Library", "Ledger", "Mean reply, bytes", "Paid", "Median", "p95", "p99", "Start", "Load"], rows)


def main(size: int = CATALOG_SIZE, ledger_rows: int = LEDGER_ROWS) -> None:
    with synced_folder(size) as folder:
        measure_all(folder, size, ledger_rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
