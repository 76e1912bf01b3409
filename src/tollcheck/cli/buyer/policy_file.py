"""Which policy a command goes by."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_FILE = Path("tollcheck.toml")

PolicyOption = Annotated[
    Path | None,
    typer.Option("--policy", metavar="FILE", help="A TOML file with a [guard] table. Default: ./tollcheck.toml."),
]


def policy_file(given: Path | None) -> Path | None:
    """The default file may hold only a seller's [check] table. Any other content must be a whole policy."""
    from tollcheck.guard.policy import read_toml

    if given is None and DEFAULT_FILE.exists() and read_toml(DEFAULT_FILE).keys() - {"check"}:
        return DEFAULT_FILE
    return given
