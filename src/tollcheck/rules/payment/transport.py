"""Rules on where a payment travels and what it pays for."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from tollcheck.listing.options import text_at
from tollcheck.listing.reader import claimed_url
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing
from tollcheck.listing.urls import site_of
from tollcheck.messages.escaping import quoted
from tollcheck.rules.rule import ListingRule

_MAX_HOST_CHARS = 253
_TEMPORARY = tomllib.loads(Path(__file__).with_name("temporary_hosts.toml").read_text("utf-8"))
_TEMPORARY_DOMAINS = tuple(f".{domain}" for domain in _TEMPORARY["domains"])
_PREVIEW_HOST = re.compile("|".join(_TEMPORARY["previews"]))


def _resources(listing: Listing) -> dict[str, str | None]:
    """Each URL that the listing is for or pays for, by its pointer."""
    urls = {listing.url_pointer: listing.url}
    if listing.offer and (not listing.url_pointer or listing.kind == "route"):
        # Where the URL is known from elsewhere, the item's own is a claim like any option's.
        claimed, pointer = claimed_url(listing.offer.fields)
        if claimed:
            urls[listing.offer.pointer + pointer] = claimed
    for option in listing.terms.options:
        if isinstance(resource := option.given.get("resource"), str):
            urls[f"{option.pointer}/resource"] = resource
        elif isinstance(resource, dict) and (nested := text_at(resource, "url")):
            urls[f"{option.pointer}/resource/url"] = nested
    return urls


def _plain_http(listing: Listing) -> Iterator[Flaw]:
    for pointer, url in _resources(listing).items():
        if url and not url.startswith(("https:", "//")) and (site := site_of(url)) and site.scheme == "http":
            yield Flaw(pointer, url)


def _host_mismatch(listing: Listing) -> Iterator[Flaw]:
    for pointer, url in _resources(listing).items() if listing.host else ():
        site = site_of(f"https:{url}" if url.startswith("//") else url) if url and url != listing.url else None
        if site and site.host != listing.host:
            detail = f"the payment is for {quoted(site.host)}, but the endpoint is on {quoted(listing.host)}"
            yield Flaw(pointer, detail)


def _temporary_host(listing: Listing) -> Iterator[Flaw]:
    host = listing.host or ""
    if host.endswith(_TEMPORARY_DOMAINS) or (len(host) <= _MAX_HOST_CHARS and _PREVIEW_HOST.fullmatch(host)):
        yield Flaw(listing.url_pointer, f"{quoted(host)} is the address of a tunnel or a preview")


TEMPORARY_HOST = ListingRule(
    id="temporary-host",
    name="Temporary host",
    phrase="a tunnel or preview host",
    severity=Severity.INFO,
    fires_on="The endpoint's host belongs to a tunnel service, a development workspace or a preview deployment.",
    risk="Such an address often stops answering within days, and some pass to another user.",
    remedy="List the endpoint under a domain that you mean to keep.",
    example={"/resource": "https://weather.ngrok-free.app/v1/forecast"},
    check=_temporary_host,
)

PLAIN_HTTP = ListingRule(
    id="plain-http",
    name="Plain HTTP",
    phrase="an unencrypted http:// address",
    severity=Severity.HIGH,
    fires_on="The endpoint's URL, or an option's resource, starts with http://.",
    risk="Anyone on the network path can rewrite the terms or take the signed payment.",
    remedy="Serve and list the endpoint over https://. Behind a TLS proxy, have the server trust the forwarded headers "
    "(X-Forwarded-Proto), so that it advertises the public URL.",
    example={"/resource": "http://weather.example/v1/forecast"},
    check=_plain_http,
    judges_scheme=True,
)

HOST_MISMATCH = ListingRule(
    id="host-mismatch",
    name="Host mismatch",
    phrase="a payment for a resource on another host",
    severity=Severity.HIGH,
    fires_on="An option's resource and the endpoint are on different hosts.",
    risk="The agent chooses one service by its name and pays for another.",
    remedy="Make the paid resource the listed URL. Behind a proxy, pass the public Host header on to the server.",
    example={"/accepts/0/resource": "https://elsewhere.example/v1/forecast"},
    check=_host_mismatch,
)
