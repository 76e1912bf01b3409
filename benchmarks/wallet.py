"""`pay` beside a script with the bare SDK, and the reports on a long ledger: python -m benchmarks.wallet [ROWS [HOSTS]]

The seller is the demonstration's, on loopback. Each figure is the median of whole runs, start-up included.
"""

import secrets
import statistics
import sys
import tempfile
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from benchmarks.guard import LEDGER_ROWS, fill_ledger
from benchmarks.measuring import TOLLCHECK, cost_of, print_table
from examples.guard.demo import Seller

_RUNS = 5
_SELLERS = 100_000
_BARE_SDK = """
import os, sys
from eth_account import Account
from x402 import x402ClientSync
from x402.http.clients import x402_requests
from x402.mechanisms.evm import EthAccountSigner
from x402.mechanisms.evm.exact import register_exact_evm_client

signer = EthAccountSigner(Account.from_key(os.environ["EVM_PRIVATE_KEY"]))
x402_requests(register_exact_evm_client(x402ClientSync(), signer)).get(sys.argv[1]).raise_for_status()
"""
_REPORTS = (
    "payments",
    "payments --refused",
    "payments --host seller7.example --format csv",
    "spend",
    "spend --by day",
    "spend --since 2000-01-01",
    "spend --format csv",
)


def main(ledger_rows: int = LEDGER_ROWS, sellers: int = _SELLERS) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Seller)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # A name, since for an address the list of public suffixes is not loaded.
    url = f"http://localhost:{server.server_port}/forecast"
    commands = {
        "the bare SDK": [sys.executable, "-c", _BARE_SDK, url],
        "pay": [*TOLLCHECK, "pay", url, "--allow-loopback"],
    }
    commands |= {report: [*TOLLCHECK, *report.split()] for report in _REPORTS}
    with tempfile.TemporaryDirectory() as folder:
        ledger = Path(folder, "ledger.db")
        fill_ledger(ledger, ledger_rows, [f"seller{number}.example" for number in range(sellers)])
        env = {"TOLLCHECK_LEDGER": str(ledger), "EVM_PRIVATE_KEY": secrets.token_hex(32), "SVM_PRIVATE_KEY": ""}
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [[cost_of(*command, env=env) for command in commands.values()] for _ in range(_RUNS)]
    rows = [
        [name, *(f"{statistics.median(cost[figure] for cost in costs):.2f}" for figure in (0, 1))]
        for name, costs in zip(commands, zip(*rounds, strict=True), strict=True)
    ]
    print(f"Seconds, with {ledger_rows:,} ledger rows of {sellers:,} sellers over 40 days\n")
    print_table(["Command", "Wall", "CPU"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
