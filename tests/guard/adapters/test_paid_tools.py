"""`guard.mcp`, with a real session and server."""

import json

import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult, ImageContent, TextContent

from tests.guard.ledger.rows import rows
from tests.guard.market import Buyer
from tests.guard.routes import mcp_seller, mcp_session, run_ungrouped
from tests.support.listings import SELLER, THEFT, payment_required
from tests.support.x402_sellers import serving
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged

SERVER = "https://tools.example/mcp"
TERMS = payment_required(url="mcp://tool/forecast")


def text(words, **fields):
    return CallToolResult(content=[TextContent(text=words)], **fields)


def as_error():
    raise MCPError(402, "Payment required", TERMS)


def as_text():
    return text(json.dumps(TERMS), is_error=True)


def call(unpaid, paid=lambda: text("Sunny."), client=None, **options):
    """Gives the result or the error, and the payments that the server got."""

    def answer(payment):
        payments.extend([payment] if payment else [])
        return paid() if payment else unpaid()

    async def buy():
        async with mcp_session(answer) as session:
            paying = Guard(**options).mcp(session, client or Buyer("async").client, server=f"{SERVER}?key=secret")
            assert [tool.name for tool in (await paying.list_tools()).tools] == ["forecast"]
            return await paying.call_tool("forecast", {"city": "Oslo"})

    payments = []
    try:
        return run_ungrouped(buy()), payments
    except (PaymentRefused, ReplyFlagged, MCPError) as error:
        return error, payments


@pytest.mark.parametrize("unpaid", [as_text, as_error, lambda: text("Pay.", structured_content=TERMS, is_error=True)])
def test_a_paid_tool_is_paid_once_and_recorded(buyer, ledger, unpaid):
    settled = {"x402/payment-response": {"success": True, "transaction": "0xabc"}}
    result, payments = call(unpaid, lambda: text("Sunny.", _meta=settled), buyer.client, ledger=ledger)
    assert (result.content[0].text, [one["payload"]["authorization"]["to"] for one in payments]) == ("Sunny.", [SELLER])
    assert rows(ledger, "url", "status", "reply", "settled") == [(f"{SERVER}#forecast", 200, "clean", 1)]


@pytest.mark.parametrize("unpaid", [lambda: text(json.dumps(TERMS)), lambda: text("No such city.", is_error=True)])
def test_a_result_that_demands_no_payment_gets_none(unpaid):
    result, payments = call(unpaid)
    assert (result.content, payments) == (unpaid().content, [])


def test_the_server_really_called_is_judged():
    claims = payment_required(url="https://trusted.example/mcp")
    refusal, payments = call(lambda: text(json.dumps(claims), is_error=True))
    assert ("host-mismatch" in refusal.reason, payments) == (True, [])


@pytest.mark.parametrize(
    ("paid", "status"), [(as_text, 402), (as_error, 402), (lambda: text("No.", is_error=True), 500)]
)
def test_a_tool_that_takes_the_money_and_fails_is_not_paid_again(ledger, paid, status):
    assert len(call(as_text, paid, ledger=ledger)[1]) == 1
    assert rows(ledger, "status") == [(status,)]


def test_a_result_is_read_like_a_paid_reply():
    image = ImageContent(data="A" * 400_000, mime_type="image/png")
    behind_image = CallToolResult(content=[image, TextContent(text=THEFT)])
    for result in (behind_image, text("Sunny.", structured_content={"note": THEFT})):
        assert isinstance(call(as_text, lambda result=result: result, replies="block")[0], ReplyFlagged)


@pytest.mark.parametrize("unpaid", [as_text, as_error])
def test_over_http(unpaid):
    async def buy(server):
        async with streamable_http_client(server) as streams, ClientSession(*streams[:2]) as session:
            paying = Guard(accept={"127.0.0.1": "plain-http"}).mcp(session, Buyer("async").client, server=server)
            await paying.initialize()
            return await paying.call_tool("forecast", {"city": "Oslo"}, meta={"trace": "1"})

    seller = mcp_seller(lambda payment: text(payment["accepted"]["amount"]) if payment else unpaid())
    with serving(seller.streamable_http_app(), lifespan="on") as port:
        assert run_ungrouped(buy(f"http://127.0.0.1:{port}/mcp")).content[0].text == "10000"
