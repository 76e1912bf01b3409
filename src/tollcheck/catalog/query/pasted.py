"""Recognises a wallet, URL or host that was pasted in place of words."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from tollcheck.catalog.query.index import Index
from tollcheck.catalog.records import Destination
from tollcheck.catalog.routes import route_key
from tollcheck.catalog.wallets import wallet_key
from tollcheck.db.tables import listings
from tollcheck.listing.urls import path_of, site_of
from tollcheck.net.hosts import registrable_domain

# Anyone can list the word "weather" as a recipient, and that must not capture a search for it.
_LEAST_WALLET_CHARS = 25
_WRAPPING = " \t\r\n<>\"'`"


class PastedMatch(NamedTuple):
    numbers: Collection[int]
    destination: Destination | None
    """The one page that shows them, if there is one."""


def domain_in(text: str) -> str:
    """The seller of a host or URL in any spelling, or "" where it is neither."""
    site = site_of(_as_url(text))
    return registrable_domain(site.host) if site else ""


def recognise(index: Index, connection: Connection, text: str) -> PastedMatch | None:
    """None unless the catalog holds it, so that "node.js" is still searched as words."""
    text = text.strip(_WRAPPING)
    wallet = index.wallets.get(wallet_key(text))
    if wallet and (len(text) >= _LEAST_WALLET_CHARS or (text[:1].isdigit() and "." in text)):
        return PastedMatch(wallet.listed, Destination("wallet", wallet.address))
    url = _as_url(text)
    site = site_of(url) if "." in text or "://" in text else None
    domain = registrable_domain(site.host) if site else ""
    seller = index.sellers.get(domain)
    if site is None or seller is None:
        return None
    if (path_of(url).strip("/") or "://" in text) and (at_url := _listed_at(connection, url, seller.listed)):
        return at_url
    on_host = [number for number in seller.listed if index.host_of_row[number] == site.host]
    return PastedMatch(on_host if on_host and site.host != domain else seller.listed, Destination("seller", domain))


def _listed_at(connection: Connection, url: str, listed: set[int]) -> PastedMatch | None:
    """Exactly that URL, or else the same host and path under any scheme, query or letter case."""
    same_route = select(*listings.c["number", "id", "url"]).where(listings.c.route_key == route_key(url))
    rows = [row for row in connection.execute(same_route) if row.number in listed]
    rows = [row for row in rows if row.url == url] or rows
    if not rows:
        return None
    return PastedMatch([row.number for row in rows], Destination("listing", rows[0].id) if len(rows) == 1 else None)


def _as_url(text: str) -> str:
    text = text.strip(_WRAPPING)
    return text if "://" in text else f"https://{text}"
