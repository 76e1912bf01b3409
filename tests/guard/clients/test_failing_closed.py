"""Ways to use the SDK that would otherwise get a signature past the guard."""

import asyncio

import pytest
from starlette.responses import Response, StreamingResponse
from x402.schemas import PaymentRequired, RecoveredPayloadResult, RecoveredResponseResult

from tests.guard.market import BURN, Buyer, v2_402
from tests.support.listings import POISON, STRANGER, option, payment_required
from tests.support.x402_sellers import offer
from tollcheck.guard import PaymentRefused


@pytest.fixture(params=["sync", "async"])
def buyer(request):
    return Buyer(request.param)


def test_the_bare_client_signs_nothing_even_after_a_guarded_payment(market, buyer):
    assert buyer.guard().pays(market.ask())
    with pytest.raises(PaymentRefused, match="did not see this 402"):
        signing = buyer.client.create_payment_payload(PaymentRequired.model_validate(payment_required()))
        asyncio.run(signing)
    assert len(buyer.signer.signed) == 1


def test_a_policy_added_later_cannot_select_an_unjudged_option(market, buyer):
    buyer.guard().client.register_policy(lambda _, options: options[::-1])
    assert buyer.refusal(market.sell(offer(), offer(pay_to=BURN))).code == "bad_option"


def test_a_policy_cannot_invent_an_option(market, buyer):
    buyer.guard().client.register_policy(lambda _, options: [options[0].model_copy(update={"pay_to": STRANGER})])
    assert buyer.refusal(market.sell()).code == "unknown_option"


@pytest.mark.parametrize("added", ["before", "after"])
def test_a_hook_that_changes_the_option_sends_no_signature(market, buyer, added):
    def swap_recipient(context):
        context.selected_requirements.pay_to = STRANGER

    if added == "after":
        buyer.guard().session()
    buyer.client.on_before_payment_creation(swap_recipient)
    if added == "before":
        buyer.guard()
    url = market.sell()
    (refusal,) = buyer.get_all([url])
    assert (refusal.code, market.signatures(url)) == ("unknown_option", [])


@pytest.mark.parametrize("failing_step", ["guard", "after signing"])
def test_a_failure_hook_cannot_bring_its_own_payload(market, buyer, failing_step):
    dear = PaymentRequired.model_validate(payment_required(option(payTo=STRANGER, amount="900000")))
    payload = Buyer("sync").client.create_payment_payload(dear)
    buyer.guard().client.on_payment_creation_failure(lambda context: RecoveredPayloadResult(payload))
    buyer.client.on_after_payment_creation(lambda context: 1 / 0)
    url = market.sell(description=POISON) if failing_step == "guard" else market.sell()
    (refusal,) = buyer.get_all([url])
    assert (type(refusal), market.signatures(url)) == (PaymentRefused, [])


def test_a_retry_after_a_rejected_payment_counts_against_the_budget(market, buyer):
    url = market.open(v2_402)
    buyer.guard(budget_usd="0.01").client.on_payment_response(lambda context: RecoveredResponseResult())
    (refusal,) = buyer.get_all([url])
    assert (refusal.code, len(market.signatures(url))) == ("over_budget", 1)


def test_a_bare_402_after_a_payment_is_not_reported_as_a_refusal(market, buyer):
    def shop_at(url):
        replies = iter([v2_402(url), Response("no", 402)])
        return lambda *request: next(replies)(*request)

    assert buyer.guard().get(market.open(shop_at)).status_code == 402


def test_a_402_that_never_ends_is_refused(market, buyer):
    async def endless():
        while True:
            yield b" " * (1 << 20)
            await asyncio.sleep(0.001)

    url = market.open(lambda url: StreamingResponse(endless(), 402))
    refusal = buyer.guard().refusal(url)
    assert (refusal.code, "over 8 MiB" in str(refusal.__cause__), buyer.signer.signed) == ("error", True, [])


def test_an_error_inside_the_guard_is_a_refusal(market, buyer, monkeypatch):
    def broken(listing):
        raise KeyError(listing.description)

    monkeypatch.setattr("tollcheck.scoring.score.text_findings", broken)
    refusal = buyer.guard(approve=lambda result: True).refusal(market.sell())
    assert refusal.reason == "The guard failed with KeyError. To see why, look at this error's __cause__."
    assert (refusal.code, refusal.result.decision) == ("error", "review")


def test_a_cancelled_payment_gives_its_money_back(market):
    async def cancel_once(context):
        if not cancelled:
            cancelled.append(asyncio.current_task().cancel())
            await asyncio.sleep(0)

    cancelled, url = [], market.sell()
    buyer = Buyer("async").guard(budget_usd="0.01")
    buyer.session()
    buyer.client.on_before_payment_creation(cancel_once)
    assert isinstance(buyer.get_all([url])[0], asyncio.CancelledError)
    assert buyer.pays(url)


async def _approve_later(result):
    return True


def test_an_async_approval_needs_the_async_client():
    with pytest.raises(TypeError, match="needs the async x402Client"):
        Buyer("sync").guard(approve=_approve_later).session()
