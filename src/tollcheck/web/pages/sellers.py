"""The x402 listings in numbers: all of them, by seller, of one seller, and of one wallet."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from tollcheck.catalog import records
from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet
from tollcheck.web.api.sellers import known_seller
from tollcheck.web.limiting import SLOW
from tollcheck.web.pages.charts import Chart, RowCharts, growth_of, hosts_chart
from tollcheck.web.pages.rendering import render
from tollcheck.web.parameters import PageParameters, SellerParameters
from tollcheck.web.site import Site, ThisSite

_ROWS_SHOWN = 5
_CHANGES_SHOWN = 4
# A score only follows from another change, which says more.
_FIELDS_SHOWN = [field for field in records.Field if field is not records.Field.SCORE]
_ORDERS = {
    SellerSort.LISTINGS: "Most listings",
    SellerSort.NEWEST: "Newest",
    SellerSort.FLAGGED: "To review",
    SellerSort.NAME: "Name",
}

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


@router.get("/sellers")
def seller_list(site: ThisSite, asked: Annotated[SellerParameters, Query()]) -> Response:
    page = site.catalog.sellers(asked.q, asked.sort, asked.offset, asked.limit, wallets=0)
    if not page.total and (pasted := site.page_of_pasted(asked.q)):
        return RedirectResponse(pasted, 303)
    return render(site, "sellers/list.html", asked=asked, page=page, orders=_ORDERS)


@router.get("/sellers/{domain}")
def seller_page(site: ThisSite, domain: str, unlisted: bool = False) -> Response:
    seller = known_seller(site, domain)
    hosts = [hosts_chart(seller)] if seller.host_count > 1 else []
    return render(
        site,
        "sellers/seller.html",
        growth=growth_of(seller.arrivals, site.now.date()),
        is_unlisted_url=unlisted,
        **_about(site, seller, {"seller": seller.domain}, hosts),
    )


@router.get("/sellers/{domain}/wallets")
def wallets_of_seller(site: ThisSite, domain: str, asked: Annotated[PageParameters, Query()]) -> Response:
    seller = known_seller(site, domain)
    page = site.catalog.seller_wallets(seller.domain, asked.offset, asked.limit)
    return render(site, "sellers/wallets.html", seller=seller, asked=asked, page=page)


# Some chains write an address in base64, which has slashes.
@router.get("/wallets/{address:path}")
def wallet_page(site: ThisSite, address: str) -> Response:
    wallet = site.catalog.wallet(address)
    if wallet is None:
        raise HTTPException(404, "No listing in this catalog names that wallet.")
    return render(site, "sellers/wallet.html", **_about(site, wallet, {"pay_to": wallet.address}, []))


def _about(site: Site, payee: Seller | Wallet, scope: dict[str, Any], more_charts: list[Chart]) -> dict[str, Any]:
    charts = RowCharts(site, payee.overview, scope)
    worst_first = records.Query(surface="x402", sort=records.Sort.SCORE_ASC, limit=_ROWS_SHOWN, **scope)
    return {
        "payee": payee,
        "scope": scope,
        "charts": [charts.findings(), charts.prices(), charts.live_states(), *more_charts],
        "sample": site.catalog.search(worst_first),
        "recent_changes": site.catalog.changes(fields=_FIELDS_SHOWN, with_testnets=True, limit=_CHANGES_SHOWN, **scope),
    }
