"""The commands that read a ledger and act on it."""

import csv
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from tests.guard.ledger.rows import book, code_for
from tests.guard.market import Buyer, v2_402
from tests.guard.routes import write_policy
from tests.support.command import tollcheck
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, option
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged
from tollcheck.guard.ledger import reports

SETTLED = {"success": True, "transaction": "0xabc"}
ON_SEPOLIA = {"network": "eip155:84532", "asset": "0x036CbD53842c5426634e7929541eC2318f3dCF7e"}
SPENDING = """\
Host                Signed      Settled  Delivered  Undelivered     Refused
tides.example    $0.50 (2)    $0.25 (1)          -    $0.50 (2)           -
weather.example  $0.08 (4)  $0.0325 (4)  $0.08 (4)            -           -
gold.example             -            -          -            -  $40.00 (1)
Total            $0.58 (6)  $0.2825 (5)  $0.08 (4)    $0.50 (2)  $40.00 (1)

Settled is the seller's word.
Refused: 1 over_cap.
Replies flagged, and so not delivered: 1.
Replies not read: 2.
Not counted: $0.01 on test networks, which --testnet shows.
$4.42 is left of the $5.00 budget for any 24 hours (daily_usd).
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, ledger):
    return str(ledger) if request.param == "sqlite" else request.getfixturevalue("postgresql_url")


@pytest.fixture
def run(place, tmp_path):
    """Runs a command beside a policy that names the ledger."""
    write_policy(tmp_path, {"ledger": place, "daily_usd": "5"})
    return lambda *arguments, stdin=b"": tollcheck(*arguments, stdin=stdin, cwd=tmp_path)


@pytest.fixture
def shopping(place):
    guard, on_task = Guard(ledger=place), Guard(ledger=place, task="=trip")
    for _ in range(3):
        book(guard, body="Sunny.", settlement=SETTLED)
    book(guard, scheme="upto", amount="50000", settlement=SETTLED | {"amount": "2500"})
    book(on_task, "https://tides.example/today", 402, amount="250000", settlement=SETTLED | {"transaction": "=1+1"})
    with suppress(ReplyFlagged):
        book(on_task, "https://tides.example/today", body=THEFT, amount="250000")
    refusal_of(guard, "https://gold.example/", amount="40000000")
    book(guard, "https://api.test.example/", **ON_SEPOLIA)


def refusal_of(guard, url=URL, **changes):
    with pytest.raises(PaymentRefused) as raised:
        book(guard, url, **changes)
    return raised.value


@pytest.mark.usefixtures("shopping")
def test_spend_gives_the_same_figures_in_every_form(run):
    assert run("spend").out == SPENDING
    today = datetime.now(UTC).date()
    report = json.loads(run("spend", "--by", "task", "--format", "json").out)
    assert [(row["task"], row["signed_usd"]) for row in report["rows"]] == [("=trip", "0.5"), (None, "0.08")]
    assert report["budgets"] == [{"option": "daily_usd", "limit_usd": "5", "spent_usd": "0.58", "left_usd": "4.42"}]
    (row,) = csv.DictReader(
        run("spend", "--by", "day", "--format", "csv", "--since", today, "--until", today).out.splitlines()
    )
    expected = {"signed_usd": "0.58", "settled_usd": "0.2825", "delivered_usd": "0.08", "undelivered_usd": "0.5"}
    assert expected.items() <= report["total"].items()
    assert (expected | {"day": str(today), "refusals": "1 over_cap"}).items() <= row.items()
    for dates in ([], ["--since", today]):
        top = run("spend", "--limit", 2, *dates)
        assert (top.out.split(), "more hosts" in top.err) == (re.sub("gold.*", "", SPENDING).split(), True)
    assert "Nothing was signed" in run("spend", "--until", today - timedelta(1)).out
    assert "api.test.example  $0.01 (1)" in run("spend", "--testnet").out


@pytest.mark.usefixtures("shopping")
def test_payments_are_listed_newest_first_and_filtered(run):
    def ids(*arguments):
        return [row["id"] for row in json.loads(run("payments", "--format", "json", *arguments).out)]

    today = datetime.now(UTC).date()
    assert ids("--since", today, "--until", today) == [8, 7, 6, 5, 4, 3, 2, 1]
    assert (ids("--refused"), ids("--task", "=trip"), ids("--limit", 2)) == ([7], [6, 5], [8, 7])
    assert (ids("--host", "Test.Example"), ids("--since", today + timedelta(1))) == ([8], [])
    rows = list(csv.DictReader(run("payments", "--format", "csv", "--host", "tides.example").out.splitlines()))
    shown = [(row["task"], row["transaction"], row["outcome"]) for row in rows]
    assert shown == [("'=trip", "", "flagged"), ("'=trip", "'=1+1", "undelivered")]
    assert "To pay it, raise max_usd." in run("payments").out


def test_a_long_list_misses_no_row(ledger, monkeypatch):

    guard = Guard(ledger=ledger)
    for _ in range(5):
        book(guard)
    monkeypatch.setattr(reports, "_FIRST_ROWS", 1)
    monkeypatch.setattr(reports, "_ROWS_AT_ONCE", 2)
    assert [row[0] for row in reports.list_payments(guard.context.ledger, reports.PaymentFilter())] == [5, 4, 3, 2, 1]


def test_an_approval_lets_one_such_payment_through(run, place, monkeypatch):
    guard, changed = Guard(ledger=place), {"payTo": STRANGER, "amount": "20000"}
    book(guard)
    refusal = refusal_of(guard, **changed)
    assert f"tollcheck approve {refusal.id} --ledger" in str(refusal)
    declined = run("approve", refusal.id, stdin=b"n\n")
    assert (declined.code, SELLER.lower() in declined.out, STRANGER in declined.out) == (1, True, True)
    assert code_for(guard, **changed) == "review"

    assert run("approve", refusal.id, stdin=b"y\n").code == 0
    others = [
        {"amount": "20001"},
        {"payTo": "0x" + "5a" * 20},
        {"url": f"{URL}?more"},
        {"amount": "5000", "asset": "0x" + "77" * 20},
    ]
    assert [code_for(guard, **changed | other) for other in others] == ["review", "review", "review", "unpriced"]
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() + 24 * 3600 + 60)
        assert code_for(guard, **changed) == "review"
    assert code_for(guard, **changed | {"amount": "15000"}) == "approved"
    book(guard, **changed)
    assert "no longer be approved" in run("approve", refusal.id, "--yes").err


def test_an_approval_covers_no_new_finding_and_lifts_no_limit(market, shell):

    errors = iter(["Pay first.", POISON])
    url = market.script(lambda url: v2_402(url, error=next(errors)))
    write_policy(shell.folder, {"ask_above_usd": "0.001"})
    assert shell.pay(url).err.endswith("tollcheck approve 1\n")
    assert shell.run("approve", 1, "--yes").code == 0
    assert (shell.pay(url).code, market.signatures(url)) == (1, [])
    shell.pay(market.ask(option(amount="2000000")))
    over_cap, unknown = shell.run("approve", 3, "--yes"), shell.run("approve", 10**30, "--yes")
    assert (over_cap.code, over_cap.err.endswith("raise max_usd.\n"), unknown.code) == (1, True, 2)


def test_two_processes_cannot_both_use_one_approval(market, shell, place):
    url, policy = market.ask(), write_policy(shell.folder, {"ledger": place, "ask_above_usd": "0.001"})
    assert (shell.pay(url, "--policy", policy).code, shell.run("approve", 1, "--yes").code) == (1, 0)
    with ThreadPoolExecutor(2) as threads:
        codes = sorted(threads.map(lambda _: shell.pay(url, "--policy", policy).code, range(2)))
    assert (codes, len(market.signatures(url))) == ([0, 1], 1)


def test_pause_stops_a_running_agent_even_one_that_only_observes(market, run, place):
    buyer, url = Buyer("sync").guard(ledger=place, mode="observe"), market.ask()
    assert buyer.pays(url)
    assert run("pause").code == 0
    refusal = buyer.refusal(url)
    assert (refusal.code, "tollcheck resume" in str(refusal), "paused" in run("spend").out) == ("paused", True, True)
    assert run("resume").code == 0
    assert (buyer.pays(url), len(market.signatures(url))) == (True, 2)


def test_forget_unlocks_a_seller_and_keeps_its_spending(run, place):
    guard, other = Guard(ledger=place), "https://tides.example/"
    book(guard, other)
    for _ in range(3):
        book(guard, status=500)
    assert "tollcheck forget weather.example" in str(refusal_of(guard))
    assert run("forget", "https://API.weather.example/x").code == 0
    assert (code_for(guard, payTo=STRANGER, amount="900000"), code_for(guard, other, payTo=STRANGER)) == (
        "safe",
        "review",
    )
    assert "$4.96 is left" in run("spend").out
    assert "nothing to forget" in run("forget", "weather.example").out


def test_a_missing_or_broken_ledger_is_named(ledger):
    assert "there is no ledger at" in tollcheck("spend", "--ledger", ledger).err
    assert "in memory" in tollcheck("pause", "--ledger", ":memory:").err
    ledger.write_bytes(b"junk" * 999)
    broken = tollcheck("payments", "--ledger", ledger)
    assert (broken.code, "ledger.db: file is not a database" in broken.err) == (2, True)
