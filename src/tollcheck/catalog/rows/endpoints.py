"""The one meaning of "this endpoint": a host, a port and a path, however they are spelled and whatever the query.

The guard, the search box, `rescore` and withholding all go by it. A *place* is narrower: one listing's own URL under
either scheme and any method, which is as far as a listing can move and keep its history.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import Connection, Row, bindparam, select

from tollcheck.db.tables import listings
from tollcheck.listing.identity import key_of
from tollcheck.listing.shapes import Listing
from tollcheck.listing.urls import port_and_path, site_of

_MAX_KEYED_SEGMENTS = 16
_MAY_BE_PLACEHOLDER = re.compile(r"^:|[{\[*]")
_PARAMETER = re.compile(r":[A-Za-z_][A-Za-z0-9_-]*|(?P<before>[^{}]*)\{.+\}(?P<after>[^{}]*)")
# What the official SDK lists in place of a route's `*`, which spans any number of segments.
_WILDCARD = re.compile(r":var[0-9]+")
_SCHEME_AND_HOST = re.compile(r"http(?:://([^/?#]*?)(?::80)?|s://([^/?#]*?)(?::443)?)(?=[/?#]|\Z)", re.IGNORECASE)
# Built once, because building a statement takes longer than running it, and a payment waits for this one.
_CANDIDATES = select(*listings.c["number", "id", "url", "delisted_at"]).where(
    listings.c.route_key.in_(bindparam("keys", expanding=True)), listings.c.replaced_by.is_(None)
)


class Endpoint(NamedTuple):
    host: str
    port: str
    """Empty for the scheme's own."""
    segments: tuple[str, ...]

    def covers(self, requested: "Endpoint") -> bool:
        """It is the same one, or a template that the other fills."""
        given = requested.segments
        if self.segments and _WILDCARD.fullmatch(self.segments[-1]):
            given = given[: len(self.segments)]
        same_shape = (self.host, self.port) == (requested.host, requested.port) and len(given) == len(self.segments)
        return same_shape and all(map(_fills, self.segments, given))


@lru_cache(maxsize=256)
def endpoint_of(url: str) -> Endpoint | None:
    site = site_of(url)
    if site is None:
        return None
    port, path = port_and_path(url)
    # Decoded after the split, so that %2F stays inside its segment. Most servers route /a/ as they do /a.
    segments = (unquote(segment, errors="surrogateescape") for segment in path.split("/") if segment)
    return Endpoint(site.host, port, tuple(segments))


def rows_covering(connection: Connection, url: str) -> list[Row[Any]]:
    """The number, id, url and delisted_at of each row for this endpoint or a template of it, under any scheme."""
    requested = endpoint_of(url)
    if requested is None:
        return []
    segments = _keyed_segments(requested)
    prefixes = [key_of(requested.host, "prefix", segments[:count]) for count in range(len(segments) + 1)]
    candidates = connection.execute(_CANDIDATES, {"keys": [key_of(requested.host, "exact", segments), *prefixes]})
    return [row for row in sorted(candidates) if (listed := endpoint_of(row.url)) and listed.covers(requested)]


def rows_at(connection: Connection, url: str) -> list[Row[Any]]:
    """Those that stand for a URL, delisted ones too: its own scheme before another, and its path before a template."""
    requested = scheme_of(url), endpoint_of(url)
    covering = rows_covering(connection, url)
    closeness = [(scheme_of(row.url) == requested[0], endpoint_of(row.url) == requested[1]) for row in covering]
    closest = max(closeness, default=None)
    return [row for row, its in zip(covering, closeness, strict=True) if its == closest]


def scheme_of(url: str) -> str | None:
    site = site_of(url)
    return site.scheme if site else None


def route_key(listed_url: str) -> str | None:
    """The index by which a row is found. It leaves out the port and letter case, and a template's variable part."""
    endpoint = endpoint_of(listed_url)
    if endpoint is None:
        return None
    segments = _keyed_segments(endpoint)
    for count, segment in enumerate(segments):
        if _MAY_BE_PLACEHOLDER.search(segment):
            return key_of(endpoint.host, "prefix", segments[:count])
    return key_of(endpoint.host, "exact", segments)


def as_https(url: str) -> str:
    found = _SCHEME_AND_HOST.match(url)
    return f"https://{found[1] or found[2] or ''}{url[found.end() :]}" if found else url


def has_identity(listing: Listing) -> bool:
    return listing.url is not None or (listing.surface == "mcp" and bool(listing.tool_name))


def place_key(listing: Listing) -> str:
    return key_of(listing.url and as_https(listing.url), listing.tool_name)


def _keyed_segments(endpoint: Endpoint) -> list[str]:
    """Stored keys hold U+FFFD for a byte that is no UTF-8, and split a segment at %2F."""
    path = "/".join(endpoint.segments).encode(errors="surrogateescape").decode(errors="replace")
    return [segment for segment in path.casefold().split("/") if segment][:_MAX_KEYED_SEGMENTS]


def _fills(listed: str, given: str) -> bool:
    parameter = _PARAMETER.fullmatch(listed)
    if parameter is None or listed == given:
        return listed == given
    before, after = parameter["before"] or "", parameter["after"] or ""
    return len(given) > len(before) + len(after) and given.startswith(before) and given.endswith(after)
