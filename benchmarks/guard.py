"""The time that the guard adds to a payment: python -m benchmarks.guard [LISTINGS [LEDGER_ROWS]]

Each payment takes a listed endpoint's 402 through the official client, from header in to recorded outcome, with and
without the guard, and with every limit that reads the ledger switched on. The network and the signing are left out,
since they cost the same either way and would only add noise. No 402 is used twice, and the catalog is in SQLite.
"""

import asyncio
import base64
import inspect
import json
import logging
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from x402 import x402Client, x402ClientSync
from x402.http import x402HTTPClient, x402HTTPClientSync

from benchmarks.measuring import TOLLCHECK, grow_catalog, print_table
from tollcheck.guard import Guard, PaymentRefused, protect
from tollcheck.listing.urls import site_of
from tollcheck.net.hosts import registrable_domain

CATALOG_SIZE = 100_000
LEDGER_ROWS = 1_000_000
PAYMENTS_PER_CASE = 2_000
LEDGER_SECONDS = 40 * 24 * 3600
LIMITS = dict.fromkeys(("max_usd", "budget_usd", "daily_usd", "monthly_usd", "host_daily_usd"), "1e9") | {
    "pin_recipients": True,
    "max_undelivered": 3,
    "require_listed": True,
    "approve": lambda result: True,
}


class Timed(NamedTuple):
    wall_ms: float
    cpu_ms: float
    """Of all threads. Unlike wall time, it means something on a busy machine."""
    paid: bool


class Unsigned:
    scheme = "exact"

    def create_payment_payload(self, requirements: Any) -> dict[str, Any]:
        expiry = str(int(time.time()) + requirements.max_timeout_seconds)
        return {"authorization": {"to": requirements.pay_to, "value": requirements.amount, "validBefore": expiry}}


def reply_of(listing: dict[str, Any]) -> tuple[dict[str, str], str]:
    """The headers of the 402 that this listing's endpoint would send, and its URL."""
    resource = {"url": listing["resource"], "description": listing["description"]}
    accepts = [option | {"extra": option["extra"] or {}} for option in listing["accepts"]]
    terms = {"x402Version": 2, "resource": resource, "accepts": accepts, "extensions": listing["extensions"]}
    return {"PAYMENT-REQUIRED": base64.b64encode(json.dumps(terms).encode()).decode()}, listing["resource"]


def fill_ledger(path: Path, rows: int, domains: list[str]) -> None:
    """Delivered payments of $1 each, over 40 days, written straight into the table."""
    Guard(ledger=path)
    started, step = time.time() - LEDGER_SECONDS, LEDGER_SECONDS / rows

    def row(number: int) -> tuple[object, ...]:
        turn, index = divmod(number, len(domains))
        return started + number * step, domains[index], str(number + 1), str(turn + 1)

    with closing(sqlite3.connect(path)) as database, database:
        database.executemany(
            """INSERT INTO payments (at, counted_at, url, domain, first_domain, total_usd, domain_total_usd,
                usd, counted_usd, state, code, status, reply)
            VALUES (?1, ?1, 'https://' || ?2 || '/', ?2, ?2, ?3, ?4, '1', '1', 'signed', 'safe', 200, 'clean')""",
            map(row, range(rows)),
        )


async def settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


async def time_payment(layer: Any, headers: dict[str, str], url: str) -> Timed:
    started, cpu_started, paid = time.perf_counter(), time.process_time(), True
    try:
        _, payload = await settled(layer.handle_402_response(headers, None, url))
        await settled(layer.process_payment_result(payload, {}.get, 200))
    except PaymentRefused as refusal:
        if refusal.code in ("error", "not_listed", "over_budget", "signed_mismatch"):
            raise
        paid = False
    return Timed((time.perf_counter() - started) * 1000, (time.process_time() - cpu_started) * 1000, paid)


async def measure(is_async: bool, in_memory: bool, listings: list[Any], catalog: str, ledger: Path) -> list[str]:
    def new_client() -> Any:
        client = (x402Client() if is_async else x402ClientSync()).set_spend_controls(False)
        for network in {listing["accepts"][0]["network"] for listing in listings}:
            client.register(network, Unsigned())
        return client

    plain = (x402HTTPClient if is_async else x402HTTPClientSync)(new_client())
    guarded = protect(new_client(), catalog=catalog, ledger=None if in_memory else ledger, **LIMITS)
    if in_memory:
        with closing(sqlite3.connect(ledger)) as filled:
            filled.backup(guarded._checkpoint._purse.ledger._connection)
    added = []
    for headers, url in map(reply_of, listings):
        without, within = await time_payment(plain, headers, url), await time_payment(guarded, headers, url)
        added.append(Timed(within.wall_ms - without.wall_ms, within.cpu_ms - without.cpu_ms, within.paid))
    wall_ms, cpu_ms, paid = zip(*added, strict=True)
    wall, cpu = statistics.quantiles(wall_ms, n=100), statistics.quantiles(cpu_ms, n=100)
    figures = (f"{ms:.2f}" for ms in (wall[49], wall[94], wall[98], cpu[94], wall_ms[0]))
    case = "async" if is_async else "sync", "in memory" if in_memory else "on disk"
    return [*case, f"{sum(paid):,} of {len(listings):,}", *figures, f"{os.getloadavg()[0]:.1f}"]


def sampled_listings(folder: Path, size: int, count: int, ledger_rows: int) -> list[Any]:
    """Of the folder's catalog, in no order. It also fills the folder's ledger with payments to their sellers."""
    shuffle, ledger = random.Random(0), folder / "ledger.db"
    chosen = set(shuffle.sample(range(size), min(size, count)))
    with (folder / "catalog.jsonl").open() as lines:
        listings = [json.loads(line) for number, line in enumerate(lines) if number in chosen]
    shuffle.shuffle(listings)
    if not ledger.exists():
        domains = {registrable_domain(site_of(one["resource"]).host) for one in listings}
        fill_ledger(ledger, ledger_rows, sorted(domains))
    return listings


@contextmanager
def synced_folder(size: int) -> Iterator[Path]:
    """It holds catalog.jsonl, synced into catalog.db."""
    with tempfile.TemporaryDirectory() as folder:
        source = grow_catalog(size, Path(folder) / "catalog.jsonl")
        environment = os.environ | {"TOLLCHECK_DATABASE_URL": f"sqlite:///{folder}/catalog.db"}
        subprocess.run([*TOLLCHECK, "sync", "--source", source], env=environment, check=True)
        yield Path(folder)


def measure_all(folder: Path, size: int, ledger_rows: int) -> None:
    logging.getLogger("tollcheck.guard").addHandler(logging.NullHandler())
    listings, ledger = sampled_listings(folder, size, 4 * PAYMENTS_PER_CASE, ledger_rows), folder / "ledger.db"
    cases = [(is_async, in_memory) for in_memory in (True, False) for is_async in (False, True)]
    catalog = f"sqlite:///{folder}/catalog.db"
    rows = [asyncio.run(measure(*case, listings[n::4], catalog, ledger)) for n, case in enumerate(cases)]
    print(f"\nMilliseconds added to a payment, with {size:,} listings and {ledger_rows:,} ledger rows\n")
    print_table(["Client", "Ledger", "Paid", "Median", "p95", "p99", "p95, CPU time", "First payment", "Load"], rows)


def main(size: int = CATALOG_SIZE, ledger_rows: int = LEDGER_ROWS) -> None:
    with synced_folder(size) as folder:
        measure_all(folder, size, ledger_rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
