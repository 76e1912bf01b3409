"""The routes that a site's own file declares, for a check of that site."""

from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from tollcheck.chains.dollars import parse_usd
from tollcheck.listing.options import object_at
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.document import Document
from tollcheck.sources.openapi.operations import is_marked_as_paid

_MAX_EXPONENT = 30


class DeclaredRoute(NamedTuple):
    item: RawItem
    is_marked: bool
    price_usd: Decimal | None
    """Where the file gives one fixed price in dollars."""


def routes_in(text: str, source: str, *, every_operation: bool) -> list[DeclaredRoute]:
    """Raises SourceError. With `every_operation`, those of an OpenAPI file that it does not mark as paid too."""
    routes = []
    for item in Document(iter([text]), listings_only=True, every_operation=every_operation).items():
        row = read_listing(item).item
        row = row if isinstance(row, dict) else {}
        routes.append(
            DeclaredRoute(item._replace(source=source), not every_operation or is_marked_as_paid(row), _price(row))
        )
    return routes


def _price(row: dict[str, Any]) -> Decimal | None:
    holder = object_at(row, "x-payment-info") or row
    price = holder.get("price")
    if isinstance(price, dict):
        price = price.get("amount") if str(price.get("currency", "USD")).upper() in ("USD", "USDC") else None
    with suppress(ValueError):
        usd = parse_usd(str(price))
        # An exponent of millions would take minutes to spell out.
        return usd if abs(usd.adjusted()) < _MAX_EXPONENT else None
    return None
