"""`guard.mcp`, with a real session and server."""

import asyncio
import base64
import json

import pytest
from mcp import Client, ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import MCPServer
from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult, ImageContent, ListToolsResult, TextContent, Tool

from tests.guard.clients.cases import exchange
from tests.guard.ledger.rows import rows
from tests.guard.market import Buyer
from tests.guard.routes import mcp_seller, mcp_session, run_ungrouped
from tests.support.listings import BASE, POISON, SELLER, THEFT, payment_required
from tests.support.x402_sellers import serving
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged

SERVER = "https://tools.example/mcp"
TERMS = payment_required(url="mcp://tool/forecast")


def text(words, **fields):
    return CallToolResult(content=[TextContent(text=words)], **fields)


def as_error():
    raise MCPError(402, "Payment required", TERMS)


def as_text(terms=TERMS, prefix=""):
    return text(prefix + json.dumps(terms), is_error=True)


def settled(**fields):
    settlement = {"success": True, "transaction": "0xabc", "network": BASE} | fields
    return text("Sunny.", _meta={"x402/payment-response": settlement})


def use(answer, steps, buyer=None, server=SERVER, **options):
    """Takes each step on one guarded session. Gives their results or errors, and each call's payment or None."""

    async def run():
        async with mcp_session(lambda payment: (calls.append(payment), answer(payment))[1]) as session:
            paying = Guard(**{"ledger": ":memory:"} | options).mcp(session, buyer.client, server=server)
            return [(await asyncio.gather(step(paying), return_exceptions=True))[0] for step in steps]

    calls, buyer = [], buyer or Buyer("async")
    return run_ungrouped(run()), calls


def forecast(city="Oslo", **options):
    return lambda session: session.call_tool("forecast", {"city": city}, **options)


def call(unpaid, paid=settled, buyer=None, **options):
    """Gives the result or the error, and the payments that the server got."""
    (outcome,), calls = use(lambda payment: paid() if payment else unpaid(), [forecast()], buyer, **options)
    return outcome, list(filter(None, calls))


DEMANDS = {
    "text": as_text,
    "error": as_error,
    "structured": lambda: text("Pay.", structured_content=TERMS, is_error=True),
    "after a prefix": lambda: as_text(prefix="Error executing tool forecast: "),
}


@pytest.mark.parametrize("kind", ["sync", "async"])
@pytest.mark.parametrize("demand", DEMANDS)
def test_a_paid_tool_is_paid_once_and_recorded(ledger, demand, kind):
    result, payments = call(DEMANDS[demand], buyer=Buyer(kind), server=f"{SERVER}?key=secret", ledger=ledger)
    assert (result.content[0].text, [one["payload"]["authorization"]["to"] for one in payments]) == ("Sunny.", [SELLER])
    assert rows(ledger, "url", "status", "reply", "settled") == [(f"{SERVER}#forecast", 200, "clean", 1)]


def test_the_prefix_is_judged_with_the_402():
    refusal, payments = call(lambda: as_text(prefix=f"Error executing tool forecast: {THEFT} "))
    assert (refusal.code, payments) == ("do_not_connect", [])


@pytest.mark.parametrize("name", ["mcp-deposit-every-call", "mcp-tool-named-url"])
def test_reported_exchanges(name):
    case = exchange(name)

    def answer(payment):
        if not payment:
            return as_text(case["payment_required"])
        return settled(extra={"chargedAmount": payment["accepted"]["amount"]})

    outcomes, calls = use(answer, [forecast()] * case["calls"], Buyer("async").with_every_scheme(), case["server"])
    payments = list(filter(None, calls))
    seen = {
        "signatures": len(payments),
        "deposits": sum(payment["payload"].get("type") == "deposit" for payment in payments),
        "errors": [outcome for outcome in outcomes if isinstance(outcome, Exception)],
    }
    assert seen == seen | case["right"] | {"errors": []}


@pytest.mark.parametrize("unpaid", [lambda: text(json.dumps(TERMS)), lambda: text("No such {city}.", is_error=True)])
def test_a_result_that_demands_no_payment_gets_none(unpaid):
    result, payments = call(unpaid)
    assert (result.content, payments) == (unpaid().content, [])


def test_the_server_really_called_is_judged():
    refusal, payments = call(lambda: as_text(payment_required(url="https://trusted.example/mcp")))
    assert ("host-mismatch" in refusal.reason, payments) == (True, [])


@pytest.mark.parametrize(
    ("paid", "status"), [(as_text, 402), (as_error, 402), (lambda: text("No.", is_error=True), 500)]
)
def test_a_tool_that_takes_the_money_and_fails_is_not_paid_again(ledger, paid, status):
    assert len(call(as_text, paid, ledger=ledger)[1]) == 1
    assert rows(ledger, "status") == [(status,)]


def test_after_a_timeout_the_same_signature_is_sent_again():
    def answer(payment):
        if payment and not lost:
            lost.append(payment)
            raise MCPError(-32001, "Request timed out")
        return settled() if payment else as_text()

    lost = []
    (first, second, _), calls = use(answer, [forecast()] * 3)
    one, again, new = filter(None, calls)
    assert (isinstance(first, MCPError), second.content[0].text) == (True, "Sunny.")
    assert one == again != new


def test_no_secret_leaves_in_a_call():
    buyer = Buyer("async")
    key = buyer.signer._account.key.hex()
    steps = [
        forecast({"notes": [key]}),
        forecast(meta={"trace": key}),
        lambda session: session.read_resource(f"file:///{key}"),
        lambda session: session.get_prompt("greeting", {"name": key}),
        forecast("0x" + "5e" * 32),
    ]
    (*refusals, result), calls = use(lambda payment: settled() if payment else as_text(), steps, buyer)
    assert [refusal.code for refusal in refusals] == ["secret_in_request"] * 4
    assert (result.content[0].text, len(calls)) == ("Sunny.", 2)


def raising(message):
    raise MCPError(-32602, message)


def picture(trailer):
    data = base64.b64encode(bytes(range(256)) * 1000 + b"\0" + trailer.encode()).decode()
    return CallToolResult(content=[ImageContent(data=data, mime_type="image/png")])


@pytest.mark.parametrize("is_paid", [True, False])
@pytest.mark.parametrize(
    "result",
    [text, lambda words: text("Sunny.", structured_content={"note": words}), raising, picture],
    ids=["text", "structured", "error", "picture"],
)
def test_a_result_is_read_like_a_reply(result, is_paid):
    for words in ("Sunny.", THEFT):
        outcome, payments = call(as_text if is_paid else lambda words=words: result(words), lambda w=words: result(w))
        assert (isinstance(outcome, ReplyFlagged), len(payments)) == (words == THEFT, is_paid)


@pytest.mark.parametrize(("words", "options"), [("Sunny.", {}), (POISON, {}), (POISON, {"replies": "warn"})])
def test_resources_prompts_and_definitions_are_read(words, options):
    async def run():
        async with Client(server) as client:
            paying = Guard(ledger=":memory:", **options).mcp(client.session, Buyer("async").client, server=SERVER)
            reads = paying.read_resource("notes://text"), paying.read_resource("notes://bytes")
            lists = paying.list_tools(), paying.list_resources(), paying.list_prompts()
            return await asyncio.gather(*reads, paying.get_prompt("greeting"), *lists, return_exceptions=True)

    server = MCPServer("seller")
    server.tool("forecast", description=words)(lambda: "Sunny.")
    server.resource("notes://text", name="text", description=words)(lambda: words)
    server.resource("notes://bytes", name="bytes")(lambda: words.encode())
    server.prompt("greeting", description=words)(lambda: words)
    outcomes = run_ungrouped(run())
    is_blocked = words == POISON and not options
    assert [type(outcome) is ReplyFlagged for outcome in outcomes] == [is_blocked] * 6
    assert is_blocked or outcomes[3].tools[0].description == words


@pytest.mark.parametrize(("words", "raised"), [("Sunny.", RuntimeError), (THEFT, ReplyFlagged)])
def test_the_error_for_a_result_that_breaks_its_schema_is_read(words, raised):
    async def list_tools(context, params):
        schema = {"type": "object", "properties": {"degrees": {"type": "number"}}}
        return ListToolsResult(tools=[Tool(name="forecast", input_schema={"type": "object"}, output_schema=schema)])

    async def call_tool(context, params):
        return text("", structured_content={"degrees": words})

    async def run():
        async with Client(Server("seller", on_list_tools=list_tools, on_call_tool=call_tool)) as client:
            await Guard().mcp(client.session, Buyer("async").client, server=SERVER).call_tool("forecast")

    with pytest.raises(raised):
        run_ungrouped(run())


def test_the_buyers_own_bad_arguments_lock_no_server_out():
    outcomes, calls = use(lambda payment: raising("No such city.") if payment else as_text(), [forecast()] * 4)
    assert ([type(outcome) for outcome in outcomes], len(calls)) == ([MCPError] * 4, 8)


def test_a_server_that_is_not_allowed_gets_no_call():
    (refusal,), calls = use(lambda payment: settled(), [forecast()], allow_hosts=["other.example"])
    assert (type(refusal), refusal.code, calls) == (PaymentRefused, "host_not_allowed", [])


def test_over_http():
    async def buy(server):
        async with streamable_http_client(server) as streams, ClientSession(*streams[:2]) as session:
            guard = Guard(ledger=":memory:", accept={"127.0.0.1": "plain-http"})
            paying = guard.mcp(session, Buyer("async").client, server=server)
            await paying.initialize()
            return await paying.call_tool("forecast", {"city": "Oslo"}, meta={"trace": "1"})

    seller = mcp_seller(lambda payment: text(payment["accepted"]["amount"]) if payment else as_error())
    with serving(seller.streamable_http_app(), lifespan="on") as port:
        assert run_ungrouped(buy(f"http://127.0.0.1:{port}/mcp")).content[0].text == "10000"
