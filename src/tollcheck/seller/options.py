"""What a run of `check` is asked to do, by its flags and by `tollcheck.toml`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from tollcheck.report.formats import Format

CONFIG_FILE = Path("tollcheck.toml")
PATH_PARAMETER = re.compile(r"\{[^{}/]*\}|(?<=/):[A-Za-z_][A-Za-z0-9_]*(?=[/?]|$)")


def route_shape(path: str) -> str:
    """`/items/{id}` and `/items/:id` are one route."""
    return PATH_PARAMETER.sub("{}", path.partition("?")[0])


class FailOn(StrEnum):
    DO_NOT_CONNECT = "do_not_connect"
    REVIEW = "review"
    MEDIUM = "medium"
    LOW = "low"
    NEVER = "never"


@dataclass(frozen=True, slots=True)
class ListedRoute:
    """A `[[check.route]]`."""

    path: str
    method: str = "GET"
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Ignore:
    """A `[[check.ignore]]`."""

    route: str
    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class CheckOptions:
    sources: Sequence[str] = ()
    site: str | None = None
    live: bool = False
    method: str | None = None
    all_methods: bool = False
    allow_loopback: bool = False
    format: Format = Format.TEXT
    all: bool = False
    fail_on: FailOn = FailOn.REVIEW
    baseline: Path | None = None
    write_baseline: Path | None = None
    sarif_file: Path | None = None
    expect_pay_to: Sequence[str] = ()
    expect_networks: Sequence[str] = ()
    public_url: str | None = None
    route: Sequence[ListedRoute] = ()
    ignore: Sequence[Ignore] = ()
