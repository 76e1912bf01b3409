"""What differs between a ledger in SQLite and one in PostgreSQL. Both take the same SQL, with `:name` parameters."""

import os
import random
import re
import selectors
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from tollcheck.chains.dollars import EXACT
from tollcheck.chains.tokens import format_usd
from tollcheck.messages.errors import UserError

LOCK_WAIT_SECONDS = 2
_ANSWER_WAIT_SECONDS = 3
_FLUSH_WAIT_SECONDS = 0.5
# Another process may be migrating a long ledger.
_SCHEMA_WAIT_SECONDS = 120
_POLL_SECONDS = 0.004
_APPLICATION_ID = 0x746F6C6C  # "toll"
_SQLITE_MISTAKES = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
_PARAMETER = re.compile(r":(\w+)")

Parameters = Mapping[str, object]


class LedgerError(UserError):
    """The ledger cannot be used. The message names it and the cause."""


class WrongLedger(LedgerError, ValueError):
    """The path or URL is a mistake, so waiting will not mend it."""


class SQLite:
    dialect = "sqlite://"
    spellings: Mapping[str, str] = {"id": "INTEGER", "time": "DOUBLE", "clustered": "WITHOUT ROWID"}
    tables_query = "SELECT name FROM sqlite_master"

    def __init__(self, path: Path | None) -> None:
        """With no path it lives in memory."""
        self.name = str(path or "in memory")
        self.driver: Any = sqlite3
        self.connection: Any = None
        self._path = path
        self._file: os.stat_result | None = None

    def connect(self, *, may_create: bool) -> None:
        if self._path and may_create:
            self._make_file(self._path)
        address = f"{self._path.as_uri()}?mode=rw" if self._path else ":memory:"
        self.connection = sqlite3.connect(address, 0, isolation_level=None, check_same_thread=False, uri=True)
        self.connection.create_function("usd_add", 2, lambda a, b: format_usd(EXACT.add(Decimal(a), Decimal(b))))
        # `flush` waits for the disk where that matters.
        self.run("PRAGMA synchronous = NORMAL")

    def run(self, sql: str, parameters: Parameters | None = None, wait_seconds: float | None = None) -> Any:
        """Gives a cursor. SQLite's own wait for a lock sleeps ever longer, which could starve who came first."""
        deadline = time.monotonic() + (wait_seconds or LOCK_WAIT_SECONDS)
        while True:
            try:
                return self.connection.execute(sql, parameters or ())
            except sqlite3.OperationalError as error:
                if _code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(random.uniform(0, _POLL_SECONDS))

    def is_usable(self) -> bool:
        """Raises if the file is no longer the one that was opened: SQLite would go on with what it has cached."""
        if self._path and self._file:
            file = self._path.stat()
            if file.st_ino != self._file.st_ino or file.st_size < self._file.st_size:
                raise LedgerError("it was replaced or cut short since this guard started")
            self._file = file
        return self.connection is not None

    def begin_changing_schema(self) -> None:
        has_tables = self.run(self.tables_query).fetchall()
        if has_tables and self.run("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise WrongLedger("it is a database of another kind")
        self.run("PRAGMA journal_mode = WAL").close()
        self.run("BEGIN IMMEDIATE", wait_seconds=_SCHEMA_WAIT_SECONDS)
        self.run(f"PRAGMA application_id = {_APPLICATION_ID}")
        # A guard of the first ledger release reads this number, and stops.
        self.run("PRAGMA user_version = 2")

    def begin_writing(self) -> None:
        if self._path:
            # Without its cache SQLite reads the file anew, and so sees another that was copied over it.
            self.run("PRAGMA shrink_memory")
        self.run("BEGIN IMMEDIATE")
        if self._path and not self._file:
            self._file = self._path.stat()

    def flush(self) -> None:
        """Moves what was committed from the write-ahead log into the file, so that a copy of the file alone has it."""
        deadline = time.monotonic() + _FLUSH_WAIT_SECONDS
        while self._path and time.monotonic() < deadline:
            is_busy, written, moved = self.run("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if not is_busy and moved >= written:
                return
            time.sleep(random.uniform(0, _POLL_SECONDS))

    def within_time_limit(self) -> AbstractContextManager[None]:
        return nullcontext()

    def is_mistake(self, error: Exception) -> bool:
        return self._file is None and (isinstance(error, OSError) or _code_of(error) in _SQLITE_MISTAKES)

    @staticmethod
    def _make_file(path: Path) -> None:
        if path.is_dir():
            raise WrongLedger("it is a folder")
        if path.exists() and path.stat().st_size:
            return
        from filelock import FileLock

        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(f"{path}.lock", timeout=LOCK_WAIT_SECONDS):
            logs = [log for suffix in ("-wal", "-shm") if (log := Path(f"{path}{suffix}")).exists()]
            # A guard whose file was deleted or emptied may still hold these open, and they would spoil the new one.
            if logs and not (path.exists() and path.stat().st_size):
                for leftover in (*logs, path):
                    leftover.unlink(missing_ok=True)
            if not path.exists():
                path.touch(0o600)


class PostgreSQL:
    dialect = "postgresql+psycopg://"
    spellings: Mapping[str, str] = {"id": "BIGINT", "time": "DOUBLE PRECISION", "clustered": ""}
    tables_query = "SELECT relname FROM pg_class WHERE relkind = 'r' AND pg_table_is_visible(oid)"

    def __init__(self, url: str) -> None:
        import psycopg
        from sqlalchemy import make_url
        from sqlalchemy.exc import ArgumentError

        try:
            parts = make_url(url).set(drivername="postgresql+psycopg")
            _, self._options = parts.get_dialect()().create_connect_args(parts)
        except (ArgumentError, ValueError):
            raise WrongLedger("the ledger's URL must have the form postgresql://USER:PASSWORD@HOST/NAME") from None
        self.name = f"{parts.database} on {parts.host or 'PostgreSQL'}"
        self.driver: Any = psycopg
        self.connection: Any = None
        self._has_written = False

    def connect(self, *, may_create: bool) -> None:
        options = {"connect_timeout": LOCK_WAIT_SECONDS, **self._options}
        self.connection = self.driver.connect(autocommit=True, **options)

    def run(self, sql: str, parameters: Parameters | None = None) -> Any:
        return self.connection.execute(_PARAMETER.sub(r"%(\1)s", sql) if parameters else sql, parameters or None)

    def is_usable(self) -> bool:
        """An idle connection has something to read only when the server has closed it."""
        if self.connection is None or self.connection.closed:
            return False
        with selectors.DefaultSelector() as ready:
            ready.register(self.connection, selectors.EVENT_READ)
            return not ready.select(0)

    def begin_changing_schema(self) -> None:
        self.run(f"BEGIN; SELECT pg_advisory_xact_lock({_APPLICATION_ID})")
        self.run(
            "CREATE OR REPLACE FUNCTION usd_add(text, text) RETURNS text "
            "AS 'SELECT trim_scale($1::numeric + $2::numeric)::text' LANGUAGE sql IMMUTABLE"
        )

    def begin_writing(self) -> None:
        self._has_written = True
        # The second limit frees the lock of a guard that has hung, or whose machine has gone.
        self.run(
            f"BEGIN; SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{_ANSWER_WAIT_SECONDS}s'; "
            "LOCK TABLE ledger_state IN EXCLUSIVE MODE"
        )

    def flush(self) -> None:
        """A commit has reached the server's disk."""

    @contextmanager
    def within_time_limit(self) -> Iterator[None]:
        """The driver would wait for ever for a server that has stopped answering."""

        def hang_up() -> None:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)

        with socket.socket(fileno=socket.dup(self.connection.fileno())) as copy:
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


Database = SQLite | PostgreSQL


def _code_of(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
