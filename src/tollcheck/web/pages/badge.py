"""The SVG badge that a seller can show. It holds no listing text."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from tollcheck.catalog.records import Detail
from tollcheck.result import Decision
from tollcheck.web.pages.rendering import render
from tollcheck.web.site import Site, ThisSite

_GREY = "#6b7280"
_COLOURS = {Decision.SAFE: "#12693f", Decision.REVIEW: "#9a5b00", Decision.DO_NOT_CONNECT: "#b3231c"}
_PADDING_PIXELS = 7
# An average. The SVG fits its text to this width, whatever font the reader has.
_CHARACTER_PIXELS = 5.9

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Badge:
    message: str
    colour: str
    note: str
    label: str = "Tollcheck (listing only)"

    @property
    def widths(self) -> list[int]:
        """Of the label and of the message."""
        return [round(len(text) * _CHARACTER_PIXELS) + 2 * _PADDING_PIXELS for text in (self.label, self.message)]


@router.get("/badge/{listing_id}.svg")
def badge(site: ThisSite, listing_id: str) -> Response:
    detail = site.catalog.get(listing_id, history_limit=0, with_listings=False)
    shown = badge_for(site, detail) if detail else Badge("Not listed", _GREY, "This catalog has no such listing.")
    return render(site, "badge.svg", status=200 if detail else 404, badge=shown, padding=_PADDING_PIXELS)


def badge_for(site: Site, detail: Detail) -> Badge:
    result = detail.result
    if detail.delisted_at:
        return Badge("Delisted", _GREY, "Its source no longer lists it.")
    if site.is_stale(detail.source.last_complete_at):
        return Badge("Out of date", _GREY, "Its source has not been read in full lately.")
    return Badge(result.answer, _COLOURS[result.decision], result.scope)
