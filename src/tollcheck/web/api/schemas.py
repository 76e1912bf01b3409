"""The replies' shapes, for OpenAPI. Those of results are derived from the records that write them."""

from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, Field, create_model

from tollcheck.catalog.records import Detail, PublicOverrule
from tollcheck.json_record import Time, is_record, published_fields
from tollcheck.result import Result


def _fields(record: type) -> dict[str, Any]:
    """Every reply holds every field, so none has a default."""
    return {name: (_api_type(hint), ...) for name, hint in published_fields(record, with_notes=True).items()}


@cache
def _api_type(hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Annotated[_api_type(arguments[0]), *(Field(**note.keywords) for note in arguments[1:])]
    if origin in (Union, UnionType):
        return _api_type(arguments[0]) | None
    if origin is list or ... in arguments:
        return list.__class_getitem__(_api_type(arguments[0]))
    if is_record(hint):
        return create_model("Overrule" if hint is PublicOverrule else hint.__name__, **_fields(hint))
    return hint


# Generated clients carry the models' names, so these stay as released.
_ROW_FIELDS = {name: field for name, field in _fields(Result).items() if name != "findings"}
RowOut: Any = create_model("Row", __doc__="A result without its `findings`.", **_ROW_FIELDS)
ResultOut: Any = create_model("ResultOut", __base__=RowOut, **_fields(Result))
_SOURCE = str, Field(description="The source that decides this row.")
DetailOut = create_model("Detail", __base__=ResultOut, source=_SOURCE, **_fields(Detail))
_Time: Any = _api_type(Time)


class Problem(BaseModel):
    error: str = Field(description="What went wrong, in one sentence.")
    parameter: str | None = Field(description="The parameter at fault, if one is.")


class Summary(BaseModel):
    total_scans: int = Field(description="MCP tool definitions. No x402 listing counts here.")
    x402_endpoints_total: int = Field(description="x402 listings that are not delisted, test networks included.")


class CatalogPage(BaseModel):
    summary: Summary
    rows: list[RowOut]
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
    last_complete_sync_at: _Time | None
    last_complete_sync_age_seconds: int | None
