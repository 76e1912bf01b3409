"""Runs a function over a stream of items on every core, in order and in bounded memory."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from tollcheck.listing.shapes import RawItem
from tollcheck.messages.errors import UserError

_Outcome = TypeVar("_Outcome")
_BatchFunction = Callable[[list[RawItem]], Iterable[Any]]

_BATCH_ITEMS = 500
_BATCH_CHARS = 1 << 20
# Starting workers costs about as much as scoring this many batches.
_BATCHES_BEFORE_WORKERS = 6
_BATCHES_IN_FLIGHT_PER_WORKER = 2
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

# Set in a worker process only.
_function: _BatchFunction


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_items(function: Callable[[RawItem], _Outcome], items: Iterable[RawItem]) -> Iterator[_Outcome]:
    """`function` and its outcomes must pickle. A small source is done in this process."""
    return map_batches(partial(map, function), items)


def map_batches(
    function: Callable[[list[RawItem]], Iterable[_Outcome]], items: Iterable[RawItem], *, may_fork: bool = False
) -> Iterator[_Outcome]:
    """A forked worker starts with this process's warm caches, but also with its connections and locks."""
    workers = usable_cores()
    batches = _batches(items)
    with fewer_collections():
        for batch in islice(batches, _BATCHES_BEFORE_WORKERS if workers > 1 else None):
            yield from function(batch)
        if first := next(batches, None):
            # Forking a process that has threads, such as a progress bar's, can deadlock.
            forks = may_fork and sys.platform == "linux" and threading.active_count() == 1
            yield from _in_workers(function, chain([first], batches), workers, "fork" if forks else "spawn")


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Scoring and storing leave hardly a cycle, so the garbage collector would walk their caches for nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _batches(items: Iterable[RawItem]) -> Iterator[list[RawItem]]:
    batch: list[RawItem] = []
    chars = 0
    for item in items:
        batch.append(item)
        chars += len(item.text)
        if len(batch) == _BATCH_ITEMS or chars >= _BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch


def _in_workers(function: _BatchFunction, batches: Iterator[list[RawItem]], workers: int, start: str) -> Iterator[Any]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context(start), _start_worker, (function,))
    in_flight: deque[Future[list[Any]]] = deque()
    try:
        for batch in batches:
            in_flight.append(pool.submit(_run_batch, list(map(tuple, batch))))
            if len(in_flight) > workers * _BATCHES_IN_FLIGHT_PER_WORKER:
                yield from in_flight.popleft().result()
        while in_flight:
            yield from in_flight.popleft().result()
    except BrokenExecutor:
        raise UserError("a scoring process was killed, most likely for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: _BatchFunction) -> None:
    """The function comes once, and not with each batch: it may hold a baseline as large as the source."""
    global _function
    _function = function
    follow_parent()


def _run_batch(batch: list[tuple[Any, ...]]) -> list[Any]:
    """Items travel as plain tuples, which pickle several times as fast."""
    return list(_function(list(map(RawItem._make, batch))))


def follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent ends, even by `kill -9`."""
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
