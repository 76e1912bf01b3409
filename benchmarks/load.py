"""Cheap routes while 50 clients ask slow ones: python -m benchmarks.load [sqlite] [postgresql] [SIZE]. Linux only."""

import asyncio
import json
import multiprocessing
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from benchmarks.measuring import print_table
from benchmarks.stores import BULK_SELLER, each_large_store, percentile, serving
from tests.support.listings import URL, listing, option, payment_required
from tollcheck import check
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.store import open_store

CLIENTS = 50
_ROUNDS = 2
_PROBES_PER_ROUND = 20
# A check is limited to ten a second, and the clients need the pauses to get any work done.
_PAUSE_SECONDS = 0.04
_CATALOG = "/api/v1/public/scan-catalog"


class Call(NamedTuple):
    path: str
    body: bytes | None = None


class Flood(NamedTuple):
    calls: list[Call]
    addresses: int = CLIENTS


def check_of(description: str) -> Call:
    asked = {"url": URL, "payment_required": payment_required(description=description), "selected": option()}
    return Call("/api/v1/check", json.dumps(asked).encode())


PROBES = {"List": Call(f"{_CATALOG}?surface=x402"), "/healthz": Call("/healthz"), "Check": check_of("A forecast.")}


def prose(sentences: int, start: int = 0) -> str:
    return " ".join(f"Gives the tide at harbour {number}." for number in range(start, start + sentences))


def add_large_rows(folder: Path) -> None:
    """Twenty listings of nearly 1 MiB, and one with a history of 1.6 MB, unless the store has them."""
    large = [
        listing(resource=f"https://large.example/{n}", type="large", example=[prose(10, n)] * 3000) for n in range(20)
    ]
    with open_store(os.environ["TOLLCHECK_DATABASE_URL"]) as store:
        if Catalog(store).get(check(listing()).id, history_limit=0):
            return
        (folder / "large.json").write_text(json.dumps(large))
        sync_sources(store, [str(folder / "large.json")])
        for number in range(100):
            (folder / "restless.json").write_text(json.dumps(listing(description=prose(260, number))))
            sync_sources(store, [str(folder / "restless.json")])


def floods() -> dict[str, Flood]:
    listing_id = check(listing()).id
    long_check = [check_of(prose(400, 400 * number)) for number in range(20)]
    each = {
        "Discovery, 1,000 rows": Flood([Call(f"/discovery/resources?limit=1000&offset={n}000") for n in range(9)]),
        "Discovery, large rows": Flood([Call("/discovery/resources?limit=1000&type=large")]),
        "A long history": Flood([Call(f"{_CATALOG}/{listing_id}"), Call(f"/listings/{listing_id}")]),
        "Sellers' pages": Flood([Call("/sellers"), Call(f"/sellers/{BULK_SELLER}")]),
        "Searches that match every row": Flood(
            [Call(f"{_CATALOG}?surface=x402&limit=200&{asked}") for asked in ("search=covers+region", "q=e&sort=name")]
        ),
        "Checks from one address": Flood(long_check, addresses=1),
    }
    return each | {"All of these": Flood([flood.calls[0] for flood in each.values()])}


async def _ask_for_ever(port: int, address: str, calls: list[Call], answered: Any) -> None:
    """Raw HTTP, so that the clients take little of the processor that they share with the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, local_addr=(address, 0))
    for path, body in cycle(calls):
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body or b'')}\r\n\r\n"
        writer.write(head.encode() + (body or b""))
        reply = await reader.readuntil(b"\r\n\r\n")
        if length := re.search(rb"content-length: (\d+)", reply):
            answered.value += len(await reader.readexactly(int(length[1])))
        else:
            while len(chunk := await reader.readexactly(int(await reader.readline(), 16) + 2)) > 2:
                answered.value += len(chunk)
        if reply[9:12] not in (b"200", b"429", b"503"):
            raise RuntimeError(reply)


def _flood(port: int, flood: Flood, answered: Any) -> None:
    async def all_clients() -> None:
        turns = [flood.calls[n % len(flood.calls) :] + flood.calls[: n % len(flood.calls)] for n in range(CLIENTS)]
        addresses = [f"127.0.0.{2 + n % flood.addresses}" for n in range(CLIENTS)]
        await asyncio.gather(*(_ask_for_ever(port, *one, answered) for one in zip(addresses, turns, strict=True)))

    asyncio.run(all_clients())


@contextmanager
def flooded(client: httpx.Client, flood: Flood, answered: Any) -> Iterator[None]:
    process = multiprocessing.Process(target=_flood, args=(client.base_url.port, flood, answered))
    process.start()
    try:
        time.sleep(1)
        yield
        if not process.is_alive():
            raise RuntimeError("the clients failed")
    finally:
        process.terminate()
        process.join()
    client.get("/api/v1/public/sellers?limit=1")  # It waits behind the work that the clients left.


def probe(client: httpx.Client, server: int, readings: dict[str, list[float]]) -> None:
    for _ in range(_PROBES_PER_ROUND):
        for name, (path, body) in PROBES.items():
            started = time.perf_counter()
            client.request("POST" if body else "GET", path, content=body).raise_for_status()
            readings.setdefault(name, []).append((time.perf_counter() - started) * 1000)
            time.sleep(_PAUSE_SECONDS)
        kilobytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server}/status").read_text())[1]
        readings.setdefault("MB", []).append(int(kilobytes) / 1024)


def measure(client: httpx.Client, server: int) -> list[list[str]]:
    """Idle and loaded rounds alternate, so that a change in the machine's speed falls on both."""
    for path, body in PROBES.values():
        client.request("POST" if body else "GET", path, content=body)
    idle: dict[str, list[float]] = {}
    loaded: dict[str, dict[str, list[float]]] = {name: {} for name in floods()}
    answered = {name: multiprocessing.RawValue("q") for name in loaded}
    for _ in range(_ROUNDS):
        for number, (name, flood) in enumerate(floods().items()):
            if number % 3 == 0:
                probe(client, server, idle)
            with flooded(client, flood, answered[name]):
                probe(client, server, loaded[name])
    idle_p95, idle_mb = {name: percentile(idle[name], 0.95) for name in PROBES}, idle["MB"][0]
    rows = [["None", *(f"{ms:.1f} ms" for ms in idle_p95.values()), f"{idle_mb:.0f} MB", ""]]
    for name, readings in loaded.items():
        slower = (f"{percentile(readings[one], 0.95) / idle_p95[one]:.1f}x" for one in PROBES)
        rows.append([name, *slower, f"{max(readings['MB']) / idle_mb:.2f}x", f"{answered[name].value / 1e6:.1f}"])
    return rows


def main(arguments: list[str]) -> None:
    for kind, folder in each_large_store(arguments):
        add_large_rows(folder)
        with serving() as (client, server):
            rows = measure(client, server)
        print(f"\nOn {kind}, at a load average of {os.getloadavg()[0]:.1f}\n")
        print_table([f"{CLIENTS} clients on", *(f"{name}, p95" for name in PROBES), "Memory", "MB they got"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
