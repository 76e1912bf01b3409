"""A payment takes SQLite no more steps on a long ledger than on a short one."""

import sqlite3
from contextlib import closing

import pytest

from benchmarks.guard import fill_ledger
from tests.guard.ledger.rows import book
from tests.support.listings import option, payment_required
from tollcheck.guard import Guard


def steps_of_a_payment(file, rows, is_reversed):
    fill_ledger(file, rows, ["weather.example"])
    # Between two indexes that look as good, SQLite goes by the order in which they were made.
    with closing(sqlite3.connect(file)) as database:
        indexes = database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
        for name, making in sorted(indexes, reverse=is_reversed):
            database.executescript(f"DROP INDEX {name}; {making}")
    guard, steps = Guard(ledger=file, host_daily_usd="5", monthly_usd="10"), []
    with guard.context.ledger.read() as database:
        database.connection.set_progress_handler(lambda: steps.append(1), 10)
    book(guard, "https://weather.example/")
    with guard.payment(
        "https://weather.example/", payment_required(url="https://weather.example/"), option()
    ) as payment:
        payment.cancel()
    return len(steps)


@pytest.mark.parametrize("is_reversed", [False, True])
def test_no_query_reads_a_sellers_every_row(tmp_path, is_reversed):
    short, long = (steps_of_a_payment(tmp_path / f"{rows}.db", rows, is_reversed) for rows in (10, 5000))
    assert 0 < long < 2 * short
