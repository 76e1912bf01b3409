"""One ledger under many threads and processes, on both databases."""

import asyncio
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product

import pytest
from starlette.responses import RedirectResponse, Response

from tests.guard.ledger.rows import book, code_for, rows
from tests.guard.market import Buyer, v2_402
from tests.support.listings import URL, option, payment_required
from tollcheck.guard import Guard, PaymentRefused
from tollcheck.guard.ledger import databases
from tollcheck.guard.ledger.reports import summarise

FORK = multiprocessing.get_context("fork")


@pytest.fixture(params=["sqlite", "postgresql"])
def shared(request, ledger):
    return ledger if request.param == "sqlite" else request.getfixturevalue("postgresql_url")


def outcomes(guard):
    with guard.context.ledger.read() as database:
        return [outcome for (outcome,) in database.run("SELECT outcome FROM ledger_payments ORDER BY id")]


def test_eight_processes_keep_to_one_budget_though_one_is_killed(market, shared):
    def buy(guard, dies):
        def die(context):
            for _ in range(7):
                has_booked.release()
            os.kill(os.getpid(), signal.SIGKILL)

        buyer = Buyer("sync").guard(guard or Guard(**options))
        if dies:
            buyer.client.on_after_payment_creation(die)
        else:
            has_booked.acquire()
        with buyer.session() as session:
            while True:
                try:
                    # The dead one's own request is rightly refused as maybe_paid.
                    session.get(f"{url}?buyer={os.getpid()}")
                except PaymentRefused as refusal:
                    if refusal.code == "over_budget":
                        return

    url, options, has_booked = market.ask(), {"ledger": shared, "budget_usd": "0.30"}, FORK.Semaphore(0)
    inherited = Guard(**options)
    assert Buyer("sync").guard(inherited).pays(url)
    buyers = [FORK.Process(target=buy, args=(inherited if n % 2 else None, n == 0)) for n in range(8)]
    for buyer in buyers:
        buyer.start()
    for buyer in buyers:
        buyer.join()
    assert [buyer.exitcode for buyer in buyers] == [-signal.SIGKILL] + [0] * 7
    # The dead one's signature never left, but nobody can know that.
    booked = sorted(outcome for outcome in outcomes(inherited) if outcome != "refused")
    assert (len(market.signatures(url)), booked) == (29, ["delivered"] * 29 + ["signed"])
    assert code_for(inherited) == code_for(Guard(**options)) == "over_budget"


def test_a_process_killed_within_a_transaction_leaves_no_lock_and_no_half_row(shared):
    def die():
        with guard.context.ledger.write() as transaction:
            transaction.amend(1, counted_usd="0", total_usd="0")
            os.kill(os.getpid(), signal.SIGKILL)

    guard = Guard(ledger=shared, budget_usd="0.02")
    book(guard)
    (child := FORK.Process(target=die)).start()
    child.join()
    book(guard)
    assert code_for(guard) == "over_budget"


def test_the_request_of_a_process_that_died_waiting_was_maybe_paid(shared):
    def die():
        with guard.payment(URL, payment_required(), option()):
            os.kill(os.getpid(), signal.SIGKILL)

    guard = Guard(ledger=shared)
    (child := FORK.Process(target=die)).start()
    child.join()
    assert (code_for(guard), code_for(guard, f"{URL}?city=Oslo")) == ("maybe_paid", "safe")


def test_a_chain_whose_process_died_waiting_was_maybe_paid_from_its_first_hop(market, ledger):
    def dying(url):
        os.kill(child.pid, signal.SIGKILL)
        return Response()

    second = market.script(v2_402, dying)
    first = market.script(v2_402, lambda url: RedirectResponse(second))
    (child := FORK.Process(target=lambda: Buyer("sync").guard(ledger=ledger).get(first))).start()
    child.join()
    assert Buyer("sync").guard(ledger=ledger).refusal(first).code == "maybe_paid"


def test_threads_keep_to_one_budget(shared):
    guard = Guard(ledger=shared, daily_usd="0.175")
    with ThreadPoolExecutor(16) as threads:
        tries = [threads.submit(book, guard) for _ in range(40)]
    assert [one.exception().code for one in tries if one.exception()] == ["over_budget"] * 23


def test_money_given_back_amid_later_payments_is_free_again(shared):
    guard = Guard(ledger=shared, daily_usd="0.03", host_daily_usd="0.02")
    with guard.payment(URL, payment_required(), option()) as first:
        book(guard)
        book(guard, "https://tides.example/")
        first.cancel()
    book(guard)
    assert (code_for(guard), code_for(guard, "https://tides.example/")) == ("over_budget", "over_budget")


def test_a_payment_is_in_the_file_before_it_is_signed(market, buyer, ledger):
    seen = []
    buyer.guard(ledger=ledger)
    buyer.signer.signed = type("Spy", (list,), {"append": lambda *_: seen.extend(rows(ledger, "outcome", "usd"))})()
    assert buyer.pays(market.ask())
    assert seen == [("signed", "0.01")]


def test_a_locked_ledger_refuses_after_one_wait_and_then_works_again(market, shared, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_WAIT_SECONDS", 0.3)
    url, buyer, holder = market.ask(), Buyer("async").guard(ledger=shared), Guard(ledger=shared)
    assert buyer.pays(url)
    with suppress(databases.LedgerError), holder.context.ledger.write():
        refusals = buyer.get_all([url] * 5)
    assert {(one.code, one.reason.startswith("Cannot use the ledger"), "lock" in one.reason) for one in refusals} == {
        ("error", True, True)
    }
    assert buyer.pays(url)
    assert len(market.signatures(url)) == len(buyer.signer.signed) == len(outcomes(holder)) == 2


def test_a_guard_outlives_a_restart_of_postgresql(postgresql_server, postgresql_url):
    guard = Guard(ledger=postgresql_url, budget_usd="0.02")
    book(guard)
    postgresql_server.stop()
    try:
        assert code_for(guard) == "error"
    finally:
        postgresql_server.start()
    book(guard)
    assert code_for(guard) == "over_budget"


def test_a_ledger_that_a_newer_release_has_migrated_is_refused(shared):
    running = Guard(ledger=shared)
    with Guard(ledger=shared).context.ledger.write() as transaction:
        transaction.run("UPDATE ledger_version SET version_num = '9999'")
    assert "newer release" in running.decide(URL, payment_required()).reason


def test_a_ledger_of_the_schema_before_gets_its_sums(shared):
    def sums(guard):
        return [summarise(guard.context.ledger, by, None, None, is_test=False) for by in ("host", "task")]

    for task, url in product(("trip", None), (URL, URL, "https://tides.example/")):
        book(guard := Guard(ledger=shared, task=task), url, settlement={"success": True})
    before = sums(guard)
    with guard.context.ledger.write() as transaction:
        for name in ("ledger_time", "wall", "uptime"):
            transaction.run(f"ALTER TABLE ledger_state DROP COLUMN behind_{name}")
        for table in ("ledger_hosts", "ledger_tasks"):
            transaction.run(f"DROP TABLE {table}")
        transaction.run("UPDATE ledger_version SET version_num = '0002'")
    guard = Guard(ledger=shared, budget_usd="0.07")
    assert sums(guard) == before
    book(guard)
    assert (before[0].groups["weather.example"].settled, code_for(guard)) == (4, "over_budget")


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
