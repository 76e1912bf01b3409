"""The examples in docs/guard.md run as they are written."""

import asyncio
import json
import shutil
import tomllib
from types import SimpleNamespace

import pytest
import requests
from eth_account import Account
from starlette.responses import Response

from tests.guard import routes
from tests.guard.ledger.rows import rows
from tests.guard.market import Buyer, v2_402
from tests.support.command import ROOT
from tests.support.docs import code_blocks
from tests.support.listings import POISON, THEFT, option
from tollcheck.guard import Guard, PaymentRefused

GUIDE = "docs/guard.md"
FIRST, TOOL, LLM, ASYNC, MCP, ANY_WALLET = code_blocks(GUIDE, "python")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, ledger, monkeypatch, _no_ledger_is_shared):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(ledger))


def run(example, **names):
    exec(example, names)
    return names


def test_the_first_example_pays_or_says_why_not(market, tmp_path, capsys):
    url = market.ask(option(amount="260000"))
    run(FIRST, account=Account.create(), url=url)
    shutil.copy(ROOT / "examples/guard/tollcheck.toml", tmp_path)
    run(FIRST, account=Account.create(), url=url)
    paid, refused = capsys.readouterr().out.splitlines()
    assert paid == "{'paid': True}"
    assert refused.startswith("Tollcheck refused to pay. It would sign for $0.26, and max_usd is $0.25.")


def test_the_llm_example(market, capsys):
    events = 'data: {"choices": [{"index": 0, "delta": {"content": "Sunny."}}]}\n\ndata: [DONE]\n\n'
    url = market.script(v2_402, lambda url: Response(events, media_type="text/event-stream"))
    run(LLM, client=Buyer("sync").client, url=url)
    assert (capsys.readouterr().out, len(market.signatures(url))) == ("Sunny.\n", 1)


def test_the_async_example_asks_a_person(market, capsys):
    run(ASYNC, account=Account.create(), url=market.ask(error=POISON), input=lambda question: "y")
    assert capsys.readouterr().out == "{'paid': True}\n"
    with pytest.raises(PaymentRefused, match="ask_above_usd"):
        run(ASYNC, account=Account.create(), url=market.ask(option(amount="110000")), input=lambda question: "")


def langchain_says(buy, url):
    from langchain_core.tools import tool

    return tool(buy).invoke({"type": "tool_call", "id": "1", "name": "buy", "args": {"url": url}}).content


def openai_agents_says(buy, url):
    from agents import function_tool
    from agents.tool_context import ToolContext

    arguments = json.dumps({"url": url})
    context = ToolContext(None, tool_name="buy", tool_call_id="1", tool_arguments=arguments)
    return asyncio.run(function_tool(buy).on_invoke_tool(context, arguments))


@pytest.mark.parametrize("says", [langchain_says, openai_agents_says], ids=["LangChain", "OpenAI Agents"])
def test_a_frameworks_model_gets_the_reason_and_none_of_the_poison(market, monkeypatch, says):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    tool = run(TOOL, session=Guard().requests(Buyer("sync").client))["buy"]
    urls = market.ask(), market.ask(error=THEFT), market.script(v2_402, lambda url: Response(THEFT))
    paid, refused, withheld = (says(tool, url) for url in urls)
    assert json.loads(paid) == {"paid": True}
    assert refused.startswith("Tollcheck refused to pay. Do not connect")
    assert withheld.startswith("Tollcheck withheld")
    assert "id_rsa" not in refused + withheld


def test_the_mcp_example(market):
    async def buy():
        async with routes.mcp_session(lambda payment: routes.tool_result(url, payment)) as session:
            return [await forecast(session, client, url) for _ in range(2)]

    url, forecast, client = market.sell(), run(MCP)["forecast"], Buyer("async").client
    assert [json.loads(result.content[0].text) for result in asyncio.run(buy())] == [{"paid": True}] * 2


def test_the_example_for_any_wallet(market, ledger, capsys):
    wallet = SimpleNamespace(get_402=lambda url: routes.terms_in(requests.get(url)), sign=routes.sign, send=routes.send)
    run(ANY_WALLET, wallet=wallet, url=market.sell())
    assert (capsys.readouterr().out, rows(ledger, "reply", "settled")) == ("True safe\n", [("clean", 1)])


def test_the_setting_that_lets_a_secret_go_to_its_host():
    (setting,) = code_blocks(GUIDE, "toml")
    secrets, environ = Guard(**tomllib.loads(setting)["guard"]).context.secrets, {"SEARCH_API_KEY": "0123456789abcdef"}
    found = [
        secrets.find(f"https://{host}/?0123456789abcdef", (), (), environ)
        for host in ("search.example.com", "a.example")
    ]
    assert list(map(bool, found)) == [False, True]
