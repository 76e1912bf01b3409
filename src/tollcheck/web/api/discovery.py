"""`GET /discovery/resources`: the Bazaar's format, with only the listings that a model may read."""

import math
import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import Field

from tollcheck.listing.options import object_at
from tollcheck.listing.parsing import parse
from tollcheck.listing.reader import claimed_url
from tollcheck.web.api import schemas
from tollcheck.web.parameters import MAX_NAME_CHARS, MAX_OFFSET_ROWS, Parameters
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.responses import JSON
from tollcheck.web.site import ThisSite

_MAX_PAGE_ROWS = 1000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


async def _refuse_other_filters(request: Request) -> None:
    """The official SDK can send these. Ignoring one would pass the whole catalog off as its matches."""
    for name in ("payTo", "scheme", "extensions"):
        if request.query_params.get(name):
            raise RequestValidationError([{"loc": ("query", name), "msg": "this catalog cannot filter by it"}])


router = APIRouter(responses=PROBLEMS, dependencies=[Depends(_refuse_other_filters)])


class DiscoveryParameters(Parameters):
    type: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only this kind: `http` or `mcp`.")
    network: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only listings that name this network.")
    limit: int = Field(100, ge=1, description=f"Rows on a page. More than {_MAX_PAGE_ROWS} is cut, as in the Bazaar.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET_ROWS, description="Rows to skip.")


@router.get("/discovery/resources", summary="List the listings that passed", response_model=schemas.DiscoveryPage)
def list_resources(site: ThisSite, parameters: Annotated[DiscoveryParameters, Query()]) -> JSON:
    """Listings that are Safe, payable on a mainnet and free of text findings above low, as the Bazaar lists them.

    The endpoints' code isn't visible: Safe covers each listing only, not the service or its paid reply.
    """
    limit, offset = min(parameters.limit, _MAX_PAGE_ROWS), parameters.offset
    page = site.catalog.discoverable(offset=offset, limit=limit, kind=parameters.type, network=parameters.network)
    items = [_as_bazaar_item(_strict_json(parse(text).value)) for text in page.rows]
    return JSON(
        {"x402Version": 2, "items": items, "pagination": {"limit": limit, "offset": offset, "total": page.total}}
    )


def _as_bazaar_item(item: dict[str, Any]) -> dict[str, Any]:
    """A source may have given a 402, or a row that is keyed by `url`. The Bazaar's clients need three fields."""
    described = {key: value for key, value in object_at(item, "resource").items() if key != "url"}
    is_v1 = any(isinstance(option, dict) and "maxAmountRequired" in option for option in item.get("accepts") or ())
    return {"type": "http", "x402Version": 1 if is_v1 else 2, **described, **item, "resource": claimed_url(item)[0]}


def _strict_json(value: Any) -> Any:
    """One NaN or lone surrogate would cost a strict parser the whole page."""
    if isinstance(value, str):
        return value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_strict_json(key): _strict_json(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_strict_json(child) for child in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
