"""A row and its answer, as the columns of `listings`."""

import json
from decimal import Decimal
from typing import Any

from tollcheck.catalog.facets import Facets, search_form
from tollcheck.catalog.live.eligibility import is_eligible
from tollcheck.catalog.records import SeverityFilter
from tollcheck.catalog.routes import route_key
from tollcheck.catalog.rows.row import CatalogRow, RowSnapshot
from tollcheck.catalog.withholding import withheld_result
from tollcheck.listing.options import text_at
from tollcheck.listing.shapes import Listing
from tollcheck.result import Decision, Result
from tollcheck.rules.registry import TEXT_RULE_IDS
from tollcheck.severity import Severity

_MAX_HOST_CHARS = 253
# Facets are held in memory, so a listing may not make them big. No real network id or type is nearly this long.
_MAX_FACET_CHARS = 100
_MAX_FACET_NETWORKS = 200
_MAX_LIST_DESCRIPTION_CHARS = 2000


def indexed_host(listing: Listing) -> str | None:
    return listing.host if listing.host and len(listing.host) <= _MAX_HOST_CHARS else None


def listing_columns(row: CatalogRow, shown: RowSnapshot) -> dict[str, Any]:
    listing = shown.entry.listing
    result = withheld_result(shown.result, listing) if row.withheld else shown.result
    descriptions = [] if row.withheld else list(dict.fromkeys(listing.descriptions.values()))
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


def _facets(row: CatalogRow, listing: Listing, result: Result) -> Facets:
    counts = {SeverityFilter.CRITICAL: result.critical, SeverityFilter.HIGH: result.high}
    discoverable = not row.withheld and _is_discoverable(listing, result)
    return Facets(
        surface=result.surface,
        listed=row.delisted_at is None and row.replaced_by is None,
        testnet_only=result.testnet_only,
        discoverable_as=(text_at(listing.item, "type") or "http")[:_MAX_FACET_CHARS] if discoverable else None,
        decision=result.decision,
        score=result.trust_score,
        severities=[severity for severity, count in counts.items() if count] or [SeverityFilter.CLEAN],
        rules=sorted({finding.rule for finding in result.findings}),
        networks=sorted(one for one in result.networks if len(one) <= _MAX_FACET_CHARS)[:_MAX_FACET_NETWORKS],
        price_usd=None if result.price_usd is None else Decimal(result.price_usd),
        live_state=result.live_check.state if result.live_check else None,
    )


def _is_discoverable(listing: Listing, result: Result) -> bool:
    return (
        result.decision is Decision.SAFE
        and any(option.network.kind == "main" for option in listing.options)
        and not any(
            finding.rule in TEXT_RULE_IDS and finding.severity.deduction >= Severity.MEDIUM.deduction
            for finding in result.findings
        )
    )
