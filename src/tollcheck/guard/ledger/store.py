"""Opens a ledger, and hands out transactions that are safe across threads, processes, forks and machines."""

import math
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tollcheck.guard.ledger.clock import Behind, Clocks, is_behind, ledger_time
from tollcheck.guard.ledger.databases import Database, LedgerError, PostgreSQL, SQLite, WrongLedger
from tollcheck.guard.ledger.schema import NEWER_RELEASE, bring_up_to_date
from tollcheck.guard.ledger.tables import REVISION
from tollcheck.guard.ledger.transaction import LedgerTransaction
from tollcheck.guard.log import log
from tollcheck.guard.policy import IN_MEMORY

_CHOICES = f'set ledger, or TOLLCHECK_LEDGER, to a file that can be written, a postgresql:// URL or "{IN_MEMORY}"'
_STATE = """
SELECT (SELECT version_num FROM ledger_version), identity, lasting_writes, is_paused,
    (SELECT coalesce(max(id), 0) FROM ledger_payments),
    coalesce((SELECT counted_at FROM ledger_payments ORDER BY id DESC LIMIT 1), 0),
    behind_from_id, behind_ledger_time, behind_wall, behind_uptime
FROM ledger_state"""


class Ledger:
    def __init__(self, place: Path | str) -> None:
        """`place` is as `Policy.ledger` has it. Nothing is opened until it is used."""
        self.is_in_memory = place == IN_MEMORY
        self._database: Database = (
            SQLite(place) if isinstance(place, Path) else SQLite(None) if self.is_in_memory else PostgreSQL(place)
        )
        self._identity: str | None = None
        self._lasting_writes = 0
        self._clock_offset = time.time() - time.monotonic()
        self._lock = threading.Lock()
        self._failure = -math.inf, ""
        with _registry_lock:
            _ledgers.add(self)

    def __del__(self) -> None:
        with suppress(Exception):
            self._close()

    def prepare(self) -> None:
        """Makes the ledger if there is none. A fault that may pass is left for each payment to be refused by."""
        try:
            with self.write():
                pass
        except WrongLedger:
            raise
        except LedgerError as error:
            log.warning("%s", error)

    @contextmanager
    def write(self) -> Iterator[LedgerTransaction]:
        """Only one is open at a time, anywhere. Raises LedgerError, and then has changed nothing."""
        with self.read() as database:
            with database.within_time_limit():
                database.begin_writing()
                transaction = self._checked(database)
                yield transaction
                if transaction.must_last:
                    database.run("UPDATE ledger_state SET lasting_writes = lasting_writes + 1")
                database.run("COMMIT")
            if transaction.must_last:
                self._lasting_writes += 1
                database.flush()

    @contextmanager
    def read(self) -> Iterator[Database]:
        """It keeps no other process's payment waiting."""
        database = self._database
        asked_at = time.monotonic()
        with self._lock:
            failed_at, complaint = self._failure
            # Payments that queued behind one that timed out share its wait, so the last is refused as promptly.
            if asked_at < failed_at:
                raise LedgerError(complaint)
            try:
                self._open()
                yield database
            except (database.driver.Error, OSError, ArithmeticError, LedgerError) as error:
                is_mistake = isinstance(error, WrongLedger) or database.is_mistake(error)
                remedy = _CHOICES if is_mistake else "mend it, or set ledger to another"
                complaint = f"cannot use the ledger {database.name}: {_cause(error)}; {remedy}"
                if isinstance(error, database.driver.OperationalError):
                    self._failure = time.monotonic(), complaint
                raise (WrongLedger if is_mistake else LedgerError)(complaint) from None
            finally:
                if database.connection:
                    with suppress(database.driver.Error):
                        database.connection.rollback()

    def _open(self) -> None:
        if self._database.is_usable():
            return
        self._close()
        try:
            self._database.connect(may_create=self._identity is None)
            if self._identity is None:
                bring_up_to_date(self._database)
        except BaseException:
            self._close()
            raise

    def _checked(self, database: Database) -> LedgerTransaction:
        found = database.run(_STATE).fetchone()
        if found is None:
            raise LedgerError("its table ledger_state is empty")
        revision, identity, lasting_writes, is_paused, last_id, last_at, *behind = found
        if revision != REVISION:
            raise LedgerError(NEWER_RELEASE)
        # Another ledger, or an older copy of this one, would hand out the budgets again.
        self._identity = self._identity or identity
        if identity != self._identity or lasting_writes < self._lasting_writes:
            raise LedgerError("another has taken its place since this guard started")
        self._lasting_writes = lasting_writes

        clocks = Clocks(max(time.time(), self._clock_offset + time.monotonic()), time.monotonic())
        now = ledger_time(database, clocks, last_id, last_at, Behind(*behind) if behind[0] else None)
        return LedgerTransaction(database, now, last_id, bool(is_paused), is_behind(clocks, now))

    def _close(self) -> None:
        connection, self._database.connection = self._database.connection, None
        if connection:
            connection.close()


@contextmanager
def warning_on_failure() -> Iterator[None]:
    """For a note. If it fails, money stays counted or an outcome unknown. Neither is a reason to stop the agent."""
    try:
        yield
    except LedgerError as error:
        log.warning("%s", error)


def _cause(error: Exception) -> str:
    if isinstance(error, ArithmeticError):
        return "it holds an amount that is not a number"
    return str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(".")


_ledgers: weakref.WeakSet[Ledger] = weakref.WeakSet()
_registry_lock = threading.Lock()
_held_over_fork: list[Ledger] = []


def _before_fork() -> None:
    """A child would share a server's socket, or inherit SQLite's belief that it holds locks. So none may be open."""
    _registry_lock.acquire()
    for ledger in list(_ledgers):
        ledger._lock.acquire()
        _held_over_fork.append(ledger)
        if not ledger.is_in_memory:
            ledger._close()


def _after_fork() -> None:
    while _held_over_fork:
        _held_over_fork.pop()._lock.release()
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
