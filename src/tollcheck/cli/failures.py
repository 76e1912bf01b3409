"""The one place where a failure becomes a message and an exit code. Exit 1 means findings, so no failure gets it."""

import io
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tollcheck.cli.console import ExitCode, tell
from tollcheck.messages.errors import UserError, cause_of

# What a shell reports for any program whose reader has gone.
_CLOSED_PIPE = 141


class _StandardOutput(io.FileIO):
    """An error in writing names no file, and the command-line library would turn a closed pipe into exit 1."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Or what is still buffered would fail once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if isinstance(error, BrokenPipeError):
                raise SystemExit(_CLOSED_PIPE) from None
            raise UserError(f"cannot write to standard output: {cause_of(error)}") from None


@contextmanager
def failures_reported() -> Iterator[None]:
    if isinstance(plain := sys.stdout, io.TextIOWrapper):
        # Listings come in every script, and an old console or a C locale can show only a few.
        output = io.BufferedWriter(_StandardOutput(plain.fileno(), "w", closefd=False))
        by_line = plain.line_buffering or plain.write_through
        sys.stdout = io.TextIOWrapper(output, plain.encoding, "backslashreplace", line_buffering=by_line)
    try:
        try:
            yield
        finally:
            if sys.stdout and not sys.stdout.closed:
                sys.stdout.flush()
    except Exception as error:
        if isinstance(error, UserError):
            tell(str(error))
        elif isinstance(error, OSError):
            tell(f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error))
        elif isinstance(error, MemoryError):
            tell("out of memory")
        else:
            traceback.print_exc()
            tell("this is a fault in Tollcheck; please report it with the lines above")
        sys.exit(ExitCode.UNUSABLE)
