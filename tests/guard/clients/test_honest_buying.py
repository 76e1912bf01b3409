"""With no settings, honest sellers are paid as they were."""

import gzip
import json
from collections import Counter

from starlette.responses import JSONResponse

from tests.guard.market import v2_402
from tests.support.command import SHARED, needs_shared_data
from tests.support.listings import option
from tollcheck.guard import Guard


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


@needs_shared_data
def test_real_options_are_refused_only_for_their_price_or_a_true_finding():
    """Offline: each listing stands in for its own 402."""
    guard, codes, doubts = Guard(), Counter(), set()
    for item in json.loads(gzip.decompress((SHARED / "data/bazaar/cdp-2026-03-17.json.gz").read_bytes()))["items"]:
        for offered in item["accepts"]:
            decision = guard.decide(item["resource"], item, offered)
            codes[decision.code] += 1
            if decision.code == "review":
                doubts |= {found.rule for found in decision.result.findings if found.severity in ("high", "critical")}
    assert codes.keys() <= {"safe", "review", "bad_option", "over_cap", "unpriced"}
    assert doubts <= {"plain-http", "expensive-option"}
    assert codes["safe"] > 0.9 * codes.total()
