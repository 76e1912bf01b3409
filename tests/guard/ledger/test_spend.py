"""`tollcheck spend`."""

import csv
import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from tests.guard.ledger.rows import book
from tests.guard.routes import write_policy
from tests.support.command import tollcheck
from tests.support.docs import code_blocks
from tests.support.listings import THEFT
from tollcheck.cli.app import app
from tollcheck.guard import Guard, PaymentRefused
from tollcheck.messages.errors import UserError

SETTLED = {"success": True, "transaction": "0xabc"}


@pytest.fixture
def folder(tmp_path):
    guard = Guard(write_policy(tmp_path, {"ledger": "ledger.db", "daily_usd": "5"}))
    for _ in range(3):
        book(guard, body="Sunny.", settlement=SETTLED)
    book(guard, scheme="upto", amount="50000", settlement=SETTLED | {"amount": "2500"})
    book(guard, "https://tides.example/today", 402, amount="250000", settlement=SETTLED)
    book(guard, "https://tides.example/today", body=THEFT, amount="250000")
    with suppress(PaymentRefused):
        book(guard, "https://dear.example/", amount="40000000")
    return tmp_path


def spend(*arguments):
    return CliRunner().invoke(app, ["spend", *map(str, arguments)], catch_exceptions=False).stdout


def test_it_prints_what_the_manual_shows(folder):
    assert tollcheck("spend", cwd=folder).out == code_blocks("docs/guard.md", "text")[0]


def test_json_and_csv_hold_the_same_figures(folder):
    arguments = "--ledger", folder / "ledger.db", "--by", "day", "--format"
    report = json.loads(spend(*arguments, "json"))
    (row,) = csv.DictReader(spend(*arguments, "csv").splitlines())
    assert report["rows"] == [{"day": datetime.now(UTC).date().isoformat()} | report["total"]]
    expected = {"signed_usd": "0.58", "settled_usd": "0.2825", "delivered_usd": "0.08", "undelivered_usd": "0.5"}
    assert expected.items() <= report["total"].items()
    assert expected.items() <= row.items()
    assert (report["total"]["refusals"], row["refusals"]) == ({"over_cap": 1}, "1 over_cap")


def test_a_host_starts_no_formula(ledger):
    book(Guard(ledger=ledger), "https://=cmd.example/")
    assert spend("--ledger", ledger, "--format", "csv").splitlines()[1].startswith('"\'=cmd.example"')


def test_a_missing_or_broken_ledger_is_named(ledger, monkeypatch):
    monkeypatch.chdir(ledger.parent)
    with pytest.raises(UserError, match="name a ledger"):
        spend()
    with pytest.raises(UserError, match="there is no ledger at"):
        spend("--ledger", ledger)
    ledger.write_bytes(b"junk" * 999)
    with pytest.raises(UserError, match=r"ledger\.db: file is not a database"):
        spend("--ledger", ledger)
