"""The catalog's pages: Browse, one result, and the x402 overview."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from tollcheck.catalog.records import Overview
from tollcheck.chains.networks import find_network
from tollcheck.web.api.results import known_listing
from tollcheck.web.pages.badge import badge_for
from tollcheck.web.pages.charts import charts_of
from tollcheck.web.pages.display import is_known_network
from tollcheck.web.pages.marking import fired_rules, json_lines
from tollcheck.web.pages.rendering import render
from tollcheck.web.parameters import ListParameters
from tollcheck.web.site import ThisSite

router = APIRouter(include_in_schema=False)


@router.get("/")
def browse(site: ThisSite, parameters: Annotated[ListParameters, Query()]) -> Response:
    # A pasted URL often brings a space along.
    parameters.q = parameters.q.strip()
    parameters.network = parameters.network and find_network(parameters.network).id
    x402 = site.catalog.overview("x402")
    return render(
        site,
        "browse.html",
        asked=parameters,
        page=site.catalog.search(parameters.query()),
        x402=x402,
        tools=site.catalog.overview("mcp"),
        networks=_network_choices(x402, parameters.network),
    )


@router.get("/listings/{listing_id}")
def listing(site: ThisSite, listing_id: str) -> Response:
    detail = known_listing(site, listing_id)
    return render(
        site,
        "listing.html",
        detail=detail,
        result=detail.result,
        fired=fired_rules(detail),
        whole_listing=json_lines(detail.listing.item) if detail.listing else [],
        badge=badge_for(site, detail),
    )


@router.get("/x402")
def overview(site: ThisSite) -> Response:
    x402 = site.catalog.overview("x402")
    return render(site, "overview.html", x402=x402, charts=charts_of(site, x402))


def _network_choices(x402: Overview, chosen: str | None) -> list[str]:
    """Sellers can make up any number of networks, so only the known ones are offered."""
    known = list(filter(is_known_network, x402.networks))
    return [*known, chosen] if chosen and chosen not in known else known
