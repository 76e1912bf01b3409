"""Threads that may be left behind. The standard pool waits for its own at exit, and does not survive a fork."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

_IDLE_SECONDS = 5

_Inbox = SimpleQueue[Callable[[], None]]
# Starting a thread for each payment would add a fifth to the guard's time.
_idle: list[_Inbox] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def run_aside(job: Callable[[], None]) -> None:
    """It starts at once, however many others hang."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _Inbox()
        threading.Thread(target=_work, args=(inbox,), name="tollcheck-catalog", daemon=True).start()
    inbox.put(job)


def _work(inbox: _Inbox) -> None:
    while True:
        try:
            inbox.get(timeout=_IDLE_SECONDS)()
            _idle.append(inbox)
        except Empty:
            with suppress(ValueError):  # It was taken just now, so a job is on its way.
                _idle.remove(inbox)
                return
