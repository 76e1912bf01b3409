"""The time that the TypeScript package adds: python -m benchmarks.typescript [LEDGER_ROWS [PAYMENTS_PER_CASE]]

The purchases, the ledger and the method are those of benchmarks.guard. Each is made once through the package and its
child process, and once through the SDK's own wrapper, from the call to the parsed reply. The wallet's key is in no
environment variable, so each request is searched for it. It needs `npm install` in clients/typescript.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.guard import LEDGER_ROWS, NETWORK, PAYMENTS_PER_CASE, Purchase, ledger_for, purchases_in
from benchmarks.measuring import TOLLCHECK, print_table

PACKAGE = Path(__file__).resolve().parent.parent / "clients" / "typescript"
LIBRARIES = ("fetch", "axios")


def measure(library: str, ledger: Path, purchases: Sequence[Purchase]) -> list[str]:
    options = {"ledger": str(ledger), "command": TOLLCHECK}
    case = {"via": library, "network": NETWORK, "options": options, "purchases": [one._asdict() for one in purchases]}
    command = ["node", "--import", "tsx", "benchmark/added-time.ts"]
    done = subprocess.run(command, cwd=PACKAGE, input=json.dumps(case), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    measured = json.loads(done.stdout)
    added = statistics.quantiles(measured["addedMs"], n=100)
    return [
        f"{len(measured['addedMs']):,} of {len(purchases):,}",
        *(f"{ms:.1f}" for ms in (added[49], added[94], added[98], measured["addedMs"][0])),
        f"{measured['startMs']:,.0f}",
        f"{os.getloadavg()[0]:.1f}",
    ]


def main(ledger_rows: int = LEDGER_ROWS, per_case: int = PAYMENTS_PER_CASE) -> None:
    with tempfile.TemporaryDirectory() as folder:
        purchases = purchases_in(Path(folder), len(LIBRARIES) * per_case)
        ledger = ledger_for(Path(folder), ledger_rows, purchases)
        rows = [[one, *measure(one, ledger, purchases[n :: len(LIBRARIES)])] for n, one in enumerate(LIBRARIES)]
    print(f"\nMilliseconds added to a payment, with {ledger_rows:,} ledger rows on disk\n")
    print_table(["Library", "Paid", "Median", "p95", "p99", "First payment", "Start", "Load"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
