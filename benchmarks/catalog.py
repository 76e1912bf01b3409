"""Speed of syncs and of the API, on both databases: python -m benchmarks.catalog [sqlite] [postgresql] [SIZE...]"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import httpx

from benchmarks.measuring import TOLLCHECK, Cost, cost_of, grow_catalog, print_table
from benchmarks.stores import DATABASES, database, percentile, serving
from tests.support.databases import find_postgresql

SIZES = (100_000,)
_REQUESTS_PER_KIND = 200
_PAUSE_DURING_SYNC_SECONDS = 0.05

Queries = dict[str, list[dict[str, object]]]


def queries(size: int) -> Queries:
    sorts = ("default", "score-asc", "score-desc", "name", "price")
    filters = (
        {"decision": "review"},
        {"severity": "clean"},
        {"network": "base", "max_price_usd": "0.01"},
        {"decision": "safe", "severity": "clean", "network": "base", "max_price_usd": "1"},
    )
    words = ("q", "th", "zq", "the", "TOKEN price", f"route{size // 2}", "无", "%_")
    everywhere = ("e", "https://", "Covers region")

    def paged(asked: Iterable[dict[str, object]], *offsets: int) -> list[dict[str, object]]:
        return [one | {"sort": sort, "offset": offset} for one in asked for sort in sorts for offset in offsets]

    return {
        "list": paged([{}], 0, size // 2, size * 8 // 10),
        "filter": paged(filters, 0, size // 4),
        "q": paged(({"q": q} for q in words), 0, size // 2),
        "q in every row": paged(({"q": q} for q in everywhere), 0, size // 2),
    }


def milliseconds(client: httpx.Client, query: dict[str, object]) -> float:
    started = time.perf_counter()
    client.get("/api/v1/public/scan-catalog", params=query | {"surface": "x402"}).raise_for_status()
    return (time.perf_counter() - started) * 1000


def when_idle(client: httpx.Client, asked: Queries) -> dict[str, list[float]]:
    return {
        kind: [milliseconds(client, some[n % len(some)]) for n in range(_REQUESTS_PER_KIND)]
        for kind, some in asked.items()
    }


def during_sync(client: httpx.Client, asked: Queries, source: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {kind: [] for kind in asked}
    turns = {kind: cycle(some) for kind, some in asked.items()}
    with subprocess.Popen([*TOLLCHECK, "sync", "--source", source], stderr=subprocess.DEVNULL) as sync:
        while sync.poll() is None:
            for kind, turn in turns.items():
                times[kind].append(milliseconds(client, next(turn)))
                time.sleep(_PAUSE_DURING_SYNC_SECONDS)
    if sync.returncode:
        raise RuntimeError(f"the sync exited with {sync.returncode}")
    return times


def rewrite(path: Path, old: bytes, new: bytes, *, every: int = 1) -> None:
    with path.open("rb") as lines, path.with_suffix(".new").open("wb") as out:
        out.writelines(line if number % every else line.replace(old, new) for number, line in enumerate(lines))
    path.with_suffix(".new").replace(path)


def sync_costs(source: Path) -> dict[str, Cost]:
    command = (*TOLLCHECK, "sync", "--source", source)
    costs = {"first": cost_of(*command), "unchanged": cost_of(*command)}
    rewrite(source, b'"lastUpdated": "202', b'"lastUpdated": "203')
    rewrite(source, b'"l30DaysUniquePayers": ', b'"l30DaysUniquePayers": 1')
    return costs | {"only counters changed": cost_of(*command)}


def measure(kind: str, size: int, folder: Path) -> None:
    source = grow_catalog(size, folder / "catalog.jsonl")
    with database(kind, folder) as url:
        os.environ["TOLLCHECK_DATABASE_URL"] = url
        costs = sync_costs(source)
        with serving() as (client, _):
            states = {"idle": when_idle(client, queries(size))}
            rewrite(source, b"Covers region", b"Covers area", every=4)
            states["a sync changes every fourth"] = during_sync(client, queries(size), source)

    print(f"\n{size:,} listings on {kind}\n")
    first = costs["first"]
    print_table(
        ("Sync", "Seconds", "Of the first", "CPU seconds", "Peak MB"),
        [
            (
                name,
                f"{cost.wall_seconds:.1f}",
                f"{cost.wall_seconds / first.wall_seconds:.2f}",
                f"{cost.cpu_seconds:.1f}",
                f"{cost.peak_mb:.0f}",
            )
            for name, cost in costs.items()
        ],
    )
    print_table(
        ("Query", "While", "Requests", "Median ms", "p95 ms", "Worst ms"),
        [
            (name, state, f"{len(times):,}", *(f"{percentile(times, share):.1f}" for share in (0.5, 0.95, 1)))
            for state, by_name in states.items()
            for name, times in by_name.items()
        ],
    )


def main(arguments: list[str]) -> None:
    kinds = [one for one in arguments if one in DATABASES] or DATABASES
    for size in [int(one) for one in arguments if one not in DATABASES] or SIZES:
        for kind in kinds:
            if kind == "postgresql" and find_postgresql() is None:
                print("PostgreSQL is not installed, so it is left out.")
                continue
            with tempfile.TemporaryDirectory() as folder:
                measure(kind, size, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
