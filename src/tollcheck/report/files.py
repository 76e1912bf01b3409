"""Writes a file that CI will read."""

import os
from contextlib import suppress
from pathlib import Path

from tollcheck.messages.errors import UserError, cause_of


def replace_file(path: Path, text: str) -> None:
    """The old file stays until the new one is whole."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="ascii")
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UserError(f"{path}: {cause_of(error)}") from None
