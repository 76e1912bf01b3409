"""Reads a URL the way that browsers and Node clients do, since those are who will call it."""

import re
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple

import ada_url

_PLAIN_ORIGIN = re.compile(r"https?://[A-Za-z0-9.:-]{1,260}(?=[/?#]|\Z)")
_TOOL_URL = re.compile(r"mcp://tool/([^?#]+)|(?:mcp|x402)://([^/?#]+)/?(?=[?#]|\Z)", re.IGNORECASE)
_PATH = re.compile(r"[^/?#]*//[^/?#]*([^?#]*)")
# Converting an international name is quadratic in its length, and no DNS name is nearly this long.
_MAX_AUTHORITY_CHARS = 4096
_AUTHORITY = re.compile(r"[^:/\\]*:?[/\\\t\r\n]*[^/\\?#]*")


class Origin(NamedTuple):
    scheme: str
    host: str
    """Lower-case ASCII, without port or trailing dot."""


def site_of(url: str) -> Origin | None:
    """None for text that is not an absolute URL with a host."""
    if origin := _PLAIN_ORIGIN.match(url):
        return _plain_site(origin[0])
    return None if tool_named_by(url) else _parse_site(url)


def is_loopback(url: str) -> bool:
    """By its host as written. No name is looked up."""
    host = site.host if (site := site_of(url)) else ""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def tool_named_by(url: str) -> str | None:
    """MCP servers name a paid tool as `mcp://tool/NAME`, `mcp://NAME` or `x402://NAME`. None of them has a host."""
    found = _TOOL_URL.match(url)
    return found[1] or found[2] if found else None


def path_of(url: str) -> str:
    """The path as it was listed."""
    found = _PATH.match(url)
    return found[1] if found else ""


def port_and_path(url: str) -> tuple[str, str]:
    """As a client sends them: no default port, and no dot segments. For a URL that has a site."""
    parts = _parse(url)
    return parts.port, parts.pathname


def resolved(url: str, base: str | None = None) -> str:
    """The URL in its normal form. It may be relative to `base`. Raises ValueError."""
    return ada_url.join_url(base, url) if base else _parse(url).href


def _parse(url: str) -> ada_url.URL:
    return ada_url.URL(url.encode(errors="replace").decode())


def _parse_site(url: str) -> Origin | None:
    authority = _AUTHORITY.match(url)
    if authority and authority.end() > _MAX_AUTHORITY_CHARS:
        return None
    try:
        parts = _parse(url)
    except ValueError:
        return None
    host = parts.hostname.lower().removesuffix(".")
    return Origin(parts.protocol.removesuffix(":"), host) if host else None


_plain_site = lru_cache(maxsize=8192)(_parse_site)
