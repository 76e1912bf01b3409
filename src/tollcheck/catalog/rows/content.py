"""What counts as a change to a listing. Layout does not, nor do `lastUpdated` and the usage counters."""

import hashlib
import json
import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from tollcheck.listing.shapes import Listing, RawItem

_USAGE_KEYS = frozenset(["lastUpdated", "quality", "l30DaysTotalCalls", "l30DaysUniquePayers", "lastCalledAt"])
_TIME_OR_COUNT = re.compile(r"[0-9TZ:+./ -]{0,40}(?:UTC|GMT)?")
USAGE_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,9})?(?:Z|[+-][0-9]{2}:[0-9]{2})?"
# Only a time or a number is left out, so no text can hide under these keys.
_VALUE = rf'"\s*:\s*(?:"({USAGE_TIME})"|([0-9]{{1,20}}(?:\.[0-9]{{1,9}})?))'
_USAGE = re.compile(rf'"l(?:astUpdated|astCalledAt|30DaysTotalCalls|30DaysUniquePayers){_VALUE}')
_LAST_UPDATED = re.compile(rf'"lastUpdated{_VALUE}')


def content_digest(item: RawItem) -> str:
    """It works on the text, because parsing every listing would be most of the cost of an unchanged sync."""
    content = f"{item.surface} {item.header}\n" + _USAGE.sub("\0", item.text)
    sides = [(side.name, _side_digest(side.text), side.problem) for side in item.beside]
    if any(context := [sides, item.kind, item.url, item.method]):
        content += f"\n{json.dumps(context)}"
    return _digest(content)


def says_the_same(one: Listing, other: Listing) -> bool:
    """For two whose digests differ, as after a file was indented or its keys were sorted."""
    facts = [(listing.id, listing.kind, listing.unread, without_usage(listing.item)) for listing in (one, other)]
    return facts[0] == facts[1]


def without_usage(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(without_usage, value))
    if not isinstance(value, dict):
        return value
    kept = {key: without_usage(child) for key, child in value.items()}
    return {key: child for key, child in kept.items() if key not in _USAGE_KEYS or _holds_text(child)}


def _holds_text(value: Any) -> bool:
    return (
        not _TIME_OR_COUNT.fullmatch(value)
        if isinstance(value, str)
        else bool(value) and isinstance(value, list | dict)
    )


@lru_cache(maxsize=4)
def _side_digest(text: str) -> str:
    """A document's text stands beside each of its rows."""
    return _digest(_USAGE.sub("\0", text))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def last_updated(item: RawItem) -> float:
    """In Unix seconds, and 0 where the listing does not say."""
    found = _LAST_UPDATED.search(item.text)
    if found is None or found[2]:
        return float(found[2]) if found else 0
    try:
        moment = datetime.fromisoformat(found[1])
    except ValueError:
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def precedence(score: int, updated: float, position: int) -> tuple[float, ...]:
    """Of two listings with one identity, the lower score stands, then the newer, then the later in their source."""
    return -score, updated, position
