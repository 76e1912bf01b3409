"""The lock that lets one sync of a catalog run at a time. It ends with its holder, even by `kill -9`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from tollcheck.messages.errors import UserError

# PostgreSQL's advisory locks go by two numbers. The first spells "toll", and the second differs from schema to schema.
_TOLLCHECK, _THIS_CATALOG = 0x746F6C6C, "'sources'::regclass::oid"
_TAKE = text(f"SELECT pg_try_advisory_lock({_TOLLCHECK}, {_THIS_CATALOG}::integer)")
_IS_TAKEN = text(
    "SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid WHERE datname = current_database()"
    f" AND locktype = 'advisory' AND granted AND classid = {_TOLLCHECK} AND objid = {_THIS_CATALOG}"
)


class LockLostError(UserError):
    pass


class FileSyncLock:
    def __init__(self, engine: Engine, database: Path) -> None:
        self._engine = engine
        self._lock = FileLock(f"{database}-sync", blocking=False)

    def take(self) -> bool:
        try:
            self._lock.acquire()
        except Timeout:
            return False
        return True

    def is_taken(self) -> bool:
        return not self.take()

    def transaction(self) -> AbstractContextManager[Connection]:
        return self._engine.begin()

    def close(self) -> None:
        self._lock.release()


class AdvisorySyncLock:
    """The holder writes on the connection that holds the lock, so no write of its can outlive the lock."""

    def __init__(self, engine: Engine) -> None:
        self._connection = engine.connect()
        self._is_held = False

    def take(self) -> bool:
        with self._connection.begin():
            self._is_held = bool(self._connection.scalar(_TAKE))
        return self._is_held

    def is_taken(self) -> bool:
        return self._connection.scalar(_IS_TAKEN) is not None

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
        raise LockLostError("the sync lost its lock with its connection to the database, and has stopped; run it again")

    def close(self) -> None:
        if self._is_held and not self._connection.invalidated:
            # The server frees a closed connection's lock only a moment later.
            with suppress(DBAPIError):
                self._connection.execute(text("SELECT pg_advisory_unlock_all()"))
            self._connection.invalidate()  # Back in the pool, the connection would keep the lock.
        self._connection.close()
