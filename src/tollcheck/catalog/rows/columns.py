"""A row and its public answer, as the columns of `listings`, its facets and its searched words."""

import json
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.eligibility import is_discoverable, why_not_eligible
from tollcheck.catalog.rows.endpoints import route_key
from tollcheck.catalog.rows.row import CatalogRow, RowSnapshot
from tollcheck.chains.tokens import format_usd
from tollcheck.db.facets.record import Facets, feature_names, named_wallets
from tollcheck.db.search.terms import listing_terms
from tollcheck.db.search.words import unicode_host
from tollcheck.listing.options import object_at, text_at
from tollcheck.listing.shapes import Listing, Option
from tollcheck.net.hosts import registrable_domain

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
    listing, result = shown.entry.listing, shown.result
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
        "live_eligible": why_not_eligible(listing) is None,
        "has_live_finding": any(finding.seen_at for finding in result.findings),
        "rules_version": result.rules_version,
        "recipient_changed_at": row.watch.changed_at,
        "new_recipients": json.dumps(row.watch.new),
        "recipients": json.dumps(row.recipients),
        "settled_recipients": json.dumps(row.watch.settled),
        "traits": shown.entry.traits and shown.entry.traits.to_json(),
        "marks": json.dumps(row.marks),
        "url": listing.url,
        "description": "" if row.withheld else listing.description[:_MAX_LIST_DESCRIPTION_CHARS],
        "result": json.dumps(result.to_dict(), separators=(",", ":")),
    }


def terms_of(listing: Listing) -> str:
    others = [text for text in dict.fromkeys(listing.descriptions.values()) if text != listing.description]
    tags = _stated(listing).get("tags")
    tags = [tag for tag in tags[:_MAX_SEARCHED_TAGS] if isinstance(tag, str)] if isinstance(tags, list) else []
    return listing_terms(listing.name, listing.url or "", listing.description, [*_spellings(listing), *tags, *others])


def facets_of(row: CatalogRow, shown: RowSnapshot) -> Facets:
    listing, result = shown.entry.listing, shown.result
    discoverable = not row.withheld and is_discoverable(listing, result)
    rules = {finding.rule for finding in result.findings}
    schemes = _bounded(option.scheme for option in listing.options)
    extensions = _bounded(object_at(_stated(listing), "extensions"))
    # Those that `price_usd` is the lowest of.
    counted = (one for one in listing.options if one.network.kind == ("test" if result.testnet_only else "main"))
    url, spellings = listing.url or "", _spellings(listing)
    if row.withheld:
        texts, terms = [result.name, url, *spellings], listing_terms("", url, "", spellings)
    else:
        texts = [listing.name, url, *spellings, *dict.fromkeys(listing.descriptions.values())]
        terms = shown.entry.terms or terms_of(listing)
    return Facets(
        listing_id=row.id,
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
        price_usd=result.price_usd,
        highest_usd=_price(max, counted),
        live_state=str(result.live_check.state) if result.live_check else None,
        discoverable_as=(text_at(_stated(listing), "type") or "http")[:_MAX_FACET_CHARS] if discoverable else None,
        imitates=next((mark.imitates for mark in row.marks if mark.imitates and mark.rule in rules), None),
        networks={
            network: _price(min, (one for one in listing.options if one.network.id == network))
            for network in _bounded(result.networks)
        },
        rules=sorted(rules),
        features=feature_names(schemes, extensions) if discoverable else [],
        wallets=named_wallets(recipients_of(listing)),
        texts=texts,
        terms=terms,
    )


def _spellings(listing: Listing) -> list[str]:
    """An international host is found both as people write it and as DNS does."""
    host = indexed_host(listing) or ""
    return [host, unicode_host(host)] if "xn--" in host else []


def _stated(listing: Listing) -> dict[str, Any]:
    return listing.offer.fields if listing.offer else {}


def _price(choose: Callable[[list[Decimal]], Decimal], options: Iterable[Option]) -> str | None:
    prices = [option.price_usd for option in options if option.price_usd is not None]
    return format_usd(choose(prices)) if prices else None


def _bounded(values: Iterable[str]) -> list[str]:
    return sorted({one for one in values if len(one) <= _MAX_FACET_CHARS})[:_MAX_FACET_VALUES]
