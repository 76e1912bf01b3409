"""The x402 listings in numbers."""

from fastapi import APIRouter, Response

from tollcheck.web.pages.charts import charts_of
from tollcheck.web.pages.rendering import render
from tollcheck.web.site import ThisSite

router = APIRouter()


@router.get("/x402")
def overview(site: ThisSite) -> Response:
    x402 = site.catalog.overview("x402")
    return render(site, "overview.html", x402=x402, charts=charts_of(site, x402))
