"""The query parameters. The API and the pages share them, so a page's address also works as an API query."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema, model_validator

from tollcheck.catalog import records
from tollcheck.catalog.seller_records import SellerSort
from tollcheck.chains.dollars import parse_usd
from tollcheck.listing.shapes import Surface
from tollcheck.result import Decision
from tollcheck.result.live_state import LiveState

MAX_OFFSET_ROWS = 10**9
MAX_QUERY_CHARS = 2048
MAX_NAME_CHARS = 200

Dollars = Annotated[
    Decimal, BeforeValidator(lambda value: parse_usd(value)), WithJsonSchema({"type": "number", "minimum": 0})
]


class Parameters(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if value != ""}

    def chosen(self, **changes: object) -> dict[str, Any]:
        """Those that differ from their defaults, for a link."""
        return self.model_copy(update=changes).model_dump(exclude_defaults=True)


class ListParameters(Parameters):
    surface: Surface = Field("mcp", description="x402 listings are kept apart: they appear only under `x402`.")
    q: str = Field(
        "",
        max_length=MAX_QUERY_CHARS,
        description="A literal part of the name, URL or description, in any case. It finds test-network rows too.",
    )
    search: str = Field(
        "",
        max_length=MAX_QUERY_CHARS,
        description="Rows that hold all these words, in any order or common ending, the best match first. "
        "Where none holds all, those that hold the most. A pasted URL, host or wallet gives its rows. "
        "It finds test-network rows too.",
    )
    seller: str | None = Field(None, max_length=MAX_QUERY_CHARS, description="One seller's rows, by its domain.")
    pay_to: str | None = Field(None, max_length=MAX_NAME_CHARS, description="One recipient's rows, in any case.")
    rule: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only rows with a finding of this rule.")
    decision: Decision | None = Field(None, description="Only rows with this answer.")
    severity: records.SeverityFilter | None = Field(
        None, description="Only rows with a critical finding, with a high one, or (`clean`) with neither."
    )
    network: str | None = Field(
        None, max_length=MAX_NAME_CHARS, description="A CAIP-2 id such as `eip155:8453`, or a name such as `base`."
    )
    max_price_usd: Dollars | None = Field(
        None, description="Only rows with a known price of at most this. With `network`, the price on that network."
    )
    price_above_usd: Dollars | None = Field(None, description="Only rows with a known price of more than this.")
    unpriced: bool = Field(False, description="Only rows with no known price in dollars.")
    live_state: LiveState | None = Field(None, description="Only rows whose endpoint last answered in this way.")
    per_seller: int | None = Field(
        None, ge=1, le=200, description="With `search`, leave out each seller's matches past this many."
    )
    sort: records.Sort = Field(
        records.Sort.DEFAULT, description="The default is the order of first sight, which a sync never changes."
    )
    limit: int = Field(50, ge=1, le=200, description="Rows on a page.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET_ROWS, description="Rows to skip.")

    def query(self) -> records.Query:
        return records.Query(**dict(self))


class PageParameters(Parameters):
    limit: int = Field(50, ge=1, le=200, description="Rows on a page.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET_ROWS, description="Rows to skip.")


class SellerParameters(PageParameters):
    q: str = Field("", max_length=MAX_QUERY_CHARS, description="A literal part of the domain.")
    sort: SellerSort = Field(SellerSort.LISTINGS, description="`flagged` puts the most rows that are not Safe first.")


class HistoryParameters(Parameters):
    history_limit: int | None = Field(
        None, ge=0, le=MAX_OFFSET_ROWS, description="At most this many changes, the newest. Without it, all."
    )
    history_before: int | None = Field(None, ge=0, le=2**62, description="The `history_next` of the page before.")


class ChangeParameters(Parameters):
    surface: Surface = "x402"
    field: records.Field | None = None
    worsened: bool = False
    seller: str | None = Field(None, max_length=MAX_QUERY_CHARS)
    pay_to: str | None = Field(None, max_length=MAX_NAME_CHARS)
    before: int | None = Field(None, ge=0, le=2**62)
