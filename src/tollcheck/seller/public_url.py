"""Moves what a development server says of itself to the origin at which it will stand."""

import re
from ipaddress import ip_address

from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import Origin, port_and_path, site_of
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.net.public_addresses import why_not_public
from tollcheck.net.target import BadUrl, target_of

_ORIGIN = r"https?:\\?/\\?/[^/\\?#\"]+"
_STATED_ORIGIN = re.compile(rf'("(?:resource|url)"\s*:\s*")({_ORIGIN})', re.IGNORECASE)
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".test")


def origin_of(url: str, flag: str) -> str:
    try:
        return target_of(url)._replace(path="").url
    except BadUrl as error:
        raise UserError(f"{flag} is {quoted(url)}: {error}; write it as https://api.example.com") from None


def at_origin(url: str, origin: str) -> str:
    return origin + re.sub(rf"^{_ORIGIN}", "", url, flags=re.IGNORECASE)


def as_deployed(item: RawItem, public_origin: str, asked_url: str | None) -> RawItem:
    """Only the origin that was asked moves, or in a file any local one. Any other that it names is still a finding."""

    def is_stand_in(url: str) -> bool:
        url = url.replace("\\", "")
        if asked_url:
            return _origin(url) == _origin(asked_url)
        site = site_of(url)
        return site is not None and _is_local(site.host)

    def moved(found: re.Match[str]) -> str:
        return found[1] + (public_origin if is_stand_in(found[2]) else found[2])

    url = item.url
    if url and (url.startswith("/") or is_stand_in(url)):
        url = at_origin(url, public_origin)
    return item._replace(text=_STATED_ORIGIN.sub(moved, item.text), url=url)


def _origin(url: str) -> tuple[Origin, str] | None:
    site = site_of(url)
    return (site, port_and_path(url)[0]) if site else None


def _is_local(host: str) -> bool:
    try:
        return why_not_public(ip_address(host.strip("[]"))) is not None
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_SUFFIXES)
