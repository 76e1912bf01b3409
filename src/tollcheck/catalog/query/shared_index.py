"""Lets many threads read the index at once, so that a long search holds up no list."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sqlalchemy import Connection

from tollcheck.catalog.query.index import Index, state_of
from tollcheck.db.store import Store


class SharedIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = Index()
        self._entry = threading.Lock()
        self._readers = 0
        self._reader_left = threading.Condition()

    @contextmanager
    def current(self) -> Iterator[tuple[Index, Connection]]:
        """The two show the same moment. The index is topped up only while nobody reads it, so do not nest these."""
        with ExitStack() as stack:
            with self._entry:
                connection = stack.enter_context(self._store.read())
                state = state_of(connection)
                with self._reader_left:
                    if state != self._index.state:
                        self._reader_left.wait_for(lambda: not self._readers)
                        self._index.catch_up(connection, state)
                    self._readers += 1
            stack.callback(self._leave)
            yield self._index, connection

    def _leave(self) -> None:
        with self._reader_left:
            self._readers -= 1
            self._reader_left.notify()
