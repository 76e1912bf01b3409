"""The page of one result."""

import json
import re
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from tollcheck.web.api.results import known_listing
from tollcheck.web.limiting import SLOW
from tollcheck.web.pages.badge import badge_for
from tollcheck.web.pages.listing_text.difference import one_page
from tollcheck.web.pages.listing_text.quotes import fired_rules
from tollcheck.web.pages.rendering import render
from tollcheck.web.parameters import HistoryParameters
from tollcheck.web.site import ThisSite

_MAX_JSON_CHARS = 20_000
_STRING = re.compile(r'("(?:[^"\\]|\\.)*"?)')
_CHANGES_PER_PAGE = 20

router = APIRouter(dependencies=[SLOW])


@router.get("/listings/{listing_id}")
def listing(site: ThisSite, listing_id: str, asked: Annotated[HistoryParameters, Query()]) -> Response:
    before = asked.history_before
    detail = known_listing(site, listing_id, history_limit=_CHANGES_PER_PAGE + 1, history_before=before)
    shown, older = one_page(detail.history, _CHANGES_PER_PAGE)
    return render(
        site,
        "listing/page.html",
        detail=detail,
        result=detail.result,
        history=detail.history[:shown],
        before=before,
        older=older,
        seller=site.catalog.seller(detail.seller) if detail.seller else None,
        fired=fired_rules(detail),
        whole_listing=_json_lines(detail.listing.item) if detail.listing else [],
        badge=badge_for(site, detail),
    )


def _json_lines(item: Any) -> list[list[str]]:
    """A whole listing, indented. Each line is in parts, so that every string can run its own way."""
    return [list(filter(None, _STRING.split(line))) for line in _start_of(item).split("\n")]


def _start_of(item: Any) -> str:
    """Indenting all of a deep item would make it a hundred times larger."""
    text = ""
    for chunk in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(item):
        text += chunk
        if len(text) > _MAX_JSON_CHARS:
            return f"{text[:_MAX_JSON_CHARS]}\n(cut after {_MAX_JSON_CHARS:,} characters)"
    return text
