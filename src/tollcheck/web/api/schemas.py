"""The replies' shapes, for OpenAPI. Those of results are derived from the records that write them."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model
from starlette.responses import JSONResponse

from tollcheck.catalog.records import Change, Detail, SyncState
from tollcheck.catalog.seller_records import Seller
from tollcheck.result import Result
from tollcheck.result.json_record import Time, published_fields
from tollcheck.result.live_state import LiveState


def json_bytes(content: Any) -> bytes:
    """Written as ASCII: a lone surrogate has no UTF-8 form, and an invisible character shows as its escape."""
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


class JSON(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json_bytes(content)


def _fields(record: type) -> dict[str, Any]:
    return published_fields(record, with_notes=True)


# Generated clients carry the models' names, so these stay as released.
ResultOut: Any = create_model("ResultOut", **_fields(Result))
RowOut: Any = create_model(
    "Row",
    __doc__="A result without its `findings`.",
    **{name: field for name, field in _fields(Result).items() if name != "findings"},
    **{name: _fields(Detail)[name] for name in ("seller", "highest_usd")},
    network_price_usd=(str | None, Field(description="The price on the `network` that was asked for, if any.")),
    delisted=(bool, Field(description="Only a pasted URL finds such a row.")),
    more_from_seller=(int, Field(description="On a seller's last row, how many of its matches `per_seller` left out.")),
)
DetailOut = create_model(
    "Detail",
    __base__=ResultOut,
    source=(str, Field(description="The source that decides this row.")),
    history_next=(int | None, Field(description="The `history_before` of the next page, if `history_limit` left one.")),
    **_fields(Detail),
)
_ListingChange: Any = create_model("ListingChange", id=(str, Field(description="The listing's.")), **_fields(Change))
SellerDetail = create_model("SellerDetail", latest_recipient_changes=list[_ListingChange], **_fields(Seller))


class Problem(BaseModel):
    error: str = Field(description="What went wrong, in one sentence.")
    parameter: str | None = Field(description="The parameter at fault, if one is.")


class Summary(BaseModel):
    total_scans: int = Field(description="MCP tool definitions. No x402 listing counts here.")
    x402_endpoints_total: int = Field(description="x402 listings that are not delisted, test networks included.")


class WordsHeld(BaseModel):
    held: int
    asked: int


_Words = Annotated[WordsHeld | None, Field(description="Set where no row holds every word, and these hold the most.")]


class CatalogPage(BaseModel):
    summary: Summary
    rows: list[RowOut]
    total: int = Field(description="How many rows match, on all pages.")
    words: _Words
    offset: int
    limit: int


class SellerPage(BaseModel):
    rows: list[Seller]
    total: int
    offset: int
    limit: int


class Pagination(BaseModel):
    limit: int = Field(description="How far on the next page starts: less than was asked, past 4 MiB.")
    offset: int
    total: int


class DiscoveryPage(BaseModel):
    x402_version: int = Field(alias="x402Version")
    items: list[dict[str, Any]] = Field(description="Listings as their source gave them.")
    pagination: Pagination


class SearchPagination(BaseModel):
    limit: int
    cursor: str | None = Field(description="Give it back for the next page.")


class MoreFromSeller(BaseModel):
    seller: str
    matches: int = Field(description="How many were left out.")
    url: str = Field(description="The same search, for this seller alone.")


class DiscoveryMatches(BaseModel):
    x402_version: int = Field(alias="x402Version")
    search_method: Literal["text"] = Field(alias="searchMethod")
    resources: list[dict[str, Any]] = Field(description="Listings as their source gave them, the best match first.")
    partial_results: bool = Field(alias="partialResults")
    pagination: SearchPagination
    more_from_sellers: list[MoreFromSeller] = Field(alias="moreFromSellers")
    words: _Words


class DataAge(BaseModel):
    last_complete_sync_at: Time | None
    last_complete_sync_age_seconds: int | None


class SourceHealth(DataAge):
    name: str
    status: Literal["ok", "stale", "never_synced"]
    state: SyncState = Field(description="How its latest sync stands.")
    last_attempt_at: Time | None
    rows_done: int | None = Field(description="Of a sync that has not ended.")
    rows_expected: int | None
    stated_rows: int | None = Field(description="Of a file that holds fewer rows than it states.")
    data_at: Time | None = Field(description="Of a file: when its newest listing was updated, or else it was saved.")


class LiveRun(BaseModel):
    state: Literal["running", "finished", "failed"] = Field(description="`failed`: no host answered, on our side.")
    started_at: Time
    finished_at: Time | None
    age_seconds: int = Field(description="Since it started.")
    endpoints_done: int
    endpoints_planned: int
    outcomes: dict[LiveState, int] = Field(description="Listings by outcome, so far.")
    cause: str | None = Field(description="Of a failed run: why most of its readings failed.")


class Health(DataAge):
    """The time and age are those of the latest sync of any source."""

    status: Literal["ok", "stale", "never_synced", "live_run_failed"] = Field(
        description="`ok` only if every source's is, and the weekly run has not failed."
    )
    sources: list[SourceHealth]
    live_run: LiveRun | None = Field(description="The latest weekly run.")
