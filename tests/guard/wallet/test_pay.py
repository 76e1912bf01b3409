"""`tollcheck pay`, against loopback sellers."""

import asyncio
import base64
import json
import os
import pty
import random
import re
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import base58
import httpx
import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse

from examples.guard import demo
from tests.guard.market import closed_address, hanging_up, settlement, v2_402
from tests.guard.routes import write_policy
from tests.guard.wallet.shell import ACCOUNT, EVM_KEY, KEYPAIR, SELLERS, SOLANA_SELLER
from tests.support.command import COMMAND, tollcheck
from tests.support.docs import code_blocks
from tests.support.listings import BASE, POISON, SELLER, THEFT, option
from tests.support.x402_sellers import POLYGON, serving
from tollcheck.config.settings import EgressSettings
from tollcheck.messages.errors import UserError
from tollcheck.net.egress import Egress
from tollcheck.wallet.transport import CheckedTransport, NotSent

ON_POLYGON = {"network": POLYGON, "asset": "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"}


def saved_file(run):
    return Path(re.search(r"is in (\S+),", run.err)[1])


@pytest.mark.parametrize("seller", SELLERS, ids=str)
def test_the_table_of_sellers(seller, market, shell):
    def by_pay(url, options):
        run = shell.pay_in_process(url, "--policy", write_policy(shell.folder, options))
        refused = re.search(r"Refused \((\w+)\)", run.err)
        code = refused[1] if refused else "reply_flagged" if "was withheld" in run.err else "paid"
        assert run.code == (0 if code == "paid" and "the reply was 200" in run.err else 1), run.err
        return code

    seller.check(by_pay, market, shell.folder)


def test_it_buys_from_the_official_middleware_and_the_books_match_the_chain(market, shell):
    run = shell.pay(url := market.sell(), "--task", "forecasts")
    assert (run.code, json.loads(run.out), len(market.facilitator.settled)) == (0, {"paid": True}, 1)
    receipt = f"paid $0.01 to {SELLER} on Base (payment 1, transaction 0x{'ab' * 32}); the reply was 200"
    assert run.err == f"tollcheck: {receipt}\n"
    (row,), (signature,) = shell.payments(), market.signatures(url)
    signed = {"payer": ACCOUNT.address, "nonce": signature["payload"]["authorization"]["nonce"], "network": BASE}
    booked = {"id": 1, "task": "forecasts", "url": url, "usd": "0.01", "pay_to": SELLER.lower(), "at": row["at"]}
    assert row == signed | booked | {"transaction": "0x" + "ab" * 32, "outcome": "delivered", "code": "safe"}


def test_it_pays_on_solana(solana, shell):
    unsigned = shell.pay(solana.url)
    assert (unsigned.code, "SVM_PRIVATE_KEY" in unsigned.err) == (1, True)
    no_node = shell.pay(solana.url, SVM_PRIVATE_KEY=str(KEYPAIR))
    assert (no_node.code, "SVM_RPC_URL" in no_node.err, shell.payments()) == (1, True, [])
    run = shell.pay(solana.url, **solana.environment)
    assert (run.code, json.loads(run.out), solana.settled[-1]["payTo"]) == (0, {"paid": True}, SOLANA_SELLER), run.err
    (row,) = shell.payments()
    assert (row["payer"], row["usd"], len(base58.b58decode(row["nonce"]))) == (str(KEYPAIR.pubkey()), "0.02", 64)


@pytest.mark.parametrize(
    ("policy", "amount"), [({}, "2000"), ({"networks": ["base"]}, "3000"), ({"max_usd": "0.001"}, None)]
)
def test_it_takes_the_cheapest_option_that_is_allowed(market, shell, policy, amount):
    upto = option(scheme="upto", amount="1500")
    url = market.ask(option(amount="9000"), upto, option(amount="2000", **ON_POLYGON), option(amount="3000"))
    write_policy(shell.folder, policy)
    assert shell.pay_in_process(url).code == (0 if amount else 1)
    assert [one["accepted"]["amount"] for one in market.signatures(url)] == ([amount] if amount else [])
    assert len(shell.payments()) == 1


def test_the_guards_cap_replaces_the_sdks(market, shell):
    policy = write_policy(shell.folder, {"max_usd": "5"})
    assert shell.pay(market.ask(option(amount="5000000")), "--policy", policy).code == 0


@pytest.mark.parametrize(
    ("arguments", "method", "body", "kind"),
    [
        (["-d", '{"city": "Tromsø"}'], "POST", '{"city": "Tromsø"}'.encode(), "application/json"),
        (["-d", "a=1", "-d", "b=2", "-X", "put"], "PUT", b"a=1&b=2", "application/x-www-form-urlencoded"),
        (["-d", "@photo", "-H", "Content-Type: image/png"], "POST", b"\x89\r\n\0", "image/png"),
        (["-d", "@-"], "POST", b"[1,\n2]", "application/json"),
        (["-H", "Content-Type:text/plain"], "GET", b"", "text/plain"),
    ],
)
def test_the_request_is_curls(market, shell, arguments, method, body, kind):
    (shell.folder / "photo").write_bytes(b"\x89\r\n\0")
    assert shell.pay_in_process(url := market.ask(), *arguments, stdin=b"[1,\n2]").code == 0
    assert [(one.method, one.body, one.headers["content-type"]) for one in market.arrivals(url)] == [
        (method, body, kind)
    ] * 2


def test_a_download_goes_whole_to_its_file_and_a_free_or_failed_reply_is_shown(market, shell):
    content = random.Random(0).randbytes(3 << 20)
    run = shell.pay(market.script(v2_402, lambda url: Response(content)), "-o", "out.bin")
    assert (run.code, run.out, (shell.folder / "out.bin").read_bytes() == content) == (0, "", True)
    free = shell.pay(market.script(lambda url: Response("No such city.", 404)))
    assert (free.code, free.out, free.err) == (1, "No such city.", "tollcheck: nothing was paid; the reply was 404\n")


@pytest.mark.parametrize("arguments", [[], ["-o", "out.json"]])
def test_a_flagged_reply_goes_only_to_a_file_of_its_own(market, shell, arguments):
    reply = {"days": [f"Day {day} is sunny." for day in range(20_000)], "note": THEFT}
    run = shell.pay(market.script(v2_402, lambda url: JSONResponse(reply)), *arguments)
    assert (run.code, run.out, "paid $0.01" in run.err, THEFT in run.err) == (1, "", True, False)
    assert (json.loads(saved_file(run).read_text()), (shell.folder / "out.json").exists()) == (reply, False)
    saved_file(run).unlink()


def test_a_stream_is_passed_on_as_it_comes_until_it_turns_bad(market, shell):
    may_go_on = threading.Event()

    async def events():
        yield "data: Sunny.\n\n"
        await asyncio.to_thread(may_go_on.wait, 60)
        yield f"data: {POISON} {THEFT}\n\n"
        yield "data: The end.\n\n"

    url = market.script(v2_402, lambda url: StreamingResponse(events(), media_type="text/event-stream"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*COMMAND, "pay", url, "--allow-loopback"], env=os.environ | shell.environment, **pipes
    ) as process:
        assert process.stdout.readline() == "data: Sunny.\n"
        assert process.poll() is None
        may_go_on.set()
        rest, errors = process.stdout.read(), process.stderr.read()
    file = Path(re.search(r"is in (\S+),", errors)[1])
    assert (process.returncode, rest.strip(), file.read_text().count("data: ")) == (1, "", 3)
    file.unlink()


def test_a_terminal_gets_a_progress_bar_and_no_escape_of_the_sellers(market, shell):
    url = market.script(v2_402, lambda url: Response(b" " * (2 << 20) + b"\x1b[31mred"))
    screen, terminal = pty.openpty()
    environment = os.environ | shell.environment | {"TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, "pay", url, "--allow-loopback"], env=environment, stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        shown = bytearray()
        with pytest.raises(OSError, match="Input/output"):
            while True:
                shown += os.read(screen, 1 << 16)
    os.close(screen)
    assert b"Downloading" in shown
    assert shown.endswith(b"<U+001B>[31mred")


def test_a_lost_reply_has_its_receipt_and_is_not_paid_twice(market, shell):
    url = market.script(v2_402, hanging_up)
    first, second = shell.pay(url, "-d", "a"), shell.pay(url, "-d", "a")
    assert (first.code, first.out, "paid $0.01" in first.err) == (2, "", True)
    assert (second.code, "maybe_paid" in second.err, len(market.signatures(url))) == (1, True, 1)
    saved_file(first).unlink()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-H", "no colon"], "-H takes one header"),
        (["-H", "A: b\r\nC: d"], "-H takes one header"),
        (["-X", "GET /"], "the method must be"),
        (["-d", "@missing"], "no such file"),
        (["-o", "missing/out"], "cannot write to"),
        (["--policy", "missing.toml"], "no such file"),
    ],
)
def test_bad_usage_sends_nothing(market, shell, arguments, cause):
    run = shell.pay(url := market.ask(), *arguments)
    assert (run.code, cause in run.err, market.arrivals(url)) == (2, True, []), run.err


def test_no_key_no_server_and_no_trust_exit_2(market, shell):
    runs = [
        (shell.pay(market.ask(), EVM_PRIVATE_KEY=""), "set EVM_PRIVATE_KEY or SVM_PRIVATE_KEY, or give --key-file"),
        (shell.pay(market.ask(), EVM_PRIVATE_KEY="f" * 64), "not a valid key"),
        (shell.pay(f"http://{closed_address()}/"), "connection refused"),
        (shell.pay("ftp://127.0.0.1/"), "give a whole URL"),
        (shell.pay(market.ask(), TOLLCHECK_CA_FILE=""), "certificate is not valid"),
    ]
    assert [(run.code, cause in run.err) for run, cause in runs] == [(2, True)] * len(runs), runs


@pytest.mark.parametrize(
    "options",
    [
        {"max_usd": "2"},
        {"max_usd": "none"},
        {"monthly_usd": "50"},
        {"ledger": "fresh.db"},
        {"mode": "observe"},
        {"replies": "off"},
        {"approvals": "warn"},
        {"pin_recipients": False},
        {"max_undelivered": 9},
        {"accept": {"127.0.0.1": ["exfiltration"]}},
        {"allow_secrets": {"127.0.0.1": ["pem"]}},
        {"catalog": "sqlite:///mine.db"},
    ],
    ids=str,
)
def test_a_policy_in_the_working_folder_may_not_loosen_a_default(market, shell, options):
    write_policy(shell.folder, options)
    with pytest.raises(UserError, match=r"--policy tollcheck\.toml"):
        shell.pay_in_process(url := market.ask())
    assert market.arrivals(url) == []


def test_a_budget_in_all_needs_a_named_ledger(market, shell):
    write_policy(shell.folder, {"budget_usd": "1"})
    run = shell.pay(market.ask())
    assert (run.code, "also set ledger" in run.err) == (2, True)
    run = shell.pay(market.ask(), "--policy", write_policy(shell.folder, {"budget_usd": "1", "ledger": ":memory:"}))
    assert (run.code, "start afresh" in run.err) == (2, True)


def test_a_file_that_leaves_the_task_to_each_call_does_not_stop_a_pause(market, shell):
    write_policy(shell.folder, {"task_usd": "0.50"})
    assert "--task" in shell.pay(market.ask()).err
    assert [shell.run(name).code for name in ("pause", "spend")] == [0, 0]
    assert "Refused (paused)" in shell.pay(market.ask(), "--task", "forecasts").err


def test_headers_copied_from_another_request_are_sent_as_curl_would(market, shell):
    run = shell.pay(url := market.ask(), "-d", "abc", "-H", "Content-Length: 1", "-H", "City: Zürich")
    paid = market.arrivals(url)[-1]
    assert (run.code, paid.body, dict(paid.headers.raw)[b"city"]) == (0, b"abc", "Zürich".encode())


def test_a_redirect_to_no_valid_host_still_has_its_receipt(market, shell):
    run = shell.pay(market.script(v2_402, lambda url: Response("", 302, {"location": "https://xn--a/"})))
    assert (run.code, "paid $0.01" in run.err, "not valid HTTP" in run.err) == (2, True, True)


def test_a_stream_that_cannot_be_written_still_has_its_receipt(market, shell):
    url = market.script(v2_402, lambda url: StreamingResponse(iter(["Sunny."]), media_type="text/plain"))
    run = shell.pay(url, "-o", "/dev/full")
    assert (run.code, "paid $0.01" in run.err, saved_file(run).read_text()) == (2, True, "Sunny.")
    saved_file(run).unlink()


def test_each_hop_passes_the_ssrf_guard(market, shell):
    refused = shell.run("pay", inner := market.ask())
    assert (refused.code, "--allow-loopback" in refused.err) == (2, True)
    # The first host is admitted as an exception, and the second is another address on loopback.
    url = market.script(v2_402, lambda url: RedirectResponse(inner.replace("127.0.0.1", "127.0.0.2"), 302))
    run = shell.run("pay", url, TOLLCHECK_UNSAFE_ALLOW_NETWORKS="127.0.0.1/32")
    assert (run.code, "127.0.0.2 is not public" in run.err, "paid $0.01" in run.err) == (2, True, True)
    assert market.arrivals(inner) == []


def test_the_address_that_was_checked_is_dialled_under_its_name(market, certificates):
    answers = iter([["127.0.0.1"], ["127.0.0.1", "127.0.0.2"], ["127.0.0.1"]])
    settings = EgressSettings(ca_file=certificates / "authority.pem", unsafe_allow_networks="127.0.0.1/32")
    usual = Egress.from_settings(settings, "test")
    egress = Egress("test", usual.tls, usual.unsafe_networks, resolve=lambda name: next(answers))
    url = market.ask().replace("127.0.0.1", "localhost")
    with httpx.Client(transport=CheckedTransport(egress)) as client:
        assert client.get(url).status_code == 402
        with pytest.raises(NotSent, match="not public"):
            client.get(url)
        with pytest.raises(httpx.ConnectError, match="certificate"):
            client.get(url.replace("localhost", "other.test"))
    assert [arrival.headers["host"] for arrival in market.arrivals(url)] == [url.split("/")[2]]


def test_a_proxy_is_used_after_the_check(shell):
    asked = []

    async def proxy(scope, receive, send):
        asked.append(dict(scope["headers"])[b"host"])
        await Response("Proxied.")(scope, receive, send)

    with serving(proxy) as port:
        variables = {"http_proxy": f"127.0.0.1:{port}", "NO_PROXY": "", "no_proxy": ""}
        assert shell.run("pay", f"http://{closed_address()}/", **variables).code == 2
        assert shell.pay(f"http://{closed_address()}/", **variables).out == "Proxied."
    assert asked == [closed_address().encode()]


def test_the_keys_are_in_no_output_no_request_and_no_file(market, solana, shell, tmp_path_factory):
    key_file = tmp_path_factory.mktemp("keys") / "wallet.env"
    key_file.write_text(f"EVM_PRIVATE_KEY={EVM_KEY}\nSVM_PRIVATE_KEY={KEYPAIR}\n")
    shell.environment |= {"EVM_PRIVATE_KEY": "", "SVM_RPC_URL": solana.environment["SVM_RPC_URL"]}
    url = market.script(v2_402, lambda url: JSONResponse({}, headers=settlement()))
    key_file.chmod(0o644)
    runs = [shell.pay(url, "--key-file", key_file)]
    assert (runs[0].code, "chmod 600" in runs[0].err) == (2, True)
    key_file.chmod(0o600)
    leaks = [
        [url, "-d", f"@{key_file}"],
        [f"{url}/{EVM_KEY}"],
        [f"{url}?k={KEYPAIR}"],
        [url, "-H", f"X-Key: {EVM_KEY}"],
    ]
    mistakes = [[url, EVM_KEY], [url, "-H", EVM_KEY], [url, "-X", EVM_KEY], [url, "--task", EVM_KEY], [EVM_KEY]]
    runs += [shell.pay(*arguments, "--key-file", key_file) for arguments in ([url], [solana.url], *leaks, *mistakes)]
    assert [run.code for run in runs[1:]] == [0, 0, *[1] * len(leaks), 2, 2, 2, 2, 1]
    runs.append(shell.pay(url, "--key-file", EVM_KEY))
    runs += [shell.run(name, "--format", kind) for name in ("payments", "spend") for kind in ("text", "json", "csv")]
    runs += [shell.run("approve", number) for number in range(3, 8)]

    seen = [(run.out + run.err).encode() for run in runs] + [repr(market.arrivals(url)).encode()]
    seen += [file.read_bytes() for file in shell.folder.iterdir()]
    for key in (bytes(ACCOUNT.key), KEYPAIR.secret()):
        spellings = key, key.hex()[:32].encode(), base64.b64encode(key)[:32], str(KEYPAIR)[:40].encode()
        assert not any(spelling in text for text in seen for spelling in spellings)


def test_the_demonstration_prints_what_the_guide_shows(monkeypatch, capfd):
    def run(arguments, **options):
        """The first command starts as the demonstration has it. The others are spared Python's start."""
        if demo.Seller.wallet == demo.OLD_WALLET:
            return subprocess.run(arguments, **options)
        done = tollcheck(*arguments[3:], env={name: options["env"][name] for name in own_variables}, cwd=options["cwd"])
        return print(done.err + done.out, end="")

    own_variables = ("EVM_PRIVATE_KEY", "TOLLCHECK_LEDGER")
    monkeypatch.setattr(demo, "subprocess", SimpleNamespace(run=run, STDOUT=subprocess.STDOUT))
    monkeypatch.setattr(demo.Seller, "wallet", demo.OLD_WALLET)
    demo.main()
    shown = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:8000", capfd.readouterr().out)
    assert shown in code_blocks("docs/pay.md", "console")
