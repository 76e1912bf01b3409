"""The examples in the README, docs/builders.md and examples/guard run as they are written."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import requests
from eth_account import Account
from starlette.responses import Response

from tests.guard import routes
from tests.guard.ledger.rows import rows
from tests.guard.market import Buyer, v2_402
from tests.support.command import ROOT
from tests.support.docs import code_blocks
from tests.support.listings import POISON, STRANGER, THEFT, listing, option
from tests.support.x402_sellers import offer
from tollcheck.guard import Guard, PaymentRefused
from tollcheck.guard.decision import Code

GUIDE, EXAMPLES = "docs/builders.md", ROOT / "examples/guard"
SYNC, ASYNC, LANGCHAIN, OPENAI_AGENTS, PROTECT, MCP, ANY_WALLET = code_blocks(GUIDE, "python")
HOOK_SETTINGS, CHECK_REQUEST = map(json.loads, code_blocks(GUIDE, "json"))


@pytest.fixture(autouse=True)
def _with_the_recommended_policy(tmp_path, monkeypatch):
    shutil.copy(EXAMPLES / "tollcheck.toml", tmp_path)
    monkeypatch.chdir(tmp_path)


def run(example, **names):
    exec(example, names)
    return names


def test_the_first_example_pays_or_says_why_not(market, capsys):
    for url in (market.sell(), market.sell(offer("$0.26"))):
        run(SYNC, account=Account.create(), url=url)
    assert capsys.readouterr().out.splitlines() == [
        "{'paid': True}",
        "Tollcheck refused to pay. It would sign for $0.26, and max_usd is $0.25.",
    ]


def test_the_async_example_uses_the_catalog_and_asks_a_person(market, catalog, capsys):
    poisoned, swapped = market.sell(description=POISON), market.sell(offer(pay_to=STRANGER))
    catalog.sync(listing(resource=swapped))
    run(ASYNC, account=Account.create(), url=poisoned, input=lambda question: "y")
    assert capsys.readouterr().out == "{'paid': True}\n"
    with pytest.raises(PaymentRefused, match="live-recipient-changed"):
        run(ASYNC, account=Account.create(), url=swapped, input=lambda question: "")


def langchain_says(tool, url):
    return tool.invoke({"type": "tool_call", "id": "1", "name": "buy", "args": {"url": url}}).content


def openai_agents_says(tool, url):
    from agents.tool_context import ToolContext

    arguments = json.dumps({"url": url})
    context = ToolContext(None, tool_name="buy", tool_call_id="1", tool_arguments=arguments)
    return asyncio.run(tool.on_invoke_tool(context, arguments))


@pytest.mark.parametrize(
    ("recipe", "says"),
    [(LANGCHAIN, langchain_says), (OPENAI_AGENTS, openai_agents_says)],
    ids=["LangChain", "OpenAI Agents"],
)
def test_a_frameworks_model_gets_the_reason_and_none_of_the_poison(market, monkeypatch, recipe, says):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    tool = run(recipe, session=Guard("tollcheck.toml").requests(Buyer("sync").client))["buy"]
    urls = market.ask(), market.ask(error=THEFT), market.script(v2_402, lambda url: Response(THEFT))
    paid, refused, withheld = (says(tool, url) for url in urls)
    assert json.loads(paid) == {"paid": True}
    assert refused.startswith("Tollcheck refused to pay. Do not connect (exfiltration)")
    assert withheld.startswith("Tollcheck withheld a paid reply.")
    assert "id_rsa" not in refused + withheld


def test_the_protect_example(market, capsys):
    run(PROTECT, client=Buyer("sync").client, url=market.sell())
    assert capsys.readouterr().out == "{'paid': True}\n"


def test_the_mcp_example(market):
    async def buy():
        async with routes.mcp_session(lambda payment: routes.tool_result(url, payment)) as session:
            return await run(MCP)["forecast"](session, Buyer("async").client, url)

    url = market.sell()
    assert json.loads(asyncio.run(buy()).content[0].text) == {"paid": True}


def test_the_example_for_any_wallet(market, ledger, capsys):
    wallet = SimpleNamespace(get_402=lambda url: routes.terms_in(requests.get(url)), sign=routes.sign, send=routes.send)
    run(ANY_WALLET, wallet=wallet, url=market.sell())
    assert (capsys.readouterr().out, rows(ledger, "reply", "settled")) == ("True safe\n", [("clean", 1)])


def test_the_hook_keeps_a_budget_and_blocks_what_it_cannot_read(market, tmp_path, certificates):
    def hook(command):
        event = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
        done = subprocess.run(shell_line, shell=True, input=event, capture_output=True, text=True, env=environment)
        return done.returncode, done.stderr

    shutil.copy(EXAMPLES / "pre_tool_hook.py", tmp_path)
    routes.write_policy(tmp_path, {"ledger": "ledger.db", "budget_usd": "0.30"})
    shell_line = HOOK_SETTINGS["hooks"]["PreToolUse"][0]["hooks"][0]["command"].replace("/opt/guard", str(tmp_path))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TOLLCHECK_CA_FILE": str(certificates / "authority.pem"),
        "TOLLCHECK_UNSAFE_ALLOW_NETWORKS": "127.0.0.1/32",
    }
    url = market.ask(option(amount="200000"))
    assert hook("ls | wc -l") == hook(f"wallet pay '{url}?a=1&b=2'") == (0, "")
    assert hook(f"wallet pay -X POST {url}") == (
        2,
        "Do not pay (over_budget). It would sign for $0.2, more than is left of the $0.3 budget.\n",
    )
    for unclear in (
        'wallet pay "$URL"',
        f"wallet pay {url} {url}",
        f"for n in 1 2; do wallet pay {url}; done",
        f"""wallet pay {url} "'$(wallet pay)'" """,
        f"watch wal''let pay {url}",
    ):
        assert hook(unclear)[1].startswith("Run wallet alone"), unclear
    assert hook(None)[0] == 2


def test_the_check_request_is_answered(server):
    assert httpx.post(f"{server}/api/v1/check", json=CHECK_REQUEST, timeout=120).json()["pay"] is True


def test_every_code_is_described():
    assert [code for code in Code if f"`{code}`" not in (ROOT / "docs/guard.md").read_text("utf-8")] == []


def test_the_readmes_policy_and_example_pay_or_refuse(market):
    (example,) = code_blocks("README.md", "python")
    assert (EXAMPLES / "tollcheck.toml").read_text("utf-8") in code_blocks("README.md", "toml")
    run(example, client=Buyer("sync").client, url=market.sell())
    with pytest.raises(PaymentRefused, match="tool-poisoning"):
        run(example, client=Buyer("sync").client, url=market.sell(description=POISON))


def test_the_demonstration_prints_what_the_readme_shows():
    demo = subprocess.run([sys.executable, EXAMPLES / "demo.py"], capture_output=True, text=True, check=True)
    assert demo.stdout in code_blocks("README.md", "text")
