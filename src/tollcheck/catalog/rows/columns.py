"""A row and its answer, as the columns of `listings`, its facets and its searched words."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from tollcheck.catalog.live.eligibility import is_eligible
from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.discoverability import is_discoverable
from tollcheck.catalog.rows.endpoints import route_key
from tollcheck.catalog.rows.row import CatalogRow, RowSnapshot
from tollcheck.catalog.rows.withholding import withheld_result
from tollcheck.db.facets.record import Facets, highest_price, search_form
from tollcheck.db.facets.wallets import named_wallets
from tollcheck.db.search.terms import listing_terms
from tollcheck.db.search.words import unicode_host
from tollcheck.listing.options import object_at, text_at
from tollcheck.listing.shapes import Listing
from tollcheck.net.hosts import registrable_domain
from tollcheck.result import Result

_MAX_HOST_CHARS = 253
# Each value is a row and a key, so a listing may not have any number or length of them.
# No real network id or type is nearly this long.
_MAX_FACET_CHARS = 100
_MAX_FACET_VALUES = 200
_MAX_SEARCHED_TAGS = 10
_MAX_LIST_DESCRIPTION_CHARS = 2000


def indexed_host(listing: Listing) -> str | None:
    return listing.host if listing.host and len(listing.host) <= _MAX_HOST_CHARS else None


def seller_of(listing: Listing) -> str | None:
    host = indexed_host(listing)
    return host and registrable_domain(host)


def listing_columns(row: CatalogRow, shown: RowSnapshot) -> dict[str, Any]:
    listing = shown.entry.listing
    result = _public_result(row, shown)
    return {
        "id": row.id,
        "surface": listing.surface,
        "source_id": shown.source_id,
        "first_seen_at": row.first_seen_at,
        "delisted_at": row.delisted_at,
        "replaced_by": row.replaced_by,
        "withheld": row.withheld,
        "testnet_only": result.testnet_only,
        "host": indexed_host(listing),
        "seller": seller_of(listing),
        "route_key": route_key(listing.url) if listing.url else None,
        "live_eligible": is_eligible(listing),
        "has_live_finding": any(finding.seen_at for finding in result.findings),
        "rules_version": result.rules_version,
        "recipient_changed_at": row.recipient_changed_at,
        "new_recipients": json.dumps(row.new_recipients),
        "recipients": json.dumps(row.recipients),
        "settled_recipients": json.dumps(row.settled_recipients),
        "traits": shown.entry.traits and shown.entry.traits.to_json(),
        "marks": json.dumps(row.marks),
        "url": listing.url,
        "description": "" if row.withheld else listing.description[:_MAX_LIST_DESCRIPTION_CHARS],
        "result": json.dumps(result.to_dict(), separators=(",", ":")),
    }


def searched_terms(row: CatalogRow, shown: RowSnapshot) -> list[str]:
    """What the word search finds the row by."""
    listing = shown.entry.listing
    if row.withheld:
        return listing_terms("", listing.url or "", "", _other_spellings(listing))
    tags = _stated(listing).get("tags")
    tags = [tag for tag in tags[:_MAX_SEARCHED_TAGS] if isinstance(tag, str)] if isinstance(tags, list) else []
    others = dict.fromkeys(text for text in listing.descriptions.values() if text != listing.description)
    return listing_terms(
        listing.name, listing.url or "", listing.description, [*_other_spellings(listing), *tags, *others]
    )


def facets_of(row: CatalogRow, shown: RowSnapshot) -> Facets:
    listing, result = shown.entry.listing, _public_result(row, shown)
    discoverable = not row.withheld and is_discoverable(listing, result)
    descriptions = [] if row.withheld else list(dict.fromkeys(listing.descriptions.values()))
    rules = {finding.rule for finding in result.findings}
    schemes = {("scheme", name) for name in _bounded(option.scheme for option in listing.options)}
    extensions = {("extension", name) for name in _bounded(object_at(_stated(listing), "extensions"))}
    return Facets(
        surface=result.surface,
        listed=row.delisted_at is None,
        testnet_only=result.testnet_only,
        source_id=shown.source_id,
        seller=seller_of(listing),
        host=indexed_host(listing),
        first_seen_at=row.first_seen_at,
        decision=str(result.decision),
        score=result.trust_score,
        has_critical=bool(result.critical),
        has_high=bool(result.high),
        price_usd=None if result.price_usd is None else Decimal(result.price_usd),
        highest_usd=highest_price(listing),
        live_state=str(result.live_check.state) if result.live_check else None,
        discoverable_as=(text_at(_stated(listing), "type") or "http")[:_MAX_FACET_CHARS] if discoverable else None,
        imitates=next((mark.imitates for mark in row.marks if mark.imitates and mark.rule in rules), None),
        search_text=search_form([result.name, listing.url or "", *_other_spellings(listing), *descriptions]),
        networks=_prices_on(_bounded(result.networks), listing),
        rules=rules,
        features=schemes | extensions if discoverable else set(),
        wallets=named_wallets(recipients_of(listing)),
    )


def _public_result(row: CatalogRow, shown: RowSnapshot) -> Result:
    return withheld_result(shown.result, shown.entry.listing) if row.withheld else shown.result


def _other_spellings(listing: Listing) -> list[str]:
    """An international host is found both as people write it and as DNS does."""
    host = indexed_host(listing) or ""
    return [host, unicode_host(host)] if "xn--" in host else []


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
