"""The list of results, which is also the front page."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tollcheck.catalog.records import Overview
from tollcheck.chains.networks import find_network
from tollcheck.web.pages.display import is_known_network
from tollcheck.web.pages.rendering import render
from tollcheck.web.parameters import ListParameters
from tollcheck.web.site import ThisSite

router = APIRouter()


@router.get("/")
def browse(site: ThisSite, request: Request, asked: Annotated[ListParameters, Query()]) -> Response:
    x402, tools = site.catalog.overview("x402"), site.catalog.overview("mcp")
    names_surface = bool(request.query_params.get("surface"))
    is_home = not names_surface and not asked.chosen()
    if not names_surface and not tools.read:
        asked.surface = "x402"
    # A pasted URL often brings a space along.
    asked.q = asked.q.strip()
    asked.network = asked.network and find_network(asked.network).id
    return render(
        site,
        "browse/page.html",
        asked=asked,
        is_home=is_home,
        page=site.catalog.search(asked.query()),
        x402=x402,
        tools=tools,
        networks=_network_choices(x402, asked.network),
    )


def _network_choices(x402: Overview, chosen: str | None) -> list[str]:
    """Sellers can make up any number of networks, so only the known ones are offered."""
    known = list(filter(is_known_network, x402.networks))
    return [*known, chosen] if chosen and chosen not in known else known
