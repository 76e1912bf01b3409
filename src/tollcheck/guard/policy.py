"""What a buyer allows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from tollcheck.dollars import parse_usd
from tollcheck.escaping import quoted
from tollcheck.listing.urls import site_of
from tollcheck.rules.registry import RULES

DEFAULT_MAX_USD = "1"
# As wide as any amount on a chain. A limit such as 1e999999999 would take minutes to spell out.
_MAX_EXPONENT = 96


@dataclass(frozen=True, slots=True)
class Policy:
    max_usd: Decimal | None = None
    budget_usd: Decimal | None = None
    require_listed: bool = False
    accepted: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By host, the rules whose findings do not count there."""


def read_usd(name: str, value: object) -> Decimal | None:
    """A limit in dollars, or None for no limit."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | Decimal | int):
        raise TypeError(f'{name} must be a string such as "0.25", or a Decimal: a float is not exact')
    usd = parse_usd(value, name)
    if abs(usd.adjusted()) > _MAX_EXPONENT:
        raise ValueError(f"{name} must have at most {_MAX_EXPONENT} digits on either side of the point")
    return usd


def read_accepted(accept: Mapping[str, str | Iterable[str]]) -> dict[str, frozenset[str]]:
    """A mistyped host or rule is an error here, since it would otherwise show only as a puzzling refusal."""
    accepted: dict[str, frozenset[str]] = {}
    for name, rules in accept.items():
        site = site_of(f"https://{name}")
        if site is None or any(mark in name.rpartition("]")[2] for mark in ":/@*?#\\"):
            raise ValueError(f'accept takes bare host names such as "api.example.com", not {quoted(name)}')
        accepted[site.host] = accepted.get(site.host, frozenset()) | read_rules(rules)
    return accepted


def read_rules(rules: str | Iterable[str]) -> frozenset[str]:
    ids = frozenset([rules] if isinstance(rules, str) else rules)
    if unknown := ids - RULES.keys():
        raise ValueError(f"{quoted(min(unknown))} is not a rule; `tollcheck rules` lists them")
    return ids
