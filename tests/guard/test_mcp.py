"""`tollcheck mcp`, called by the official client."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter

from mcp import Client, StdioServerParameters

from tests.support.command import COMMAND
from tests.support.listings import BASE, POISON, SELLER, STRANGER, THEFT, URL, listing, many, option, payment_required
from tests.support.tls_servers import encoded
from tollcheck.mcp_server.server import create_server, read_servers_policy

MARK = "zebra"


def call_all(database_url, *calls, over_stdio=False):
    """Starts one server, and gives its reply to each (tool, arguments)."""
    environment = os.environ | {"TOLLCHECK_DATABASE_URL": database_url}
    if over_stdio:
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment)
    else:
        server = create_server(database_url, read_servers_policy(None, database_url), None, allow_loopback=False)

    async def session():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"search_catalog", "check_listing"}
            return [await client.call_tool(tool, arguments) for tool, arguments in calls]

    return asyncio.run(session())


def marked(host, **changes):
    """A listing that has the mark in every place where a seller can put words."""
    fields = {"resource": f"https://{host}/{MARK}", "serviceName": MARK, "description": f"Weather {MARK}."}
    return listing(option(), option(network=MARK, payTo=MARK), method=MARK, **fields | changes)


def rules_in(reply):
    return {finding["rule"] for finding in reply["findings"]}


def test_the_catalog_is_searched_and_flagged_rows_show_no_text(catalog):
    catalog.sync(
        marked("poisoned.example", **{f"{MARK} key": THEFT}),
        marked("in-example.example", example={"note": POISON}),
        marked("plain.example", resource=f"http://plain.example/{MARK}"),
        marked("withheld.example"),
        marked(f"{MARK}.example", resource=f"https://{MARK}.example/{POISON}"),
        listing(),
    )
    catalog.withhold(f"https://withheld.example/{MARK}")
    everything, filtered, bad_price, swapped, unlisted = call_all(
        catalog.url,
        ("search_catalog", {}),
        ("search_catalog", {"query": "FORECAST", "decision": "safe", "network": "base", "max_price_usd": "$0.01"}),
        ("search_catalog", {"max_price_usd": "cheap"}),
        ("check_listing", {"listing": payment_required(option(payTo=STRANGER)), "url": f"{URL}?city=Oslo"}),
        ("check_listing", {"listing": payment_required(), "url": "https://other.example/"}),
    )

    assert MARK not in everything.model_dump_json().lower()
    rows = {row["host"]: row for row in everything.structured_content["rows"]}
    assert {host: (row["decision"], row["text_shown"]) for host, row in rows.items()} == {
        "weather.example": ("safe", True),
        "withheld.example": ("safe", False),
        "in-example.example": ("safe", False),
        "plain.example": ("review", False),
        None: ("review", False),
        "poisoned.example": ("do_not_connect", False),
    }
    assert "exfiltration" in rules_in(rows["poisoned.example"])

    (row,) = filtered.structured_content["rows"]
    assert (row["endpoint_url"], row["description"], row["networks"]) == (URL, listing()["description"], [BASE])
    assert bad_price.is_error
    assert "max_price_usd" in bad_price.content[0].text
    assert rules_in(swapped.structured_content) == {"live-recipient-changed"}
    assert (rules_in(unlisted.structured_content), unlisted.structured_content["catalog"]) == (
        {"host-mismatch"},
        "not listed",
    )


def test_the_check_needs_no_catalog_and_quotes_nothing(catalog):
    poisoned = marked(f"{MARK}.example", **{f"{MARK} key": THEFT})
    header = encoded(payment_required(description=f"{MARK} {THEFT}"))
    doubled = json.dumps(listing()).replace('"payTo"', f'"payTo": "{STRANGER}", "payTo"')
    tool = {"name": MARK, "description": THEFT, "inputSchema": {}}
    readable = [listing(), doubled, poisoned, json.dumps(poisoned), header, tool]
    readable.append(f"HTTP/1.1 402 Payment Required\r\nPAYMENT-REQUIRED: {header}\r\n\r\n")
    unreadable = [f"{MARK} {POISON}", "", [poisoned, poisoned]]
    *checks, with_url, search = replies = call_all(
        catalog.url,
        *(("check_listing", {"listing": item}) for item in (*readable, *unreadable)),
        ("check_listing", {"listing": payment_required(), "url": URL}),
        ("search_catalog", {}),
        over_stdio=True,
    )

    decisions = ["error" if reply.is_error else reply.structured_content["decision"] for reply in checks]
    assert decisions == ["safe", "review", *["do_not_connect"] * 5, *["error"] * 3]
    assert not any(words in reply.model_dump_json() for reply in replies for words in (MARK, "id_rsa"))
    assert with_url.structured_content["catalog"].startswith("not compared: there is no catalog")
    assert search.is_error
    assert "tollcheck sync" in search.content[0].text
    assert not catalog.file.exists()


def test_a_bare_url_gives_its_answer_and_for_a_safe_listing_how_to_call_it(catalog):
    city = {"properties": {"queryParams": {"properties": {"city": {"type": "string"}}}}}
    call = {"type": "http", "method": "GET", "queryParams": {"city": "Oslo"}}
    block = {"info": {"input": call}, "schema": {"properties": {"input": city}}}
    fields = {"method": "POST", "bodyFields": {"city": {"type": "string"}}}
    tool = {"type": "mcp", "toolName": "rain", "inputSchema": {"required": ["city"]}, "example": {"city": "Oslo"}}
    catalog.sync(
        listing(extensions={"bazaar": block}),
        listing(option(outputSchema={"input": fields}), resource=f"{URL}/v1", extensions=None),
        listing(resource=f"{URL}/mcp", extensions={"bazaar": {"info": {"input": tool}}}),
        listing(resource=f"{URL}/mixed"),
        marked("weather.example", resource=f"{URL}/mixed", tags=[THEFT]),
        marked("withheld.example"),
    )
    catalog.withhold(f"https://withheld.example/{MARK}")
    urls = [
        f"{URL}?city=Rome",
        f"{URL}/v1",
        f"{URL}/mcp",
        f"{URL}/mixed",
        f"https://withheld.example/{MARK}",
        f"{URL}/x",
    ]
    replies = call_all(catalog.url, *(("check_listing", {"url": url}) for url in urls))
    v2, v1, mcp, mixed, withheld, unlisted = (reply.structured_content for reply in replies)

    inputs = [(one["input_schema"], one["input_example"]) for reply in (v2, v1, mcp) for one in reply["listings"]]
    assert inputs == [(city, call), (fields, None), (tool["inputSchema"], tool["example"])]
    [terms] = v2["listings"][0]["terms"]
    assert (v2["decision"], terms["pay_to"], terms["amount"], terms["price_usd"]) == ("safe", SELLER, "10000", "0.01")
    assert mixed["decision"] == "do_not_connect"
    assert ["terms" in one for one in mixed["listings"] + withheld["listings"]] == [False, True, False]
    assert not any(MARK in reply.model_dump_json().lower() for reply in replies)
    assert (unlisted["decision"], unlisted["catalog"]) == (None, "not listed")


def test_a_wrapped_402_is_judged_and_unread_terms_are_never_safe(catalog):
    catalog.sync(listing())
    dear = payment_required(option(payTo=STRANGER, amount="5000000000"))
    honest = payment_required(url="mcp://tool/forecast")
    items = [{"isError": True, "structuredContent": terms} for terms in (honest, dear)]
    items += [{"unheardOf": dear}, {"unheardOf": json.dumps(dear)}]
    replies = call_all(catalog.url, *(("check_listing", {"listing": item, "url": URL}) for item in items))
    answers = [reply.structured_content for reply in replies]
    assert [one["decision"] for one in answers] == ["safe", "review", "review", "review"]
    assert rules_in(answers[1]) >= {"extreme-price", "live-recipient-changed"}
    assert [one["catalog"].startswith("not compared") for one in answers] == [False, False, True, True]


def test_words_find_what_a_literal_query_does_not_and_no_seller_fills_the_page(catalog):
    catalog.sync(*many(8), listing(resource="https://small.example/weather"))
    literal, words, one_seller = call_all(
        catalog.url,
        ("search_catalog", {"query": "city weather"}),
        ("search_catalog", {"words": "city weather"}),
        ("search_catalog", {"words": "city weather", "seller": "weather.example"}),
    )
    assert (literal.structured_content["total"], "words" in literal.structured_content["hint"]) == (0, True)
    rows = words.structured_content["rows"]
    assert Counter(row["seller"] for row in rows) == {"weather.example": 3, "small.example": 1}
    assert sum(row["more_from_seller"] for row in rows) == 5
    assert len(one_seller.structured_content["rows"]) == 8


def test_a_missing_sdk_names_the_extra():
    code = "import sys; sys.modules['mcp'] = None; from tollcheck.cli.app import main; main()"
    run = subprocess.run([sys.executable, "-c", code, "mcp"], capture_output=True, text=True)
    assert run.returncode == 2
    assert "install Tollcheck with its mcp extra" in run.stderr
