"""What a row is filtered, sorted, counted and searched by."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from tollcheck.catalog.records import SeverityFilter
from tollcheck.result import Decision

# UTF-8 never holds the byte 255, so moving every byte up by one frees 0 to part the fields.
_ONE_UP = bytes([*range(1, 256), 255])


class Facets(NamedTuple):
    """Thousands of rows share each value, so a filter is worked out once for all of them."""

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

    def to_json(self) -> str:
        return json.dumps(self, default=str, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Facets":
        plain = cls(*json.loads(text))
        return plain._replace(
            decision=Decision(plain.decision),
            severities=list(map(SeverityFilter, plain.severities)),
            price_usd=None if plain.price_usd is None else Decimal(plain.price_usd),
        )


def search_form(fields: Iterable[str]) -> bytes:
    """Caseless, and such that no query matches across two fields. It sorts as its first field does."""
    return b"\0".join(field.casefold().encode(errors="surrogatepass").translate(_ONE_UP) for field in fields)
