"""What differs between a ledger in SQLite and one in PostgreSQL."""

import os
import random
import selectors
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, OperationalError

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT
from tollcheck.messages.errors import UserError

LOCK_WAIT_SECONDS = 2
_ANSWER_WAIT_SECONDS = 3
_FLUSH_WAIT_SECONDS = 0.5
_POLL_SECONDS = 0.004
_APPLICATION_ID = 0x746F6C6C  # "toll"
_ENGINE_OPTIONS: dict[str, Any] = {"poolclass": NullPool, "isolation_level": "AUTOCOMMIT", "hide_parameters": True}
_SQLITE_MISTAKES = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


class LedgerError(UserError):
    """The ledger cannot be used. The message names it and the cause."""


class WrongLedger(LedgerError, ValueError):
    """The path or URL is a mistake, so waiting will not mend it."""


class SQLite:
    def __init__(self, path: Path | None) -> None:
        """With no path it lives in memory."""
        self.name = str(path or "in memory")
        self._path = path
        self._file: os.stat_result | None = None

    def connect(self, *, may_create: bool) -> Connection:
        if self._path and may_create:
            self._make_file(self._path)
        address = f"{self._path.as_uri()}?mode=rw" if self._path else ":memory:"

        def open_file() -> sqlite3.Connection:
            connection = sqlite3.connect(address, LOCK_WAIT_SECONDS, check_same_thread=False, uri=True)
            connection.create_function("usd_add", 2, lambda a, b: format_usd(EXACT.add(Decimal(a), Decimal(b))))
            return connection

        connection = create_engine("sqlite://", creator=open_file, **_ENGINE_OPTIONS).connect()
        # `flush` waits for the disk where that matters.
        connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
        return connection

    def is_usable(self, connection: Connection | None) -> bool:
        """Raises if the file is no longer the one that was opened: SQLite would go on with what it has cached."""
        if self._path and self._file:
            file = self._path.stat()
            if file.st_ino != self._file.st_ino or file.st_size < self._file.st_size:
                raise LedgerError("it was replaced or cut short since this guard started")
            self._file = file
        return connection is not None and not connection.invalidated

    def begin_changing_schema(self, connection: Connection) -> None:
        has_tables = connection.exec_driver_sql("SELECT 1 FROM sqlite_master").first()
        if has_tables and connection.exec_driver_sql("PRAGMA application_id").scalar() != _APPLICATION_ID:
            raise WrongLedger("it is a database of another kind")
        self._run_when_unlocked(connection, "PRAGMA journal_mode = WAL")
        # Another process may be migrating a long ledger.
        self._run_when_unlocked(connection, "BEGIN IMMEDIATE", wait_seconds=120)
        connection.exec_driver_sql(f"PRAGMA application_id = {_APPLICATION_ID}")
        # A guard of the first ledger release reads this number, and stops.
        connection.exec_driver_sql("PRAGMA user_version = 2")

    def begin_writing(self, connection: Connection) -> None:
        if self._path:
            # Without its cache SQLite reads the file anew, and so sees another that was copied over it.
            connection.exec_driver_sql("PRAGMA shrink_memory")
        self._run_when_unlocked(connection, "BEGIN IMMEDIATE")
        if self._path and not self._file:
            self._file = self._path.stat()

    def flush(self, connection: Connection) -> None:
        """Moves what was committed from the write-ahead log into the file, so that a copy of the file alone has it."""
        deadline = time.monotonic() + _FLUSH_WAIT_SECONDS
        while self._path and time.monotonic() < deadline:
            is_busy, written, moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
            if not is_busy and moved >= written:
                return
            time.sleep(random.uniform(0, _POLL_SECONDS))

    def within_time_limit(self, connection: Connection) -> AbstractContextManager[None]:
        return nullcontext()

    def is_mistake(self, error: Exception) -> bool:
        code = getattr(getattr(error, "orig", None), "sqlite_errorcode", 0)
        return self._file is None and (isinstance(error, OSError) or code & 0xFF in _SQLITE_MISTAKES)

    @staticmethod
    def _make_file(path: Path) -> None:
        if path.is_dir():
            raise WrongLedger("it is a folder")
        if path.exists() and path.stat().st_size:
            return
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock", timeout=LOCK_WAIT_SECONDS):
            logs = [log for suffix in ("-wal", "-shm") if (log := Path(f"{path}{suffix}")).exists()]
            # A guard whose file was deleted or emptied may still hold these open, and they would spoil the new one.
            if logs and not (path.exists() and path.stat().st_size):
                for leftover in (*logs, path):
                    leftover.unlink(missing_ok=True)
            if not path.exists():
                path.touch(0o600)

    @staticmethod
    def _run_when_unlocked(connection: Connection, statement: str, wait_seconds: float = LOCK_WAIT_SECONDS) -> None:
        """SQLite's own wait sleeps ever longer, so busy neighbours could starve the process that came first."""
        driver: Any = connection.connection.driver_connection
        deadline = time.monotonic() + wait_seconds
        driver.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    connection.exec_driver_sql(statement).close()
                    return
                except OperationalError as error:
                    is_locked = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                    if not is_locked or time.monotonic() > deadline:
                        raise
                time.sleep(random.uniform(0, _POLL_SECONDS))
        finally:
            driver.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")


class PostgreSQL:
    def __init__(self, url: str) -> None:
        try:
            self._url = make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            raise WrongLedger("the ledger's URL must have the form postgresql://USER:PASSWORD@HOST/NAME") from None
        self.name = f"{self._url.database} on {self._url.host or 'PostgreSQL'}"
        self._has_written = False

    def connect(self, *, may_create: bool) -> Connection:
        options = {} if "connect_timeout" in self._url.query else {"connect_timeout": LOCK_WAIT_SECONDS}
        return create_engine(self._url, connect_args=options, **_ENGINE_OPTIONS).connect()

    def is_usable(self, connection: Connection | None) -> bool:
        """An idle connection has something to read only when the server has closed it."""
        if connection is None or connection.invalidated:
            return False
        with (
            socket.socket(fileno=socket.dup(self._socket_of(connection))) as copy,
            selectors.DefaultSelector() as ready,
        ):
            ready.register(copy, selectors.EVENT_READ)
            return not ready.select(0)

    def begin_changing_schema(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"BEGIN; SELECT pg_advisory_xact_lock({_APPLICATION_ID})")
        connection.exec_driver_sql(
            "CREATE OR REPLACE FUNCTION usd_add(text, text) RETURNS text "
            "AS 'SELECT trim_scale($1::numeric + $2::numeric)::text' LANGUAGE sql IMMUTABLE"
        )

    def begin_writing(self, connection: Connection) -> None:
        self._has_written = True
        # The second limit frees the lock of a guard that has hung, or whose machine has gone.
        connection.exec_driver_sql(
            f"BEGIN; SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{_ANSWER_WAIT_SECONDS}s'; "
            "LOCK TABLE ledger_state IN EXCLUSIVE MODE"
        )

    def flush(self, connection: Connection) -> None:
        """A commit has reached the server's disk."""

    @contextmanager
    def within_time_limit(self, connection: Connection) -> Iterator[None]:
        """The driver would wait for ever for a server that has stopped answering."""

        def hang_up() -> None:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)

        with socket.socket(fileno=socket.dup(self._socket_of(connection))) as copy:
            alarm = threading.Timer(_ANSWER_WAIT_SECONDS, hang_up)
            alarm.daemon = True
            alarm.start()
            try:
                yield
            finally:
                alarm.cancel()

    def is_mistake(self, error: Exception) -> bool:
        """Before the first payment, a server that cannot be reached is most likely a wrong URL."""
        return not self._has_written

    @staticmethod
    def _socket_of(connection: Connection) -> int:
        driver: Any = connection.connection.driver_connection
        return int(driver.fileno())


Database = SQLite | PostgreSQL
