"""Ways to use the SDK that would otherwise get a signature past the guard."""

import asyncio
import gc
import subprocess
import sys

import pytest
from starlette.responses import Response
from x402.http import x402HTTPClient, x402HTTPClientSync
from x402.schemas import PaymentRequired, RecoveredPayloadResult, RecoveredResponseResult
from x402.schemas.hooks import PaymentRequiredHeadersResult

from tests.guard.market import BURN, Buyer, v2_402
from tests.support.listings import POISON, STRANGER, option, payment_required
from tests.support.x402_sellers import offer
from tollcheck.guard import PaymentRefused, protect


def test_the_bare_client_signs_nothing_even_after_a_guarded_payment(market, buyer, version):
    url = market.sell(version=version)
    assert buyer.protect().pays(url)
    for bypass in (buyer.client, (x402HTTPClient if buyer.is_async else x402HTTPClientSync)(buyer.client)):
        buyer.layer = bypass
        assert "what protect() returned" in str(buyer.refusal(url))


def test_one_payments_url_is_not_used_for_the_next_in_the_same_thread(market):
    buyer = Buyer("sync").protect()
    headers = dict(v2_402("https://weather.example/").headers)
    _, payload = buyer.layer.handle_402_response(headers, None, "https://weather.example/")
    assert payload.accepted.amount == "10000"

    unseen = PaymentRequired.model_validate(payment_required())
    without_url = buyer.layer.get_payment_required_response(lambda name: headers.get(name.lower()))
    for signer in (buyer.client, buyer.layer):
        for required in (unseen, without_url):
            with pytest.raises(PaymentRefused):
                signer.create_payment_payload(required)
    assert len(buyer.signer.signed) == 1


def test_a_policy_added_later_cannot_select_an_unjudged_option(market, buyer, version):
    buyer.protect().client.register_policy(lambda _, options: options[::-1])
    assert buyer.refusal(market.sell(offer(), offer(pay_to=BURN), version=version)).code == "bad_option"


def test_a_policy_cannot_invent_an_option(market, buyer, version):
    buyer.protect().client.register_policy(lambda _, options: [options[0].model_copy(update={"pay_to": STRANGER})])
    assert buyer.refusal(market.sell(version=version)).code == "unknown_option"


@pytest.mark.parametrize("added", ["before", "after"])
def test_a_hook_that_changes_the_option_sends_no_signature(market, buyer, version, added):
    def swap_recipient(context):
        context.selected_requirements.pay_to = STRANGER

    if added == "after":
        buyer.protect()
    buyer.client.on_before_payment_creation(swap_recipient)
    if added == "before":
        buyer.protect()
    url = market.sell(version=version)
    (refusal,) = buyer.get_all([url])
    assert (refusal.code, market.signatures(url)) == ("unknown_option", [])


@pytest.mark.parametrize("failing_step", ["guard", "after signing"])
def test_a_failure_hook_cannot_bring_its_own_payload(market, buyer, failing_step):
    dear = PaymentRequired.model_validate(payment_required(option(payTo=STRANGER, amount="900000")))
    payload = Buyer("sync").client.create_payment_payload(dear)
    buyer.protect().client.on_payment_creation_failure(lambda context: RecoveredPayloadResult(payload))
    buyer.client.on_after_payment_creation(lambda context: 1 / 0)
    url = market.sell(description=POISON) if failing_step == "guard" else market.sell()
    (refusal,) = buyer.get_all([url])
    assert (type(refusal), market.signatures(url)) == (PaymentRefused, [])


def test_a_retry_after_a_rejected_payment_counts_against_the_budget(market, buyer):
    url = market.open(v2_402)
    buyer.protect(budget_usd="0.01").client.on_payment_response(lambda context: RecoveredResponseResult())
    (refusal,) = buyer.get_all([url])
    assert (refusal.code, len(market.signatures(url))) == ("over_budget", 1)


def test_a_bare_402_after_a_payment_is_not_reported_as_a_refusal(market, buyer):
    def shop_at(url):
        replies = iter([v2_402(url), Response("no", 402)])
        return lambda *request: next(replies)(*request)

    assert buyer.protect().get(market.open(shop_at)).status_code == 402


def test_a_hook_that_retries_with_headers_does_not_skip_the_guard(market, buyer):
    buyer.protect().layer.on_payment_required(lambda context: PaymentRequiredHeadersResult({"Authorization": "old"}))
    assert buyer.pays(market.sell())
    assert buyer.refusal(market.sell(description=POISON)).code == "review"


def test_an_error_inside_the_guard_is_a_refusal(market, buyer, version, monkeypatch):
    def broken(listing):
        raise KeyError(listing.description)

    monkeypatch.setattr("tollcheck.scoring.score.text_findings", broken)
    refusal = buyer.protect(approve=lambda result: True).refusal(market.sell(version=version))
    assert str(refusal) == "Tollcheck refused to pay. The guard failed with KeyError."
    assert (refusal.code, refusal.result.decision) == ("error", "review")


def test_a_cancelled_payment_gives_its_money_back(market):
    async def cancel_once(context):
        if not cancelled:
            cancelled.append(asyncio.current_task().cancel())
            await asyncio.sleep(0)

    cancelled, url = [], market.sell()
    buyer = Buyer("async").protect(budget_usd="0.01")
    buyer.client.on_before_payment_creation(cancel_once)
    assert isinstance(buyer.get_all([url])[0], asyncio.CancelledError)
    assert buyer.pays(url)


def test_nothing_of_a_402_is_kept_once_its_request_ends(market, buyer):
    buyer.protect().get_all([market.sell(), market.sell(description=POISON)])
    gc.collect()
    assert buyer.layer._checkpoint._replies == {}


def test_a_client_cannot_be_protected_twice(market, buyer):
    buyer.protect(max_usd="0.001")
    with pytest.raises(ValueError, match="already protected"):
        protect(buyer.client, max_usd=None)
    with pytest.raises(TypeError, match="takes an x402Client"):
        protect(buyer.layer)
    assert buyer.refusal(market.sell()).code == "over_cap"


async def _approve_later(result):
    return True


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_usd": 0.1}, "float is not exact"),
        ({"max_usd": "NaN"}, "max_usd must be an amount"),
        ({"max_usd": "1e999999"}, "max_usd must be an amount"),
        ({"budget_usd": "-1"}, "budget_usd must be an amount"),
        ({"budget_usd": ""}, "budget_usd must be an amount"),
        ({"require_listed": True}, "needs a catalog"),
        ({"accept": {"https://weather.example": ["plain-http"]}}, "bare host names"),
        ({"accept": {"*.example": ["plain-http"]}}, "bare host names"),
        ({"accept": {"weather.example": ["plain_http"]}}, "is not a rule"),
        ({"approve": True}, "must be a function"),
        ({"approve": _approve_later}, "needs the async x402Client"),
    ],
)
def test_a_bad_setting_is_named_and_leaves_the_client_unchanged(options, message):
    buyer = Buyer("sync")
    with pytest.raises((TypeError, ValueError), match=message):
        buyer.protect(**options)
    buyer.protect()


def _python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_the_decision_needs_neither_the_sdk_nor_the_store():
    run = _python("import sys, tollcheck.guard.decision; print({'x402', 'sqlalchemy'} & sys.modules.keys())")
    assert run.stdout == "set()\n"


def test_a_missing_sdk_names_the_extra():
    run = _python("import sys; sys.modules['x402'] = None; from tollcheck.guard import protect")
    assert "install Tollcheck with its guard extra" in run.stderr
