"""What changed, as a page and as an Atom feed."""

import uuid
from typing import Annotated

from fastapi import APIRouter, Query, Response

from tollcheck.catalog.records import FeedItem, Field
from tollcheck.web.limiting import SLOW
from tollcheck.web.pages.listing_text.difference import one_page
from tollcheck.web.pages.rendering import render
from tollcheck.web.parameters import ChangeParameters
from tollcheck.web.site import Site, ThisSite

_CHANGES_PER_PAGE = 50
_ID_NAMESPACE = uuid.UUID("6f1d6c0e-5b0a-4f5e-9a57-7c1c0c402402")

router = APIRouter(dependencies=[SLOW])


@router.get("/changes")
def page(site: ThisSite, parameters: Annotated[ChangeParameters, Query()]) -> Response:
    items, older = _changes(site, parameters)
    return render(site, "changes/page.html", asked=parameters, items=items, older=older, fields=Field)


@router.get("/changes.atom")
def feed(site: ThisSite, parameters: Annotated[ChangeParameters, Query()]) -> Response:
    items, older = _changes(site, parameters)
    return render(site, "changes/feed.atom", asked=parameters, items=items, older=older, urn=_urn)


def _changes(site: Site, asked: ChangeParameters) -> tuple[list[FeedItem], int | None]:
    """One page, and the `before` of the next if there is one."""
    items = site.catalog.changes(
        surface=asked.surface,
        fields=[asked.field] if asked.field else [],
        worsened_only=asked.worsened,
        seller=asked.seller,
        pay_to=asked.pay_to,
        with_testnets=bool(asked.seller or asked.pay_to),
        before=asked.before,
        limit=_CHANGES_PER_PAGE + 1,
    )
    shown, older = one_page([item.change for item in items], _CHANGES_PER_PAGE)
    return items[:shown], older


def _urn(*identity: object) -> str:
    """Feed readers remember these ids, so the recipe may never change."""
    return uuid.uuid5(_ID_NAMESPACE, " ".join(map(str, identity))).urn
