"""Opens a ledger, and hands out transactions that are safe across threads, processes and forks."""

import math
import os
import random
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from tollcheck.guard.ledger.book import Book, add_functions
from tollcheck.guard.ledger.migrations import MIGRATIONS
from tollcheck.guard.log import log
from tollcheck.messages.errors import UserError

LOCK_WAIT_SECONDS = 2
_POLL_SECONDS = 0.004
_APPLICATION_ID = 0x746F6C6C  # "toll"

Purpose = Literal["read", "note", "book"]
"""Only a booking waits for the disk: a power cut may lose a note of an outcome, but never spent money."""


class LedgerError(UserError):
    """The ledger cannot be used. The message names it and the cause."""


class WrongLedger(LedgerError, ValueError):
    """The path is a mistake, so waiting will not mend it."""


class Ledger:
    def __init__(self, path: Path | None) -> None:
        """With no path it lives in memory. Nothing is opened until it is used."""
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._lock = threading.Lock()
        self._blocked_since = self._blocked_last = -math.inf
        with _registry_lock:
            _ledgers.add(self)

    def __del__(self) -> None:
        self._close()

    def prepare(self) -> None:
        """Makes the file if there is none. A fault that may pass is left for each payment to be refused by."""
        try:
            with self.transaction("read"):
                pass
        except WrongLedger:
            raise
        except LedgerError as error:
            log.warning("%s", error)

    @contextmanager
    def transaction(self, purpose: Purpose) -> Iterator[Book]:
        """Raises LedgerError, and then has changed nothing."""
        with self._lock:
            try:
                connection = self._begin(purpose)
                yield Book(connection)
                connection.execute("COMMIT")
            except (sqlite3.Error, OSError, ArithmeticError) as error:
                raise LedgerError(self._complaint(_cause(error))) from None
            finally:
                self._roll_back()

    def _begin(self, purpose: Purpose) -> sqlite3.Connection:
        # SQLite's own wait sleeps ever longer, so busy neighbours could starve the process that came first.
        while True:
            try:
                connection = self._connected()
                connection.execute(f"PRAGMA synchronous = {'FULL' if purpose == 'book' else 'NORMAL'}")
                connection.execute("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")
                self._version(connection)
            except sqlite3.OperationalError as error:
                self._roll_back()
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or self._has_waited_enough():
                    raise
                time.sleep(random.uniform(0, _POLL_SECONDS))
            else:
                if purpose != "read":
                    self._blocked_last = -math.inf
                return connection

    def _has_waited_enough(self) -> bool:
        """Payments that queue behind one lock share one wait, so that the last is refused as promptly as the first."""
        now = time.monotonic()
        if now - self._blocked_last > LOCK_WAIT_SECONDS / 2:
            self._blocked_since = now
        self._blocked_last = now
        return now - self._blocked_since > LOCK_WAIT_SECONDS

    def _connected(self) -> sqlite3.Connection:
        if self.path and self._inode is not None:
            # A ledger that was deleted is not made anew, which would hand out every budget again.
            inode = self.path.stat().st_ino
            if inode != self._inode:
                self._close()
        if self._connection is None:
            connection = self._open()
            try:
                self._migrate(connection)
                self._inode = self.path.stat().st_ino if self.path else None
            except BaseException:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _open(self) -> sqlite3.Connection:
        try:
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(self.path or ":memory:", 0, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.OperationalError) as error:
            cause = "it is a folder" if self.path and self.path.is_dir() else _cause(error)
            raise WrongLedger(self._complaint(cause)) from None
        add_functions(connection)
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN")
        version = self._version(connection)
        connection.execute("COMMIT")
        if version == len(MIGRATIONS):
            return
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        for step in MIGRATIONS[self._version(connection) :]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")

    def _version(self, connection: sqlite3.Connection) -> int:
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise WrongLedger(self._complaint("it is a database of another kind"))
            return 0
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise LedgerError(self._complaint("it was written by a newer release; upgrade Tollcheck"))
        return version

    def _roll_back(self) -> None:
        if self._connection and self._connection.in_transaction:
            with suppress(sqlite3.Error):
                self._connection.execute("ROLLBACK")

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _complaint(self, cause: str) -> str:
        return f"cannot use the ledger {self.path or 'in memory'}: {cause}"


def _cause(error: Exception) -> str:
    if isinstance(error, ArithmeticError):
        return "it holds an amount that is not a number"
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


_ledgers: weakref.WeakSet[Ledger] = weakref.WeakSet()
_registry_lock = threading.Lock()
_held_over_fork: list[Ledger] = []


def _before_fork() -> None:
    """A child inherits SQLite's belief that it holds locks, but not the locks. So no file may be open at a fork."""
    _registry_lock.acquire()
    for ledger in list(_ledgers):
        ledger._lock.acquire()
        _held_over_fork.append(ledger)
        if ledger.path:
            ledger._close()


def _after_fork() -> None:
    while _held_over_fork:
        _held_over_fork.pop()._lock.release()
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
