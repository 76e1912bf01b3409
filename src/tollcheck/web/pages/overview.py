"""The x402 listings in numbers."""

from fastapi import APIRouter, Response

from tollcheck.web.limiting import SLOW
from tollcheck.web.pages.charts.bars import RowCharts
from tollcheck.web.pages.rendering import render
from tollcheck.web.site import ThisSite

router = APIRouter(dependencies=[SLOW])


@router.get("/x402")
def overview(site: ThisSite) -> Response:
    x402 = site.catalog.overview("x402")
    of_all = RowCharts(site, x402, {})
    charts = [of_all.answers(), of_all.networks(), of_all.prices(), of_all.findings()]
    if x402.live_states:
        charts.append(of_all.live_states())
    return render(
        site, "overview.html", x402=x402, charts=charts, sellers=site.catalog.sellers(limit=1, wallets=0).total
    )
