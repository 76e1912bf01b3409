"""Lists, searches and seller pages: python -m benchmarks.search [sqlite] [postgresql] [SIZE] [DATABASE_URL]"""

import os
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import httpx

from benchmarks.catalog import queries
from benchmarks.load import check_of
from benchmarks.measuring import SHARED, print_table
from benchmarks.stores import BULK_SELLER, each_large_store, percentile, serving
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import ROWS_PER_SELLER, Query
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.store import open_store


def labelled_queries(name: str) -> dict[str, list[str]]:
    """Each query, and the starts of the ids of listings that fit it, if the crawl has any. They are model-labelled."""
    lines = (Path(__file__).parent / "data" / name).read_text("utf-8").splitlines()
    return {query: ids.split() for query, _, ids in (line.partition("\t") for line in lines)}


FITTING = labelled_queries("search-queries.tsv")
CRAWL = SHARED / "data" / "bazaar" / "cdp-2025-12-31.json.gz"
_REQUESTS_PER_KIND = 60


def missed_queries(catalog: Catalog, labelled: dict[str, list[str]] = FITTING) -> list[str]:
    """Those that have a fitting listing, and none among the first five."""

    def first_five(words: str) -> set[str]:
        query = Query(surface="x402", search=words, per_seller=ROWS_PER_SELLER, limit=5)
        return {row.result.id[:8] for row in catalog.search(query).rows}

    return [words for words, fitting in labelled.items() if fitting and first_five(words).isdisjoint(fitting)]


def paths(client: httpx.Client) -> dict[str, list[str]]:
    wallets = [one["address"] for one in client.get(f"/api/v1/public/sellers/{BULK_SELLER}").json()["wallets"]]
    words = [urlencode({"search": one, "surface": "x402"}) for one in FITTING]
    pasted = [BULK_SELLER, "seller7.example", f"https://{BULK_SELLER}/v1/route20", *wallets[:3]]
    listed = "/api/v1/public/scan-catalog?surface=x402&"
    lists = queries(client.get(listed).json()["summary"]["x402_endpoints_total"])
    sellers = client.get("/api/v1/public/sellers?limit=1").json()["total"] - 1
    return {
        "A list, in each order and far in": [listed + urlencode(one) for one in lists["list"]],
        "A filtered list": [listed + urlencode(one) for one in lists["filter"]],
        "A literal q": [listed + urlencode(one) for one in lists["q"]],
        "A literal q that every row holds": [listed + urlencode(one) for one in lists["q in every row"]],
        "The thirty queries, API": [f"/api/v1/public/scan-catalog?{one}" for one in words],
        "The thirty queries, page": [f"/?{one}" for one in words],
        "The thirty queries, discovery": [f"/discovery/search?{urlencode({'query': one})}" for one in FITTING],
        "A word that every row holds": [f"{listed}search=region", "/?search=region"],
        "Two such words": [f"{listed}search=covers+region"],
        "A pasted host, URL or wallet": [listed + urlencode({"search": one}) for one in pasted],
        "Words with a filter": [
            f"{listed}{urlencode({'search': one})}&network=base&max_price_usd=1" for one in FITTING
        ],
        "The bulk seller's rows": [f"{listed}seller={BULK_SELLER}&sort={one}" for one in ("default", "price", "name")],
        "The list of sellers, page": [f"/sellers?sort={one}" for one in ("listings", "newest", "name", "flagged")],
        "The list of sellers, API": [f"/api/v1/public/sellers?offset={offset}" for offset in range(0, 1000, 50)],
        "The bulk seller, page": [f"/sellers/{BULK_SELLER}"],
        "Other sellers, page": [f"/sellers/seller{number}.example" for number in range(0, sellers, sellers // 60 or 1)],
        "The bulk seller's wallets, page": [f"/wallets/{address}" for address in wallets],
    }


def cost_ms(client: httpx.Client, server: int, path: str) -> tuple[float, float]:
    """On the clock, and of the server's processor time, which leaves out PostgreSQL's. Linux only."""
    body = check_of("A forecast.").body if path == "/api/v1/check" else None
    server_clock = ~server << 3 | 2  # The id that clock_getcpuclockid gives for a process.
    started, used = time.perf_counter(), time.clock_gettime(server_clock)
    client.request("POST" if body else "GET", path, content=body).raise_for_status()
    return (time.perf_counter() - started) * 1000, (time.clock_gettime(server_clock) - used) * 1000


def resident_mb(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, open_store(f"sqlite:///{folder}/crawl.db") as store:
        sync_sources(store, [str(CRAWL)])
        for labelled in FITTING, labelled_queries("search-queries-second.tsv"):
            missed, asked = missed_queries(Catalog(store), labelled), sum(map(bool, labelled.values()))
            print(
                f"Of {asked} queries that the crawl can answer, {asked - len(missed)} find a listing, and not: {missed}"
            )
    for kind, _ in each_large_store(arguments):
        rows = []
        with serving() as (client, server):
            client.get("/").raise_for_status()
            idle_mb = resident_mb(server)
            for name, some in paths(client).items():
                costs = [
                    cost_ms(client, server, path) for path in islice(cycle(some), max(len(some), _REQUESTS_PER_KIND))
                ]
                wall, cpu = map(list, zip(*costs, strict=True))
                figures = percentile(wall, 0.5), percentile(wall, 0.95), percentile(cpu, 0.95)
                rows.append([name, *(f"{ms:.0f}" for ms in figures)])
        print(f"\nOn {kind}, at a load average of {os.getloadavg()[0]:.1f}. The idle server held {idle_mb:.0f} MB.\n")
        print_table(["Request", "Median ms", "p95 ms", "Server's CPU ms, p95"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
