"""What a buyer allows: the guard's options, from keywords and from a TOML file."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict

from tollcheck.chains.dollars import parse_usd
from tollcheck.chains.networks import find_network
from tollcheck.config.file import read_table
from tollcheck.listing.urls import site_of
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.result import Result
from tollcheck.rules.registry import RULES

DEFAULT_MAX_USD = "1"
# As wide as any amount on a chain. A limit such as 1e999999999 would take minutes to spell out.
_MAX_EXPONENT = 96
_CAIP_2 = re.compile(r"[-a-z0-9]{3,8}:[-_a-zA-Z0-9]{1,64}")
_RELATIVE_SQLITE_URL = re.compile(r"sqlite:///(?![/~]|:memory:)(.+)")

FilePath = str | PathLike[str]
_Usd = str | Decimal | None
_Names = str | Iterable[str]
_Approve = Callable[[Result], bool | Awaitable[bool]]


class PolicyError(UserError, ValueError):
    """An option or a policy file is wrong."""


class OptionTypeError(PolicyError, TypeError):
    """An option is unknown, or of the wrong type."""


class Options(TypedDict, total=False):
    """The keywords that docs/guard.md describes."""

    max_usd: _Usd
    budget_usd: _Usd
    daily_usd: _Usd
    monthly_usd: _Usd
    host_daily_usd: _Usd
    ask_above_usd: _Usd
    approve: _Approve | None
    ledger: FilePath | None
    allow_hosts: _Names | None
    deny_hosts: _Names | None
    networks: _Names | None
    pin_recipients: bool
    max_undelivered: int | None
    approvals: Literal["warn", "refuse"]
    replies: Literal["warn", "block", "off"]
    catalog: str | None
    require_listed: bool
    accept: Mapping[str, _Names] | None
    mode: Literal["enforce", "observe"]


@dataclass(frozen=True, slots=True)
class Policy:
    """`Options`, checked and normalised."""

    max_usd: Decimal | None = Decimal(DEFAULT_MAX_USD)
    budget_usd: Decimal | None = None
    daily_usd: Decimal | None = None
    monthly_usd: Decimal | None = None
    host_daily_usd: Decimal | None = None
    ask_above_usd: Decimal | None = None
    approve: _Approve | None = None
    ledger: Path | None = None
    allow_hosts: frozenset[str] | None = None
    deny_hosts: frozenset[str] | None = None
    networks: frozenset[str] | None = None
    pin_recipients: bool = False
    max_undelivered: int | None = None
    approvals: str = "warn"
    replies: str = "warn"
    catalog: str | None = field(default=None, repr=False)
    require_listed: bool = False
    accept: Mapping[str, frozenset[str]] | None = None
    mode: str = "enforce"

    @property
    def limits_dollars(self) -> bool:
        limits = self.max_usd, self.budget_usd, self.daily_usd, self.monthly_usd, self.host_daily_usd
        return any(limit is not None for limit in limits)

    def accepted_at(self, host: str | None) -> frozenset[str]:
        """The rules whose findings do not count there."""
        return (self.accept or {}).get(host or "", frozenset())

    def allows_host(self, host: str) -> bool:
        labels = host.split(".")
        names = {host, *(".".join(["*", *labels[start:]]) for start in range(1, len(labels)))}
        is_allowed = self.allow_hosts is None or not names.isdisjoint(self.allow_hosts)
        return is_allowed and names.isdisjoint(self.deny_hosts or ())


def read_policy(file: FilePath | None, options: Mapping[str, Any]) -> Policy:
    """Keywords win over the file. Raises PolicyError."""
    policy = Policy(**({} if file is None else _read_file(Path(file).expanduser())) | _read_options(options))
    if policy.require_listed and policy.catalog is None:
        raise PolicyError("require_listed needs a catalog")
    return policy


def _read_file(file: Path) -> dict[str, Any]:
    try:
        given = read_table(file, "guard", required=True)
    except UserError as error:
        raise PolicyError(str(error)) from None
    for name, value in given.items():
        # TOML has no null, and a number there was typed as a decimal.
        if name.endswith("_usd") and (value == "none" or isinstance(value, float)):
            given[name] = None if value == "none" else repr(value)
    # Agents that start in different folders must still find the same files.
    folder = file.absolute().parent
    if isinstance(ledger := given.get("ledger"), str) and ledger.strip():
        given["ledger"] = folder / Path(ledger).expanduser()
    if isinstance(catalog := given.get("catalog"), str) and (relative := _RELATIVE_SQLITE_URL.fullmatch(catalog)):
        given["catalog"] = f"sqlite:///{folder / relative[1]}"
    try:
        return _read_options(given)
    except PolicyError as error:
        raise type(error)(f"{file}: {error}") from None


def _read_options(options: Mapping[str, Any]) -> dict[str, Any]:
    for name in options.keys() - _READERS.keys():
        hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, _READERS, 1))
        raise OptionTypeError(f"{quoted(name)} is not an option of the guard{hint}")
    return {name: _READERS[name](name, value) for name, value in options.items()}


def read_usd(name: str, value: object) -> Decimal | None:
    """A limit in dollars, or None for no limit."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | Decimal | int):
        why = ": a float is not exact" if isinstance(value, float) else ""
        raise OptionTypeError(f'{name} must be a string such as "0.25", or a Decimal{why}')
    try:
        usd = parse_usd(value, name)
    except ValueError as error:
        raise PolicyError(str(error)) from None
    if abs(usd.adjusted()) > _MAX_EXPONENT:
        raise PolicyError(f"{name} must be an amount with at most {_MAX_EXPONENT} digits on either side of the point")
    return usd


def read_rules(rules: _Names) -> frozenset[str]:
    ids = frozenset(_names("a host's rules", rules))
    if unknown := ids - RULES.keys():
        raise PolicyError(f"{quoted(min(unknown))} is not a rule; `tollcheck rules` lists them")
    return ids


def _names(name: str, value: object) -> list[str]:
    names: list[Any] = list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
    if not all(isinstance(each, str) for each in names):
        raise OptionTypeError(f"{name} must be a list of strings")
    return names


def _host(text: str, complaint: str) -> str:
    """A mistyped host is an error, since it would otherwise show only as a puzzling payment or refusal."""
    site = site_of(f"https://{text.strip()}")
    if site is None or site.host.startswith(".") or any(mark in text.rpartition("]")[2] for mark in ":/@*?#\\,;"):
        raise PolicyError(complaint)
    return site.host


def _read_hosts(name: str, value: object) -> frozenset[str]:
    hosts = set()
    for text in _names(name, value):
        complaint = f'{name} takes hosts such as "api.example.com" or "*.example.com", not {quoted(text)}'
        wildcard = "*." if text.startswith("*.") else ""
        hosts.add(wildcard + _host(text.removeprefix(wildcard), complaint))
    return frozenset(hosts)


def _read_accept(name: str, value: object) -> dict[str, frozenset[str]]:
    if not isinstance(value, Mapping) or any(isinstance(rules, Mapping) for rules in value.values()):
        raise OptionTypeError(f'{name} must give rules by host, the host in quotes: "a.example" = ["plain-http"]')
    accepted: dict[str, frozenset[str]] = {}
    for text, rules in value.items():
        host = _host(str(text), f'{name} takes bare host names such as "api.example.com", not {quoted(str(text))}')
        accepted[host] = accepted.get(host, frozenset()) | read_rules(rules)
    return accepted


def _read_networks(name: str, value: object) -> frozenset[str]:
    networks = [find_network(spelling) for spelling in _names(name, value)]
    for network in networks:
        if network.kind == "unknown" and not _CAIP_2.fullmatch(network.id):
            raise PolicyError(f'{name} takes names such as "base" or ids such as "eip155:1", not {quoted(network.id)}')
    return frozenset(network.id for network in networks)


def _read_ledger(name: str, value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise OptionTypeError(f"{name} must be the path of a file")
    if not str(value).strip() or re.search(r"sqlite:/|://|:memory:|\x00", str(value)):
        raise PolicyError(f'{name} must be the path of a file, such as "ledger.db"; leave it out to use memory')
    return Path(value).expanduser().absolute()


_Reader = Callable[[str, Any], Any]


def _checked(is_right: Callable[[Any], bool], wanted: str, error: type[PolicyError] = OptionTypeError) -> _Reader:
    def read(name: str, value: object) -> object:
        if not is_right(value):
            raise error(f"{name} must be {wanted}")
        return value

    return read


def _one_of(*choices: str) -> _Reader:
    return _checked(lambda value: value in choices, " or ".join(f'"{choice}"' for choice in choices), PolicyError)


def _optional(read: _Reader) -> _Reader:
    return lambda name, value: None if value is None else read(name, value)


_read_flag = _checked(lambda value: value in (True, False, None), "true or false")
_READERS: dict[str, _Reader] = {
    **{name: read_usd for name in Options.__annotations__ if name.endswith("_usd")},
    "approve": _optional(_checked(callable, "a function that takes a result")),
    "ledger": _optional(_read_ledger),
    "allow_hosts": _optional(_read_hosts),
    "deny_hosts": _optional(_read_hosts),
    "networks": _optional(_read_networks),
    "pin_recipients": _read_flag,
    "max_undelivered": _optional(
        _checked(lambda value: type(value) is int and 0 < value <= 10**6, "a whole number from 1 to a million")
    ),
    "approvals": _one_of("warn", "refuse"),
    "replies": _one_of("warn", "block", "off"),
    "catalog": _optional(_checked(lambda value: isinstance(value, str), "a URL, such as sqlite:///catalog.db")),
    "require_listed": _read_flag,
    "accept": _optional(_read_accept),
    "mode": _one_of("enforce", "observe"),
}
