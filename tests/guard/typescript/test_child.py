"""The child process: shared budgets, many payments at once, and every way in which it can fail."""

import asyncio
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from starlette.responses import JSONResponse

from tests.guard.ledger.rows import rows
from tests.guard.market import BURN, Buyer
from tests.guard.typescript.node import buy, needs_node, quick_gate, run
from tests.guard.typescript.policy_types import GENERATED, policy_types
from tests.guard.typescript.shops import Shop, answering_after, opener, waiter
from tests.support.command import COMMAND, tollcheck
from tests.support.listings import option
from tollcheck.guard import PaymentRefused

pytestmark = needs_node

AT_ONCE = """
    const buy = buyer(await newGuard().ready());
    return (await Promise.all(Array.from({ length: count }, () => buy(url)))).map(({ code, reason }) =>
        code === "thrown" ? reason : code);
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


def test_30_parallel_payments_are_all_made(market, ledger):
    url, options = market.ask(), {"ledger": str(ledger), "budget_usd": "0.30"}
    assert run(AT_ONCE, options=options, url=url, count=30) == ["paid"] * 30
    assert len({signed["payload"]["signature"] for signed in market.signatures(url)}) == 30
    assert rows(ledger, "status", "reply") == [(200, "clean")] * 30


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


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_pause_stops_a_running_agent_at_its_next_payment(market, ledger, kind, request):
    script = """
        const [buy, codes] = [buyer(await newGuard().ready()), []];
        for (const control of [undefined, pause, resume]) {
            if (control) await fetch(control);
            codes.push((await buy(url)).code);
        }
        return codes;
    """
    options = {"ledger": str(ledger) if kind == "sqlite" else request.getfixturevalue("postgresql_url")}

    def control(command):
        return market.script(lambda url: JSONResponse(tollcheck(command, "--ledger", options["ledger"]).code))

    url = market.ask()
    codes = run(script, options=options, url=url, pause=control("pause"), resume=control("resume"))
    assert (codes, len(market.signatures(url))) == (["paid", "paused", "paid"], 2)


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
    """All in one wait. A slow child wakes when the second payment comes. Waiting one's turn is no silence,
    and nor is waiting for a child that says it is at work on another request.
    """
    script = """
        const patient = buyer(await newGuard({ max_undelivered: 1, ledger: ":memory:" }).ready());
        const queued = Promise.all([1, 2].map(async () => (await patient(slow)).code));
        await fetch(whenPaid);
        const behindOthers = buyer(newGuard({ command: busy, ledger: ":memory:" }))(later);
        const reasons = await Promise.all(cases.map(async ([command, wakes]) => {
            const buy = buyer(newGuard({ command, budget_usd: "0.01" }));
            const { reason } = await buy(url);
            if (!wakes) return [reason];
            await buy(waker);
            for (let tries = 0; tries < 100; tries++) if ((await buy(honest)).code === "paid") return [reason, "paid"];
        }));
        await fetch(goOn);
        return [reasons, [...(await queued), (await behindOthers).code]];
    """
    is_paid, go_on = asyncio.Event(), asyncio.Event()

    async def slowly(*exchange):
        is_paid.set()
        await answering_after(go_on)(*exchange)

    queue = {"slow": Shop(market, slowly).url, "whenPaid": waiter(market, is_paid), "goOn": opener(market, go_on)}
    sleeps = "if (globalThis.wake) wake(); else await new Promise((done) => (globalThis.wake = done))"
    works = "console.log(JSON.stringify({ id: 99, working: true })); await new Promise((go) => setTimeout(go, 1000))"
    queue |= {"busy": failing_at("book", f"for (let second = 0; second < 6; second++) {{ {works} }}")}
    url, honest = market.ask(), market.ask()
    waker = market.ask(option(payTo=BURN))
    cases = [
        [failing_at("start", "for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)"), False],
        [failing_at("signed", "return"), False],
        [failing_at("book", sleeps), True],
    ]
    silence = "The guard could not be asked: it did not answer in time."
    reasons, queued = run(script, cases=cases, url=url, waker=waker, honest=honest, later=market.ask(), **queue)
    assert (reasons, queued) == ([[silence], [silence], [silence, "paid"]], ["paid"] * 3)
    assert market.signatures(url) == []


def test_a_reply_that_the_child_could_not_read_is_withheld_and_not_lost(market):
    script = """
        const error = await (await newGuard().ready()).fetch(newClient())(url).catch((error) => error);
        return [described(error).code, error.result.decision, await error.reply.text()];
    """
    command = failing_at("reply", "process.exit()")
    assert run(script, options={"command": command}, url=market.ask()) == ["reply_flagged", "review", '{"paid":true}']
    assert buy(market.ask(), command=command, replies="warn")["text"] == '{"paid":true}'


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
        ("{ secrets: [undefined] }", "secrets must be a list of strings"),
        ("{ command: 'tollcheck' }", "command must be a list"),
    ],
)
def test_a_wrong_option_is_named(market, options, cause):
    assert cause in run(f"await newGuard({options}).ready()")["reason"]


def test_a_wrong_option_is_a_refusal_for_a_caller_that_did_not_wait(market):
    refusal = run("return buyer(newGuard({ budget: '1' }))(url)", url=market.ask())
    assert (refusal["code"], "did you mean budget_usd?" in refusal["reason"]) == ("error", True)


def test_the_types_are_those_of_the_policy():
    assert GENERATED.read_text() == policy_types(), "run: python -m tests.guard.typescript.policy_types"
