"""The catalog's JSON API."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response

from tollcheck.catalog.records import Detail, ListRow
from tollcheck.web.api import schemas
from tollcheck.web.parameters import HistoryParameters, ListParameters
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.responses import json_bytes, json_with_array
from tollcheck.web.site import Site, ThisSite

router = APIRouter(responses=PROBLEMS)


@router.get("/api/v1/public/scan-catalog", summary="List and search results", response_model=schemas.CatalogPage)
def list_results(site: ThisSite, parameters: Annotated[ListParameters, Query()]) -> Response:
    """Delisted rows are left out. So are test-network rows, unless a search, a seller or a recipient finds them."""
    version, totals = site.catalog.version(), site.catalog.totals()
    page = site.catalog.search_lazily(parameters.query())
    summary = {"total_scans": totals["mcp"], "x402_endpoints_total": totals["x402"]}
    rows = (json_bytes(_list_row(row, on_network=bool(parameters.network))) for row in page.rows)
    paging = {"total": page.total, "offset": parameters.offset, "limit": parameters.limit}
    return json_with_array({"summary": summary}, "rows", rows, lambda: paging, version=version)


@router.get("/api/v1/public/scan-catalog/{id}", summary="Get one whole result", response_model=schemas.DetailOut)
def get_result(
    site: ThisSite,
    listing_id: Annotated[str, Path(alias="id", description="A row's `id`.")],
    parameters: Annotated[HistoryParameters, Query()],
) -> Response:
    """With its findings, source and history. Delisted rows too."""
    version = site.catalog.version()
    detail = known_listing(
        site, listing_id, history_limit=0, history_before=parameters.history_before, with_listings=False
    )
    history = site.catalog.history(detail)

    def next_page() -> dict[str, Any]:
        older = next(history, None)
        return {"history_next": older.number + 1 if older else None}

    head = detail.to_dict()
    del head["history"]
    changes = (json_bytes(change.to_dict()) for change in islice(history, parameters.history_limit))
    return json_with_array(head, "history", changes, next_page, version=version)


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
        "more_from_seller": row.more_from_seller,
    }
