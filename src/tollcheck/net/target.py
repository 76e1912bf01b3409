"""From a listed URL to what goes on the wire."""

import re
from typing import NamedTuple
from urllib.parse import quote

from tollcheck.listing.urls import site_of

ROBOTS_PATH = "/robots.txt"
MAX_URL_CHARS = 8000
_DEFAULT_PORTS = {"https": 443, "http": 80}
_MAX_PORT = 65535
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

# Stricter than a browser, which mends backslashes and missing slashes: what parsers read two ways is not sent.
_URL = re.compile(r"(?P<scheme>(?i:https?))://(?P<authority>[^/?#\\]+)(?P<path>[/?][^#]*)?(?:#.*)?", re.ASCII)
_PORT = re.compile(r":([0-9]+)\Z")
# A space or a line break would end the request line and let the listing write headers of its own.
_UNSENDABLE = re.compile("[\x00-\x20\x7f-\x9f\ud800-\udfff]")
_NOT_ASCII = re.compile("[^\x00-\x7f]+")
# An empty label would give a host a second spelling, and so a way round its pace and its opt-out.
_HOST = re.compile(r"(?=.{1,253}\Z)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*|\[[0-9a-f:]+\]")


class BadUrl(ValueError):
    """The message says why the URL cannot be sent, and quotes none of it."""


class Target(NamedTuple):
    scheme: str
    host: str
    """Lower-case ASCII without a trailing dot. An IPv6 address keeps its brackets."""
    port: int
    path: str
    """With the query, as listed. Only what is not ASCII is percent-encoded."""

    @property
    def authority(self) -> str:
        return self.host if self.port == _DEFAULT_PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.authority}{self.path}"


def target_of(url: str) -> Target:
    if len(url) > MAX_URL_CHARS:
        raise BadUrl(f"the URL is longer than {MAX_URL_CHARS:,} characters")
    if _UNSENDABLE.search(url):
        raise BadUrl("the URL holds a space or a control character")
    parts = _URL.fullmatch(url)
    if not parts:
        raise BadUrl("it is not a well-formed http or https URL")
    if "@" in parts["authority"]:
        raise BadUrl("the URL holds credentials")
    site = site_of(url)
    if not site or not _HOST.fullmatch(site.host):
        raise BadUrl("the URL has no valid host and port")
    stated_port = _PORT.search(parts["authority"])
    port = int(stated_port[1]) if stated_port else _DEFAULT_PORTS[site.scheme]
    if not 0 < port <= _MAX_PORT:
        raise BadUrl("the URL has no valid host and port")
    path = percent_encoded(parts["path"] or "")
    return Target(site.scheme, site.host, port, path if path.startswith("/") else f"/{path}")


def known_method(method: str) -> str:
    if method.upper() not in _METHODS:
        raise ValueError(f"the method must be one of {', '.join(_METHODS)}")
    return method.upper()


def percent_encoded(text: str) -> str:
    """Encodes what is not ASCII, and nothing else."""
    return _NOT_ASCII.sub(lambda found: quote(found[0], errors="surrogateescape"), text)
