"""`tollcheck gate`, in a shell and for a parent process."""

import base64
import io
import json
import subprocess
import threading
import time

import pytest
import requests
from eth_account import Account
from solders.keypair import Keypair
from starlette.responses import Response
from typer.testing import CliRunner

from tests.guard.ledger.rows import code_for, rows
from tests.guard.routes import send, sign, terms_in, write_policy
from tests.guard.sellers import RECOVERY_PHRASE, sellers_for
from tests.support.command import COMMAND
from tests.support.listings import POISON, STRANGER, THEFT, URL, option, payment_required
from tollcheck.cli.app import commands
from tollcheck.guard import Guard
from tollcheck.guard.clients.stdio.server import StdioServer
from tollcheck.guard.clients.stdio.wallets import Wallets
from tollcheck.guard.outgoing.secrets import Secrets
from tollcheck.guard.payment import SelectedPayment
from tollcheck.messages.errors import UserError

QUESTION = {"url": URL, "payment_required": payment_required(), "selected": option()}


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch, certificates):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOLLCHECK_CA_FILE", str(certificates / "authority.pem"))


def gate(*arguments, stdin=None):
    run = CliRunner().invoke(commands("gate"), ["gate", *arguments], input=stdin, catch_exceptions=False)
    return run.exit_code, run.output


BLIND_TO = ("requests", "selection", "redirects", "statuses", "replies")


@pytest.mark.parametrize("seller", sellers_for(BLIND_TO, sample=True), ids=str)
def test_it_gives_the_guards_decision(seller, market, tmp_path):
    def buy(url, options):
        write_policy(tmp_path, options)
        exit_code, output = gate(url, "--book", "--allow-loopback", "--format", "json")
        answer = json.loads(output)
        assert (exit_code, answer["ledger_id"]) == (0 if answer["pay"] else 1, rows(options["ledger"], "id")[-1][0])
        if answer["pay"]:
            send(url, sign(terms_in(requests.get(url))))
        return "paid" if answer["pay"] else answer["code"]

    seller.check(buy, market, tmp_path)


def test_with_no_settings_it_books_ten_dollars_a_day_on_the_default_ledger(ledger, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(ledger))
    terms = json.dumps(payment_required(option(amount="1000000")))
    assert [gate(URL, "--terms", "-", "--book", stdin=terms)[0] for _ in range(11)] == [0] * 10 + [1]


def test_a_budget_that_would_start_afresh_at_each_run_is_bad_usage(tmp_path):
    write_policy(tmp_path, {"budget_usd": "1"})
    with pytest.raises(UserError, match="also set ledger"):
        gate(URL, "--terms", "-", "--book")


def test_it_asks_no_forbidden_host_and_sends_no_secret(market, tmp_path, ledger):
    url = market.ask()
    write_policy(tmp_path, {"ledger": "ledger.db", "deny_hosts": ["localhost"]})
    refused = [url.replace("127.0.0.1", "localhost"), f"{url}?q={RECOVERY_PHRASE.replace(' ', '+')}"]
    codes = [json.loads(gate(one, "--allow-loopback", "--format", "json")[1])["code"] for one in refused]
    assert (codes, market.arrivals(url), rows(ledger, "id")) == (["host_not_allowed", "secret_in_request"], [], [])


def test_it_says_how_to_ask_a_server_on_this_machine(market):
    exit_code, output = gate(url := market.ask())
    assert (exit_code, "add --allow-loopback" in output, market.arrivals(url)) == (1, True, [])


def test_only_book_counts_a_yes(tmp_path, ledger):
    write_policy(tmp_path, {"ledger": "ledger.db", "budget_usd": "0.01"})
    runs = [gate(URL, "--terms", "-", *flag, stdin=json.dumps(payment_required())) for flag in ([], ["--book"], [])]
    assert [(code, output.partition(").")[0]) for code, output in runs] == [
        (0, "Pay up to $0.01 (safe"),
        (0, "Pay up to $0.01 (safe"),
        (1, "Do not pay (over_budget"),
    ]
    assert len(rows(ledger, "id")) == 1


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_its_output_quotes_nothing_of_the_seller(market, output_format):
    poisoned = market.ask(option(network="zebra", payTo="zebra"), error=f"{THEFT} zebra")
    for url in (
        poisoned,
        market.script(lambda url: Response("zebra", 402)),
        market.script(lambda url: Response("zebra")),
    ):
        code, output = gate(f"{url}/zebra", "--allow-loopback", "--format", output_format)
        assert (code, "zebra" in output, output.count("\n")) == (1, False, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a whole URL"),
        ([URL, "--terms", "missing.json"], "exactly one 402"),
        ([URL, "--terms", "-", "--policy", "missing.toml"], "no such file"),
        ([URL, "--stdio"], "no URL"),
    ],
)
def test_bad_usage_is_named(arguments, cause):
    with pytest.raises(UserError, match=cause):
        gate(*arguments)


@pytest.fixture
def child():
    with subprocess.Popen([*COMMAND, "gate", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def ask_all(*requests):
            process.stdin.writelines(json.dumps({"id": n} | one).encode() + b"\n" for n, one in enumerate(requests))
            process.stdin.flush()
            return sorted((json.loads(process.stdout.readline()) for _ in requests), key=lambda reply: reply["id"])

        process.ask_all, process.ask = ask_all, lambda op, **fields: ask_all({"op": op} | fields)[0]
        yield process
    assert process.returncode == 0


def test_a_parent_takes_a_payment_through_every_step(child, ledger):
    options = {"ledger": str(ledger), "budget_usd": "0.10", "max_usd": "0.015", "max_undelivered": None}
    assert child.ask("start", options=options)["protocol"] == 1
    assert child.ask("decide", **QUESTION)["code"] == "safe"
    payload = sign(payment_required()).model_dump(by_alias=True)

    first = child.ask("book", **QUESTION, will_show_payload=True)["payment"]
    assert child.ask("signed", payment=first, payload=payload)["pay"]
    assert child.ask("book", **QUESTION, after=first)["code"] == "over_cap"
    outcome = child.ask("outcome", payment=first, status=200, body_base64=base64.b64encode(THEFT.encode()).decode())
    assert (outcome["reply"], outcome["block"], "id_rsa" in outcome["reason"]) == ("flagged", True, False)
    assert "is unknown, over" in child.ask("cancel", payment=first)["error"]

    asked = child.ask("book", **QUESTION, body=POISON, can_approve=True)
    assert (asked["ask"], asked["pay"], asked["code"], "approve" in asked["reason"]) == (True, False, "review", False)
    assert "not at that step" in child.ask("signed", payment=asked["payment"], payload=payload)["error"]
    assert child.ask("approve", payment=asked["payment"], approved=True)["code"] == "approved"
    payload["payload"]["authorization"]["to"] = STRANGER
    assert child.ask("signed", payment=asked["payment"], payload=payload)["code"] == "signed_mismatch"
    assert child.ask("cancel", payment=child.ask("book", **QUESTION)["payment"]) == {"id": 0}

    assert [reply["pay"] for reply in child.ask_all(*[{"op": "book"} | QUESTION] * 30)].count(True) == 9
    assert code_for(Guard(**options)) == "over_budget"


def replies_to(*lines):
    return [json.loads(line) for line in gate("--stdio", stdin=b"\n".join(lines))[1].splitlines()]


def line(op, **fields):
    return json.dumps({"id": op, "op": op} | fields).encode()


@pytest.mark.parametrize(
    "start", [line("start", options={"budget": "0"}), line("start", option={}), b'{"op": "start"}', b"{"]
)
def test_after_a_start_that_failed_nothing_is_paid(start):
    assert ["error" in reply for reply in replies_to(start, line("book", **QUESTION))] == [True, True]


def test_a_payment_that_a_dead_parent_left_open_was_maybe_paid(ledger):
    steps = line("start", options={"ledger": str(ledger)}), line("book", **QUESTION, method="POST", digest="0" * 64)

    class Parent(io.BytesIO):
        """It dies once its signature has been passed."""

        lines = iter((*steps, line("signed", payment=1, payload=sign(payment_required()).model_dump(by_alias=True))))
        has_reply = threading.Semaphore()

        def readline(self, size):
            self.has_reply.acquire()
            return (request := next(self.lines, b"")) and request + b"\n"

        def flush(self):
            self.has_reply.release()

    StdioServer(None, parent := Parent()).serve(parent)
    assert replies_to(*steps)[1]["code"] == "maybe_paid"


def test_a_parent_that_has_gone_keeps_no_payment_waiting(ledger):
    start = line("start", options={"ledger": str(ledger), "max_undelivered": 1})
    replies = replies_to(start, line("book", **QUESTION), line("book", **QUESTION))
    assert sorted(reply.get("pay", False) for reply in replies[1:]) == [False, True]
    assert (len(rows(ledger, "id")), replies_to(start, line("book", **QUESTION))[1]["pay"]) == (1, True)


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_booking_far_back_in_the_queue_hears_that_it_moves(monkeypatch, is_locked):
    def slowly(payment):
        time.sleep(0.03)
        if is_locked:
            raise UserError("the ledger is locked")
        return try_to_reserve(payment)

    try_to_reserve = SelectedPayment.try_to_reserve
    monkeypatch.setattr(SelectedPayment, "try_to_reserve", slowly)
    monkeypatch.setattr("tollcheck.guard.clients.stdio.payments._PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("tollcheck.guard.clients.stdio.server._KEEPALIVE_SECONDS", 0.1)
    start = line("start", options={"ledger": ":memory:", "max_undelivered": None}, keepalive=True)
    replies = replies_to(start, *[line("book", **QUESTION)] * 60)
    assert any("working" in reply for reply in replies) != is_locked
    assert sum(reply.get("pay", False) for reply in replies) == (0 if is_locked else 60)


def test_a_solana_key_is_known_by_its_address():
    wallet, stranger = Keypair(), Keypair()

    def sends(text):
        wallets = Wallets(secrets := Secrets())
        wallets.add(str(wallet.pubkey()))
        return secrets.find(URL, (), [text.encode()], {}, wallets.finder(lambda: None)) is None

    leaks = [f"key: {wallet}", wallet.to_json(), wallet.secret().hex()]
    assert [sends(text) for text in (*leaks, f"{stranger} {wallet.pubkey()}")] == [False, False, False, True]


def test_a_request_with_too_many_values_to_try_is_not_sent(monkeypatch):
    def answer(hashes, **known):
        body = " ".join([*(f"{number + 1:064x}" for number in range(hashes)), "Thanks."]).encode()
        secrets = line("secrets", environ={}, addresses=[account.address], **known)
        request = line("request", url=URL, method="POST", body_base64=base64.b64encode(body).decode())
        return replies_to(secrets, request)[-1]

    account = Account.create()
    monkeypatch.setattr("tollcheck.guard.clients.stdio.wallets.MAX_TRIED_VALUES", 20)
    refused = answer(21)
    assert (refused["send"], refused["code"], "in secrets" in refused["reason"]) == (False, "error", True)
    assert (answer(20)["send"], answer(21, keys=[account.key.hex()])["send"]) == (True, True)


def test_a_wrong_request_gets_an_error_and_the_next_is_served():
    wrong = [
        b"\xff",
        b"[]",
        b"x" * (49 << 20),
        line("request", url=URL, method="GET", headers={"a": 1}),
        line("chunk", stream=1),
        line("pay"),
        line("book", url=URL),
        line("book", **QUESTION, max_usd="0"),
    ]
    replies = replies_to(line("start"), *wrong, line("start"), b"", line("decide", **QUESTION))
    assert sum("error" in reply for reply in replies) == len(wrong) + 1
    assert [reply["pay"] for reply in replies if reply["id"] == "decide"] == [True]
