"""The time that the guard adds to a payment: python -m benchmarks.guard [CATALOG_SIZE]

Each payment takes a listed endpoint's 402 through the official client, from header in to header out, with and without
the guard. The network and the signature are left out, since they cost the same either way and would only add noise.
No 402 is used twice, and the catalog is in SQLite.
"""

import asyncio
import base64
import inspect
import json
import logging
import random
import statistics
import subprocess
import sys
import tempfile
import time
from os import environ
from pathlib import Path
from typing import Any, NamedTuple

from x402 import x402Client, x402ClientSync
from x402.http import x402HTTPClient, x402HTTPClientSync

from benchmarks.measuring import TOLLCHECK, grow_catalog, print_table
from tollcheck.guard import PaymentRefused, protect

CATALOG_SIZE = 100_000
PAYMENTS_PER_CLIENT = 2_000


class Timed(NamedTuple):
    wall_ms: float
    cpu_ms: float
    """Of all threads. Unlike wall time, it means something on a busy machine."""
    paid: bool


class Unsigned:
    scheme = "exact"

    def create_payment_payload(self, requirements: Any) -> dict[str, Any]:
        return {"to": requirements.pay_to}


def reply_of(listing: dict[str, Any]) -> tuple[dict[str, str], str]:
    """The headers of the 402 that this listing's endpoint would send, and its URL."""
    resource = {"url": listing["resource"], "description": listing["description"]}
    accepts = [option | {"extra": option["extra"] or {}} for option in listing["accepts"]]
    terms = {"x402Version": 2, "resource": resource, "accepts": accepts, "extensions": listing["extensions"]}
    return {"PAYMENT-REQUIRED": base64.b64encode(json.dumps(terms).encode()).decode()}, listing["resource"]


async def time_payment(layer: Any, headers: dict[str, str], url: str) -> Timed:
    started, cpu_started, paid = time.perf_counter(), time.process_time(), True
    try:
        outcome = layer.handle_402_response(headers, None, url)
        if inspect.isawaitable(outcome):
            await outcome
    except PaymentRefused as refusal:
        if refusal.code in ("error", "not_listed"):
            raise
        paid = False
    return Timed((time.perf_counter() - started) * 1000, (time.process_time() - cpu_started) * 1000, paid)


async def measure(client_type: Any, layer_type: Any, listings: list[dict[str, Any]], catalog: str) -> list[str]:
    def new_client() -> Any:
        client = client_type().set_spend_controls(False)
        for network in {listing["accepts"][0]["network"] for listing in listings}:
            client.register(network, Unsigned())
        return client

    plain = layer_type(new_client())
    guarded = protect(new_client(), max_usd="100", budget_usd="1000000", catalog=catalog, require_listed=True)
    added = []
    for headers, url in map(reply_of, listings):
        without, within = await time_payment(plain, headers, url), await time_payment(guarded, headers, url)
        added.append(Timed(within.wall_ms - without.wall_ms, within.cpu_ms - without.cpu_ms, within.paid))
    wall_ms, cpu_ms, paid = zip(*added, strict=True)
    wall, cpu = statistics.quantiles(wall_ms, n=100), statistics.quantiles(cpu_ms, n=100)
    figures = (wall[49], wall[94], wall[98], cpu[94], wall_ms[0])
    return [client_type.__name__, f"{sum(paid):,} of {len(listings):,}", *(f"{ms:.2f}" for ms in figures)]


def main(size: int) -> None:
    logging.getLogger("tollcheck.guard").addHandler(logging.NullHandler())
    with tempfile.TemporaryDirectory() as folder:
        source, catalog = grow_catalog(size, Path(folder) / "catalog.jsonl"), f"sqlite:///{folder}/catalog.db"
        subprocess.run(
            [*TOLLCHECK, "sync", "--source", source], env=environ | {"TOLLCHECK_DATABASE_URL": catalog}, check=True
        )
        shuffle = random.Random(0)
        chosen = set(shuffle.sample(range(size), min(size, 2 * PAYMENTS_PER_CLIENT)))
        with source.open() as lines:
            listings = [json.loads(line) for number, line in enumerate(lines) if number in chosen]
        shuffle.shuffle(listings)
        rows = [
            asyncio.run(measure(x402ClientSync, x402HTTPClientSync, listings[0::2], catalog)),
            asyncio.run(measure(x402Client, x402HTTPClient, listings[1::2], catalog)),
        ]
    print(f"\nMilliseconds added to a payment, with {size:,} listings\n")
    print_table(["Client", "Paid", "Median", "p95", "p99", "p95, CPU time", "First payment"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else CATALOG_SIZE)
