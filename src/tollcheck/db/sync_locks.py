"""The lock that lets one sync run at a time. It ends with its holder, even by `kill -9`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import ReadWriteLock, Timeout
from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.exc import DBAPIError

from tollcheck.messages.errors import UserError

# PostgreSQL's advisory locks go by number. This spells "toll" and a digit.
_LOCK_NUMBER = 0x746F6C6C_02
_IS_TAKEN = text(
    "SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid WHERE datname = current_database()"
    f" AND locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = {_LOCK_NUMBER}"
)


class LockLostError(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"the sync lost its lock, as {cause}, and has stopped; run it again")


class FileSyncLock:
    """This kind is a lock on an SQLite file, so it also keeps out the syncs of earlier releases."""

    def __init__(self, engine: Engine, database: Path) -> None:
        self._engine = engine
        self._file = _lock_file(database)
        self._inode = 0
        with self._naming_the_file():
            self._lock = ReadWriteLock(self._file, blocking=False, is_singleton=False)

    def take(self) -> bool:
        with self._naming_the_file():
            try:
                self._lock.acquire_write()
            except Timeout:
                return False
            self._inode = self._file.stat().st_ino
            return True

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            yield connection
            if not self._file.exists() or self._file.stat().st_ino != self._inode:
                raise LockLostError(f"{self._file} was deleted")

    def close(self) -> None:
        self._lock.close()

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UserError(f"cannot use {self._file}: {error}; it is only a lock, and may be deleted") from None


class AdvisorySyncLock:
    """The holder writes on the connection that holds the lock, so no write of its can outlive the lock."""

    def __init__(self, engine: Engine) -> None:
        self._connection = engine.connect()

    def take(self) -> bool:
        with self._connection.begin():
            return bool(self._connection.scalar(select(func.pg_try_advisory_lock(_LOCK_NUMBER))))

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        # SQLAlchemy would connect again, without the lock.
        if not self._connection.invalidated:
            try:
                with self._connection.begin():
                    yield self._connection
                return
            except DBAPIError:
                if not self._connection.invalidated:
                    raise
        raise LockLostError("its connection to the database ended")

    def close(self) -> None:
        self._connection.invalidate()  # Back in the pool, the connection would keep the lock.
        self._connection.close()


def advisory_lock_is_taken(connection: Connection) -> bool:
    return connection.scalar(_IS_TAKEN) is not None


def file_lock_is_taken(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{_lock_file(database).as_uri()}?mode=ro", uri=True, timeout=0)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False


def _lock_file(database: Path) -> Path:
    return Path(f"{database}-sync")
