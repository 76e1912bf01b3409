"""With no settings, honest sellers are paid as they were."""

from starlette.responses import JSONResponse

from tests.guard.market import v2_402
from tests.support.listings import option


def test_a_marketplace_with_a_wallet_for_each_route_is_paid(market, buyer):
    def terms(url):
        route = int(market.arrivals(url)[-1].target.rpartition("/")[2])
        return v2_402(
            f"{url}/{route}", option(payTo=f"0x{route + 10:040x}".replace("0000", "1234"), amount=f"{10**route}")
        )

    url = market.script(terms, lambda url: JSONResponse({"paid": True}))
    buyer.guard()
    assert all(buyer.pays(f"{url}/{route}") for route in (2, 3, 5, 2, 3, 5))
    assert len({signature["accepted"]["payTo"] for signature in market.signatures(url)}) == 3
