"""A whole PaymentPayload: held to the options that were judged, and rid of the request's query."""

from collections.abc import Sequence
from typing import Any

from tollcheck.guard.signed.evm import approves_more, verify_evm
from tollcheck.guard.signed.solana import verify_solana
from tollcheck.guard.signed.terms import Mismatch, Signature
from tollcheck.guard.signed.ton import verify_ton
from tollcheck.listing.options import object_at, text_at
from tollcheck.listing.shapes import Option

_FAMILIES = {"evm": verify_evm, "solana": verify_solana, "ton": verify_ton}
# Clients fill in the token's signing name and version where the seller left them out.
_CLIENTS_OWN_EXTRAS = ("name", "version")


def verify_payload(judged: Sequence[Option], payload: dict[str, Any]) -> Signature:
    """Raises Mismatch unless the payload keeps to one of these options."""
    mismatch = Mismatch("option")
    for option in judged:
        try:
            return _verify(option, payload)
        except Mismatch as error:
            mismatch = error
    raise mismatch


def _verify(option: Option, payload: dict[str, Any]) -> Signature:
    if accepted := object_at(payload, "accepted"):
        if _all_terms(accepted) != _all_terms(option.given):
            raise Mismatch("option")
    elif any(payload.get(key) != option.given.get(key) for key in ("scheme", "network")):
        raise Mismatch("option")
    verify = _FAMILIES.get(option.network.family)
    signature = verify(option, object_at(payload, "payload")) if verify else Signature()
    return signature._replace(approves_more=approves_more(option, payload))


def _all_terms(option: dict[str, Any]) -> list[object]:
    extra = {key: value for key, value in object_at(option, "extra").items() if key not in _CLIENTS_OWN_EXTRAS}
    amount = option.get("amount", option.get("maxAmountRequired"))
    return [amount, extra, *map(option.get, ("scheme", "network", "asset", "payTo", "maxTimeoutSeconds"))]


def without_query(payload: dict[str, Any], requested_url: str) -> dict[str, Any]:
    """Sellers echo the requested URL in their 402, the SDK copies that into the payment, and a facilitator gets it.

    None of those fields is signed. A v1 payment names no URL.
    """
    urls = (requested_url, text_at(object_at(payload, "resource"), "url") or "")
    queries = {f"?{query}" for url in urls if (query := url.partition("#")[0].partition("?")[2])}
    if not queries:
        return payload

    def stripped(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: stripped(child) for key, child in node.items()}
        if isinstance(node, list):
            return list(map(stripped, node))
        return node.partition("?")[0] if isinstance(node, str) and any(map(node.__contains__, queries)) else node

    changes: dict[str, Any] = {name: stripped(payload[name]) for name in ("resource", "accepted") if name in payload}
    if extensions := object_at(payload, "extensions"):
        # A seller turns down an extension that comes back changed, but not one that is left out.
        changes["extensions"] = {name: info for name, info in extensions.items() if stripped(info) == info}
    return payload | changes
