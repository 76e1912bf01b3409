"""`tollcheck gate`, in a shell and for a parent process."""

import base64
import json
import subprocess

import pytest
from starlette.responses import Response
from typer.testing import CliRunner

from tests.guard.ledger.rows import code_for, rows
from tests.guard.routes import sign, write_policy
from tests.support.command import COMMAND
from tests.support.listings import POISON, STRANGER, THEFT, URL, option, payment_required
from tollcheck.cli.app import app
from tollcheck.guard import Guard
from tollcheck.messages.errors import UserError

QUESTION = {"url": URL, "payment_required": payment_required(), "selected": option()}


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch, certificates):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOLLCHECK_CA_FILE", str(certificates / "authority.pem"))


def gate(*arguments, stdin=None):
    run = CliRunner().invoke(app, ["gate", *arguments], input=stdin, catch_exceptions=False)
    return run.exit_code, run.output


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
        ([URL, "--terms", "-", "--book"], "needs a policy with a ledger"),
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
    options = {"ledger": str(ledger), "budget_usd": "0.10", "max_usd": "0.015", "replies": "block"}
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
    assert (asked["ask"], asked["pay"]) == (True, False)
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


def test_a_wrong_request_gets_an_error_and_the_next_is_served():
    wrong = [
        b"\xff",
        b"[]",
        b"x" * (9 << 20),
        line("pay"),
        line("book", url=URL),
        line("book", **QUESTION, max_usd="0"),
    ]
    replies = replies_to(line("start"), *wrong, line("start"), b"", line("decide", **QUESTION))
    assert sum("error" in reply for reply in replies) == len(wrong) + 1
    assert [reply["pay"] for reply in replies if reply["id"] == "decide"] == [True]
