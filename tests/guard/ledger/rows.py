"""Pays on paper, and reads the ledger back."""

import sqlite3
from contextlib import closing

from tests.support.listings import URL, option, payment_required


def book(guard, url=URL, status=200, body=None, settlement=None, **changes):
    selected = option(**changes)
    with guard.payment(url, payment_required(selected, url=url), selected) as payment:
        if status:
            payment.outcome(status, body, settlement=settlement)


def code_for(guard, url=URL, **changes):
    return guard.decide(url, payment_required(option(**changes), url=url)).code


def rows(ledger, *columns):
    with closing(sqlite3.connect(ledger)) as database:
        return database.execute(f"SELECT {', '.join(columns)} FROM ledger_payments ORDER BY id").fetchall()
