"""The tools that search the catalog and check a listing."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BeforeValidator, Field, WithJsonSchema

from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.query.lookup import LazyStore
from tollcheck.catalog.records import ROWS_PER_SELLER, Query, Sort
from tollcheck.chains.dollars import parse_usd
from tollcheck.db.store import StoreError
from tollcheck.guard.context import GuardContext
from tollcheck.guard.payment import Purchase, QuotedPayment
from tollcheck.guard.policy import IN_MEMORY, Policy
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.listing.parsing import to_json
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, RawItem
from tollcheck.listing.urls import site_of
from tollcheck.mcp_server.replies import listed_call, search_row, summary
from tollcheck.messages.errors import UserError
from tollcheck.result import Decision
from tollcheck.scoring.comparison import findings_with_catalog
from tollcheck.scoring.score import score
from tollcheck.scoring.verdict import judge
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.document import Document

if TYPE_CHECKING:
    from tollcheck.wallet.wallet import Wallet

_MAX_ROWS = 50
_MAX_LISTINGS_OF_A_URL = 20
_TRY_WORDS = "query matches only that very text. To match words in any order, give them as words."

# Declared as text, or the SDK would parse JSON text before we see it, and so hide a key that is given twice.
JsonText = Annotated[
    str,
    BeforeValidator(lambda value: value if isinstance(value, str) else "" if value is None else to_json(value)),
    WithJsonSchema({"anyOf": [{"type": "object"}, {"type": "array", "items": {}}, {"type": "string"}]}),
]
_ItemText = Annotated[
    JsonText, Field(description="A JSON object or its text, a PAYMENT-REQUIRED value, or a raw HTTP reply.")
]


class CatalogTools:
    def __init__(self, store: LazyStore, policy: Policy, wallet: "Wallet | None", *, allow_loopback: bool) -> None:
        self._store = store
        self._catalog: Catalog | None = None
        self._policy = policy
        self._wallet = wallet
        self._allows_loopback = allow_loopback

    def search_catalog(
        self,
        query: Annotated[str, Field(description="A literal part of the name, URL or description.")] = "",
        decision: Annotated[Decision | None, Field(description="Only endpoints with this answer.")] = None,
        network: Annotated[str | None, Field(description='Such as "base" or "eip155:8453".')] = None,
        max_price_usd: Annotated[str | None, Field(description='Such as "0.05".')] = None,
        limit: Annotated[int, Field(ge=1, le=_MAX_ROWS)] = 10,
        offset: Annotated[int, Field(ge=0)] = 0,
        words: Annotated[str, Field(description="What you need, in a few words; or a URL, host or wallet.")] = "",
        seller: Annotated[str | None, Field(description="Only this seller's endpoints, all of them.")] = None,
    ) -> dict[str, Any]:
        """Search the scored catalog of x402 endpoints: with words, best match first; otherwise best score first.

        A search by words shows a few rows of each seller, and more_from_seller counts the rest.
        A flagged endpoint comes with its host and the names of its findings, but without its own text.
        """
        with self._reading() as catalog:
            wanted = Query(
                surface="x402",
                q=query,
                search=words,
                seller=seller,
                per_seller=None if seller else ROWS_PER_SELLER,
                decision=decision,
                network=network,
                max_price_usd=None if max_price_usd is None else parse_usd(max_price_usd, "max_price_usd"),
                sort=Sort.DEFAULT if words.strip() else Sort.SCORE_DESC,
                limit=limit,
                offset=offset,
            )
            page, synced_at = catalog.search(wanted), catalog.last_complete_sync()
        reply = {
            "rows": list(map(search_row, page.rows)),
            "total": page.total,
            "offset": offset,
            "synced_at": synced_at,
        }
        if page.words:
            return reply | {"hint": f"No row holds all {page.words.asked} words. These hold {page.words.held}."}
        return reply | {"hint": _TRY_WORDS} if query and not page.total else reply

    def check_listing(
        self,
        listing: _ItemText = "",
        url: Annotated[
            str | None, Field(description="The URL to look up. For a 402: the one really requested.")
        ] = None,
    ) -> dict[str, Any]:
        """Score one x402 listing, 402 reply or MCP tool definition for poisoned text and bad payment terms.

        With a URL, a 402 is also compared with the catalog's listing for that URL. With a URL alone, it gives the
        catalog's answer and, for a Safe listing, its input schema and payment terms. Nothing is sent to the endpoint.
        Given payment terms, would_pay and code tell whether the owner's limits allow them: Safe says nothing of that.
        """
        if url is not None and site_of(url) is None:
            raise ToolError("url must be a whole URL, such as https://api.example.com/forecast")
        if url and not listing:
            return self._look_up(url)
        live = read_listing(item := _only_item(listing), url=url)
        return (self._compared(live, url) if url else summary(score(live))) | self._would_pay(item, live)

    def _compared(self, live: Listing, url: str) -> dict[str, Any]:
        try:
            matches = self._store.matching(url)
            catalog = "compared with the listing" if matches else "not listed"
        except StoreError as error:
            matches, catalog = [], f"not compared: {error}"
        if not live.options:
            catalog = "not compared: no payment terms were read"
        return summary(judge(live, findings_with_catalog(live, matches))) | {"catalog": catalog}

    def _would_pay(self, item: RawItem, live: Listing) -> dict[str, Any]:
        """The guard's decision on the option that `pay` would choose."""
        if not live.options:
            return {}
        usable = [option for option in live.options if option.scheme == "exact"]
        if self._wallet:
            usable = [option for option in usable if option.network.family in self._wallet.chains]
        options = [option.given for option in (usable if usable or self._wallet else live.options)]
        with as_tool_errors():
            quoted = QuotedPayment(self._guard(), item, Purchase(live.url or ""), shows_payload=bool(self._wallet))
        try:
            decision = quoted.decide(options[quoted.cheapest_allowed(options)] if options else {})
        except PaymentRefused as refusal:
            decision = refusal.decision
        return {"would_pay": decision.pay, "code": decision.code.value, "reason": decision.reason}

    def _guard(self) -> GuardContext:
        if self._wallet:
            return self._wallet.context
        policy = self._policy
        # A server that does not pay makes no ledger.
        if isinstance(policy.ledger, Path) and not policy.ledger.exists():
            policy = policy.model_copy(update={"ledger": IN_MEMORY, "daily_usd": policy.daily_limit_usd})
        return GuardContext.open(policy, allows_loopback=self._allows_loopback)

    def _look_up(self, url: str) -> dict[str, Any]:
        """Where several listings share the URL, the worst one answers for it."""
        with self._reading() as catalog:
            results = [match[1] for match in self._store.matching(url)]
            results.sort(key=lambda result: (-result.decision.rank, result.trust_score))
            details = [catalog.get(result.id, history_limit=1) for result in results[:_MAX_LISTINGS_OF_A_URL]]
        listings = [listed_call(detail) for detail in details if detail]
        if not results:
            reason = "The catalog does not list this URL, so nothing is known of it. Check its 402 before paying."
            return {"catalog": "not listed", "decision": None, "decision_reason": reason, "listings": listings}
        return summary(results[0]) | {"catalog": "listed", "listings": listings}

    @contextmanager
    def _reading(self) -> Iterator[Catalog]:
        with as_tool_errors():
            store = self._store.open()
            if self._catalog is None or self._catalog.store is not store:
                self._catalog = Catalog(store)
            with store.explaining_failures():
                yield self._catalog


@contextmanager
def as_tool_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise ToolError(str(error)) from None


def _only_item(text: str) -> RawItem:
    try:
        items = list(islice(Document(iter([text])).items(), 2))
    except SourceError:
        # The reader's own message quotes the text.
        raise ToolError(
            "listing is not whole JSON, a PAYMENT-REQUIRED value or an HTTP reply with x402 terms"
        ) from None
    if len(items) != 1:
        raise ToolError("listing must hold exactly one item; or leave it out, and give a url")
    return items[0]
