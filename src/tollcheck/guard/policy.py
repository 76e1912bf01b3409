"""What a buyer allows: the guard's options, declared once for keywords, the TOML file and TypeScript."""

import os
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictStr,
    ValidationError,
)
from pydantic.json_schema import SkipJsonSchema

from tollcheck.chains.dollars import parse_usd
from tollcheck.chains.networks import find_network
from tollcheck.config.file import read_table
from tollcheck.listing.urls import site_of
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.net.hosts import host_and_parents
from tollcheck.result import Result
from tollcheck.rules.registry import RULES

DEFAULT_FILE = Path("tollcheck.toml")
DEFAULT_MAX_USD = "1"
IN_MEMORY = ":memory:"
_DEFAULT_DAILY_USD = Decimal(10)
# As wide as any amount on a chain. A limit such as 1e999999999 would take minutes to spell out.
_MAX_EXPONENT = 96
_CAIP_2 = re.compile(r"[-a-z0-9]{3,8}:[-_a-zA-Z0-9]{1,64}")
_RELATIVE_SQLITE_URL = re.compile(r"sqlite:///(?![/~]|:memory:)(.+)")
_POSTGRESQL_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://")

FilePath = str | os.PathLike[str]
Approve = Callable[[Result], bool | Awaitable[bool]]


class PolicyError(UserError, ValueError, TypeError):
    """An option is unknown, of the wrong type or of a wrong value, or a policy file cannot be read."""


def read_usd(value: object) -> Decimal | None:
    """A limit in dollars, or None for no limit."""
    if value is None or value == "none":
        return None
    if isinstance(value, bool) or not isinstance(value, str | Decimal | int):
        why = ": a float is not exact" if isinstance(value, float) else ""
        raise ValueError(f'it must be a string such as "0.25", or a Decimal{why}')
    usd = parse_usd(value)
    if abs(usd.adjusted()) > _MAX_EXPONENT:
        raise ValueError(f"it must be an amount with at most {_MAX_EXPONENT} digits on either side of the point")
    return usd


def read_rule(rule: str) -> str:
    if rule not in RULES:
        raise ValueError(f"{quoted(rule)} is not a rule; `tollcheck rules` lists them")
    return rule


def read_ledger(value: object, folder: Path = Path()) -> Path | str:
    """A file's absolute path, a PostgreSQL URL, or ":memory:"."""
    text = os.fspath(value) if isinstance(value, str | os.PathLike) else ""
    if text == IN_MEMORY or _POSTGRESQL_URL.match(text):
        return text
    if not text.strip() or re.search(r"sqlite:/|://|\x00", text):
        raise ValueError(f'it must be the path of a file such as "ledger.db", a postgresql:// URL, or "{IN_MEMORY}"')
    return (folder / Path(text).expanduser()).absolute()


def _default_ledger() -> Path | str:
    try:
        return read_ledger(os.environ.get("TOLLCHECK_LEDGER") or user_data_path("tollcheck", False) / "ledger.db")
    except ValueError as error:
        raise PolicyError(f"TOLLCHECK_LEDGER: {error}") from None


def _host(text: str) -> str:
    """A mistyped host is an error, since it would otherwise show only as a puzzling payment or refusal."""
    site = site_of(f"https://{text.strip()}")
    if site is None or site.host.startswith(".") or any(mark in text.rpartition("]")[2] for mark in ":/@*?#\\,;"):
        raise ValueError(f'it takes bare host names such as "api.example.com", not {quoted(text)}')
    return site.host


def _host_or_subdomains(text: str) -> str:
    return f"*.{_host(text[2:])}" if text.startswith("*.") else _host(text)


def entries_covering(url: str) -> set[str]:
    """The URL's host, and `*.domain` for each domain above it."""
    site = site_of(url)
    return {site.host, *(f"*.{parent}" for parent in host_and_parents(site.host)[1:])} if site else set()


def _network(spelling: str) -> str:
    network = find_network(spelling)
    if network.kind == "unknown" and not _CAIP_2.fullmatch(network.id):
        raise ValueError(f'it takes names such as "base" or ids such as "eip155:1", not {quoted(network.id)}')
    return network.id


def _as_list(value: object) -> object:
    """One name may stand alone."""
    if isinstance(value, Mapping):
        raise ValueError('it takes a list; a host needs quotes, as in "a.example" = ["plain-http"]')
    return [value] if isinstance(value, str | bytes) or not isinstance(value, Iterable) else list(value)


_Usd = Annotated[Decimal | None, PlainValidator(read_usd, json_schema_input_type=str | None)]
_LIST = BeforeValidator(_as_list)
_Host = Annotated[StrictStr, AfterValidator(_host)]
_Hosts = Annotated[frozenset[Annotated[StrictStr, AfterValidator(_host_or_subdomains)]], _LIST]
_Networks = Annotated[frozenset[Annotated[StrictStr, AfterValidator(_network)]], _LIST]
_Rules = Annotated[frozenset[Annotated[StrictStr, AfterValidator(read_rule)]], _LIST]
_Count = Annotated[int, Field(strict=True, ge=1, le=10**6)]
_Label = Annotated[StrictStr, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Policy(BaseModel):
    """The options of the guard. Dollars are decimal strings, and null lifts a limit."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    max_usd: _Usd = Field(Decimal(DEFAULT_MAX_USD), description="The most that one payment may sign for.")
    ledger: Annotated[Path | str, PlainValidator(lambda value: read_ledger(value), json_schema_input_type=str)] = Field(
        default_factory=_default_ledger, repr=False, description='A SQLite file, a PostgreSQL URL, or ":memory:".'
    )
    daily_usd: _Usd = Field(_DEFAULT_DAILY_USD, description="The most in any 24 hours.")
    budget_usd: _Usd = Field(None, description="The most in all.")
    monthly_usd: _Usd = Field(None, description="The most in any 30 days.")
    host_daily_usd: _Usd = Field(None, description="The most to one registrable domain in any 24 hours.")
    task: _Label | None = Field(None, description="A label that is recorded on each payment.")
    task_usd: _Usd = Field(None, description="The most for all payments with that label.")
    secrets: Annotated[tuple[str | bytes, ...], _LIST] | None = Field(
        None, repr=False, description="Further values that must never leave."
    )
    allow_secrets: (
        dict[Annotated[StrictStr, AfterValidator(_host_or_subdomains)], Annotated[frozenset[StrictStr], _LIST]] | None
    ) = Field(None, description='By host, the names of the variables whose values may go there, or "pem".')
    ask_above_usd: _Usd = Field(None, description="A more expensive payment needs approval.")
    approve: SkipJsonSchema[Approve | None] = None
    allow_hosts: _Hosts | None = Field(None, description="Exact hosts, or *.domain.")
    deny_hosts: _Hosts | None = Field(None, description="Exact hosts, or *.domain.")
    networks: _Networks | None = Field(None, description="CAIP-2 ids or names.")
    pin_recipients: Literal["endpoint", True, False] = Field(
        "endpoint", description="Where a new recipient is a Review."
    )
    max_undelivered: Annotated[_Count | None, BeforeValidator(lambda value: None if value == "none" else value)] = (
        Field(3, description="After so many undelivered payments in a row, a seller is refused for a while.")
    )
    approvals: Literal["refuse", "warn"] = Field("refuse", description="For a token approval above the payment.")
    replies: Literal["block", "warn", "off"] = Field("block", description="For a flagged reply.")
    catalog: StrictStr | None = Field(None, repr=False, description="A database URL, or a Tollcheck site.")
    require_listed: StrictBool = Field(False, description="Refuse a URL that the catalog does not list.")
    accept: dict[_Host, _Rules] | None = Field(None, description="By host, the rules whose findings do not count.")
    mode: Literal["enforce", "observe"] = Field("enforce", description='"observe" pays within the dollar limits.')

    @property
    def has_named_ledger(self) -> bool:
        return "ledger" in self.model_fields_set

    @property
    def daily_limit_usd(self) -> Decimal | None:
        """The default makes room for any larger limit that the buyer has set."""
        if "daily_usd" in self.model_fields_set:
            return self.daily_usd
        others = self.max_usd, self.monthly_usd, self.budget_usd if self.has_named_ledger else None
        return max(_DEFAULT_DAILY_USD, *(limit or Decimal(0) for limit in others))

    @property
    def refuses_unpriced(self) -> bool:
        """A buyer who lifts the cap, and sets no budget, means to pay in tokens that have no known price."""
        daily = self.daily_usd if "daily_usd" in self.model_fields_set else None
        limits = self.max_usd, daily, self.budget_usd, self.monthly_usd, self.host_daily_usd, self.task_usd
        return any(limit is not None for limit in limits)

    @property
    def blocks_replies(self) -> bool:
        return self.replies == "block" and self.mode != "observe"

    def accepted_at(self, url: str) -> frozenset[str]:
        """The rules whose findings do not count there."""
        site = site_of(url)
        return (self.accept or {}).get(site.host if site else "", frozenset())

    def host_objection(self, url: str, *, only_fetches: bool = False) -> str | None:
        """Why this URL may not be called, or None. The reason leaves the host out, since a seller may have chosen it.

        `only_fetches` is for a redirect that carries no body. Sellers hand out downloads on storage hosts that no buyer
        could list beforehand, so only `deny_hosts` applies until such a host asks for a payment or a sign-in.
        """
        entries = entries_covering(url)
        if not entries.isdisjoint(self.deny_hosts or ()):
            return "The host is in deny_hosts. To call it, take it off that list."
        if self.allow_hosts is not None and not only_fetches and entries.isdisjoint(self.allow_hosts):
            return "The host is not in allow_hosts. To call it, add it to that list."
        return None

    def require_lasting_budget(self) -> None:
        """For a process that ends after one payment."""
        if self.budget_usd is not None and (not self.has_named_ledger or self.ledger == IN_MEMORY):
            raise PolicyError('budget_usd would start afresh at each run; also set ledger = "ledger.db" under [guard]')


def read_policy(file: FilePath | None, options: Mapping[str, Any], *, discover: bool = True) -> Policy:
    """Keywords win over the file, which is `./tollcheck.toml` if none is named and `discover` is set."""
    from_file: dict[str, Any] = {}
    if file is not None:
        from_file = _read_file(Path(file).expanduser(), required=True)
    elif discover and os.path.lexists(DEFAULT_FILE):
        from_file = _read_file(DEFAULT_FILE, required=False)
    given = {name: value for name, value in options.items() if value is not None or name != "ledger"}
    policy = _validated(from_file | given)
    if policy.require_listed and policy.catalog is None:
        raise PolicyError("require_listed needs a catalog")
    return policy


def _read_file(file: Path, *, required: bool) -> dict[str, Any]:
    try:
        of_check = read_table(file, "check")
        given = read_table(file, "guard", required=required)
    except UserError as error:
        raise PolicyError(str(error)) from None
    for name in [*of_check, *_keys_below(of_check), *_keys_below(given)]:
        if name in Policy.model_fields:
            raise PolicyError(f"{file}: {name} is an option of the guard, so it belongs directly under [guard]")
    if "secrets" in given:
        raise PolicyError(f"{file}: secrets is a keyword only, since a policy file is no place for them")
    # A number in TOML was typed as a decimal.
    given |= {name: repr(value) for name, value in given.items() if name.endswith("_usd") and isinstance(value, float)}
    _validated(given, f"{file}: ")
    # Agents that start in different folders must still find the same files.
    folder = file.absolute().parent
    if "ledger" in given:
        given["ledger"] = read_ledger(given["ledger"], folder)
    if relative := _RELATIVE_SQLITE_URL.fullmatch(given.get("catalog", "")):
        given["catalog"] = f"sqlite:///{folder / relative[1]}"
    return given


def _keys_below(table: dict[str, Any]) -> Iterator[str]:
    """A line added at the end of a file falls into its last table, such as `[[check.ignore]]` or `[guard.accept]`."""
    for value in table.values():
        for entry in value if isinstance(value, list) else [value]:
            yield from entry if isinstance(entry, dict) else ()


def _validated(options: dict[str, Any], place: str = "") -> Policy:
    try:
        return Policy.model_validate(options)
    except ValidationError as error:
        problem = error.errors()[0]
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, Policy.model_fields, 1))
        raise PolicyError(f"{place}{quoted(name)} is not an option of the guard{hint}")
    cause = re.sub(r"^Input should", "it must", problem["msg"].removeprefix("Value error, "))
    raise PolicyError(f"{place}{name} {cause[3:]}" if cause.startswith("it ") else f"{place}{name}: {cause}")
