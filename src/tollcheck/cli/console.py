"""What goes to standard error, and the exit codes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from tollcheck.messages.escaping import visible


class ExitCode(IntEnum):
    FLAGGED = 1
    UNUSABLE = 2
    PARTIAL = 3


def tell(message: str) -> None:
    """One line on standard error. It may hold listing text, so it is escaped here."""
    print(f"tollcheck: {visible(message)}", file=sys.stderr)


@contextmanager
def progress_bar(
    label: str, *, wanted: bool = True, in_bytes: bool = False
) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with the count done and the total, if known. It draws on a terminal only."""
    if not wanted or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    count = DownloadColumn() if in_bytes else MofNCompleteColumn()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), count, TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(visible(label, 40), total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)
