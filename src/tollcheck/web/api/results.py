"""The catalog's JSON API."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response

from tollcheck.catalog.records import Detail, ListRow
from tollcheck.web.api import schemas
from tollcheck.web.api.schemas import JSON
from tollcheck.web.limiting import SLOW, SLOW_UNLESS_PLAIN
from tollcheck.web.parameters import HistoryParameters, ListParameters
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.site import Site, ThisSite

router = APIRouter(responses=PROBLEMS)


@router.get(
    "/api/v1/public/scan-catalog",
    summary="List and search results",
    response_model=schemas.CatalogPage,
    dependencies=[SLOW_UNLESS_PLAIN],
)
def list_results(site: ThisSite, parameters: Annotated[ListParameters, Query()]) -> Response:
    """Delisted rows are left out. So are test-network rows, unless a search or a filter asks for them."""
    totals, page = site.catalog.totals(), site.catalog.search(parameters.query())
    return JSON(
        {
            "summary": {"total_scans": totals["mcp"], "x402_endpoints_total": totals["x402"]},
            "rows": [_list_row(row, on_network=bool(parameters.network)) for row in page.rows],
            "total": page.total,
            "words": page.words and page.words._asdict(),
            "offset": parameters.offset,
            "limit": parameters.limit,
        }
    )


@router.get(
    "/api/v1/public/scan-catalog/{id}",
    summary="Get one whole result",
    response_model=schemas.DetailOut,
    dependencies=[SLOW],
)
def get_result(
    site: ThisSite,
    listing_id: Annotated[str, Path(alias="id", description="A row's `id`.")],
    parameters: Annotated[HistoryParameters, Query()],
) -> Response:
    """With its findings, source and history. Delisted rows too."""
    detail = known_listing(site, listing_id, with_listings=False, **dict(parameters))
    return JSON(detail.to_dict() | {"history_next": detail.history_next})


def known_listing(site: Site, listing_id: str, **options: Any) -> Detail:
    """The options are those of `Catalog.get`."""
    detail = site.catalog.get(listing_id, **options)
    if detail is None:
        raise HTTPException(404, "This catalog has no listing with that id.")
    return detail


def _list_row(row: ListRow, *, on_network: bool) -> dict[str, Any]:
    fields = row.result.to_dict()
    del fields["findings"]
    return fields | {
        "seller": row.seller,
        "network_price_usd": row.price_usd if on_network else None,
        "highest_usd": row.highest_usd or row.result.price_usd,
        "delisted": row.delisted,
        "more_from_seller": row.more_from_seller,
    }
