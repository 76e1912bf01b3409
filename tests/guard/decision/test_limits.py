"""The cap, the budget and approvals."""

import asyncio
from decimal import Decimal

import pytest
from x402.mechanisms.evm.batch_settlement.client import BatchSettlementDepositPolicy, BatchSettlementEvmScheme
from x402.schemas import NoMatchingRequirementsError

from tests.guard.ledger.rows import book, code_for
from tests.guard.market import BURN, Buyer
from tests.support.listings import BASE, POISON, SELLER, STRANGER, THEFT, option
from tests.support.x402_sellers import offer
from tollcheck.guard import Guard, PaymentRefused


def test_a_price_at_the_cap_is_paid_and_one_over_it_is_not(market, buyer):
    buyer.guard(max_usd=Decimal("0.05"))
    assert buyer.pays(market.sell(offer("$0.05")))
    assert buyer.refusal(market.sell(offer("$0.050001"))).code == "over_cap"


def test_an_expensive_option_before_a_cheap_one_is_refused(market, buyer):
    refusal = buyer.guard(max_usd="0.05").refusal(market.sell(offer("$0.90"), offer("$0.01")))
    assert (refusal.code, refusal.result.price_usd) == ("over_cap", "0.9")


def test_a_price_over_both_default_caps_is_a_refusal_by_the_guard(market, buyer):
    assert buyer.guard().refusal(market.sell(offer("$2"))).code == "over_cap"


def test_the_sdks_own_cap_stays_as_the_caller_set_it(market, buyer):
    url = market.sell(offer("$2"))
    (error,) = buyer.guard(max_usd=None).get_all([url])
    assert isinstance(error.__cause__, NoMatchingRequirementsError)
    buyer.client.set_spend_controls(False)
    assert buyer.pays(url)


@pytest.mark.parametrize("limits", [{}, {"max_usd": None, "budget_usd": "5"}])
def test_a_token_with_no_dollar_value_is_refused_under_a_limit(market, buyer, limits):
    buyer.client.set_spend_controls(False)
    assert buyer.guard(**limits).refusal(market.ask(option(asset=STRANGER))).code == "unpriced"


def test_with_no_limit_an_unpriced_token_is_paid(market, buyer):
    buyer.client.set_spend_controls(False)
    assert buyer.guard(max_usd=None).pays(market.ask(option(asset=STRANGER)))


def test_an_unknown_scheme_is_refused_under_a_cap(market, buyer):
    class Subscription:
        scheme = "subscription"

    buyer.client.set_spend_controls(False).register(BASE, Subscription())
    assert buyer.guard().refusal(market.ask(option(scheme="subscription"))).code == "unpriced"


def channel(market, buyer, policy=None, **extra):
    """A batch-settlement seller at $0.01 a call."""
    buyer.client.register("eip155:*", BatchSettlementEvmScheme(buyer.signer, policy))
    return market.ask(
        option(scheme="batch-settlement", extra=option()["extra"] | {"receiverAuthorizer": SELLER} | extra)
    )


@pytest.mark.parametrize(
    ("extra", "code", "price"),
    [
        ({"minDeposit": "900000"}, "over_cap", "0.9"),
        ({}, "over_cap", "0.05"),
        ({"minDeposit": "1"}, "over_cap", "0.05"),
        ({"minDeposit": "٩٠٠٠٠٠"}, "unpriced", None),
    ],
)
def test_a_deposit_counts_against_the_cap(market, buyer, extra, code, price):
    refusal = buyer.guard(max_usd="0.04").refusal(channel(market, buyer, **extra))
    assert (refusal.code, refusal.result.price_usd) == (code, price)


def test_a_deposit_counts_against_the_budget(market, buyer):
    url = channel(market, buyer, minDeposit="100000")
    assert buyer.guard(budget_usd="0.105").pays(url)
    assert market.signatures(url)[0]["payload"]["deposit"]["amount"] == "100000"
    assert buyer.refusal(market.sell()).code == "over_budget"


@pytest.mark.parametrize(("limit", "code"), [("max_usd", "over_cap"), ("budget_usd", "over_budget")])
def test_a_deposit_that_the_signer_enlarges_does_not_leave(market, buyer, limit, code):
    url = channel(market, buyer, BatchSettlementDepositPolicy(deposit_multiplier=50))
    (refusal,) = buyer.guard(**{limit: "0.10"}).get_all([url])
    assert (refusal.code, refusal.result.price_usd, market.signatures(url)) == (code, "0.5", [])
    assert buyer.pays(market.sell(offer("$0.10")))


def test_a_spent_budget_stops_payments(market, buyer):
    url = market.sell(offer("$0.10"))
    buyer.guard(budget_usd="0.30")
    assert all(buyer.pays(url) for _ in range(3))
    assert buyer.refusal(url).code == "over_budget"
    assert len(market.signatures(url)) == 3


def test_the_budget_holds_under_concurrent_requests(market, buyer):
    url = market.sell()
    outcomes = buyer.guard(budget_usd="0.175").get_all([url] * 50)
    assert [outcome.code for outcome in outcomes if isinstance(outcome, PaymentRefused)] == ["over_budget"] * 33
    assert len(market.signatures(url)) == len(buyer.signer.signed) == 17


def test_refusals_and_failed_signatures_spend_nothing(market, buyer):
    buyer.guard(budget_usd="0.01", approve=lambda result: False)
    for refused in (market.sell(description=POISON), market.sell(offer(pay_to=BURN)), market.sell(offer("$0.02"))):
        buyer.refusal(refused)
    (error,) = buyer.get_all([market.ask(option(extra={"name": ["not a name"], "version": 2}))])
    assert isinstance(error, Exception)
    assert not isinstance(error, PaymentRefused)
    assert buyer.pays(market.sell())


def test_a_person_can_approve_a_review(market, buyer):
    asked = []
    buyer.guard(approve=lambda result: asked.append(result) or True)
    url = market.sell(offer("$0.20"), offer("$0.01"), description=POISON)
    assert buyer.pays(market.sell())
    assert buyer.pays(url)
    assert [(result.endpoint_url, result.decision, result.price_usd) for result in asked] == [(url, "review", "0.2")]


@pytest.mark.parametrize("answer", [False, None, "no", 1])
def test_only_true_approves(market, buyer, answer):
    assert buyer.guard(approve=lambda result: answer).refusal(market.sell(description=POISON)).code == "review"


@pytest.mark.parametrize(
    ("offered", "description", "code"),
    [
        (offer(), THEFT, "do_not_connect"),
        (offer("$0.60"), POISON, "over_cap"),
        (offer("$0.30"), POISON, "over_budget"),
        (offer(pay_to=BURN), POISON, "bad_option"),
    ],
)
def test_nobody_is_asked_to_approve_anything_but_a_review(market, buyer, offered, description, code):
    asked = []
    buyer.guard(max_usd="0.5", budget_usd="0.2", approve=lambda result: asked.append(result) or True)
    assert buyer.refusal(market.sell(offered, description=description)).code == code
    assert asked == []


def test_an_error_in_the_callback_is_a_refusal(market, buyer):
    def approve(result):
        raise RuntimeError(result.findings[0].evidence)

    refusal = buyer.guard(approve=approve).refusal(market.sell(description=POISON))
    assert (
        refusal.reason == "The approve callback failed with RuntimeError. To see why, look at this error's __cause__."
    )
    assert isinstance(refusal.__cause__, RuntimeError)


def test_a_slow_async_approval_holds_no_money_and_cannot_overdraw(market):
    paid = asyncio.Event()

    async def approve(result):
        asked.set()
        await paid.wait()
        return True

    async def let_the_other_ask_first(context):
        if context.payment_required.resource.url == honest:
            await asked.wait()

    asked, honest = asyncio.Event(), market.sell()
    buyer = Buyer("async").guard(budget_usd="0.01", approve=approve)
    buyer.client.on_before_payment_creation(let_the_other_ask_first)
    buyer.client.on_payment_response(lambda context: paid.set())
    refusal, response = buyer.get_all([market.sell(description=POISON), honest])
    assert (refusal.code, response.status_code) == ("over_budget", 200)


@pytest.mark.parametrize("answer", [True, False])
def test_an_async_callback_is_awaited(market, answer):
    async def approve(result):
        await asyncio.sleep(0)
        return answer

    (outcome,) = Buyer("async").guard(approve=approve).get_all([market.sell(description=POISON)])
    assert isinstance(outcome, PaymentRefused) is not answer


def test_an_accepted_rule_holds_for_that_rule_and_host_alone(market):
    url = market.sell(claims="https://cdn.example/forecast")
    assert Buyer("sync").guard(accept={"127.0.0.1": ["host-mismatch"]}).pays(url)
    for accept in ({"cdn.example": ["host-mismatch"]}, {"127.0.0.1": ["plain-http"]}):
        assert Buyer("sync").guard(accept=accept).refusal(url).code == "review"


def test_test_networks_use_up_no_real_budget(market, buyer):
    on_sepolia = option(network="eip155:84532", asset="0x036CbD53842c5426634e7929541eC2318f3dCF7e", amount="1000000")
    for_test, real = market.ask(on_sepolia), market.ask()
    buyer.guard(daily_usd="5")
    assert all(buyer.pays(for_test) for _ in range(5))
    assert (buyer.refusal(for_test).code, buyer.pays(real)) == ("over_budget", True)
    assert (len(market.signatures(for_test)), len(market.signatures(real))) == (5, 1)


def test_a_restart_gives_no_fresh_budget(market, tmp_path, monkeypatch):
    monkeypatch.delenv("TOLLCHECK_LEDGER")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    url = market.ask()
    assert Buyer("sync").guard(daily_usd="0.015").pays(url)
    assert Buyer("sync").guard(daily_usd="0.015").refusal(url).code == "over_budget"
    assert (len(market.signatures(url)), (tmp_path / "tollcheck/ledger.db").exists()) == (1, True)


@pytest.mark.parametrize(
    ("options", "dollars"),
    [
        ({}, 10),
        ({"max_usd": "12"}, 12),
        ({"monthly_usd": "13"}, 13),
        ({"budget_usd": "14", "ledger": ":memory:"}, 14),
        ({"budget_usd": "14"}, 10),
        ({"daily_usd": None}, 15),
    ],
)
def test_the_daily_budget_makes_room_for_a_larger_limit(options, dollars):
    guard, paid = Guard(**options), 0
    while paid < 15 and code_for(guard, amount="1000000") == "safe":
        book(guard, amount="1000000")
        paid += 1
    assert paid == dollars


def test_budget_usd_is_a_guards_own_on_the_default_ledger_and_shared_on_a_named_one(ledger, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(ledger))
    book(first := Guard(budget_usd="0.01"))
    guards = first, Guard(budget_usd="0.01"), Guard(budget_usd="0.01", ledger=ledger)
    assert list(map(code_for, guards)) == ["over_budget", "safe", "over_budget"]


def test_a_task_has_its_own_budget(ledger):
    book(Guard(ledger=ledger, task="research"))
    codes = [code_for(Guard(ledger=ledger, task=task, task_usd="0.01")) for task in ("research", "travel")]
    assert codes == ["over_budget", "safe"]
