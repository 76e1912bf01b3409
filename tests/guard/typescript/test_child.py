"""The child process: shared budgets, many payments at once, and every way in which it can fail."""

import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.guard.ledger.rows import rows
from tests.guard.market import BURN, Buyer
from tests.guard.typescript.node import PACKAGE, buy, needs_node, quick_gate, run
from tests.support.command import COMMAND
from tests.support.listings import option
from tollcheck.guard import PaymentRefused
from tollcheck.guard.decision import PAYING_CODES, Code
from tollcheck.guard.policy import Options

pytestmark = needs_node

AT_ONCE = """
    const buy = buyer(await newGuard().ready());
    return (await Promise.all(Array.from({ length: count }, () => buy(url)))).map(({ code }) => code);
"""


def failing_at(op, action):
    """A `command` for the real server, behind a relay that runs this JavaScript before it passes that request on."""
    relay = f"""
        const gate = net.connect({quick_gate()[-1]}, "127.0.0.1");
        gate.pipe(process.stdout);
        readline.createInterface({{ input: process.stdin }}).on("close", process.exit).on("line", async (line) => {{
            if (JSON.parse(line).op === "{op}") {{ {action} }}
            gate.write(line + "\\n");
        }});
    """
    return ["node", "--eval", relay]


def test_200_parallel_payments_are_all_made(market, ledger):
    url, options = market.ask(), {"command": COMMAND, "ledger": str(ledger), "budget_usd": "2"}
    assert run(AT_ONCE, options=options, url=url, count=200) == ["paid"] * 200
    assert len({signed["payload"]["signature"] for signed in market.signatures(url)}) == 200
    assert rows(ledger, "status", "reply") == [(200, "clean")] * 200


def test_a_python_agent_and_a_typescript_agent_keep_to_one_budget(market, ledger):
    url, options = market.ask(), {"ledger": str(ledger), "budget_usd": "0.30"}
    python = Buyer("sync").guard(**options)

    def python_joins_in(typescript):
        while not market.signatures(url) and not typescript.done():
            wait([typescript], timeout=0.005)
        return python.get_all([url] * 20)

    assert python.pays(market.ask())
    with ThreadPoolExecutor(1) as thread:
        typescript = thread.submit(run, AT_ONCE, options=options | {"command": COMMAND}, url=url, count=20)
        codes = [one.code if isinstance(one, PaymentRefused) else "paid" for one in python_joins_in(typescript)]
    assert sorted(codes + typescript.result()) == ["over_budget"] * 11 + ["paid"] * 29
    assert len(market.signatures(url)) == 29
    assert buy(url, **options)["code"] == python.refusal(url).code == "over_budget"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (lambda: ["no-such-tollcheck"], "no-such-tollcheck could not be run (ENOENT)"),
        (lambda: ["false"], "exit code 1"),
        (lambda: failing_at("start", "console.log('Welcome')"), "not a reply"),
        (lambda: failing_at("start", "console.log(JSON.stringify({ id: 1, protocol: 2 }))"), "protocol is 2"),
        (lambda: failing_at("book", "process.kill(process.pid, 'SIGKILL')"), "SIGKILL"),
        (lambda: failing_at("signed", "process.exit(3)"), "exit code 3"),
    ],
)
def test_without_a_working_child_nothing_is_paid(market, command, cause):
    url = market.ask()
    script = "const buy = buyer(newGuard()); return [await buy(url), await buy(url)]"
    for refusal in run(script, options={"command": command()}, url=url):
        assert refusal["code"] == "error"
        assert cause in refusal["reason"]
    assert market.signatures(url) == []


def test_a_silent_child_is_a_refusal_and_what_it_books_too_late_is_given_back(market):
    """All in one wait. A slow child wakes when the second payment comes."""
    script = """
        return Promise.all(cases.map(async ([command, wakes]) => {
            const buy = buyer(newGuard({ command, budget_usd: "0.01" }));
            const { reason } = await buy(url);
            if (!wakes) return [reason];
            await buy(waker);
            for (let tries = 0; tries < 100; tries++) if ((await buy(honest)).code === "paid") return [reason, "paid"];
        }));
    """
    sleeps = "if (globalThis.wake) wake(); else await new Promise((done) => (globalThis.wake = done))"
    url, honest = market.ask(), market.ask()
    waker = market.ask(option(payTo=BURN))
    cases = [
        [failing_at("start", "for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)"), False],
        [failing_at("signed", "return"), False],
        [failing_at("book", sleeps), True],
    ]
    silence = "The guard could not be asked: it did not answer in time."
    assert run(script, cases=cases, url=url, waker=waker, honest=honest) == [[silence], [silence], [silence, "paid"]]
    assert market.signatures(url) == []


def test_a_reply_that_was_paid_for_outlives_the_child(market):
    assert buy(market.ask(), command=failing_at("outcome", "process.exit()"))["text"] == '{"paid":true}'


def test_a_closed_guard_refuses(market):
    script = "const guard = await newGuard().ready(); guard.close(); return buyer(guard)(url)"
    assert run(script, url=market.ask())["reason"] == "The guard could not be asked: it was closed."


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("{ budget: '1' }", "did you mean budget_usd?"),
        ("{ policy: 'absent.toml' }", "absent.toml"),
        ("{ max_usd: NaN }", "max_usd must be a string"),
        ("{ max_undelivered: NaN }", "max_undelivered cannot be NaN"),
        ("{ aprove: () => true }", "aprove cannot be a function"),
        ("{ approve: true }", "approve must be a function"),
        ("{ command: 'tollcheck' }", "command must be a list"),
    ],
)
def test_a_wrong_option_is_named(market, options, cause):
    assert cause in run(f"await newGuard({options}).ready()")["reason"]


def test_a_wrong_option_is_a_refusal_for_a_caller_that_did_not_wait(market):
    refusal = run("return buyer(newGuard({ budget: '1' }))(url)", url=market.ask())
    assert (refusal["code"], "did you mean budget_usd?" in refusal["reason"]) == ("error", True)


def test_the_types_have_every_code_and_option():
    codes = re.findall(r'^  \| "(\w+)"', (PACKAGE / "src/errors.ts").read_text(), re.MULTILINE)
    options = re.findall(r"^  (\w+)\??:", (PACKAGE / "src/options.ts").read_text(), re.MULTILINE)
    assert set(codes) == set(Code) - set(PAYING_CODES)
    assert set(options) == {*Options.__annotations__, "command", "policy", "site"}
