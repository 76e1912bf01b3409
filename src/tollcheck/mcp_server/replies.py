"""What the tools say of a result. A model reads it, so it never quotes flagged text."""

import json
import re
from typing import Any

from tollcheck.catalog.records import Detail, ListRow
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.options import object_at
from tollcheck.listing.reader import call_schemas
from tollcheck.listing.shapes import Listing, Offer, Option
from tollcheck.listing.urls import site_of
from tollcheck.messages.escaping import visible
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.registry import TEXT_RULE_IDS

_MAX_SHOWN_CHARS = 500
_MAX_URL_CHARS = 2048
_MAX_INPUT_CHARS = 20_000
_MAX_OPTIONS = 20
_HOST_NAME = re.compile(r"[a-z0-9.:\[\]-]{1,253}")
# Where a seller's manifest or OpenAPI file describes a route's input.
_ROUTE_INPUT_KEYS = ("inputSchema", "parameters", "requestBody")


def summary(result: Result) -> dict[str, Any]:
    """Holds no listing text. A pointer spells out the listing's keys, and an unknown network is any string."""
    worst: dict[str, Finding] = {}
    for finding in result.findings:
        worst.setdefault(finding.rule, finding)
    return {
        "id": result.id,
        "decision": result.decision.value,
        "answer": result.answer,
        "decision_reason": result.decision_reason,
        "trust_score": result.trust_score,
        "findings": [{"rule": f.rule, "severity": f.severity.value, "name": f.name} for f in worst.values()],
        "price_usd": result.price_usd,
        "networks": [network for network in result.networks if find_network(network).kind != "unknown"],
        "testnet_only": result.testnet_only,
        "scope": result.scope,
    }


def search_row(row: ListRow) -> dict[str, Any]:
    reply = _described(row.result, row.description, row.withheld)
    # A suspect host is left out, and a seller's domain is part of it.
    return reply | {
        "delisted": row.delisted,
        "seller": reply["host"] and row.seller,
        "more_from_seller": row.more_from_seller,
    }


def listed_call(detail: Detail) -> dict[str, Any]:
    """A row of the catalog and, where its text may be shown, what it takes to call it."""
    listing = detail.listing
    reply = _described(detail.result, listing.description if listing else "", detail.withheld)
    reply["delisted"] = detail.delisted_at is not None
    if listing and reply["text_shown"]:
        given = _input_of(listing)
        reply |= {
            "tool_name": listing.tool_name and _short(listing.tool_name),
            "terms": list(map(_terms, listing.options[:_MAX_OPTIONS])),
            **(given if len(json.dumps(given)) <= _MAX_INPUT_CHARS else {"input_too_large": True}),
        }
    return reply


def _described(result: Result, description: str, withheld: bool) -> dict[str, Any]:
    # A text finding that leaves a listing Safe still marks words that a model should not read.
    in_text = [finding for finding in result.findings if finding.rule in TEXT_RULE_IDS]
    shown = result.decision is Decision.SAFE and not in_text and not withheld
    reply = summary(result) | {"host": _host(result, in_text), "text_shown": shown}
    if shown:
        reply |= {
            "endpoint_url": visible(result.endpoint_url or "", _MAX_URL_CHARS),
            "method": result.method and _short(result.method),
            "name": _short(result.name),
            "description": _short(description),
        }
    return reply


def _terms(option: Option) -> dict[str, Any]:
    texts = {"scheme": option.scheme, "network": option.network.id, "asset": option.asset, "pay_to": option.pay_to}
    return {key: text and _short(text) for key, text in texts.items()} | {
        "amount": None if option.amount is None else format(option.amount, "f"),
        "price_usd": None if option.price_usd is None else format_usd(option.price_usd),
    }


def _input_of(listing: Listing) -> dict[str, Any]:
    """The input's schema, and an example, from wherever this kind of listing keeps them."""
    offer = listing.offer or Offer("", listing.item)
    schema: object = {key: offer.fields[key] for key in _ROUTE_INPUT_KEYS if key in offer.fields}
    example = None
    for found in call_schemas(offer):
        if call := object_at(found.info, "input"):
            # v1 has no schema of its own: there, `input` describes each field.
            described = object_at(object_at(found.schema, "properties"), "input")
            schema = object_at(call, "inputSchema") or described or call
            example = call.get("example") if "inputSchema" in call else call if described else None
            break
    return {"input_schema": schema or None, "input_example": example}


def _host(result: Result, in_text: list[Finding]) -> str | None:
    """Left out where the URL itself may be the poisoned text."""
    site = site_of(result.endpoint_url or "")
    is_suspect = any(finding.pointer.endswith(("/resource", "/url", "/(url)")) for finding in in_text)
    return site.host if site and _HOST_NAME.fullmatch(site.host) and not is_suspect else None


def _short(text: str) -> str:
    return visible(text, _MAX_SHOWN_CHARS)
