"""One table of sellers: whole on the decision, through `guard.requests`, and in part on each other way of paying."""

import pytest

from tests.guard import routes
from tests.guard.sellers import sellers_for

UNSEEN_BY_A_WALLET = ("requests", "redirects")
TABLES = {
    routes.by_requests: sellers_for(),
    routes.by_httpx: sellers_for(sample=True),
    routes.by_sync_httpx: sellers_for(sample=True),
    routes.by_mcp: sellers_for(["redirects", "statuses"], sample=True),
    routes.by_payment: sellers_for(UNSEEN_BY_A_WALLET, sample=True),
    routes.by_decide: sellers_for([*UNSEEN_BY_A_WALLET, "selection", "statuses", "replies", "memory"], sample=True),
}


@pytest.mark.parametrize(
    ("route", "seller"),
    [pytest.param(route, seller, id=f"{route.__name__}-{seller}") for route in TABLES for seller in TABLES[route]],
)
def test_every_route_gives_the_same_decision(route, seller, market, tmp_path):
    seller.check(route, market, tmp_path)
