"""The time that the default guard adds to a payment: python -m benchmarks.guard [LEDGER_ROWS [PAYMENTS_PER_CASE]]

Each purchase is a POST of 16 KiB that meets a 402 and then gets a reply of 16 KiB. It is made once through the guard's
session and once through the SDK's own, and the difference is taken. The guard has no settings but its ledger, a file
with a million rows. The network and the signing are left out, since they cost the same either way. Each 402 is another
listing of the synthetic catalog, at $0.001. Each request and reply is a new JSON list of real sellers' or MCP tools'
descriptions, as a page of search results would be.
"""

import asyncio
import base64
import gzip
import io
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
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import httpx
from requests import Response
from requests.adapters import HTTPAdapter
from urllib3 import HTTPResponse
from x402 import x402Client, x402ClientSync
from x402.http.clients import x402_requests, x402AsyncTransport

from benchmarks.measuring import SHARED, TOLLCHECK, grow_catalog, print_table
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged
from tollcheck.guard.ledger.charge import domain_of
from tollcheck.guard.ledger.tables import KIND, SUMS

LEDGER_ROWS = 1_000_000
PAYMENTS_PER_CASE = 500
BODY_BYTES = 16 * 1024
NETWORK = "eip155:8453"
_LEDGER_SECONDS = 40 * 24 * 3600
_OPTION = {"scheme": "exact", "network": NETWORK, "asset": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"}
_TERMS = {"amount": "1000", "maxTimeoutSeconds": 60, "extra": {"name": "USD Coin", "version": "2"}}
# The guard has done less than its whole work for these, which are faults of the benchmark.
_WRONG_CODES = ("error", "over_budget", "signed_mismatch", "secret_in_request")


class Purchase(NamedTuple):
    url: str
    terms: str
    """The value of PAYMENT-REQUIRED."""
    request: str
    reply: str


class Timed(NamedTuple):
    wall_ms: float
    cpu_ms: float
    """Of all threads. Unlike wall time, it means something on a busy machine."""


class Unsigned:
    scheme = "exact"

    def create_payment_payload(self, requirements: Any) -> dict[str, Any]:
        expiry = str(int(time.time()) + requirements.max_timeout_seconds)
        signed = {"to": requirements.pay_to, "value": requirements.amount, "validBefore": expiry}
        return {"authorization": signed | {"from": "0x" + "22" * 20, "nonce": "0x" + os.urandom(32).hex()}}


class Seller(HTTPAdapter):
    """It answers for `purchase`, to requests and to httpx."""

    purchase: Purchase

    def send(self, request: Any, *_: Any, **__: Any) -> Response:
        status, headers, body = self._answer(request)
        return self.build_response(request, HTTPResponse(io.BytesIO(body), headers, status, preload_content=False))

    def transport(self) -> httpx.MockTransport:
        def answer(request: httpx.Request) -> httpx.Response:
            status, headers, body = self._answer(request)
            return httpx.Response(status, headers=headers, content=body)

        return httpx.MockTransport(answer)

    def _answer(self, request: Any) -> tuple[int, dict[str, str], bytes]:
        if "payment-signature" in request.headers:
            return 200, {"content-type": "application/json"}, self.purchase.reply.encode()
        return 402, {"payment-required": self.purchase.terms}, b"{}"


def purchases_in(folder: Path, count: int) -> list[Purchase]:
    """It leaves their listings in the folder's catalog.jsonl."""
    shuffle, catalog = random.Random(0), folder / "catalog.jsonl"
    with gzip.open(SHARED / "data/text/mcp-descriptions.jsonl.gz", "rt") as lines:
        tool_texts = [json.loads(line)["text"] for line in lines]
    listings = list(map(json.loads, grow_catalog(count, catalog).read_bytes().splitlines()))
    for listing in listings:
        pay_to = next((one["payTo"] for one in listing["accepts"] if one["network"] == NETWORK), "0x" + "11" * 20)
        listing["accepts"] = [_OPTION | _TERMS | {"payTo": pay_to}]
    catalog.write_text("".join(json.dumps(listing) + "\n" for listing in listings))
    kinds_of_text = tool_texts, [listing["description"] for listing in listings]

    def page() -> str:
        texts, entries, size = shuffle.choice(kinds_of_text), [], 0
        while size < BODY_BYTES:
            entries.append({"id": shuffle.getrandbits(32), "text": shuffle.choice(texts)[:1000]})
            size += len(json.dumps(entries[-1]))
        return json.dumps(entries)

    def purchase_of(listing: dict[str, Any]) -> Purchase:
        resource = {"url": listing["resource"], "description": listing["description"]}
        terms = {"x402Version": 2, "resource": resource} | {name: listing[name] for name in ("accepts", "extensions")}
        return Purchase(listing["resource"], base64.b64encode(json.dumps(terms).encode()).decode(), page(), page())

    return list(map(purchase_of, listings))


def fill_ledger(path: Path, rows: int, domains: Sequence[str]) -> None:
    """Delivered payments of $0.0001 each, to these sellers in turn over 40 days, written straight into the tables."""
    Guard(ledger=path)
    started, step = time.time() - _LEDGER_SECONDS, _LEDGER_SECONDS / max(rows, 1)

    def usd(payments: int) -> str:
        return f"{payments // 10_000}.{payments % 10_000:04}"

    def row(number: int) -> tuple[object, ...]:
        turn, index = divmod(number, len(domains))
        return number + 1, started + number * step, domains[index], usd(number + 1), usd(turn + 1)

    with closing(sqlite3.connect(path)) as database:
        database.create_function("usd", 1, usd)
        database.execute("PRAGMA cache_size = -400000")
        database.executemany(
            f"""INSERT INTO ledger_payments (id, at, counted_at, ended_at, url, host, domain, first_domain, total_usd,
                domain_total_usd, method, request_digest, scheme, network, is_test, usd, counted_usd, outcome, code,
                approved_token, strikes, status, reply, settled)
            VALUES (?1, ?2, ?2, ?2, 'https://' || ?3 || '/', ?3, ?3, ?3, ?4, ?5, 'GET', hex(randomblob(32)), 'exact',
                '{NETWORK}', 0, '0.0001', '0.0001', 'delivered', 'safe', 0, 0, 200, 'clean', 1)""",
            map(row, range(rows)),
        )
        for table in SUMS:
            names = [name for name in table.key if name not in KIND]
            key = ", ".join({"day": "date(at, 'unixepoch')", "host": "host", "task": "''"}[name] for name in names)
            # A payment is first summed as signed, which leaves a row of zeros behind.
            for kind, count in (("'delivered', 'safe', 1", "count(*)"), ("'signed', 'safe', 0", "0")):
                sums = f"{count}, usd({count}), usd({count})"
                summed = f"SELECT {key}, 0, {kind}, 0, 0, 0, {sums} FROM ledger_payments GROUP BY {key}"
                database.execute(f"INSERT INTO {table.name} {summed}")
        database.commit()
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def ledger_for(folder: Path, rows: int, purchases: Sequence[Purchase]) -> Path:
    fill_ledger(folder / "ledger.db", rows, sorted({domain_of(purchase.url) for purchase in purchases}))
    return folder / "ledger.db"


def sessions(library: str, guard: Guard, seller: Seller, runner: asyncio.Runner) -> list[Callable[[Purchase], object]]:
    """The SDK's own way to make a purchase, and the guard's."""

    def client() -> Any:
        kind = x402Client if library == "httpx, async" else x402ClientSync
        return kind().set_spend_controls(False).register(NETWORK, Unsigned())

    def buy(session: Any, purchase: Purchase) -> object:
        if isinstance(session, httpx.AsyncClient):
            return runner.run(session.post(purchase.url, content=purchase.request))
        return session.post(purchase.url, purchase.request)

    if library == "httpx, async":
        own: Any = httpx.AsyncClient(transport=x402AsyncTransport(client(), seller.transport()))
        guarded: Any = guard.httpx(client(), transport=seller.transport())
    else:
        own, guarded = x402_requests(client()), guard.requests(client())
        for scheme in ("http://", "https://"):
            guarded.mount(scheme, seller)
        own.trust_env = guarded.trust_env = False
    return [partial(buy, own), partial(buy, guarded)]


def timed(buy: Callable[[Purchase], object], purchase: Purchase) -> Timed:
    started, cpu_started = time.perf_counter(), time.process_time()
    buy(purchase)
    return Timed((time.perf_counter() - started) * 1000, (time.process_time() - cpu_started) * 1000)


def measure(library: str, guard: Guard, purchases: Sequence[Purchase]) -> list[str]:
    seller, added = Seller(), []
    # The SDK's session for requests is an adapter that sends through its base class.
    with asyncio.Runner() as runner, patch.object(HTTPAdapter, "send", seller.send):
        own, guarded = sessions(library, guard, seller, runner)
        for seller.purchase in purchases:
            try:
                without, within = timed(own, seller.purchase), timed(guarded, seller.purchase)
            except (PaymentRefused, ReplyFlagged) as error:
                # A refusal skips steps, so it would flatter the figure.
                if getattr(error, "code", "") in _WRONG_CODES:
                    raise
                continue
            added.append(Timed(within.wall_ms - without.wall_ms, within.cpu_ms - without.cpu_ms))
    wall, cpu = (statistics.quantiles(figures, n=100) for figures in zip(*added, strict=True))
    figures = (f"{ms:.1f}" for ms in (wall[49], wall[94], wall[98], cpu[49], cpu[94], added[0].wall_ms))
    return [f"{len(added):,} of {len(purchases):,}", *figures, f"{os.getloadavg()[0]:.1f}"]


def main(ledger_rows: int = LEDGER_ROWS, per_case: int = PAYMENTS_PER_CASE) -> None:
    logging.getLogger("tollcheck.guard").addHandler(logging.NullHandler())
    with tempfile.TemporaryDirectory() as name:
        folder, catalog = Path(name), f"sqlite:///{name}/catalog.db"
        cases = [("requests", ""), ("httpx, async", ""), ("requests", "with a catalog")]
        purchases = purchases_in(folder, len(cases) * per_case)
        ledger = ledger_for(folder, ledger_rows, purchases)
        sync = [*TOLLCHECK, "sync", "--source", str(folder / "catalog.jsonl")]
        subprocess.run(sync, env=os.environ | {"TOLLCHECK_DATABASE_URL": catalog}, check=True)
        rows = []
        for number, (library, case) in enumerate(cases):
            guard = Guard(ledger=ledger, catalog=catalog if case == "with a catalog" else None)
            rows.append([library, case, *measure(library, guard, purchases[number :: len(cases)])])
    print(f"\nMilliseconds added to a payment, with {ledger_rows:,} ledger rows on disk\n")
    columns = ["Median", "p95", "p99", "Median, CPU", "p95, CPU", "First payment"]
    print_table(["Library", "Case", "Paid", *columns, "Load"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
