"""The catalog's JSON API."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query

from tollcheck.catalog.records import Detail
from tollcheck.result import Result
from tollcheck.web.api import schemas
from tollcheck.web.parameters import ListParameters
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.responses import JSON
from tollcheck.web.site import Site, ThisSite

router = APIRouter(responses=PROBLEMS)


@router.get("/api/v1/public/scan-catalog", summary="List and search results", response_model=schemas.CatalogPage)
def list_results(site: ThisSite, parameters: Annotated[ListParameters, Query()]) -> JSON:
    """Delisted rows are left out, and so are rows that take only test-network money, unless `q` finds them."""
    page = site.catalog.search(parameters.query())
    summary = {
        "total_scans": site.catalog.overview("mcp").read,
        "x402_endpoints_total": site.catalog.overview("x402").read,
    }
    rows = [_without_findings(row.result) for row in page.rows]
    paging = {"total": page.total, "offset": parameters.offset, "limit": parameters.limit}
    return JSON({"summary": summary, "rows": rows, **paging})


@router.get("/api/v1/public/scan-catalog/{id}", summary="Get one whole result", response_model=schemas.DetailOut)
def get_result(site: ThisSite, listing_id: Annotated[str, Path(alias="id", description="A row's `id`.")]) -> JSON:
    """With its findings, source and history. Delisted rows too."""
    return JSON(known_listing(site, listing_id).to_dict())


@router.get("/healthz", summary="Check the server and the age of its data", response_model=schemas.Health)
def health(site: ThisSite) -> JSON:
    """Answers 200 whenever the database does, since a restart would not cure old data."""
    synced_at = site.freshness.synced_at
    status = "never_synced" if synced_at is None else "stale" if site.freshness.is_stale(synced_at) else "ok"
    age = site.freshness.age_seconds(synced_at) if synced_at else None
    return JSON({"status": status, "last_complete_sync_at": synced_at, "last_complete_sync_age_seconds": age})


def known_listing(site: Site, listing_id: str) -> Detail:
    detail = site.catalog.get(listing_id)
    if detail is None:
        raise HTTPException(404, "This catalog has no listing with that id.")
    return detail


def _without_findings(result: Result) -> dict[str, Any]:
    row = result.to_dict()
    del row["findings"]
    return row
