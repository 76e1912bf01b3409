"""The site's account of itself: what it checks and what it sends."""

import re

from fastapi import APIRouter, Response

from tollcheck.net.limits import PROMISED
from tollcheck.probe.prober import robots_lines, user_agent
from tollcheck.probe.runs import first_run_at
from tollcheck.result.live_state import LiveState
from tollcheck.rules.registry import GROUPS
from tollcheck.scoring.verdict import REVIEW_FLOOR
from tollcheck.web.pages.rendering import render
from tollcheck.web.site import ThisSite

_EMAIL_ADDRESS = re.compile(r"[^\s@:]+@[^\s@:]+")
_LINK = re.compile(r"(https?://|mailto:)\S+")

router = APIRouter()


@router.get("/docs/x402")
def how_we_check(site: ThisSite) -> Response:
    settings = site.settings
    return render(
        site,
        "docs/x402.html",
        contact=settings.contact,
        contact_link=_contact_link(settings.contact or ""),
        first_run_at=first_run_at(site.catalog.store),
        user_agent=user_agent(settings.bot_name, site.absolute("")),
        robots_lines=robots_lines(settings.bot_name).splitlines(),
        limits=PROMISED,
        live_states=LiveState,
        review_floor=REVIEW_FLOOR,
        rule_groups=GROUPS,
    )


def _contact_link(contact: str) -> str | None:
    if _EMAIL_ADDRESS.fullmatch(contact):
        return f"mailto:{contact}"
    return contact if _LINK.fullmatch(contact) else None
