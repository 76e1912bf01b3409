"""A place is a listing's identity without its method and scheme. A listing that moves stays at its place."""

import re

from tollcheck.listing.identity import key_of
from tollcheck.listing.shapes import Listing

_SCHEME_AND_HOST = re.compile(r"http(?:://([^/?#]*?)(?::80)?|s://([^/?#]*?)(?::443)?)(?=[/?#]|\Z)", re.IGNORECASE)


def as_https(url: str) -> str:
    found = _SCHEME_AND_HOST.match(url)
    return f"https://{found[1] or found[2] or ''}{url[found.end() :]}" if found else url


def has_identity(listing: Listing) -> bool:
    return listing.url is not None or (listing.surface == "mcp" and bool(listing.tool_name))


def place_key(listing: Listing) -> str:
    return key_of(listing.url and as_https(listing.url), listing.tool_name)
