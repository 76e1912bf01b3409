"""Recognises a wallet, URL or host that was pasted in place of words."""

import re
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, false, select

from tollcheck.catalog.query.details import stored_result
from tollcheck.catalog.query.sellers import known_address
from tollcheck.catalog.records import Destination
from tollcheck.catalog.rows.endpoints import endpoint_of, rows_at
from tollcheck.db.facets.record import short_key, wallet_key
from tollcheck.db.facets.tables import facets, listing_wallets, sellers
from tollcheck.db.tables import listings
from tollcheck.listing.urls import site_of
from tollcheck.net.hosts import registrable_domain

# Anyone can list the word "weather" as a recipient, and that must not capture a search for it.
_LEAST_WALLET_CHARS = 25
_HEDERA_ACCOUNT = re.compile(r"0\.0\.[0-9]+")
_QUOTES = " \t\r\n<>\"'`\u2018\u2019\u201c\u201d\u00ab\u00bb"
_METHOD = re.compile(r"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\s+(?=\S+$)", re.IGNORECASE)


class PastedMatch(NamedTuple):
    rows: ColumnElement[bool]
    """A condition on the facets."""
    destination: Destination | None
    """The one page that shows them, if there is one."""
    is_endpoint: bool = False


def domain_in(text: str) -> str:
    """The seller of a host or URL in any spelling, or "" where it is neither."""
    site = site_of(_as_url(_unwrapped(text)[1]))
    return registrable_domain(site.host) if site else ""


def recognise(connection: Connection, text: str) -> PastedMatch | None:
    """None unless it has a scheme or the catalog holds it, so that "node.js" is still searched as words."""
    _, bare = _unwrapped(text)
    may_be_wallet = len(bare) >= _LEAST_WALLET_CHARS or _HEDERA_ACCOUNT.fullmatch(bare)
    if may_be_wallet and (address := known_address(connection, bare)):
        naming_it = select(listing_wallets.c.number).where(listing_wallets.c.wallet == wallet_key(address))
        return PastedMatch(facets.c.number.in_(naming_it), Destination("wallet", address))
    if "." not in bare and "://" not in bare:
        return None
    endpoint = endpoint_of(_as_url(bare))
    is_more_than_host = endpoint is not None and bool(endpoint.segments or endpoint.port)
    if (is_more_than_host or "://" in bare) and (rows := rows_named(connection, text)):
        destination = Destination("listing", rows[0].id) if len(rows) == 1 else None
        return PastedMatch(facets.c.number.in_([row.number for row in rows]), destination, is_endpoint=True)
    if endpoint is None:
        return None
    domain = registrable_domain(endpoint.host)
    if not connection.scalar(select(sellers.c.domain).filter_by(domain=domain)):
        # Its words would find another seller's /v1/forecast, whose answer says nothing of this one.
        return PastedMatch(false(), None) if "://" in bare or (is_more_than_host and "." in endpoint.host) else None
    if is_more_than_host:
        return PastedMatch(false(), Destination("seller", domain, unlisted=True))
    of_seller = facets.c.seller_key == short_key(domain)
    on_host = of_seller & (facets.c.host == endpoint.host) & facets.c.listed
    is_own_host = endpoint.host != domain and connection.scalar(
        select(facets.c.number).where(on_host).exists().select()
    )
    return PastedMatch(on_host if is_own_host else of_seller, Destination("seller", domain))


def rows_named(connection: Connection, text: str) -> list[Row[Any]]:
    """The rows at a pasted URL. With a method, as a row prints its call, or with a tool, it may name one of them."""
    method, bare = _unwrapped(text)
    # A listed URL may itself end in what looks like punctuation.
    url = text.split()[-1].strip(_QUOTES) if bare else ""
    rows = _rows_at(connection, url) if url != bare else []
    if not any(row.url == url for row in rows):
        url = _as_url(bare)
        rows = _rows_at(connection, url) or ([] if endpoint_of(text) else _rows_at(connection, text))
    if method and len(rows) > 1:
        results = select(listings.c.result).where(listings.c.number.in_([row.number for row in rows]))
        fitting = {one.id for one in map(stored_result, connection.scalars(results)) if one.method == method}
        rows = [row for row in rows if row.id in fitting] or rows
    return ([row for row in rows if row.url == url] if method or "#" in url else []) or rows


def _rows_at(connection: Connection, url: str) -> list[Row[Any]]:
    """A URL with no host, such as mcp://tool/NAME, is found only as it is listed."""
    if endpoint_of(url):
        return rows_at(connection, url)
    without_host = select(*listings.c["number", "id", "url"]).where(listings.c.route_key.is_(None))
    return list(connection.execute(without_host.where(listings.c.url == url, listings.c.replaced_by.is_(None))))


def _unwrapped(text: str) -> tuple[str | None, str]:
    """Its method, and the rest without quotes, brackets or the punctuation of a sentence."""
    text = text.lstrip(_QUOTES + "([")
    method = _METHOD.match(text.rstrip())
    rest = text[method.end() if method else 0 :]
    return method[1].upper() if method else None, rest.lstrip(_QUOTES).rstrip(_QUOTES + ".,;:!?)]")


def _as_url(text: str) -> str:
    return text if "://" in text else f"https://{text}"
