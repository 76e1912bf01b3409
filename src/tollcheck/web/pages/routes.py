"""Every route for people."""

from fastapi import APIRouter

from tollcheck.web import assets
from tollcheck.web.pages import api_reference, badge, browse, change_feed, docs, listing, overview, sellers

router = APIRouter(include_in_schema=False)
for part in (browse, listing, sellers, overview, change_feed, badge, docs, api_reference, assets):
    router.include_router(part.router)
