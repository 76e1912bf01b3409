"""`lastUpdated` and the usage counters: they move at every payment, and are no change to a listing."""

import hashlib
import json
import re
from datetime import UTC, datetime
from functools import lru_cache

from tollcheck.db.packing import context_of
from tollcheck.listing.shapes import RawItem

USAGE_KEYS = ("lastUpdated", "quality", "l30DaysTotalCalls", "l30DaysUniquePayers", "lastCalledAt")
USAGE_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,9})?(?:Z|[+-][0-9]{2}:[0-9]{2})?"
# Only a time or a number is left out, so no text can hide under these keys.
_VALUE = rf'"\s*:\s*(?:"({USAGE_TIME})"|([0-9]{{1,20}}(?:\.[0-9]{{1,9}})?))'
_USAGE = re.compile(rf'"l(?:astUpdated|astCalledAt|30DaysTotalCalls|30DaysUniquePayers){_VALUE}')
_LAST_UPDATED = re.compile(rf'"lastUpdated{_VALUE}')


def content_digest(item: RawItem) -> str:
    """It works on the text, because parsing every listing would be most of the cost of an unchanged sync."""
    content = f"{item.surface} {item.header}\n" + _USAGE.sub("\0", item.text)
    if item.beside:
        item = item._replace(beside=tuple(side._replace(text=_side_digest(side.text)) for side in item.beside))
    if context := context_of(item):
        content += f"\n{json.dumps(context)}"
    return _digest(content)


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
