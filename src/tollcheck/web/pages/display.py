"""Template filters: values as a person reads them."""

from datetime import UTC, datetime
from decimal import Decimal

from tollcheck.catalog.records import Cause, Change, Field
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.escaping import visible
from tollcheck.live_state import LiveState
from tollcheck.web.pages.listing_text.difference import difference
from tollcheck.web.pages.listing_text.direction import direction
from tollcheck.web.pages.listing_text.marking import passages

_UNITS_IN_SECONDS = (("day", 86_400), ("hour", 3_600), ("minute", 60))
_MAX_NETWORK_CHARS = 60
_CAUSES = {
    Cause.LISTING: "the listing changed",
    Cause.LIVE: "from a live reading",
    Cause.RULES: "under new rules",
    Cause.OVERRULE: "by an overrule",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, length in _UNITS_IN_SECONDS:
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return "less than a minute"


def day(moment: datetime | str) -> str:
    moment = _in_utc(moment)
    return f"{moment.day} {moment:%b %Y}"


def clock(moment: datetime | str) -> str:
    return f"{_in_utc(moment):%H:%M} UTC"


def stamp(moment: datetime | str) -> str:
    return f"{_in_utc(moment):%Y-%m-%dT%H:%M:%SZ}"


def dollars(price: Decimal | str) -> str:
    """Every digit is kept, since most prices are fractions of a cent."""
    whole, _, fraction = format_usd(Decimal(price)).partition(".")
    return f"${int(whole):,}.{fraction:0<2}"


def network_name(network_id: str) -> str:
    return visible(find_network(network_id).name, _MAX_NETWORK_CHARS)


def is_known_network(network_id: str) -> bool:
    return find_network(network_id).kind != "unknown"


def headline(change: Change) -> str:
    if change.field is Field.ANSWER:
        return "Answer got worse" if change.worsened else "Answer got better"
    if change.field is Field.STATUS:
        return "Delisted" if change.after == "delisted" else "Listed again" if change.before else "New listing"
    if change.field is Field.OVERRULE:
        return "Finding set aside" if change.after else "Overrule ended"
    return f"{change.field.capitalize()} changed"


def _in_utc(moment: datetime | str) -> datetime:
    return (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(UTC)


FILTERS = {
    "cause": _CAUSES.__getitem__,
    "clip": visible,
    "clock": clock,
    "counted": counted,
    "day": day,
    "difference": difference,
    "direction": direction,
    "dollars": dollars,
    "duration": duration,
    "headline": headline,
    "live_state": LiveState,
    "network_name": network_name,
    "number": "{:,}".format,
    "passages": passages,
    "stamp": stamp,
}
