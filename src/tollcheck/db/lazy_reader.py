"""A store that is only read, and opened on first use, so that it may be made or mended while its reader runs."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from tollcheck.db.schema import known_versions
from tollcheck.db.store import Store, StoreError, open_store, parse_database_url


class LazyReader:
    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._version = known_versions()[-1]
        self._opened: _OpenStore | None = None
        # By process, since a fork may inherit a lock that is held.
        self._locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    @cached_property
    def _file(self) -> Path | None:
        url = parse_database_url(self._database_url)
        return Path(url.database or "") if url.get_backend_name() == "sqlite" else None

    def open(self) -> Store:
        """Raises StoreError."""
        with self._locks[os.getpid()]:
            # An open connection goes on reading a file that was deleted or replaced, and cannot be shared with a fork.
            state = _state_of(self._file)
            if self._opened is None or self._opened.state != state:
                self._opened = None
                self._opened = _OpenStore(open_store(self._database_url, read_only=True), state)
            return self._opened.store

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Raises StoreError."""
        store = self.open()
        with store.explaining_failures(), store.read() as connection:
            # A newer release may key its rows differently, and then every URL would look unlisted.
            if connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() != self._version:
                raise StoreError(f"{store} now belongs to another release of Tollcheck; upgrade and restart")
            yield connection


class _OpenStore:
    def __init__(self, store: Store, state: tuple[int, ...]) -> None:
        self.store, self.state, self._process = store, state, os.getpid()

    def __del__(self) -> None:
        # To close a server's connection in a fork would close it for the parent too.
        self.store.engine.dispose(close=self.store.file is not None or self._process == os.getpid())


def _state_of(path: Path | None) -> tuple[int, ...]:
    """The process, and what tells one SQLite file from another."""
    if path:
        with suppress(OSError):
            file = path.stat()
            return os.getpid(), file.st_ino, file.st_size, file.st_mtime_ns
    return (os.getpid(),)
