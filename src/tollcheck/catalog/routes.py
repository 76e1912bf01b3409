"""The index by which a requested URL finds the listings that may cover it.

A key leaves out the scheme, port, query and letter case, so a lookup finds too much rather than too little. The caller
then compares the URLs themselves.
"""

import re
from urllib.parse import unquote

from tollcheck.listing.identity import key_of
from tollcheck.listing.urls import port_and_path, site_of

_MAX_KEYED_SEGMENTS = 16
_MAY_BE_PLACEHOLDER = re.compile(r"^:|[{\[*]")


def route_key(listed_url: str) -> str | None:
    """A template is keyed by the segments before its first placeholder."""
    host, segments = _host_and_segments(listed_url)
    if host is None:
        return None
    for count, segment in enumerate(segments):
        if _MAY_BE_PLACEHOLDER.search(segment):
            return key_of(host, "prefix", segments[:count])
    return key_of(host, "exact", segments)


def route_keys_covering(requested_url: str) -> list[str]:
    """The keys of every listing, exact or template, that could be for this URL."""
    host, segments = _host_and_segments(requested_url)
    if host is None:
        return []
    prefixes = [key_of(host, "prefix", segments[:count]) for count in range(len(segments) + 1)]
    return [key_of(host, "exact", segments), *prefixes]


def _host_and_segments(url: str) -> tuple[str | None, list[str]]:
    site = site_of(url)
    if site is None:
        return None, []
    _, path = port_and_path(url)
    return site.host, [segment for segment in unquote(path).casefold().split("/") if segment][:_MAX_KEYED_SEGMENTS]
