"""Which policy a command goes by."""

from pathlib import Path
from typing import Annotated

import typer

from tollcheck.config.file import read_table

DEFAULT_FILE = Path("tollcheck.toml")

PolicyOption = Annotated[
    Path | None,
    typer.Option("--policy", metavar="FILE", help="A TOML file with a [guard] table. Default: ./tollcheck.toml."),
]


def policy_file(given: Path | None) -> Path | None:
    """The default file may hold only a seller's [check] table."""
    return DEFAULT_FILE if given is None and DEFAULT_FILE.exists() and read_table(DEFAULT_FILE, "guard") else given
