"""The list of results, which is also the front page."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from tollcheck.catalog.records import ROWS_PER_SELLER, Overview
from tollcheck.chains.networks import find_network
from tollcheck.web.limiting import SLOW_UNLESS_PLAIN
from tollcheck.web.pages.display import is_known_network, rule_name
from tollcheck.web.pages.rendering import render
from tollcheck.web.parameters import ListParameters
from tollcheck.web.site import ThisSite

_NO_FILTERS = {"surface", "sort", "limit", "offset"}

router = APIRouter(dependencies=[SLOW_UNLESS_PLAIN])


@router.get("/")
def browse(site: ThisSite, request: Request, asked: Annotated[ListParameters, Query()]) -> Response:
    # A pasted URL often brings a space along.
    asked.q, asked.search = asked.q.strip(), asked.search.strip()
    if asked.search and (pasted := site.page_of_pasted(asked.search)):
        return RedirectResponse(pasted, 303)
    x402, tools = site.catalog.overview("x402"), site.catalog.overview("mcp")
    names_surface = bool(request.query_params.get("surface"))
    is_home = not names_surface and not asked.chosen()
    if not names_surface and (not tools.read or asked.seller or asked.pay_to):
        asked.surface = "x402"
    asked.network = asked.network and find_network(asked.network).id
    query = replace(asked.query(), per_seller=ROWS_PER_SELLER if asked.search else None)
    page = site.catalog.search(query)
    return render(
        site,
        "browse/page.html",
        asked=asked,
        is_home=is_home,
        is_narrowed=bool(asked.chosen().keys() - _NO_FILTERS),
        page=page,
        rows_per_seller=ROWS_PER_SELLER,
        x402=x402,
        tools=tools,
        networks=_network_choices(x402, asked.network),
        linked_filters=_linked_filters(asked),
    )


def _network_choices(x402: Overview, chosen: str | None) -> list[str]:
    """Sellers can make up any number of networks, so only the known ones are offered."""
    known = list(filter(is_known_network, x402.networks))
    return [*known, chosen] if chosen and chosen not in known else known


def _linked_filters(asked: ListParameters) -> dict[str, str]:
    """The filters that a link set and the form has no control for, in words."""
    words = {
        "q": f"Exact text: {asked.q}",
        "seller": f"Seller: {asked.seller}",
        "pay_to": f"Pays: {asked.pay_to}",
        "rule": f"Finding: {rule_name(asked.rule or '')}",
        "price_above_usd": f"Price over ${asked.price_above_usd}",
        "unpriced": "Price not converted",
        "live_state": asked.live_state.label if asked.live_state else "",
    }
    return {name: words[name] for name in asked.chosen() if name in words}
