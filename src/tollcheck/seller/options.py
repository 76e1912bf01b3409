"""What a run of `check` is asked to do, by its flags and by `tollcheck.toml`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar

from tollcheck.config.file import read_table
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.net.target import known_method
from tollcheck.report.formats import Format
from tollcheck.rules.registry import RULES
from tollcheck.sources.source import is_file

CONFIG_FILE = Path("tollcheck.toml")
PATH_PARAMETER = re.compile(r"\{[^{}/]*\}|(?<=/):[A-Za-z_][A-Za-z0-9_]*(?=[/?]|$)")
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
# The first two would pay, and the rest would point the request at another site or cut it wrongly.
_REFUSED_HEADERS = ("payment-signature", "x-payment", "host", "content-length", "transfer-encoding", "connection")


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
    body: str | dict[str, Any] | list[Any] = ""
    headers: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.path.startswith("/"):
            raise ValueError('its path must start with "/"')
        known_method(self.method)
        for name, value in self.headers.items():
            if name.lower() in _REFUSED_HEADERS:
                raise ValueError(f"a check never sends its own {name} header")
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError(f"{name} is not a header's name with a value of plain ASCII")

    def headers_and_body(self) -> tuple[dict[str, str], bytes]:
        body = self.body if isinstance(self.body, str) else json.dumps(self.body, default=str)
        headers = {name: value.strip() for name, value in self.headers.items()}
        return ({"Content-Type": "application/json"} if body else {}) | headers, body.encode()


@dataclass(frozen=True, slots=True)
class Ignore:
    """A `[[check.ignore]]`."""

    route: str
    rule: str
    reason: str

    def __post_init__(self) -> None:
        if not self.route.startswith("/"):
            raise ValueError('its route must be a path that starts with "/"')
        if self.rule not in RULES:
            raise ValueError(f"{quoted(self.rule)} is not a rule; `tollcheck rules` lists them")
        if not self.reason.strip():
            raise ValueError("it needs a reason")


@dataclass(frozen=True, slots=True)
class CheckOptions:
    # A mistyped key must be an error, and not a check without it.
    __pydantic_config__: ClassVar = {"extra": "forbid"}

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

    def skips_plain_http(self, asked_url: str) -> bool:
        """Only a development server is asked over http, and its scheme says nothing of the deployed one."""
        return asked_url.lower().startswith("http://") and not self.public_url


def read_check_table(path: Path, *, required: bool = False) -> dict[str, Any]:
    """The options that the file sets. A key may be spelled as its flag is, and a path starts from the file's folder."""
    from pydantic import TypeAdapter, ValidationError  # A check with no such file should not pay for it.

    table = {key.replace("-", "_"): value for key, value in read_table(path, "check", required=required).items()}
    if "write_baseline" in table:
        raise UserError(f"{path}: check.write_baseline: it would accept every finding of every run; use the flag")
    for key in ("sources", "expect_pay_to", "expect_networks"):
        if isinstance(table.get(key), str):
            table[key] = [table[key]]
    try:
        options = TypeAdapter(CheckOptions).validate_python(table)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(step + 1 if isinstance(step, int) else step) for step in first["loc"])
        cause = "there is no such key" if first["type"] == "unexpected_keyword_argument" else first["msg"]
        raise UserError(f"{path}: check.{key}: {cause.removeprefix('Value error, ')}") from None
    from_folder = {
        "sources": [str(path.parent / name) if is_file(name) else name for name in options.sources],
        "baseline": options.baseline and path.parent / options.baseline,
        "sarif_file": options.sarif_file and path.parent / options.sarif_file,
    }
    return {key: from_folder.get(key, getattr(options, key)) for key in table}
