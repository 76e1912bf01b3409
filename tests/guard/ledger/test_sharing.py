"""One file under many processes, and a file that cannot be used."""

import asyncio
import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from tests.guard.ledger.rows import book, code_for, rows
from tests.guard.market import Buyer
from tests.support.listings import URL, listing, option, payment_required
from tollcheck.guard import Guard, PaymentRefused
from tollcheck.guard.ledger import file

FORK = multiprocessing.get_context("fork")


def test_eight_processes_keep_to_one_budget_though_one_is_killed(market, ledger):
    def buy(guard, dies):
        buyer = Buyer("sync").guard(guard or Guard(**options))
        if dies:
            buyer.client.on_after_payment_creation(lambda context: os.kill(os.getpid(), signal.SIGKILL))
        else:
            start.wait()
        while True:
            try:
                buyer.get(url)
            except PaymentRefused as refusal:
                if refusal.code == "over_budget":
                    return

    url, options, start = market.ask(), {"ledger": ledger, "budget_usd": "0.40"}, FORK.Event()
    inherited = Guard(**options)
    assert Buyer("sync").guard(inherited).pays(url)
    buyers = [FORK.Process(target=buy, args=(inherited if n % 2 else None, n == 0)) for n in range(8)]
    for buyer in buyers:
        buyer.start()
    while len(rows(ledger, "id")) < 2:  # Until the one that is to die has booked.
        time.sleep(0.05)
    start.set()
    for buyer in buyers:
        buyer.join()
    assert [buyer.exitcode for buyer in buyers] == [-signal.SIGKILL] + [0] * 7
    # The dead one's signature never left, but nobody can know that.
    assert (len(market.signatures(url)), rows(ledger, "state").count(("signed",))) == (39, 40)
    assert code_for(inherited) == code_for(Guard(**options)) == "over_budget"


def test_a_process_killed_within_a_transaction_leaves_no_lock_and_no_half_row(ledger):
    def die():
        with guard._purse.ledger.transaction("book") as open_book:
            open_book.amend(1, counted_usd="0", total_usd="0")
            os.kill(os.getpid(), signal.SIGKILL)

    guard = Guard(ledger=ledger, budget_usd="0.02")
    book(guard)
    (child := FORK.Process(target=die)).start()
    child.join()
    book(guard)
    assert code_for(guard) == "over_budget"


def test_threads_keep_to_one_budget(ledger):
    guard = Guard(ledger=ledger, daily_usd="0.175")
    with ThreadPoolExecutor(16) as threads:
        tries = [threads.submit(book, guard) for _ in range(50)]
    assert [one.exception().code for one in tries if one.exception()] == ["over_budget"] * 33


def test_a_payment_is_in_the_file_before_it_is_signed(market, buyer, ledger):
    seen = []
    buyer.guard(ledger=ledger)
    buyer.signer.signed = type("Spy", (list,), {"append": lambda *_: seen.extend(rows(ledger, "state", "usd"))})()
    assert buyer.pays(market.ask())
    assert seen == [("signed", "0.01")]


def test_a_locked_ledger_refuses_after_one_wait_and_then_works_again(market, ledger, monkeypatch):
    monkeypatch.setattr(file, "LOCK_WAIT_SECONDS", 0.3)
    url, buyer = market.ask(), Buyer("async").guard(ledger=ledger)
    assert buyer.pays(url)
    with closing(sqlite3.connect(ledger)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        refusals = buyer.get_all([url] * 5)
    assert {(one.code, one.reason) for one in refusals} == {
        ("error", f"Cannot use the ledger {ledger}: database is locked.")
    }
    assert buyer.pays(url)
    assert len(market.signatures(url)) == len(buyer.signer.signed) == len(rows(ledger, "id")) == 2


def test_a_full_disk_refuses_and_loses_no_record(ledger):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        for paid in range(10_000):
            try:
                book(guard, status=None)
            except PaymentRefused as refusal:
                return child_end.send((paid, refusal.code, refusal.reason))
        return None

    guard, (our_end, child_end) = Guard(ledger=ledger), FORK.Pipe()
    (child := FORK.Process(target=fill)).start()
    child.join()
    assert our_end.poll()
    paid, code, reason = our_end.recv()
    assert (code, str(ledger) in reason) == ("error", True)
    assert len(rows(ledger, "id")) == paid > 0
    book(guard)


@pytest.mark.parametrize("offset", [0, 4096], ids=["header", "pages"])
def test_a_corrupt_ledger_refuses_and_stays_as_it_is(market, buyer, ledger, offset):
    guard = Guard(ledger=ledger)
    book(guard)
    guard._purse.ledger._close()
    damaged = ledger.read_bytes()[:offset].ljust(ledger.stat().st_size, b"?")
    ledger.write_bytes(damaged)
    refusal = buyer.guard(ledger=ledger, mode="observe").refusal(market.ask())
    assert (refusal.code, str(ledger) in refusal.reason, ledger.read_bytes()) == ("error", True, damaged)


def test_a_deleted_ledger_gives_no_new_budget_and_a_restored_one_is_read(ledger, tmp_path):
    spent = Guard(ledger=tmp_path / "spent.db")
    book(spent, amount="20000")
    spent._purse.ledger._close()
    guard = Guard(ledger=ledger, budget_usd="0.02")
    book(guard)
    for part in tmp_path.glob("ledger.db*"):
        part.unlink()
    assert (code_for(guard), ledger.exists()) == ("error", False)
    shutil.copy(tmp_path / "spent.db", ledger)
    assert code_for(guard) == "over_budget"


def test_a_later_migration_keeps_the_rows_and_an_older_guard_then_refuses(ledger, monkeypatch):
    old = Guard(ledger=ledger)
    book(old)
    with monkeypatch.context() as later:
        later.setattr(file, "MIGRATIONS", (*file.MIGRATIONS, ("ALTER TABLE payments ADD COLUMN note TEXT",)))
        assert code_for(Guard(ledger=ledger, budget_usd="0.01")) == "over_budget"
    assert rows(ledger, "usd", "note") == [("0.01", None)]
    assert "newer release" in old.decide(URL, payment_required()).reason


def test_a_path_that_is_no_ledger_is_an_error_at_once(catalog, tmp_path):
    catalog.sync(listing())
    before = catalog.file.read_bytes()
    for path, cause in [(tmp_path, "folder"), (catalog.file, "another kind"), (catalog.file / "below", "ledger")]:
        with pytest.raises(ValueError, match=cause):
            Guard(ledger=path)
    assert catalog.file.read_bytes() == before


def test_a_task_cancelled_while_it_is_judged_books_nothing(ledger):
    async def pay():
        async with guard.payment(URL, payment_required(), option()):
            pass

    async def cancel():
        task = asyncio.create_task(pay())
        await asyncio.sleep(0)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    guard = Guard(ledger=ledger, budget_usd="0.01")
    asyncio.run(cancel())
    asyncio.run(pay())
    assert code_for(guard) == "over_budget"
