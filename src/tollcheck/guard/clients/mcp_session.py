"""`Guard.mcp`: a session whose `call_tool` pays, and whose every call is checked on the way out and on the way back."""

import asyncio
import base64
import inspect
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any, cast
from urllib.parse import quote

from mcp import ClientSession
from mcp.shared.exceptions import MCPError
from mcp.types import CONNECTION_CLOSED, INVALID_PARAMS, REQUEST_TIMEOUT, CallToolResult, ListToolsResult
from pydantic_core import ValidationError, to_jsonable_python
from x402.schemas import parse_payment_required

from tollcheck.guard.clients.payer import Payer, Payments, Reply
from tollcheck.guard.clients.signing import Payload, SdkClient
from tollcheck.guard.context import GuardContext, origin_of
from tollcheck.guard.given import as_json, terms_given
from tollcheck.guard.outgoing.body import request_digest
from tollcheck.guard.payment import Purchase
from tollcheck.guard.replies import ReplyReading, ReplyScreen
from tollcheck.listing.envelopes import payment_required_in
from tollcheck.listing.options import object_at
from tollcheck.listing.urls import site_of

_PAYMENT_KEY = "x402/payment"
_SETTLEMENT_KEY = "x402/payment-response"
# The ledger keeps HTTP statuses, so a tool's outcome is recorded as the nearest one.
_DELIVERED, _TURNED_DOWN, _ASKED_AGAIN, _FAILED, _LOST = 200, 400, 402, 500, 504
# All that the mcp package says of a gateway's 502 or 504.
_HTTP_FAILURE = "Server returned an error response"


class PayingMcpSession:
    """It has every method of the session that it wraps."""

    def __init__(self, context: GuardContext, session: ClientSession, client: SdkClient, server: str) -> None:
        if not isinstance(server, str) or site_of(server) is None:
            raise ValueError("server must be the URL that the session is connected to, such as https://a.example/mcp")
        self._payer = Payer(context, client, is_async=True)
        self._session = session
        self._server = server.partition("#")[0]

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._session, name)
        return partial(self._call_unpaid, attribute) if inspect.iscoroutinefunction(attribute) else attribute

    async def call_tool(
        self, name: str, arguments: dict[str, Any] | None = None, *more: Any, **options: Any
    ) -> CallToolResult:
        """Raises PaymentRefused and ReplyFlagged, and what the session raises."""

        async def call(meta: dict[str, Any]) -> object:
            given: Any = options | {"meta": (options.get("meta") or {}) | meta or None}
            return await _answer_of(self._session.call_tool(name, arguments, *more, **given))

        async def call_paid(payload: Payload) -> Reply[object]:
            return _as_reply(await call({_PAYMENT_KEY: as_json(payload)}))

        # The paid call must carry what was checked, whatever becomes of the caller's dictionary meanwhile.
        arguments, payments, url = deepcopy(arguments), Payments(), f"{self._server}#{quote(name)}"
        await asyncio.to_thread(self._check, name, arguments, options)
        answer = await call({})
        wire = _with_402_apart(_on_the_wire(answer)) if _is_error(answer) else {}
        if offer := payment_required_in(wire):
            try:
                required = parse_payment_required(offer)
            except Exception as error:
                await self._payer.refuse_unreadable(url, error)
            purchase = Purchase(url, "POST", request_digest("POST", url, [_as_bytes(arguments or {})]))
            try:
                answer = (await self._payer.pay(terms_given(wire), required, purchase, payments, call_paid)).response
            except BaseException as error:
                payments.break_off(error)
                raise
        return cast(CallToolResult, await asyncio.to_thread(self._hand_over, answer, payments))

    async def _call_unpaid(
        self, method: Callable[..., Awaitable[object]], *arguments: object, **options: object
    ) -> Any:
        await asyncio.to_thread(self._check, arguments, options)
        answer = await _answer_of(method(*arguments, **options))
        return await asyncio.to_thread(self._hand_over, answer, Payments())

    def _check(self, *sent: object) -> None:
        # The session is connected already, so a key in the server's own URL is past stopping.
        self._payer.check_secrets(origin_of(self._server), (), [_as_bytes(sent)])
        self._payer.context.check_host(self._server)

    def _hand_over(self, answer: object, payments: Payments) -> object:
        reading = self._read(answer)
        payments.finish(reading)
        reading.enforce(answer)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _read(self, answer: object) -> ReplyReading:
        policy, wire = self._payer.context.policy, _on_the_wire(answer)
        if isinstance(answer, ListToolsResult):
            return ReplyScreen(policy, self._server).read_definitions(wire["tools"])
        files = _take_files(wire)
        for body, content_type in [*files, (wire, "application/json")]:
            reading = ReplyScreen(policy, self._server, content_type).read(body)
            if reading.state == "flagged":
                break
        return reading


async def _answer_of(call: Awaitable[object]) -> object:
    """An error is an answer too, which may ask for payment or hold an order.

    The session raises the other two kinds for a result that does not fit its schema, and they quote that result.
    """
    try:
        return await call
    except (MCPError, RuntimeError, ValidationError) as error:
        return error


def _status_of_error(answer: object) -> int:
    if not isinstance(answer, MCPError):
        return _FAILED
    if answer.code in (CONNECTION_CLOSED, REQUEST_TIMEOUT) or answer.message == _HTTP_FAILURE:
        return _LOST
    return _TURNED_DOWN if answer.code == INVALID_PARAMS else _FAILED


def _is_error(answer: object) -> bool:
    """A tool that succeeds may return a 402 as its data."""
    return isinstance(answer, Exception) or bool(getattr(answer, "is_error", False))


def _on_the_wire(answer: object) -> Any:
    if isinstance(answer, MCPError):
        return {"error": as_json(answer.error)}
    return {"error": {"message": str(answer)}} if isinstance(answer, Exception) else as_json(answer)


def _as_bytes(value: object) -> bytes:
    return json.dumps(to_jsonable_python(value, bytes_mode="hex", fallback=repr), sort_keys=True).encode()


def _as_reply(answer: object) -> Reply[object]:
    """In the form of HTTP, which is the one that the SDK reports a settlement from."""
    wire = _on_the_wire(answer)
    offer = payment_required_in(_with_402_apart(wire)) if _is_error(answer) else None
    fields = {"payment-response": object_at(wire, "_meta").get(_SETTLEMENT_KEY), "payment-required": offer}
    headers = {name: base64.b64encode(json.dumps(value).encode()).decode() for name, value in fields.items() if value}
    if not _is_error(answer):
        return Reply(answer, _DELIVERED, headers)
    return Reply(answer, _ASKED_AGAIN if offer else _status_of_error(answer), headers)


def _with_402_apart(wire: dict[str, Any]) -> dict[str, Any]:
    """Servers put "Error executing tool NAME:" before a 402 that a tool raised. Here each part is its own block."""
    if payment_required_in(wire) or "content" not in wire:
        return wire
    blocks = []
    for block in wire["content"]:
        text = block.get("text", "")
        start, end = text.find("{"), text.rfind("}") + 1
        parts = filter(None, (text[:start], text[start:end], text[end:]))
        blocks += [block | {"text": part} for part in parts] if 0 <= start < end else [block]
    return wire | {"content": blocks}


def _take_files(node: Any) -> list[tuple[bytes, str | None]]:
    """Decodes the images, sounds and binary resources in a result, and takes their base64 out of it."""
    if isinstance(node, list):
        return [file for child in node for file in _take_files(child)]
    if not isinstance(node, dict):
        return []
    key = "data" if node.get("type") in ("image", "audio") else "blob"
    with suppress(KeyError, TypeError, ValueError):
        file = base64.b64decode(node[key], validate=True), node.get("mimeType")
        del node[key]
        return [file]
    return _take_files([node.get(step) for step in ("content", "contents", "resource", "messages")])
