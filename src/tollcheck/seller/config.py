"""Reads the `[check]` table of `tollcheck.toml`."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
)

from tollcheck.config.file import read_table
from tollcheck.messages.errors import UserError
from tollcheck.net.endpoint import known_method
from tollcheck.rules.registry import RULES
from tollcheck.seller.options import CheckOptions, Ignore, ListedRoute
from tollcheck.sources.source import STANDARD_INPUT, is_url

# The first two would pay, and the rest would point the request at another site or cut it wrongly.
_REFUSED_HEADERS = ("payment-signature", "x-payment", "host", "content-length", "transfer-encoding", "connection")


def _known_rule(rule: str) -> str:
    if rule not in RULES:
        raise ValueError("it is not a rule; `tollcheck rules` lists them")
    return rule


def _rooted_path(path: str) -> str:
    if not path.startswith("/"):
        raise ValueError('it must be a path that starts with "/"')
    return path


def _sendable(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if name.lower() in _REFUSED_HEADERS:
            raise ValueError(f"a check never sends its own {name} header")
        if not (name.replace("-", "").replace("_", "").isalnum() and (name + value).isascii() and value.isprintable()):
            raise ValueError(f"{name} is not a header's name with a value of plain ASCII")
    return {name: value.strip() for name, value in headers.items()}


_Path = Annotated[str, AfterValidator(_rooted_path)]
_Method = Annotated[str, AfterValidator(known_method)]
_Strings = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _ConfigTable(BaseModel):
    # A mistyped key must be an error, and not a check without it. A key may be spelled as its flag is.
    model_config = ConfigDict(
        extra="forbid",
        alias_generator=AliasGenerator(validation_alias=lambda key: AliasChoices(key, key.replace("_", "-"))),
    )


class _RouteTable(_ConfigTable):
    path: _Path
    method: _Method = "GET"
    body: str | dict[str, Any] | list[Any] = ""
    headers: Annotated[dict[str, str], AfterValidator(_sendable)] = {}

    def listed(self) -> ListedRoute:
        body = self.body if isinstance(self.body, str) else json.dumps(self.body, default=str)
        has_type = any(name.lower() == "content-type" for name in self.headers)
        headers = {"Content-Type": "application/json"} if body and not has_type else {}
        return ListedRoute(self.path, self.method, body.encode(), headers | self.headers)


class _IgnoreTable(_ConfigTable):
    route: _Path
    rule: Annotated[str, AfterValidator(_known_rule)]
    reason: str = Field(pattern=r"\S")


_IN_THE_FILE: dict[str, Any] = {one.name: (one.type, one.default) for one in fields(CheckOptions)}
del _IN_THE_FILE["write_baseline"]
_IN_THE_FILE |= dict.fromkeys(("sources", "expect_pay_to", "expect_networks"), (_Strings, []))
_IN_THE_FILE |= {"method": (_Method, None), "route": (list[_RouteTable], []), "ignore": (list[_IgnoreTable], [])}
_CheckTable: Any = create_model("_CheckTable", __base__=_ConfigTable, **_IN_THE_FILE)


def read_check_table(path: Path) -> dict[str, Any]:
    """The options that the file sets. A path in it starts from the file's own folder."""
    try:
        table = _CheckTable.model_validate(read_table(path, "check"))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(step + 1 if isinstance(step, int) else step) for step in first["loc"])
        cause = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
        raise UserError(f"{path}: check.{key}: {cause.removeprefix('Value error, ')}") from None
    folder = path.parent
    values = dict(table) | {
        "sources": [name if is_url(name) or name == STANDARD_INPUT else str(folder / name) for name in table.sources],
        "baseline": table.baseline and folder / table.baseline,
        "sarif_file": table.sarif_file and folder / table.sarif_file,
        "route": [route.listed() for route in table.route],
        "ignore": [Ignore(**dict(ignore)) for ignore in table.ignore],
    }
    return {key: values[key] for key in table.model_fields_set}
