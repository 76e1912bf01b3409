"""The replies' shapes, for OpenAPI. Replies are written from `to_dict`, and tests hold the two together."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from tollcheck.catalog import records
from tollcheck.listing.shapes import Surface
from tollcheck.live_state import LiveState
from tollcheck.result import Decision
from tollcheck.severity import Severity

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Problem(BaseModel):
    error: str = Field(description="What went wrong, in one sentence.")
    parameter: str | None = Field(description="The parameter at fault, if one is.")


class TopFinding(BaseModel):
    rule: str
    severity: Severity
    name: str


class Finding(TopFinding):
    pointer: str = Field(description="A JSON Pointer into the listing, or into the live 402 if `seen_at` is set.")
    evidence: str = Field(description="Listing text.")
    remedy: str
    spans: list[tuple[int, int]] = Field(description="Where the evidence is in the string, in code points.")
    seen_at: Time | None = Field(description="When the live 402 was read, for a finding that comes from one.")


class LiveCheck(BaseModel):
    state: LiveState
    status: int | None = Field(description="The HTTP status that the endpoint gave.")
    checked_at: Time | None


class _Verdict(BaseModel):
    id: str
    surface: Surface
    endpoint_url: str | None = Field(description="Listing text.")
    method: str | None = Field(description="Listing text.")
    name: str = Field(description="Listing text.")
    trust_score: int = Field(ge=0, le=100)
    decision: Decision
    answer: str
    decision_reason: str = Field(description="Holds no listing text.")
    certified: Literal[False]
    scope: str = Field(description="What was not seen. Show it wherever you show the answer.")
    critical: int
    high: int
    medium: int
    low: int
    top_findings: list[TopFinding] = Field(max_length=5)
    price_usd: str | None = Field(description="The lowest known price, as a decimal.", examples=["0.001"])
    networks: list[str] = Field(description="CAIP-2 ids. An unknown one is listing text.")
    pay_to: list[str] = Field(description="Listing text.")
    testnet_only: bool
    scanned_from: Literal["listing", "listing+live"]
    live_check: LiveCheck | None
    rules_version: str


class ResultOut(_Verdict):
    findings: list[Finding]


class Row(_Verdict):
    """A result without its `findings`."""


class Change(BaseModel):
    at: Time
    field: records.Field
    before: str | None = Field(description="Listing text.")
    after: str | None = Field(description="Listing text.")
    cause: records.Cause


class Overrule(BaseModel):
    rule: str
    pointer: str
    reason: str
    at: Time


class Detail(ResultOut):
    source: str = Field(description="The source that decides this row.")
    first_seen_at: Time
    delisted_at: Time | None
    withheld: bool = Field(description="Whether the operator withholds the listing's text.")
    overrules: list[Overrule] = Field(description="Findings that the operator has set aside.")
    history: list[Change] = Field(description="Newest first.")


class Summary(BaseModel):
    total_scans: int = Field(description="MCP tool definitions. No x402 listing counts here.")
    x402_endpoints_total: int = Field(description="x402 listings that are not delisted, test networks included.")


class CatalogPage(BaseModel):
    summary: Summary
    rows: list[Row]
    total: int = Field(description="How many rows match, on all pages.")
    offset: int
    limit: int


class Pagination(BaseModel):
    limit: int
    offset: int
    total: int


class DiscoveryPage(BaseModel):
    x402_version: int = Field(alias="x402Version")
    items: list[dict[str, Any]] = Field(description="Listings as their source gave them.")
    pagination: Pagination


class Health(BaseModel):
    status: Literal["ok", "stale", "never_synced"]
    last_complete_sync_at: Time | None
    last_complete_sync_age_seconds: int | None
