"""A row and its answer, as the columns of `listings`."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from tollcheck.catalog.facets import Facets, search_form
from tollcheck.catalog.live.eligibility import is_eligible
from tollcheck.catalog.records import SeverityFilter
from tollcheck.catalog.routes import route_key
from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.discoverability import is_discoverable
from tollcheck.catalog.rows.row import CatalogRow, RowSnapshot
from tollcheck.catalog.withholding import withheld_result
from tollcheck.db.search.terms import listing_terms
from tollcheck.listing.options import object_at, text_at
from tollcheck.listing.shapes import Listing
from tollcheck.net.hosts import registrable_domain
from tollcheck.result import Result

_MAX_HOST_CHARS = 253
# Facets are held in memory, so a listing may not make them big. No real network id or type is nearly this long.
_MAX_FACET_CHARS = 100
_MAX_FACET_VALUES = 200
_MAX_SEARCHED_TAGS = 10
_MAX_LIST_DESCRIPTION_CHARS = 2000


def indexed_host(listing: Listing) -> str | None:
    return listing.host if listing.host and len(listing.host) <= _MAX_HOST_CHARS else None


def listing_columns(row: CatalogRow, shown: RowSnapshot) -> dict[str, Any]:
    listing = shown.entry.listing
    result = withheld_result(shown.result, listing) if row.withheld else shown.result
    descriptions = [] if row.withheld else list(dict.fromkeys(listing.descriptions.values()))
    host = indexed_host(listing)
    return {
        "id": row.id,
        "surface": listing.surface,
        "source_id": shown.source_id,
        "first_seen_at": row.first_seen_at,
        "delisted_at": row.delisted_at,
        "replaced_by": row.replaced_by,
        "withheld": row.withheld,
        "testnet_only": result.testnet_only,
        "host": host,
        "seller": host and registrable_domain(host),
        "wallets": json.dumps(recipients_of(listing)),
        "route_key": route_key(listing.url) if listing.url else None,
        "live_eligible": is_eligible(listing),
        "has_live_finding": any(finding.seen_at for finding in result.findings),
        "rules_version": result.rules_version,
        "recipient_changed_at": row.recipient_changed_at,
        "new_recipients": json.dumps(row.new_recipients),
        "recipients": json.dumps(row.recipients),
        "facets": _facets(row, listing, result).to_json(),
        "search_text": search_form([result.name, listing.url or "", *descriptions]),
        "url": listing.url,
        "description": "" if row.withheld else listing.description[:_MAX_LIST_DESCRIPTION_CHARS],
        "result": json.dumps(result.to_dict(), separators=(",", ":")),
    }


def searched_terms(row: CatalogRow, shown: RowSnapshot) -> list[str]:
    """What the word search finds the row by."""
    listing = shown.entry.listing
    if row.withheld:
        return listing_terms("", listing.url or "", "")
    tags = _stated(listing).get("tags")
    tags = [tag for tag in tags[:_MAX_SEARCHED_TAGS] if isinstance(tag, str)] if isinstance(tags, list) else []
    others = dict.fromkeys(text for text in listing.descriptions.values() if text != listing.description)
    return listing_terms(listing.name, listing.url or "", listing.description, [*tags, *others])


def _facets(row: CatalogRow, listing: Listing, result: Result) -> Facets:
    counts = {SeverityFilter.CRITICAL: result.critical, SeverityFilter.HIGH: result.high}
    discoverable = not row.withheld and is_discoverable(listing, result)
    networks = _bounded(result.networks)
    price_usd = None if result.price_usd is None else Decimal(result.price_usd)
    return Facets(
        surface=result.surface,
        listed=row.delisted_at is None and row.replaced_by is None,
        testnet_only=result.testnet_only,
        discoverable_as=(text_at(_stated(listing), "type") or "http")[:_MAX_FACET_CHARS] if discoverable else None,
        decision=result.decision,
        score=result.trust_score,
        severities=[severity for severity, count in counts.items() if count] or [SeverityFilter.CLEAN],
        rules=sorted({finding.rule for finding in result.findings}),
        networks=networks,
        price_usd=price_usd,
        live_state=result.live_check.state if result.live_check else None,
        other_prices={network: usd for network, usd in _prices_on(networks, listing).items() if usd != price_usd},
        schemes=_bounded(option.scheme for option in listing.options) if discoverable else (),
        extensions=_bounded(object_at(_stated(listing), "extensions")) if discoverable else (),
    )


def _stated(listing: Listing) -> dict[str, Any]:
    return listing.offer.fields if listing.offer else {}


def _prices_on(networks: list[str], listing: Listing) -> dict[str, Decimal | None]:
    prices: dict[str, list[Decimal]] = {network: [] for network in networks}
    for option in listing.options:
        if option.price_usd is not None and option.network.id in prices:
            prices[option.network.id].append(option.price_usd)
    return {network: min(known, default=None) for network, known in prices.items()}


def _bounded(values: Iterable[str]) -> list[str]:
    return sorted({one for one in values if len(one) <= _MAX_FACET_CHARS})[:_MAX_FACET_VALUES]
