"""Has a release write a ledger, for test_released.py. Once committed, it is never recorded again.

PYTHONPATH=CHECKOUT_OF_THE_RELEASE/src python -m tests.guard.ledger.record_release NAME
"""

import base64
import json
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from tests.guard.ledger.rows import book
from tests.support.listings import SELLER, THEFT, option, payment_required
from tollcheck.guard import Guard, PaymentRefused

RELEASED = Path(__file__).with_name("released")
WEATHER, TIDES, NEWS, PLAY = (f"https://{name}.example/v1/today" for name in ("weather", "tides", "news", "play"))
PATH_KEY = "k9Xq2LmP7vTz4RbN8wYc3HdF6sJa1GeU"
TEST_NETWORK = {"network": "eip155:84532", "asset": "0x036CbD53842c5426634e7929541eC2318f3dCF7e"}


def fill(guard):
    """It signs for $0.90 of real money, and $1 on a test network."""
    settled = base64.b64encode(json.dumps({"success": True, "transaction": "0x" + "ab" * 32}).encode()).decode()
    book(guard, WEATHER, 200, b"Sunny", settled, amount="250000")
    book(guard, f"{WEATHER}/{PATH_KEY}", 200, b"Rainy", amount="250000", payTo=SELLER)
    for _ in range(3):
        book(guard, TIDES, 500, amount="100000")
    book(guard, NEWS, 200, THEFT.encode(), amount="50000")
    book(guard, NEWS, None, amount="50000")
    book(guard, PLAY, 200, amount="1000000", **TEST_NETWORK)
    with guard.payment(WEATHER, payment_required(url=WEATHER), option()) as payment:
        payment.cancel()
    with suppress(PaymentRefused):
        book(guard, WEATHER, amount="40000000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(Guard(ledger=f"{folder}/ledger.db", replies="warn"))
        with closing(sqlite3.connect(f"{folder}/ledger.db")) as database:
            marks = ("application_id", "user_version", "journal_mode")
            pragmas = [f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};" for name in marks]
            (RELEASED / f"{sys.argv[1]}.sql").write_text("\n".join([*pragmas, *database.iterdump(), ""]))
