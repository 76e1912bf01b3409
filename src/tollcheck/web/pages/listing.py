"""The page of one result."""

from fastapi import APIRouter, Response

from tollcheck.web.api.results import known_listing
from tollcheck.web.pages.badge import badge_for
from tollcheck.web.pages.listing_text.json_view import json_lines
from tollcheck.web.pages.listing_text.quotes import fired_rules
from tollcheck.web.pages.rendering import render
from tollcheck.web.site import ThisSite

router = APIRouter()


@router.get("/listings/{listing_id}")
def listing(site: ThisSite, listing_id: str) -> Response:
    detail = known_listing(site, listing_id)
    return render(
        site,
        "listing/page.html",
        detail=detail,
        result=detail.result,
        fired=fired_rules(detail),
        whole_listing=json_lines(detail.listing.item) if detail.listing else [],
        badge=badge_for(site, detail),
    )
