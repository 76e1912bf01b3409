"""Each way of paying, as a route for the table in sellers.py."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager, contextmanager
from functools import wraps
from urllib.parse import parse_qsl

import requests
from mcp import Client
from mcp.server.lowlevel import Server
from mcp.types import CallToolResult, ListToolsResult, TextContent, Tool
from x402.http.utils import encode_payment_signature_header
from x402.schemas import parse_payment_required

from tests.guard.market import Buyer
from tests.support.x402_sellers import serving
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.config.settings import Settings
from tollcheck.db.store import open_store
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged
from tollcheck.web.app import create_app


def route(buy):
    @wraps(buy)
    def code_of(url, options):
        try:
            return buy(url, options) or "paid"
        except PaymentRefused as refusal:
            return refusal.code
        except ReplyFlagged:
            return "reply_flagged"

    return code_of


@route
def by_requests(url, options):
    Buyer("sync").with_every_scheme().guard(**options).get(url)


@route
def by_httpx(url, options):
    Buyer("async").with_every_scheme().guard(**options).get(url)


@route
def by_sync_httpx(url, options):
    Buyer("httpx").with_every_scheme().guard(**options).get(url)


@route
def by_mcp(url, options):
    async def buy():
        async with mcp_session(lambda payment: tool_result(url, payment)) as session:
            paying = Guard(**options).mcp(session, Buyer("async").with_every_scheme().client, server=server)
            await paying.call_tool("forecast", {"city": "Oslo"} | dict(parse_qsl(query)))

    server, _, query = url.partition("?")
    run_ungrouped(buy())


@route
def by_decide(url, options):
    reply = requests.get(url)
    decision = Guard(**options).decide(url, terms_in(reply), body=body_beside(reply))
    if not decision.pay:
        return decision.code
    send(url, sign(terms_in(reply)))
    return None


@route
def by_payment(url, options):
    reply = requests.get(url)
    terms = terms_in(reply)
    with Guard(**options).payment(url, terms, terms["accepts"][0], body=body_beside(reply)) as payment:
        payload = sign(terms)
        payment.signed(payload)
        paid = send(url, payload)
        payment.outcome(paid.status_code, paid.content, settlement=paid.headers.get("payment-response"))


@contextmanager
def site_over(database_url):
    with open_store(database_url) as store, serving(create_app(Catalog(store), Settings())) as port:
        yield f"http://127.0.0.1:{port}"


def write_policy(folder, options):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f'"{key}" = {toml(each)}' for key, each in value.items()) + "}"
        return json.dumps(value, default=str)

    file = folder / "tollcheck.toml"
    file.write_text("[guard]\n" + "".join(f"{name} = {toml(value)}\n" for name, value in options.items()))
    return file


def terms_in(reply):
    header = reply.headers.get("payment-required")
    return json.loads(base64.b64decode(header)) if header else reply.json()


def body_beside(reply):
    return reply.text if "payment-required" in reply.headers else ""


def sign(terms):
    """By a wallet that knows nothing of the guard."""
    return Buyer("sync").with_every_scheme().client.create_payment_payload(parse_payment_required(terms))


def send(url, payload):
    return requests.get(url, headers={"PAYMENT-SIGNATURE": encode_payment_signature_header(payload)})


def mcp_seller(answer):
    """A real server, whose one tool answers with this function of the payment in `_meta`."""

    async def list_tools(context, params):
        return ListToolsResult(tools=[Tool(name="forecast", input_schema={"type": "object"})])

    async def call_tool(context, params):
        return await asyncio.to_thread(answer, (params.meta or {}).get("x402/payment"))

    return Server("seller", on_list_tools=list_tools, on_call_tool=call_tool)


@asynccontextmanager
async def mcp_session(answer):
    async with Client(mcp_seller(answer)) as client:
        yield client.session


def run_ungrouped(coroutine):
    """An error that leaves an MCP session comes wrapped in its task groups."""
    try:
        return asyncio.run(coroutine)
    except ExceptionGroup as group:
        error = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from None


def tool_result(url, payment):
    """The HTTP seller's answer, as the official MCP server would give it."""
    signature = payment and {"PAYMENT-SIGNATURE": base64.b64encode(json.dumps(payment).encode()).decode()}
    reply = requests.get(url, headers=signature)
    if reply.status_code != 402:
        return CallToolResult(content=[TextContent(text=reply.text)], is_error=not reply.ok)
    texts = [json.dumps(terms_in(reply)), body_beside(reply)]
    content = [TextContent(text=text) for text in texts if text]
    return CallToolResult(content=content, structured_content=terms_in(reply), is_error=True)
