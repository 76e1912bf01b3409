"""An MCP server over the catalog and the check. A model reads its replies, so they never quote flagged text."""

import re
from itertools import islice
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BeforeValidator, Field, WithJsonSchema

from tollcheck import __version__
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.query.lookup import LazyStore
from tollcheck.catalog.records import ListRow, Query, Sort
from tollcheck.chains.networks import find_network
from tollcheck.db.store import StoreError
from tollcheck.dollars import parse_usd
from tollcheck.errors import UserError
from tollcheck.escaping import visible
from tollcheck.guard.comparison import findings_with_catalog
from tollcheck.listing.parsing import to_json
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import site_of
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.registry import TEXT_RULE_IDS
from tollcheck.scoring.score import score
from tollcheck.scoring.verdict import judge
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.document import Document

_MAX_ROWS = 50
_MAX_SHOWN_CHARS = 500
_MAX_URL_CHARS = 2048
_HOST_NAME = re.compile(r"[a-z0-9.:\[\]-]{1,253}")
_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)

# Declared as text, or the SDK would parse JSON text before we see it, and so hide a key that is given twice.
_ItemText = Annotated[
    str,
    BeforeValidator(lambda value: value if isinstance(value, str) else to_json(value)),
    WithJsonSchema({"anyOf": [{"type": "object"}, {"type": "string"}]}),
    Field(description="A JSON object or its text, a PAYMENT-REQUIRED value, or a raw HTTP reply."),
]


def create_server(database_url: str) -> MCPServer:
    server = MCPServer("tollcheck", version=__version__, log_level="WARNING")
    tools = _Tools(LazyStore(database_url))
    server.tool(annotations=_READ_ONLY)(tools.search_catalog)
    server.tool(annotations=_READ_ONLY)(tools.check_listing)
    return server


class _Tools:
    def __init__(self, store: LazyStore) -> None:
        self._store = store
        self._catalog: Catalog | None = None

    def search_catalog(
        self,
        query: Annotated[str, Field(description="A literal part of the name, URL or description.")] = "",
        decision: Annotated[Decision | None, Field(description="Only endpoints with this answer.")] = None,
        network: Annotated[str | None, Field(description='Such as "base" or "eip155:8453".')] = None,
        max_price_usd: Annotated[str | None, Field(description='Such as "0.05".')] = None,
        limit: Annotated[int, Field(ge=1, le=_MAX_ROWS)] = 10,
        offset: Annotated[int, Field(ge=0)] = 0,
    ) -> dict[str, Any]:
        """Search the scored catalog of x402 endpoints, best score first.

        A flagged endpoint comes with its host and the names of its findings, but without its own text.
        """
        try:
            price = None if max_price_usd is None else parse_usd(max_price_usd, "max_price_usd")
            filters: dict[str, Any] = {"q": query, "decision": decision, "network": network, "max_price_usd": price}
            wanted = Query(surface="x402", sort=Sort.SCORE_DESC, limit=limit, offset=offset, **filters)
            self._catalog = catalog = self._catalog or Catalog(self._store.open())
            with catalog.store.explaining_failures():
                page, synced_at = catalog.search(wanted), catalog.last_complete_sync()
        except UserError as error:
            raise ToolError(str(error)) from None
        return {"rows": list(map(_row, page.rows)), "total": page.total, "offset": offset, "synced_at": synced_at}

    def check_listing(
        self,
        listing: _ItemText,
        url: Annotated[str | None, Field(description="For a 402: the URL that was really requested.")] = None,
    ) -> dict[str, Any]:
        """Score one x402 listing, 402 reply or MCP tool definition for poisoned text and bad payment terms.

        With a URL, a 402 is also compared with the catalog's listing for that URL. Nothing is sent to the endpoint.
        """
        raw = _only_item(listing)
        if url is None:
            return _summary(score(read_listing(raw)))
        if site_of(url) is None:
            raise ToolError("url must be a whole URL, such as https://api.example.com/forecast")
        try:
            matches = self._store.matching(url)
            catalog = "compared with the listing" if matches else "not listed"
        except StoreError as error:
            matches, catalog = [], f"not compared: {error}"
        live = read_listing(raw, url=url)
        return _summary(judge(live, findings_with_catalog(live, matches))) | {"catalog": catalog}


def _only_item(text: str) -> RawItem:
    try:
        items = list(islice(Document(iter([text])).items(), 2))
    except SourceError:
        # The reader's own message quotes the text.
        raise ToolError(
            "listing is not whole JSON, a PAYMENT-REQUIRED value or an HTTP reply with x402 terms"
        ) from None
    if len(items) != 1:
        raise ToolError("listing must hold exactly one item")
    return items[0]


def _summary(result: Result) -> dict[str, Any]:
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


def _row(row: ListRow) -> dict[str, Any]:
    result = row.result
    # A text finding that leaves a listing Safe still marks words that a model should not read.
    in_text = [finding for finding in result.findings if finding.rule in TEXT_RULE_IDS]
    shown = result.decision is Decision.SAFE and not in_text and not row.withheld
    reply = _summary(result) | {"host": _host(result, in_text), "text_shown": shown}
    if shown:
        reply |= {
            "endpoint_url": visible(result.endpoint_url or "", _MAX_URL_CHARS),
            "method": result.method and _short(result.method),
        }
        reply |= {"name": _short(result.name), "description": _short(row.description)}
    return reply


def _host(result: Result, in_text: list[Finding]) -> str | None:
    """Left out where the URL itself may be the poisoned text."""
    site = site_of(result.endpoint_url or "")
    is_suspect = any(finding.pointer.endswith(("/resource", "/url")) for finding in in_text)
    return site.host if site and _HOST_NAME.fullmatch(site.host) and not is_suspect else None


def _short(text: str) -> str:
    return visible(text, _MAX_SHOWN_CHARS)
