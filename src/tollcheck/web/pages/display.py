"""Template filters: values as a person reads them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

from tollcheck.catalog.records import Cause, Change, Field, SourceStatus, SyncState
from tollcheck.chains.dollars import in_dollars
from tollcheck.chains.networks import find_network
from tollcheck.db.search.words import unicode_host
from tollcheck.messages.escaping import RIGHT_TO_LEFT, visible
from tollcheck.result import Decision
from tollcheck.result.live_state import LiveState
from tollcheck.rules.registry import RULES
from tollcheck.web.pages.listing_text.difference import difference
from tollcheck.web.pages.listing_text.marking import passages

_SAMPLE_CHARS = 2000
# Technical Arabic or Hebrew borrows many Latin words, and the reverse is rare.
_LEAST_RIGHT_TO_LEFT_SHARE = 0.35
_LETTER = re.compile(r"[^\W\d_]")
_UNITS_IN_SECONDS = (("day", 86_400), ("hour", 3_600), ("minute", 60))
_MAX_NETWORK_CHARS = 60
_IDENTIFIER = re.compile(r"[A-Za-z0-9][A-Za-z0-9:._-]{0,127}|[A-Za-z0-9][A-Za-z0-9+/]{47}")
# Far more than the four at each end that a look-alike address is ground to match.
_ADDRESS_START_CHARS, _ADDRESS_END_CHARS = 10, 8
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


def days(seconds: float) -> str:
    whole_days = int(seconds // 86_400)
    return counted(whole_days, "day") if whole_days else "Under a day"


def day(moment: datetime | str) -> str:
    moment = _in_utc(moment)
    return f"{moment.day} {moment:%b %Y}"


def clock(moment: datetime | str) -> str:
    return f"{_in_utc(moment):%H:%M} UTC"


def stamp(moment: datetime | str) -> str:
    return f"{_in_utc(moment):%Y-%m-%dT%H:%M:%SZ}"


def network_name(network_id: str) -> str:
    return visible(find_network(network_id).name, _MAX_NETWORK_CHARS)


def is_known_network(network_id: str) -> bool:
    return find_network(network_id).kind != "unknown"


def rule_name(rule_id: str) -> str:
    """A stored finding may be of a rule that this version does not have."""
    return RULES[rule_id].name if rule_id in RULES else rule_id


def fits_a_link(identifier: str) -> bool:
    """A listing may give anything as its recipient or network, even what no URL can hold."""
    return bool(_IDENTIFIER.fullmatch(identifier))


def direction(text: str) -> Literal["ltr", "rtl"]:
    """By its words. A browser goes by the first letter, which fails on an Arabic sentence that opens with "API"."""
    words = list(filter(_LETTER.search, text[:_SAMPLE_CHARS].split()))
    right_to_left = sum(1 for word in words if RIGHT_TO_LEFT.search(word) and "://" not in word)
    return "rtl" if right_to_left > _LEAST_RIGHT_TO_LEFT_SHARE * len(words) else "ltr"


def short_address(address: str) -> str:
    if len(address) <= _ADDRESS_START_CHARS + _ADDRESS_END_CHARS + 1:
        return address
    return f"{address[:_ADDRESS_START_CHARS]}…{address[-_ADDRESS_END_CHARS:]}"


def is_under_way(source: SourceStatus) -> bool:
    return source.state in (SyncState.READING, SyncState.STORING)


def is_half_read(source: SourceStatus) -> bool:
    """Whether counts that include this source fall short of what it holds."""
    is_broken_off = source.state in (SyncState.PARTIAL, SyncState.CUT_OFF)
    return not source.last_complete_at and (is_broken_off or is_under_way(source))


def is_old_file(source: SourceStatus) -> bool:
    """Whether its data was old already when it was read."""
    read_at = source.last_attempt_at
    return bool(source.data_at and read_at and _in_utc(read_at) - _in_utc(source.data_at) > timedelta(days=1))


def headline(change: Change) -> str:
    if change.field is Field.ANSWER:
        is_worse = Decision(change.after or "").rank > Decision(change.before or "").rank
        return "Answer got worse" if is_worse else "Answer got better"
    if change.field is Field.STATUS:
        return "Delisted" if change.after == "delisted" else "Listed again" if change.before else "New listing"
    if change.field is Field.OVERRULE:
        return "Finding overruled" if change.after else "Overrule ended"
    if change.field is Field.SCORE:
        return "Score fell" if int(change.after or 0) < int(change.before or 0) else "Score rose"
    return f"{'URL' if change.field is Field.URL else change.field.capitalize()} changed"


def _in_utc(moment: datetime | str) -> datetime:
    return (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(UTC)


FILTERS = {
    "cause": _CAUSES.__getitem__,
    "clip": visible,
    "clock": clock,
    "counted": counted,
    "day": day,
    "days": days,
    "difference": difference,
    "direction": direction,
    "dollars": in_dollars,
    "duration": duration,
    "headline": headline,
    "live_state": LiveState,
    "network_name": network_name,
    "number": "{:,}".format,
    "passages": passages,
    "rule_name": rule_name,
    "short_address": short_address,
    "stamp": stamp,
    "unicode_host": unicode_host,
    "without": lambda query, *names: {name: value for name, value in query.items() if name not in names},
}
TESTS = {"half_read": is_half_read, "linkable": fits_a_link, "old_file": is_old_file, "under_way": is_under_way}
