"""`tollcheck mcp --pay`, called by the official client."""

import asyncio
import json
import os
import re
import stat
import tempfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult
from starlette.responses import JSONResponse, Response

from tests.guard.market import v2_402
from tests.guard.routes import write_policy
from tests.guard.wallet.shell import ACCOUNT, EVM_KEY, KEYPAIR, SELLERS
from tests.support.command import COMMAND
from tests.support.listings import POISON, STRANGER, THEFT, listing, option, payment_required
from tollcheck.guard.policy import read_policy
from tollcheck.mcp_server.server import create_server
from tollcheck.wallet.keys import Keys
from tollcheck.wallet.wallet import Wallet


@pytest.fixture
def server_with(shell, monkeypatch):
    """The server in this process, which spares each test the start of another."""
    for name, value in shell.environment.items():
        monkeypatch.setenv(name, value)

    def server(*, pays=True, **options):
        policy = read_policy(None, options, discover=False)
        wallet = Wallet(policy, Keys(bytes(ACCOUNT.key), None), allow_loopback=True) if pays else None
        return create_server(shell.environment["TOLLCHECK_DATABASE_URL"], policy, wallet, allow_loopback=True)

    return server


def call_all(server, *calls, **client_options):
    async def session():
        async with Client(server, **client_options) as client:
            return [await client.call_tool(tool, arguments) for tool, arguments in calls]

    return asyncio.run(session())


def text_of(result):
    return " ".join(part.text for part in result.content)


@pytest.mark.parametrize("seller", [one for one in SELLERS if one.in_sample], ids=str)
def test_the_table_of_sellers(seller, market, server_with, tmp_path):
    """The tool pays through the wallet of `tollcheck pay`, whose tests run the whole table."""

    def by_tool(url, options):
        (result,) = call_all(server_with(**options), ("pay", {"url": url}))
        if result.structured_content:
            assert result.is_error == (result.structured_content["status"] != 200)
            return "paid"
        assert result.is_error
        assert not any(words in text_of(result) for words in (THEFT, POISON))
        refused = re.search(r"Refused \((\w+)\)", text_of(result))
        return refused[1] if refused else "reply_flagged" if "was withheld" in text_of(result) else text_of(result)

    seller.check(by_tool, market, tmp_path)


def test_an_agent_finds_reads_and_buys_in_one_server_that_never_shows_its_keys(market, solana, shell, catalog, capfd):
    url, swapped = market.sell(), market.ask(option(payTo=STRANGER))
    catalog.sync(listing(resource=url), listing(resource=swapped, description="Tide tables."))
    # The working folder's policy is not read.
    write_policy(shell.folder, {"max_usd": "0.001"})
    environment = os.environ | shell.environment | solana.environment | {"TOLLCHECK_DATABASE_URL": catalog.url}
    arguments = [*COMMAND[1:], "mcp", "--pay", "--allow-loopback"]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=environment, cwd=shell.folder)
    found, read, on_evm, on_solana, leak, hijacked, budget = results = call_all(
        server,
        ("search_catalog", {"words": "weather forecast"}),
        ("check_listing", {"url": url}),
        ("pay", {"url": url}),
        ("pay", {"url": solana.url}),
        ("pay", {"url": url, "body": {"key": EVM_KEY}}),
        ("pay", {"url": swapped}),
        ("budget", {}),
    )
    assert found.structured_content["rows"][0]["endpoint_url"] == url
    assert read.structured_content["listings"][0]["terms"][0]["price_usd"] == "0.01"
    assert [json.loads(one.content[0].text) for one in (on_evm, on_solana)] == [{"paid": True}] * 2
    assert ("secret_in_request" in text_of(leak), "live-recipient-changed" in text_of(hijacked)) == (True, True)
    day = {"option": "daily_usd", "limit_usd": "10", "spent_usd": "0.03", "left_usd": "9.97"}
    assert budget.structured_content == {"max_usd": "1", "ask_above_usd": None, "budgets": [day], "paused": False}
    seen = "".join([*(result.model_dump_json() for result in results), *capfd.readouterr()])
    assert not any(key in seen for key in (EVM_KEY[2:], str(KEYPAIR)))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("answer", "signatures"),
    [({"action": "accept", "content": {}}, 2), ({"action": "decline"}, 0), ({"action": "cancel"}, 0)],
    ids=["accept", "decline", "cancel"],
)
def test_what_needs_approval_is_put_to_the_person_each_time(market, server_with, mode, answer, signatures):
    questions, url = [], market.ask(error=POISON)

    async def person(context, asked):
        questions.append(asked.message)
        return ElicitResult(**answer)

    calls = [("pay", {"url": url})] * 2 + [("pay", {"url": market.ask(option(amount="2000000"))})]
    results = call_all(server_with(), *calls, elicitation_callback=person, mode=mode)
    assert [result.is_error for result in results] == [not signatures, not signatures, True]
    assert (len(questions), len(market.signatures(url))) == (2, signatures)
    assert all(url in question and "$0.01" in question and POISON not in question for question in questions)


def test_without_elicitation_the_refusal_names_the_command(market, server_with, shell):
    call = ("pay", {"url": market.ask()})
    server = server_with(ask_above_usd="0.001")
    assert text_of(call_all(server, call)[0]).endswith("tollcheck approve 1")
    assert shell.run("approve", 1, "--yes").code == 0
    assert [result.is_error for result in call_all(server, call, call)] == [False, True]


def test_max_usd_can_only_lower_the_cap(market, server_with):
    cheap, expensive = market.ask(), market.ask(option(amount="2000000"))
    tries = [(cheap, "0.009"), (cheap, 0.01), (expensive, "5"), (cheap, "none"), (cheap, None)]
    results = call_all(server_with(), *(("pay", {"url": url, "max_usd": cap}) for url, cap in tries))
    assert [result.is_error for result in results] == [True, False, True, True, False]
    assert (len(market.signatures(cheap)), market.signatures(expensive)) == (2, [])


@pytest.mark.parametrize("under_sudo", [False, True])
def test_a_json_body_is_sent_and_a_binary_or_long_reply_is_saved(
    market, server_with, monkeypatch, tmp_path, under_sudo
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("SUDO_UID", "1000")
    if not under_sudo:
        monkeypatch.delenv("SUDO_UID")
    bodies = b"\x89PNG\0\0\xff" * 9, json.dumps(list(range(20_000))).encode()
    urls = [market.script(v2_402, lambda url, body=body: Response(body)) for body in bodies]
    results = call_all(server_with(), *(("pay", {"url": url, "body": {"city": "Oslo"}}) for url in urls))
    files = [Path(result.structured_content["saved_to"]) for result in results]
    assert tuple(file.read_bytes() for file in files) == bodies
    paid = market.arrivals(urls[0])[-1]
    assert (paid.method, json.loads(paid.body)) == ("POST", {"city": "Oslo"})
    may_read, may_list = (bool(path.stat().st_mode & stat.S_IROTH) for path in (files[0], files[0].parent))
    assert (may_read, may_list) == (under_sudo, False)


def test_a_lost_reply_is_fetched_again_with_the_same_signature(market, server_with):
    statuses = iter([504, 200])
    url = market.script(v2_402, lambda url: JSONResponse({}, next(statuses)))
    results = call_all(server_with(), *[("pay", {"url": url, "max_usd": "0.5"})] * 2)
    first, second = market.signatures(url)
    assert ([result.is_error for result in results], first) == ([True, False], second)


@pytest.mark.parametrize("pays", [True, False])
def test_check_listing_tells_what_the_policy_would_do_and_search_how_to_get_a_catalog(server_with, shell, pays):
    amounts = ("10000", "500000000")
    *checks, search = call_all(
        server_with(pays=pays),
        *(("check_listing", {"listing": payment_required(option(amount=amount))}) for amount in amounts),
        ("search_catalog", {"words": "weather"}),
    )
    answers = [tuple(map(check.structured_content.get, ("decision", "would_pay", "code"))) for check in checks]
    assert answers == [("safe", True, "safe"), ("safe", False, "over_cap")]
    assert ("tollcheck sync" in text_of(search), shell.ledger.exists()) == (True, pays)


def test_with_no_key_it_says_how_to_give_one(shell):
    run = shell.run("mcp", "--pay", EVM_PRIVATE_KEY="")
    assert (run.code, "--key-file" in run.err) == (2, True)


def test_a_cap_that_would_take_minutes_to_spell_out_is_an_error(market, server_with):
    (result,) = call_all(server_with(), ("pay", {"url": (url := market.ask()), "max_usd": "1e-999999999"}))
    assert (result.is_error, "max_usd must be an amount" in text_of(result), market.arrivals(url)) == (True, True, [])
