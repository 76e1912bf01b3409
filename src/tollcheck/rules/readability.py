"""The rule on what could not be read."""

from tollcheck.listing.severity import Severity
from tollcheck.rules.rule import ListingRule

UNREAD_CONTENT = ListingRule(
    id="unread-content",
    name="Unread content",
    phrase="content that could not be read",
    severity=Severity.HIGH,
    fires_on="An item that is not an object, has no URL, passes a size, depth or decoding limit, "
    "or gives one key twice with different values.",
    risk="An agent may read what Tollcheck could not, so no answer about that part would be honest.",
    remedy="Publish one valid JSON object with a resource URL, each key once, within 1 MiB and 128 levels.",
    example={"/resource": None},
    check=lambda listing: listing.unread,
)
