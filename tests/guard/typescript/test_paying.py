"""What the table of sellers cannot say: the wallet's own doing, approval, and errors."""

import pytest
from starlette.responses import JSONResponse, Response

from tests.guard.ledger.rows import rows
from tests.guard.market import batch_option, capture_option, header_402, settlement, v2_402, with_extra
from tests.guard.sellers import APPROVAL
from tests.guard.typescript.node import buy, needs_node, run
from tests.support.listings import POISON, STRANGER, THEFT, option

pytestmark = needs_node


@pytest.fixture(params=["child", "site"])
def judge(request):
    return {"site": request.getfixturevalue("site")} if request.param == "site" else {}


@pytest.mark.parametrize(("multiplier", "code"), [(100, "over_cap"), (10, "paid")])
def test_the_deposit_that_was_really_signed_is_held_to_the_cap(market, judge, multiplier, code):
    url, script = market.ask(batch_option()), "return buyer(await newGuard().ready(), newClient(wallet))(url)"
    assert (
        run(script, "fetch", judge | {"max_usd": "0.10"}, url=url, wallet={"depositMultiplier": multiplier})["code"]
        == code
    )
    deposits = [signed["payload"]["deposit"]["amount"] for signed in market.signatures(url)]
    assert deposits == (["100000"] if code == "paid" else [])


def test_vouchers_on_a_counted_deposit_pass_a_spent_budget(market, via):
    settled = settlement(extra={"chargedAmount": "10000"})
    url = market.script(lambda url: v2_402(url, batch_option()), lambda url: JSONResponse({}, 200, settled))
    script = """
        const [buy, codes] = [buyer(await newGuard().ready()), []];
        while (codes.length < 6) codes.push((await buy(url)).code);
        return codes;
    """
    assert run(script, via, {"budget_usd": "0.05"}, url=url) == ["paid"] * 5 + ["over_budget"]


def test_the_older_client_that_comes_with_axios_pays(market):
    url, script = market.sell(), "return buyer(await newGuard().ready(), newClient({ isOld: true }))(url)"
    assert (run(script, "axios", url=url)["status"], len(market.signatures(url))) == (200, 1)


def test_a_client_that_recovers_from_a_402_signs_once_more(market, via):
    script = """
        const client = newClient().onPaymentResponse(async ({ paymentRequired }) => ({ recovered: !!paymentRequired }));
        return buyer(await newGuard().ready(), client)(url);
    """
    url = market.script(v2_402, v2_402)
    assert (run(script, via, url=url)["status"], len(market.signatures(url))) == (402, 2)


def test_an_unlimited_approval_is_recorded(market, ledger):
    url = market.ask(with_extra(assetTransferMethod="permit2"), **APPROVAL)
    assert buy(url, ledger=str(ledger), approvals="warn")["code"] == "paid"
    assert rows(ledger, "approved_token") == [(1,)]


@pytest.mark.parametrize(
    ("meddling", "code"),
    [
        ("client.onBeforePaymentCreation(async (c) => { c.selectedRequirements.payTo = stranger })", "unknown_option"),
        ("client.onAfterPaymentCreation(async (c) => { c.paymentPayload.payload.signature = '' })", "unknown_option"),
        (
            """client.register("eip155:8453", { scheme: "exact", createPaymentPayload: () => Promise.reject() })
                .onPaymentCreationFailure(async () => ({ recovered: true, payload: { payload: {} } }))""",
            "unknown_option",
        ),
        (
            """client.register("eip155:8453", { scheme: "exact", createPaymentPayload: async (x402Version, { payTo }) =>
                ({ x402Version, payload: { authorization: { to: payTo, value: "10001", validBefore: "1" } } }) })""",
            "signed_mismatch",
        ),
        ("client.onBeforePaymentCreation(async () => ({ abort: true, reason: 'Not today' }))", "thrown"),
    ],
    ids=["changes the option", "changes the payload", "recovers with its own", "signs for more", "aborts"],
)
def test_what_the_wallet_changes_is_not_sent_or_counted(market, judge, meddling, code):
    script = f"""
        const [guard, client] = [await newGuard().ready(), newClient().setSpendControls(false)];
        const buy = buyer(guard, client);
        {meddling};
        return [(await buy(url)).code, (await buyer(guard)(url)).code];
    """
    url = market.ask()
    assert run(script, options=judge or {"budget_usd": "0.01"}, url=url, stranger=STRANGER) == [code, "paid"]
    assert len(market.signatures(url)) == 1


@pytest.mark.parametrize(
    ("answer", "code"), [("true", "paid"), ("false", "review"), ("'yes'", "review"), ("Promise.reject()", "error")]
)
def test_only_true_approves(market, judge, answer, code):
    script = f"""
        const asked = [];
        const guard = newGuard({{ approve: async (result) => (asked.push(result.price_usd), {answer}) }});
        const buy = buyer(await guard.ready());
        return [(await buy(review)).code, (await buy(theft)).code, asked];
    """
    review, theft = market.ask(error=POISON), market.ask(error=THEFT)
    assert run(script, options=judge, review=review, theft=theft) == [code, "do_not_connect", ["0.01"]]
    assert len(market.signatures(review)) == (code == "paid")


def test_a_call_that_is_aborted_before_its_signature_leaves_is_given_back(market, via, ledger):
    script = """
        const controller = new AbortController();
        const guard = await newGuard({ approve: () => (controller.abort(), true) }).ready();
        return buyer(guard)(url, { signal: controller.signal });
    """
    url = market.ask()
    assert run(script, via, {"ledger": str(ledger), "ask_above_usd": "0"}, url=url)["code"] == "thrown"
    assert (market.signatures(url), rows(ledger, "outcome")) == ([], [("dropped",)])


def test_the_sdks_own_wrappers_are_refused_with_advice(market, via):
    script = """
        const client = newClient();
        newGuard().fetch(client);
        await (isAxios ? wrapAxiosWithPayment(axios.create(), client) : wrapFetchWithPayment(fetch, client))(url);
    """
    url = market.ask()
    assert "guard.axios in place of wrapAxiosWithPayment" in run(script, via, url=url, isAxios=via == "axios")["reason"]
    assert market.signatures(url) == []


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("const client = newClient(); newGuard().fetch(client); newGuard().fetch(client)", "already protected"),
        ("const guard = newGuard(); guard.axios(newClient(), guard.axios(newClient(), axios.create()))", "already"),
        ("newGuard().fetch(fetch, newClient())", "must be an x402Client"),
        ("newGuard().axios(newClient())", "axios.create()"),
    ],
)
def test_a_wrong_argument_is_named(market, script, cause):
    assert cause in run(script)["reason"]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (lambda url: Response(THEFT, 402), "error"),
        (lambda url: header_402(THEFT), "error"),
        (lambda url: header_402("null"), "error"),
        (lambda url: v2_402(url, body=" " * (2 << 20)), "error"),
        (lambda url: v2_402(url, option(scheme=THEFT)), "do_not_connect"),
        (lambda url: v2_402(url, option(amount="5000000000")), "over_cap"),
    ],
    ids=["no terms", "not JSON", "null", "huge", "poisoned scheme", "over the SDK's own cap"],
)
def test_what_the_sdk_cannot_pay_is_a_refusal_that_quotes_nothing(market, via, judge, reply, code):
    refusal = buy(market.script(reply), via, **judge)
    assert (refusal["code"], "id_rsa" in refusal["reason"]) == (code, False)


def test_an_honest_402_that_the_wallet_cannot_pay_keeps_the_sdks_error(market, judge):
    assert "No network/scheme registered" in buy(market.ask(capture_option(0)), **judge)["reason"]
