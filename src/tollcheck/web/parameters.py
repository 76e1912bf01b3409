"""The query parameters. The API and the pages share them, so a page's address also works as an API query."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema, model_validator

from tollcheck.catalog import records
from tollcheck.dollars import parse_usd
from tollcheck.listing.shapes import Surface
from tollcheck.result import Decision

MAX_OFFSET_ROWS = 10**9
MAX_QUERY_CHARS = 2048
MAX_NAME_CHARS = 200

_Dollars = Annotated[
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
    decision: Decision | None = Field(None, description="Only rows with this answer.")
    severity: records.SeverityFilter | None = Field(
        None, description="Only rows with a critical finding, with a high one, or (`clean`) with neither."
    )
    network: str | None = Field(
        None, max_length=MAX_NAME_CHARS, description="A CAIP-2 id such as `eip155:8453`, or a name such as `base`."
    )
    max_price_usd: _Dollars | None = Field(None, description="Only rows with a known price of at most this.")
    sort: records.Sort = Field(
        records.Sort.DEFAULT, description="The default is the order of first sight, which a sync never changes."
    )
    limit: int = Field(50, ge=1, le=200, description="Rows on a page.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET_ROWS, description="Rows to skip.")

    def query(self) -> records.Query:
        return records.Query(**dict(self))


class ChangeParameters(Parameters):
    surface: Surface = "x402"
    field: records.Field | None = None
    worsened: bool = False
    before: int | None = Field(None, ge=0, le=2**62)
