"""Recognises a wallet, URL or host that was pasted in place of words."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, select

from tollcheck.catalog.query.index import Index
from tollcheck.catalog.query.lookup import matching
from tollcheck.catalog.query.sellers import known_wallet
from tollcheck.catalog.records import Destination
from tollcheck.catalog.routes import route_key
from tollcheck.db.tables import listings
from tollcheck.listing.urls import path_of, site_of
from tollcheck.net.hosts import registrable_domain

# Anyone can list the word "weather" as a recipient, and that must not capture a search for it.
_LEAST_WALLET_CHARS = 25
_HEDERA_ACCOUNT = re.compile(r"0\.0\.[0-9]+")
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
    may_be_wallet = len(text) >= _LEAST_WALLET_CHARS or _HEDERA_ACCOUNT.fullmatch(text)
    if may_be_wallet and (wallet := known_wallet(index, connection, text)):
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
    """Exactly that URL; or the same host and path under any scheme, query or letter case; or a template for it."""

    def listed_where(condition: ColumnElement[bool]) -> list[Row[Any]]:
        found = connection.execute(select(*listings.c["number", "id", "url"]).where(condition))
        return [row for row in found if row.number in listed]

    rows = listed_where(listings.c.route_key == route_key(url))
    rows = [row for row in rows if row.url == url] or rows
    rows = rows or listed_where(listings.c.id.in_([match.result.id for match in matching(connection, url)]))
    if not rows:
        return None
    return PastedMatch([row.number for row in rows], Destination("listing", rows[0].id) if len(rows) == 1 else None)


def _as_url(text: str) -> str:
    text = text.strip(_WRAPPING)
    return text if "://" in text else f"https://{text}"
