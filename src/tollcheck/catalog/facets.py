"""What a row is filtered, sorted, counted and searched by."""

import json
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from types import MappingProxyType
from typing import NamedTuple

from tollcheck.catalog.records import SeverityFilter
from tollcheck.result import Decision

# UTF-8 never holds the byte 255, so moving every byte up by one frees 0 to part the fields.
_ONE_UP = bytes([*range(1, 256), 255])


class Facets(NamedTuple):
    """Thousands of rows share each value, so a filter is worked out once for all of them.

    They are stored by position, so add a field at the end, with a default for rows that an earlier release stored.
    """

    surface: str
    listed: bool
    testnet_only: bool
    discoverable_as: str | None
    """The `type` under which /discovery/resources serves it, if it does."""
    decision: Decision
    score: int
    severities: list[SeverityFilter]
    rules: list[str]
    networks: list[str]
    price_usd: Decimal | None
    live_state: str | None
    other_prices: Mapping[str, Decimal | None] = MappingProxyType({})
    """By network, where the price there is not `price_usd`."""
    schemes: Sequence[str] = ()
    extensions: Sequence[str] = ()

    def price_on(self, network: str | None) -> Decimal | None:
        return self.other_prices.get(network, self.price_usd) if network else self.price_usd

    def to_json(self) -> str:
        return json.dumps(self, default=str, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Facets":
        plain = cls(*json.loads(text))
        return plain._replace(
            decision=Decision(plain.decision),
            severities=list(map(SeverityFilter, plain.severities)),
            price_usd=_dollars(plain.price_usd),
            other_prices={network: _dollars(usd) for network, usd in plain.other_prices.items()},
        )


def _dollars(stored: Decimal | str | None) -> Decimal | None:
    return None if stored is None else Decimal(stored)


def search_form(fields: Iterable[str]) -> bytes:
    """Caseless, and such that no query matches across two fields. It sorts as its first field does."""
    return b"\0".join(field.casefold().encode(errors="surrogatepass").translate(_ONE_UP) for field in fields)
