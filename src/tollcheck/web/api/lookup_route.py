"""`GET /api/v1/public/lookup`: what a guard with this site as its `catalog` asks."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from tollcheck.catalog.query.lookup import matching
from tollcheck.web.api.check_request import WebUrl
from tollcheck.web.api.schemas import JSON, ResultOut
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.site import ThisSite

# Percent-encoded, a longer one might not fit in the 64 KiB that the server allows a request's head.
_MAX_URL_CHARS = 5000

router = APIRouter(responses=PROBLEMS)


class LookupRow(BaseModel):
    result: ResultOut
    tool: str | None = Field(description="The MCP tool that the row is for.")
    accepts: list[dict[str, Any]] = Field(description="Each option's scheme, network, asset, payTo and amount.")
    overruled: list[str] = Field(description="Digests by which a guard knows an overruled finding in a 402.")


class LookupReply(BaseModel):
    rows: list[LookupRow] = Field(description="Empty where the URL is not listed.")


@router.get("/api/v1/public/lookup", summary="Find the listings that stand for a URL", response_model=LookupReply)
def look_up(
    site: ThisSite, url: Annotated[WebUrl, Query(max_length=_MAX_URL_CHARS, description="Its query plays no part.")]
) -> JSON:
    """By host, port and path, exact before template, delisted rows too."""
    with site.catalog.store.read() as connection:
        return JSON({"rows": [match.published() for match in matching(connection, url)]})
