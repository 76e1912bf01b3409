"""The limits that read earlier payments, and what a row holds."""

import random
from contextlib import ExitStack
from decimal import Decimal

import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.ledger.rows import book, code_for, rows
from tests.guard.market import Buyer, batch_option, hanging_up, settlement, v2_402
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, option, payment_required
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged
from tollcheck.guard.ledger import controls
from tollcheck.guard.ledger.charge import Scopes
from tollcheck.guard.ledger.snapshot import read_spent

DAY = 24 * 3600
SOLANA = {
    "network": "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp",
    "asset": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
    "payTo": "Es9vMFrzaCERmJfrF4H2FYD4KCoNkY11McCe8BenwNYC",
}


@pytest.mark.parametrize(("name", "seconds"), [("daily_usd", DAY), ("host_daily_usd", DAY), ("monthly_usd", 30 * DAY)])
def test_a_period_slides(clock, name, seconds):
    guard = Guard(**{name: "0.02"})
    book(guard)
    clock.now += seconds - 1
    book(guard)
    assert code_for(guard) == "over_budget"
    clock.now += 1
    assert (code_for(guard), code_for(guard, amount="10001")) == ("safe", "over_budget")


def test_running_totals_equal_plain_sums_whatever_is_cancelled(clock):
    guard, chance, booked = Guard(daily_usd=None, max_undelivered=None, pin_recipients=False), random.Random(1), []
    with ExitStack() as open_payments:
        for _ in range(80):
            clock.now += chance.choice([0, 1, DAY / 9])
            domain, selected = chance.choice(["a.example", "b.example"]), option(amount=str(chance.randrange(1, 10**6)))
            url = f"https://{domain}/"
            payment = open_payments.enter_context(guard.payment(url, payment_required(selected, url=url), selected))
            booked.append((clock.now, domain, Decimal(selected["amount"]) / 10**6, payment))
            if chance.random() < 0.3:
                booked.pop(chance.randrange(len(booked)))[3].cancel()
            with guard.context.ledger.write() as ledger:
                spent = read_spent(ledger, Scopes("", ""), is_test=False, domain=domain)
            recent = [(to, usd) for at, to, usd, _ in booked if at > clock.now - DAY]
            assert spent.in_all == sum(usd for _, _, usd, _ in booked)
            assert spent.in_day == sum(usd for _, usd in recent)
            assert spent.at_seller_in_day == sum(usd for to, usd in recent if to == domain)


def test_subdomains_share_a_sellers_budget_but_tenants_of_one_platform_do_not():
    guard = Guard(host_daily_usd="0.01")
    for url in ("https://a.shop.co.uk/", "https://one.vercel.app/"):
        book(guard, url)
    asked = ("https://b.shop.co.uk/", "https://other.co.uk/", "https://two.vercel.app/")
    assert [code_for(guard, url) for url in asked] == ["over_budget", "safe", "safe"]


def test_a_new_recipient_on_any_network_is_a_review_until_it_is_approved(ledger):
    asked, options = [], {"ledger": ledger, "pin_recipients": True}
    guard = Guard(**options)
    book(guard)
    assert code_for(guard, "https://api.weather.example/", payTo=STRANGER) == code_for(guard, **SOLANA) == "review"
    assert code_for(guard, "https://other.example/", payTo=STRANGER) == "safe"
    assert code_for(Guard(**options, accept={"weather.example": "live-recipient-changed"}), payTo=STRANGER) == "safe"
    book(Guard(**options, approve=lambda result: asked.append(result) or True), payTo=STRANGER)
    assert [(result.decision, "another address" in result.decision_reason) for result in asked] == [("review", True)]
    assert code_for(guard) == code_for(guard, payTo=STRANGER) == "safe"


def test_a_payment_that_never_left_pins_nobody():
    guard = Guard(pin_recipients=True)
    with guard.payment(URL, payment_required(), option()) as payment:
        payment.cancel()
    assert code_for(guard, payTo=STRANGER) == "safe"


def test_a_redirect_to_another_domain_is_held_against_the_first(market, buyer, ledger):
    elsewhere = market.script(v2_402, lambda url: Response(status_code=500))
    front = market.script(lambda url: RedirectResponse(elsewhere)).replace("127.0.0.1", "localhost")
    buyer.guard(ledger=ledger, max_undelivered=1).get(front)
    assert buyer.refusal(front).code == "undelivered"
    assert rows(ledger, "first_domain", "domain")[0] == ("localhost", "127.0.0.1")
    assert buyer.pays(market.ask())


def test_a_deposit_counts_once(market, buyer, ledger):
    terms = batch_option(minDeposit="500000") | {"amount": "50000"}
    charged = settlement(extra={"chargedAmount": "50000"})
    url = market.script(lambda url: v2_402(url, terms), lambda url: JSONResponse({"paid": True}, headers=charged))
    buyer.with_every_scheme().guard(ledger=ledger, budget_usd="1")
    assert all(buyer.pays(url) for _ in range(20))
    assert buyer.refusal(url).code == "over_budget"
    assert [one["payload"]["type"] for one in market.signatures(url)] == (["deposit"] + ["voucher"] * 9) * 2
    assert sum(Decimal(usd) for (usd,) in rows(ledger, "counted_usd")) == 1


def test_each_deposit_counts_where_the_seller_never_settles_one(market, buyer):
    url = market.ask(batch_option(minDeposit="500000"))
    buyer.with_every_scheme().guard(budget_usd="1")
    assert [buyer.pays(url), buyer.pays(url), buyer.get_all([url])[0].code] == [True, True, "over_budget"]
    assert len(market.signatures(url)) == 2


def test_a_row_says_what_happened_and_holds_no_secret(market, buyer, ledger):
    url = market.script(v2_402, lambda url: JSONResponse({"forecast": "zebra"}, headers=settlement()))
    buyer.guard(ledger=ledger).get(f"{url.replace('//', '//me:zebra@')}?key=zebra#token=zebra")
    poisoned = market.ask(error=f"{POISON} zebra")
    buyer.refusal(poisoned)
    columns = "url", "recipient", "usd", "outcome", "code", "status", "reply", "settled", "transaction_id"
    assert rows(ledger, *columns) == [
        (url, SELLER, "0.01", "delivered", "safe", 200, "clean", 1, "0x" + "ab" * 32),
        (poisoned, SELLER, "0.01", "refused", "review", None, None, None, None),
    ]
    stored = b"".join(part.read_bytes() for part in ledger.parent.glob("ledger.db*"))
    signature = market.signatures(url)[0]["payload"]["signature"][2:]
    assert b"zebra" not in stored
    assert signature.encode() not in stored


def test_observing_records_what_it_would_have_refused_and_asks_nobody(market, buyer, ledger):
    options = {"deny_hosts": "127.0.0.1", "approve": pytest.fail, "replies": "block", "budget_usd": "0.03"}
    buyer.guard(ledger=ledger, mode="observe", **options)
    for url in (market.ask(error=THEFT), market.script(v2_402, lambda url: Response(THEFT)), market.ask()):
        assert buyer.get(url).status_code == 200
    assert buyer.refusal(market.ask(error=THEFT)).code == "over_budget"
    assert rows(ledger, "outcome", "code", "reply") == [
        ("delivered", "do_not_connect", "clean"),
        ("flagged", "host_not_allowed", "flagged"),
        ("delivered", "host_not_allowed", "clean"),
        ("refused", "over_budget", None),
    ]


def test_deciding_writes_nothing_and_an_error_in_a_payment_keeps_it_counted(ledger):
    guard = Guard(ledger=ledger, budget_usd="0.01")
    assert [code_for(guard), code_for(guard), code_for(guard, amount="20000")] == ["safe", "safe", "over_budget"]
    with pytest.raises(TimeoutError), guard.payment(URL, payment_required(), option()):
        raise TimeoutError
    assert rows(ledger, "outcome", "reply") == [("undelivered", "none")]
    with pytest.raises(PaymentRefused):
        book(guard)


def test_by_default_the_endpoint_is_pinned_to_every_recipient_that_its_paid_402s_offered():
    guard, third = Guard(), "0x" + "33" * 20
    with guard.payment(URL, payment_required(option(), option(**SOLANA)), option()):
        pass
    assert [code_for(guard, **SOLANA), code_for(guard, f"{URL}?city=Oslo", payTo=third)] == ["safe", "review"]
    assert code_for(guard, f"{URL}/hourly", payTo=third) == "safe"


def test_the_price_of_the_same_request_is_pinned_for_30_days(clock):
    guard = Guard()
    book(guard, amount="1000")
    assert [code_for(guard, amount=amount) for amount in ("10000", "10001")] == ["safe", "review"]
    assert code_for(guard, f"{URL}?days=30", amount="250000") == "safe"
    clock.now += 30 * DAY
    assert code_for(guard, amount="250000") == "safe"


def test_a_test_network_pins_nothing_real():
    guard = Guard(pin_recipients=True)
    book(guard, network="eip155:84532", asset="0x036CbD53842c5426634e7929541eC2318f3dCF7e", payTo=STRANGER, amount="1")
    assert code_for(guard) == "safe"


def test_a_seller_that_keeps_failing_waits_four_times_as_long_each_time(clock):
    guard = Guard()
    for status in (500, 500, 200, 500, 402):
        book(guard, status=status)
    assert code_for(guard) == "safe"
    with pytest.raises(ReplyFlagged):
        book(guard, body=THEFT)
    assert code_for(guard, "https://other.example/") == "safe"
    for minutes in (15, 60, 240, 960, 1440, 1440):
        clock.now += minutes * 60 - 1
        assert code_for(guard, "https://api.weather.example/") == "undelivered"
        clock.now += 1
        book(guard, status=500)


def test_a_seller_that_answers_500_thirty_times_gets_three_signatures(market, buyer):
    url = market.script(lambda url: v2_402(url, option(amount="1000000")), lambda url: Response("Broken", 500))
    buyer.guard().get_all([url] * 30)
    assert len(market.signatures(url)) == 3


@pytest.mark.parametrize(
    ("reply", "signatures"),
    [
        (lambda url: Response("No such city.", 422), 5),
        (lambda url: v2_402(url, error="invalid_exact_evm_insufficient_balance"), 5),
        (lambda url: Response("{}", 402, settlement(success=False, errorReason="insufficient_funds")), 5),
        (lambda url: v2_402(url, error="invalid_signature"), 1),
        (lambda url: Response("No such city.", 422, settlement()), 1),
    ],
    ids=["bad input", "no funds", "no funds at settlement", "another 402", "settled"],
)
def test_a_payment_that_was_turned_down_counts_a_fifth(market, buyer, reply, signatures):
    url = market.script(v2_402, reply)
    buyer.guard(max_undelivered=1).get_all([url] * 7)
    assert len(market.signatures(url)) == signatures


@pytest.mark.parametrize(("method", "seconds"), [("GET", 60), ("POST", 600)])
def test_after_a_restart_a_lost_purchase_is_refused_for_a_while(market, ledger, clock, method, seconds):
    url = market.script(v2_402, hanging_up)
    Buyer("sync").guard(ledger=ledger).get_all([url], method)
    restarted = Buyer("sync").guard(ledger=ledger)
    clock.now += seconds - 1
    assert restarted.refusal(url, method).code == "maybe_paid"
    clock.now += 1
    restarted.get_all([url], method)
    assert len(market.signatures(url)) == 2


def test_an_expired_signature_is_not_sent_again_and_only_a_person_can_replace_it(market, buyer, clock):
    url, answers = market.script(lambda url: v2_402(url, option(maxTimeoutSeconds=60)), hanging_up), [False, True]
    buyer.guard(approve=lambda result: "may pay twice" in result.decision_reason and answers.pop(0)).get_all(
        [url], "POST"
    )
    clock.now += 61
    assert (buyer.refusal(url, "POST").code, len(market.signatures(url))) == ("maybe_paid", 1)
    buyer.get_all([url], "POST")
    assert len(market.signatures(url)) == len(buyer.signer.signed) == 2


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_a_pause_stops_new_and_held_signatures(market, buyer, mode):
    lost, honest = market.script(v2_402, hanging_up), market.ask()
    buyer.guard(mode=mode).get_all([lost])
    controls.set_paused(buyer.own_guard.context.ledger, True)
    assert [buyer.refusal(url).code for url in (lost, honest)] == ["paused"] * 2
    controls.set_paused(buyer.own_guard.context.ledger, False)
    assert (buyer.pays(honest), len(market.signatures(lost))) == (True, 1)


def test_a_key_in_a_urls_path_is_not_stored(market, buyer, ledger):
    key, url = "Zk3vQ9xT2mB7wL5nR8cY4hJ6", market.ask()
    assert buyer.guard(ledger=ledger).pays(f"{url}/v2/{key}/latest-block-number")
    assert rows(ledger, "url") == [(f"{url}/v2/***/latest-block-number",)]
    assert not any(key.encode() in part.read_bytes() for part in ledger.parent.glob("ledger.db*"))
