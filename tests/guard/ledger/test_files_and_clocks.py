"""No mishap with the ledger's file, and no clock that is set back, hands a budget out again."""

import multiprocessing
import os
import resource
import shutil
import signal
import time
from types import SimpleNamespace

import pytest

from tests.guard.ledger.rows import book, code_for, rows
from tests.guard.market import Buyer
from tests.support.listings import URL, listing, option, payment_required
from tollcheck.guard import Guard, PaymentRefused

FORK = multiprocessing.get_context("fork")
HOUR_SECONDS = 3600


def in_another_process(work):
    (child := FORK.Process(target=work)).start()
    child.join()
    return child.exitcode


def by_another_program(*command):
    """A fork would close this process's connection first, which no other program does."""
    assert os.waitstatus_to_exitcode(os.waitpid(os.posix_spawnp(command[0], command, os.environ), 0)[1]) == 0


@pytest.fixture
def wall_clock(monkeypatch):
    """It is off by `error`. Time itself passes only when a test adds to `passed`."""
    clock, started = SimpleNamespace(error=0, passed=0), time.time()
    changed = SimpleNamespace(time=lambda: started + clock.passed + clock.error, monotonic=lambda: clock.passed)
    monkeypatch.setattr("tollcheck.guard.ledger.store.time", changed)
    return clock


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("hours_back", [2, 24 * 400])
def test_a_clock_that_goes_back_for_one_call_frees_nothing(market, ledger, wall_clock, hours_back, restarts):
    def pays():
        nonlocal guard
        guard = Guard(**options) if restarts else guard
        try:
            return Buyer("sync").guard(guard).pays(url)
        except PaymentRefused as refusal:
            return refusal.code

    url, options = market.ask(), {"ledger": ledger, "daily_usd": "0.02"}
    guard = Guard(**options)
    assert pays() is True
    wall_clock.passed, wall_clock.error = 23 * HOUR_SECONDS, -(23 + hours_back) * HOUR_SECONDS
    assert [pays(), pays()] == [True, "over_budget"]
    wall_clock.error = 0
    assert pays() == "over_budget"
    # The first payment is now a day old, and the second is not.
    wall_clock.passed = 25 * HOUR_SECONDS
    assert [pays(), pays()] == [True, "over_budget"]
    assert len(market.signatures(url)) == 3


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("database", ["ledger", "postgresql_url"])
def test_a_clock_that_was_far_ahead_leaves_each_day_its_budget(request, wall_clock, database, restarts):
    def payments_at(hours):
        wall_clock.passed, paid = hours * HOUR_SECONDS, 0
        now = Guard(**options) if restarts else guard
        while code_for(now) == "safe":
            book(now)
            paid += 1
        return paid

    options = {"ledger": request.getfixturevalue(database), "daily_usd": "0.02"}
    guard = Guard(**options)
    wall_clock.error = 24 * 4000 * HOUR_SECONDS
    assert payments_at(0) == 2
    wall_clock.error = 0
    assert [payments_at(hours) for hours in (1, 24, 26, 49, 51)] == [0, 0, 2, 0, 2]
    # A jump that leaves it behind is no time that has passed, and one that catches up frees nothing either.
    for days in (400, 5000):
        wall_clock.error = 24 * days * HOUR_SECONDS
        assert payments_at(52) == 0


def deleted(ledger, other):
    for part in ledger.parent.glob("ledger.db*"):
        part.unlink()


def deleted_and_made_anew(ledger, other):
    ledger.unlink()
    book(Guard(ledger=ledger), amount="1")


def emptied(ledger, other):
    by_another_program("truncate", "--size=0", str(ledger))


def emptied_and_made_anew(ledger, other):
    emptied(ledger, other)
    book(Guard(ledger=ledger), amount="1")


def overwritten(ledger, other):
    by_another_program("cp", str(other), str(ledger))


def renamed_over(ledger, other):
    other.replace(ledger)


@pytest.mark.parametrize(
    "mishap", [deleted, deleted_and_made_anew, emptied, emptied_and_made_anew, overwritten, renamed_over]
)
def test_a_running_guard_adopts_no_other_file(market, buyer, ledger, tmp_path, mishap):
    url, earlier_copy = market.ask(), tmp_path / "copy.db"
    buyer.guard(ledger=ledger, budget_usd="0.03")
    assert buyer.pays(url)
    by_another_program("cp", str(ledger), str(earlier_copy))
    assert buyer.pays(url)
    mishap(ledger, earlier_copy)
    refusals = [buyer.get_all([url])[0] for _ in range(3)]
    assert [getattr(refusal, "code", "paid") for refusal in refusals] == ["error"] * 3
    assert len(market.signatures(url)) == 2


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_copy_of_the_file_alone_holds_every_payment(market, ledger, tmp_path, ending):
    def pay_and_end():
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        guard = Guard(ledger=ledger)
        for _ in range(4):
            book(guard)
        with guard.payment(URL, payment_required(), option()):
            os.kill(os.getpid(), ending)

    assert in_another_process(pay_and_end) == -ending
    copy = shutil.copy(ledger, tmp_path / "copy.db")
    codes = [code_for(Guard(ledger=copy, budget_usd=usd), f"{URL}/other") for usd in ("0.05", "0.06")]
    assert codes == ["over_budget", "safe"]
    url, buyer = market.ask(), Buyer("sync").guard(ledger=copy, budget_usd="0.06")
    assert (buyer.pays(url), buyer.refusal(url).code, len(market.signatures(url))) == (True, "over_budget", 1)


def test_a_full_disk_refuses_and_loses_no_record(ledger):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        for paid in range(10_000):
            try:
                book(guard, f"{URL}/{paid}", amount="1")
            except PaymentRefused as refusal:
                return child_end.send((paid, refusal.code, refusal.reason))
        return None

    guard, (our_end, child_end) = Guard(ledger=ledger), FORK.Pipe()
    in_another_process(fill)
    assert our_end.poll()
    paid, code, reason = our_end.recv()
    assert (code, str(ledger) in reason) == ("error", True)
    # The last may have reached the log and not the file. It was not signed, but stays counted.
    assert 0 < paid <= len(rows(ledger, "id")) <= paid + 1
    book(guard)


@pytest.mark.parametrize("offset", [0, 4096], ids=["header", "pages"])
def test_a_corrupt_ledger_refuses_and_stays_as_it_is(market, buyer, ledger, offset):
    in_another_process(lambda: book(Guard(ledger=ledger)))
    for log in ledger.parent.glob("ledger.db-*"):
        log.unlink()
    damaged = ledger.read_bytes()[:offset].ljust(ledger.stat().st_size, b"?")
    ledger.write_bytes(damaged)
    refusal = buyer.guard(ledger=ledger, mode="observe").refusal(market.ask())
    assert (refusal.code, str(ledger) in refusal.reason, ledger.read_bytes()) == ("error", True, damaged)


def test_a_path_that_is_no_ledger_is_an_error_at_once(catalog, tmp_path):
    catalog.sync(listing())
    before = catalog.file.read_bytes()
    for path, cause in [(tmp_path, "folder"), (catalog.file, "another kind"), (catalog.file / "below", ":memory:")]:
        with pytest.raises(ValueError, match=cause):
            Guard(ledger=path)
    assert catalog.file.read_bytes() == before
