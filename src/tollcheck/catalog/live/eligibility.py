"""Which listings the weekly run may read."""

from tollcheck.listing.shapes import Listing
from tollcheck.net.target import BadUrl, target_of


def is_eligible(listing: Listing) -> bool:
    return why_not_eligible(listing) is None


def why_not_eligible(listing: Listing) -> str | None:
    if listing.method != "GET":
        return "the listing does not say GET"
    if not any(option.network.kind == "main" for option in listing.options):
        return "the listing names no known mainnet"
    try:
        target = target_of(listing.url or "")
    except BadUrl as error:
        return str(error)
    return None if target.scheme == "https" else "the URL is not https"
