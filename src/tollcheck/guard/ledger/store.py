"""Opens a ledger, and hands out transactions that are safe across threads, processes, forks and machines."""

import math
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, func, select, update
from sqlalchemy.exc import DBAPIError, OperationalError, SQLAlchemyError

from tollcheck.guard.ledger.databases import Database, LedgerError, PostgreSQL, SQLite, WrongLedger
from tollcheck.guard.ledger.schema import bring_up_to_date
from tollcheck.guard.ledger.tables import REVISION, payments, state, version
from tollcheck.guard.ledger.transaction import LedgerTransaction
from tollcheck.guard.log import log
from tollcheck.guard.policy import IN_MEMORY

_CHOICES = f'set ledger, or TOLLCHECK_LEDGER, to a file that can be written, a postgresql:// URL or "{IN_MEMORY}"'
# Machines that share a ledger never agree on the time exactly.
_CLOCK_SLACK_SECONDS = 60
_STATE = select(
    state,
    select(version).scalar_subquery().label("revision"),
    select(func.coalesce(func.max(payments.c.id), 0)).scalar_subquery().label("last_id"),
    select(payments.c.counted_at).order_by(payments.c.id.desc()).limit(1).scalar_subquery().label("last_at"),
)
_COUNT_LASTING_WRITE = update(state).values(lasting_writes=state.c.lasting_writes + 1)


class Ledger:
    def __init__(self, place: Path | str) -> None:
        """`place` is as `Policy.ledger` has it. Nothing is opened until it is used."""
        self.is_in_memory = place == IN_MEMORY
        self._database: Database = (
            SQLite(place) if isinstance(place, Path) else SQLite(None) if self.is_in_memory else PostgreSQL(place)
        )
        self._connection: Connection | None = None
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
        with self._connected() as connection:
            with self._database.within_time_limit(connection):
                self._database.begin_writing(connection)
                transaction = self._checked(connection)
                yield transaction
                if transaction.must_last:
                    connection.execute(_COUNT_LASTING_WRITE)
                connection.exec_driver_sql("COMMIT")
            if transaction.must_last:
                self._lasting_writes += 1
                self._database.flush(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """For reports. It keeps no payment waiting."""
        with self._connected() as connection:
            yield connection

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        asked_at = time.monotonic()
        with self._lock:
            failed_at, complaint = self._failure
            # Payments that queued behind one that timed out share its wait, so the last is refused as promptly.
            if asked_at < failed_at:
                raise LedgerError(complaint)
            try:
                yield self._open()
            except (SQLAlchemyError, OSError, ArithmeticError, LedgerError) as error:
                is_mistake = isinstance(error, WrongLedger) or self._database.is_mistake(error)
                remedy = _CHOICES if is_mistake else "mend it, or set ledger to another"
                complaint = f"cannot use the ledger {self._database.name}: {_cause(error)}; {remedy}"
                if isinstance(error, OperationalError):
                    self._failure = time.monotonic(), complaint
                raise (WrongLedger if is_mistake else LedgerError)(complaint) from None
            finally:
                if self._connection:
                    with suppress(Exception):
                        self._connection.connection.rollback()

    def _open(self) -> Connection:
        if not self._database.is_usable(self._connection):
            self._close()
        if self._connection is None:
            is_first = self._identity is None
            connection = self._database.connect(may_create=is_first)
            try:
                if is_first:
                    bring_up_to_date(self._database, connection)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _checked(self, connection: Connection) -> LedgerTransaction:
        found = connection.execute(_STATE).one()
        if found.revision != REVISION:
            raise LedgerError("it was written by a newer release, so upgrade Tollcheck")
        # Another ledger, or an older copy of this one, would hand out the budgets again.
        self._identity = self._identity or found.identity
        if found.identity != self._identity or found.lasting_writes < self._lasting_writes:
            raise LedgerError("another has taken its place since this guard started")
        self._lasting_writes = found.lasting_writes

        clock = max(time.time(), self._clock_offset + time.monotonic())
        is_behind = clock + _CLOCK_SLACK_SECONDS < (found.last_at or 0)
        now = max(clock, found.last_at or 0)
        if is_behind and found.behind_from_id is None:
            connection.execute(update(state).values(behind_from_id=found.last_id + 1))
        elif not is_behind and found.behind_from_id is not None:
            # Nobody knows when those were really paid, so they count from now.
            connection.execute(update(payments).where(payments.c.id >= found.behind_from_id).values(counted_at=now))
            connection.execute(update(state).values(behind_from_id=None))
        return LedgerTransaction(connection, now, found.last_id, is_paused=found.is_paused, is_clock_behind=is_behind)

    def _close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.invalidate()


def _cause(error: Exception) -> str:
    if isinstance(error, ArithmeticError):
        return "it holds an amount that is not a number"
    cause = error.orig if isinstance(error, DBAPIError) else getattr(error, "strerror", None) or error
    return str(cause).partition("\n")[0].rstrip(".")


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
