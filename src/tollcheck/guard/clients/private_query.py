"""Keeps a request's query out of its payment.

Sellers echo the requested URL in their 402, the SDK copies that into the payment, and the seller hands the payment to a
facilitator. None of those fields is signed.
"""

from typing import Any

from tollcheck.listing.options import object_at, text_at


def without_query(payload: dict[str, Any], requested_url: str) -> dict[str, Any]:
    """Takes and gives the payment as it is on the wire. A v1 payment names no URL."""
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
