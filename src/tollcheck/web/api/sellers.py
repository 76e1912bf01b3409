"""The API's sellers and wallets."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query

from tollcheck.catalog.records import Field
from tollcheck.catalog.seller_records import Seller, Wallet
from tollcheck.web.api import schemas
from tollcheck.web.api.schemas import JSON
from tollcheck.web.limiting import SLOW
from tollcheck.web.parameters import SellerParameters
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.site import Site, ThisSite

router = APIRouter(responses=PROBLEMS, dependencies=[SLOW])


@router.get("/api/v1/public/sellers", summary="List sellers", response_model=schemas.SellerPage)
def list_sellers(site: ThisSite, parameters: Annotated[SellerParameters, Query()]) -> JSON:
    """A seller is a registrable domain. A shared wallet joins no two sellers, since anyone can list any address."""
    page = site.catalog.sellers(**dict(parameters))
    rows = [seller.to_dict() for seller in page.rows]
    return JSON({"rows": rows, "total": page.total, "offset": parameters.offset, "limit": parameters.limit})


@router.get("/api/v1/public/sellers/{domain}", summary="Get one seller", response_model=schemas.SellerDetail)
def get_seller(site: ThisSite, domain: Annotated[str, Path(description="Its domain, or a host under it.")]) -> JSON:
    """With the latest changes of its recipients."""
    seller = known_seller(site, domain)
    feed = site.catalog.changes(seller=seller.domain, fields=[Field.RECIPIENT], with_testnets=True)
    changes = [{"id": item.result.id} | item.change.to_dict() for item in feed]
    return JSON(seller.to_dict() | {"latest_recipient_changes": changes})


@router.get("/api/v1/public/wallets/{address:path}", summary="Get one wallet", response_model=Wallet)
def get_wallet(site: ThisSite, address: Annotated[str, Path(description="In any letter case.")]) -> JSON:
    """Who names this address as a recipient. That does not show who owns it."""
    wallet = site.catalog.wallet(address)
    if wallet is None:
        raise HTTPException(404, "No listing in this catalog names that address.")
    return JSON(wallet.to_dict())


def known_seller(site: Site, domain: str) -> Seller:
    seller = site.catalog.seller(domain)
    if seller is None:
        raise HTTPException(404, "This catalog has no seller with that domain.")
    return seller
