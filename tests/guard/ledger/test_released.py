"""A ledger that a release wrote opens with its budgets, pins and counts."""

import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
from sqlalchemy import create_engine, inspect

from tests.guard.ledger.record_release import NEWS, PATH_KEY, PLAY, RELEASED, TEST_NETWORK, TIDES, WEATHER
from tests.guard.ledger.rows import book, code_for, rows
from tests.support.listings import STRANGER
from tollcheck.guard import Guard

DAY_SECONDS = 24 * 3600


@pytest.fixture(params=sorted(RELEASED.glob("*.sql")), ids=lambda dump: dump.stem)
def released(request, ledger, clock):
    """The clock stands a minute after its last payment."""
    with closing(sqlite3.connect(ledger)) as database:
        database.executescript(request.param.read_text())
        clock.now = database.execute("SELECT max(at) FROM payments").fetchone()[0] + 60
    return ledger


@pytest.mark.parametrize("budget", ["budget_usd", "daily_usd", "monthly_usd"])
def test_what_it_spent_still_counts(released, budget):
    guard = Guard(ledger=released, **{budget: "0.92"})
    book(guard, WEATHER)
    assert [code_for(guard, WEATHER, amount=amount) for amount in ("10000", "10001")] == ["safe", "over_budget"]


def test_each_seller_and_test_networks_keep_their_own_sums_until_the_day_is_over(released, clock):
    guard = Guard(ledger=released, host_daily_usd="0.50", daily_usd="1")
    codes = code_for(guard, WEATHER), code_for(guard, NEWS), code_for(guard, f"{NEWS}/test", **TEST_NETWORK)
    assert codes == ("over_budget", "safe", "over_budget")
    clock.now += DAY_SECONDS
    assert (code_for(guard, WEATHER), code_for(guard, PLAY, **TEST_NETWORK)) == ("safe", "safe")


@pytest.mark.parametrize(("pins", "at_another_path"), [("endpoint", "safe"), (True, "review")])
def test_its_recipients_stay_pinned(released, pins, at_another_path):
    guard = Guard(ledger=released, pin_recipients=pins)
    swapped = [code_for(guard, url, payTo=STRANGER) for url in (WEATHER, f"{WEATHER}/{PATH_KEY}", f"{WEATHER}/other")]
    assert (swapped, code_for(guard, WEATHER)) == (["review", "review", at_another_path], "safe")


def test_its_undelivered_payments_stay_counted(released):
    assert (code_for(Guard(ledger=released), TIDES), code_for(Guard(ledger=released), NEWS)) == ("undelivered", "safe")
    assert code_for(Guard(ledger=released, max_undelivered=1), NEWS) == "undelivered"


def test_every_row_is_kept_and_summed_but_for_a_key_in_a_path(released):
    Guard(ledger=released)
    assert rows(released, "outcome", "usd", "settled") == [
        ("delivered", "0.25", 1),
        ("delivered", "0.25", None),
        *[("undelivered", "0.1", None)] * 3,
        ("flagged", "0.05", None),
        ("signed", "0.05", None),
        ("delivered", "1", None),
        ("dropped", "0.01", None),
        ("refused", "40", None),
    ]
    with closing(sqlite3.connect(released)) as database:
        days = database.execute("SELECT payments, usd FROM ledger_days WHERE NOT is_test AND outcome != 'refused'")
        counts, sums = zip(*days, strict=True)
    assert (sum(counts), sum(map(Decimal, sums))) == (8, Decimal("0.90"))
    assert PATH_KEY.encode() not in released.read_bytes()


def test_it_ends_with_the_tables_of_a_new_ledger(released, tmp_path):
    def schema_of(file):
        Guard(ledger=file)
        engine = create_engine(f"sqlite:///{file}")
        found = inspect(engine)
        schema = {
            table: (
                [(column["name"], str(column["type"]), column["nullable"]) for column in found.get_columns(table)],
                found.get_pk_constraint(table)["constrained_columns"],
                [
                    (index["name"], index["column_names"], str(index["dialect_options"].get("sqlite_where")))
                    for index in found.get_indexes(table)
                ],
            )
            for table in found.get_table_names()
        }
        engine.dispose()
        return schema

    assert schema_of(released) == schema_of(tmp_path / "new.db")
