"""Opens the store, on SQLite or PostgreSQL, and hands out transactions that behave alike on both."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from tollcheck.db import schema
from tollcheck.db.sync_locks import AdvisorySyncLock, FileSyncLock
from tollcheck.messages.errors import UserError, cause_of

_BUSY_TIMEOUT_SECONDS = 120
_CONNECT_TIMEOUT_SECONDS = 10
_LOCK_POLL_SECONDS = 0.1
# PostgreSQL's advisory locks go by number. This spells "toll" and a digit.
_MIGRATION_LOCK = 0x746F6C6C_01


class StoreError(UserError):
    """The store cannot be used. The message names the cause, and holds no password."""


def timestamp(moment: datetime) -> str:
    """The form in which times are stored and shown."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Store:
    """An open database. It may be shared between threads."""

    def __init__(self, url: URL, *, read_only: bool) -> None:
        self.url = url
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.engine = _sqlite_engine(self.file, read_only) if self.file else _postgresql_engine(url)
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)
        self._read_only = read_only
        self._this_thread = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return str(self.file or self.url.set(drivername="postgresql", query={}).render_as_string(hide_password=True))

    def close(self) -> None:
        self.engine.dispose()

    def now(self) -> str:
        return timestamp(self.clock())

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Every query in the block sees the same moment. It neither waits for a writer nor holds one up."""
        with self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. On SQLite it is the only writer; on PostgreSQL, lock the rows that you depend on."""
        if self._read_only:
            raise StoreError(f"{self} was opened only for reading")
        lock = getattr(self._this_thread, "sync_lock", None)
        with lock.transaction() if lock else self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def sync_lock(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Held by one sync at a time, across machines. Once it is lost, this thread's writes raise LockLostError."""
        with closing(self._new_sync_lock()) as lock:
            if not lock.take():
                on_wait()
                while not lock.take():
                    time.sleep(_LOCK_POLL_SECONDS)
            self._this_thread.sync_lock = lock
            try:
                yield
            finally:
                self._this_thread.sync_lock = None

    def sync_lock_is_taken(self) -> bool:
        with closing(self._new_sync_lock()) as lock:
            return lock.is_taken()

    def _new_sync_lock(self) -> FileSyncLock | AdvisorySyncLock:
        return FileSyncLock(self.engine, self.file) if self.file else AdvisorySyncLock(self.engine)

    def explain(self, error: DBAPIError) -> str:
        """A database's failure in one line, without the statement or its values."""
        cause = str(error.orig).strip().partition("\n")[0]
        return f"cannot use the database {self}: {cause}"

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """A database that fails in the block raises StoreError."""
        try:
            yield
        except DBAPIError as error:
            raise StoreError(self.explain(error)) from None


def open_store(database_url: str, *, read_only: bool = False, must_exist: bool = False) -> Store:
    """Creates or migrates the store, unless `read_only`. `must_exist` makes no new file. Raises StoreError."""
    store = Store(parse_database_url(database_url), read_only=read_only)
    try:
        with store.explaining_failures():
            _prepare(store, read_only, must_exist)
    except BaseException as error:
        store.close()
        if isinstance(error, OSError):
            raise StoreError(f"cannot use the database {store}: {cause_of(error)}") from None
        raise
    return store


def _prepare(store: Store, read_only: bool, must_exist: bool) -> None:
    if store.file and not store.file.exists():
        if read_only or must_exist:
            raise StoreError(f"there is no catalog at {store}; `tollcheck sync` makes one")
        # A catalog holds withheld text, and any key in a source's path.
        store.file.parent.mkdir(0o700, parents=True, exist_ok=True)
    with store.read() as connection:
        version = schema.stored_version(connection)
    known = schema.known_versions()
    if version == known[-1]:
        return
    if version is not None and version not in known:
        raise StoreError(f"{store} was written by a newer release of Tollcheck (schema {version}); upgrade Tollcheck")
    if read_only:
        state = "is from an older release" if version else "holds no catalog"
        raise StoreError(f"{store} {state}; run `tollcheck sync` on it first")
    with store.write() as connection:
        if not store.file:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        schema.upgrade(connection)


def parse_database_url(database_url: str) -> URL:
    forms = "sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME"
    try:
        url = make_url(database_url)
    except (ArgumentError, ValueError):
        raise StoreError(f"the database URL cannot be read; write it as {forms}") from None
    backend = url.get_backend_name()
    if backend in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise StoreError(f"{backend} databases are not supported; use {forms}")
    if not url.database or url.database == ":memory:":
        raise StoreError("a SQLite database URL must name a file, as in sqlite:///catalog.db")
    return URL.create("sqlite", database=str(Path(url.database).expanduser().absolute()))


def _postgresql_engine(url: URL) -> Engine:
    options = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_TIMEOUT_SECONDS}
    return create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)


def _sqlite_engine(file: Path, read_only: bool) -> Engine:
    url = URL.create("sqlite", database=file.as_uri(), query={"uri": "true", "mode": "ro" if read_only else "rwc"})
    # With no isolation level the driver starts no transaction of its own, so `read` and `write` choose the kind.
    options = {"timeout": _BUSY_TIMEOUT_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=options, hide_parameters=True)
    if not read_only:
        event.listen(engine, "connect", _use_write_ahead_log)
    return engine


def _use_write_ahead_log(connection: sqlite3.Connection, _: Any) -> None:
    # When two processes make one file, this fails at once and does not wait as other statements do.
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        time.sleep(_LOCK_POLL_SECONDS)
