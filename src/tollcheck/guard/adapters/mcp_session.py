"""`Guard.mcp`: a session whose `call_tool` pays."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, cast
from urllib.parse import quote

from mcp import ClientSession
from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult
from x402 import x402Client, x402ClientSync
from x402.schemas import parse_payment_required

from tollcheck.guard.adapters.sdk_checkpoint import Payload, Required, enlist, refuse_unparsed, sign, sign_async
from tollcheck.guard.given import as_json, terms_given
from tollcheck.guard.payment import Payment, Purse
from tollcheck.listing.envelopes import payment_required_in
from tollcheck.listing.options import object_at
from tollcheck.listing.urls import site_of

_PAYMENT_KEY = "x402/payment"
_SETTLEMENT_KEY = "x402/payment-response"
# The ledger keeps HTTP statuses, so a tool's outcome is recorded as the nearest one.
_DELIVERED, _ASKED_AGAIN, _FAILED = 200, 402, 500

_Answer = CallToolResult | MCPError


class PayingMcpSession:
    """Everything but `call_tool` is the session's own."""

    def __init__(self, purse: Purse, session: ClientSession, client: x402Client | x402ClientSync, server: str) -> None:
        if not isinstance(server, str) or site_of(server) is None:
            raise ValueError("server must be the URL that the session is connected to, such as https://a.example/mcp")
        enlist(purse, client, x402Client, x402ClientSync)
        self._purse = purse
        self._session = session
        self._client = client
        self._server = server.partition("#")[0]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    async def call_tool(
        self, name: str, arguments: dict[str, Any] | None = None, *more: Any, **options: Any
    ) -> CallToolResult:
        """Pays at most once. Raises PaymentRefused and ReplyFlagged, and what the session raises."""

        async def call(**meta: Any) -> _Answer:
            given: Any = options | {"meta": (options.get("meta") or {}) | meta or None}
            try:
                return cast(CallToolResult, await self._session.call_tool(name, arguments, *more, **given))
            except MCPError as error:
                return error

        answer = await call()
        if offer := _offer_in(answer):
            answer = await self._pay(f"{self._server}#{quote(name)}", answer, offer, call)
        if isinstance(answer, MCPError):
            raise answer
        return answer

    async def _pay(
        self, url: str, unpaid: _Answer, offer: dict[str, Any], call: Callable[..., Awaitable[_Answer]]
    ) -> _Answer:
        terms = terms_given(_on_the_wire(unpaid))
        try:
            required = parse_payment_required(offer)
        except Exception:
            refuse_unparsed(terms)
        payment = Payment(self._purse, terms, url, shows_payload=True)
        payload = await self._sign(payment, required)
        try:
            answer = await call(**{_PAYMENT_KEY: as_json(payload)})
        except BaseException:
            payment.conclude(None)
            raise
        reply = _on_the_wire(answer)
        status = _DELIVERED if not _is_error(answer) else _ASKED_AGAIN if _offer_in(answer) else _FAILED
        settlement = object_at(reply, "_meta").get(_SETTLEMENT_KEY)
        reading = await asyncio.to_thread(payment.conclude, status, settlement, _without_media(reply))
        reading.enforce(answer)
        return answer

    async def _sign(self, payment: Payment, required: Required) -> Payload:
        if isinstance(self._client, x402Client):
            return await sign_async(self._client, payment, required)
        return await asyncio.to_thread(sign, self._client, payment, required)


def _is_error(answer: _Answer) -> bool:
    return isinstance(answer, MCPError) or bool(getattr(answer, "is_error", False))


def _on_the_wire(answer: _Answer) -> dict[str, Any]:
    return {"error": as_json(answer.error)} if isinstance(answer, MCPError) else cast(dict[str, Any], as_json(answer))


def _offer_in(answer: _Answer) -> dict[str, Any] | None:
    """A tool that succeeds may return a 402 as its data."""
    return payment_required_in(_on_the_wire(answer)) if _is_error(answer) else None


def _without_media(reply: dict[str, Any]) -> dict[str, Any]:
    """Images and sound are not text, and would use up the size that is read."""
    blocks = [block for block in reply.get("content", ()) if block.get("type") not in ("image", "audio")]
    return reply | {"content": blocks}
