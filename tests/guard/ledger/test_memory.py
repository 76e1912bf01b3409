"""The limits that read earlier payments, and what a row holds."""

import random
from contextlib import ExitStack
from decimal import Decimal
from types import SimpleNamespace

import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.ledger.rows import book, code_for, rows
from tests.guard.market import batch_option, settlement, v2_402
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, option, payment_required
from tollcheck.guard import Guard, PaymentRefused

DAY = 24 * 3600
SOLANA = {
    "network": "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp",
    "asset": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
    "payTo": "Es9vMFrzaCERmJfrF4H2FYD4KCoNkY11McCe8BenwNYC",
}


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1e9)
    monkeypatch.setattr("tollcheck.guard.ledger.book.time", SimpleNamespace(time=lambda: clock.now))
    return clock


@pytest.mark.parametrize(("name", "seconds"), [("daily_usd", DAY), ("host_daily_usd", DAY), ("monthly_usd", 30 * DAY)])
def test_a_period_slides(clock, name, seconds):
    guard = Guard(**{name: "0.02"})
    book(guard)
    clock.now += seconds - 1
    book(guard)
    assert code_for(guard) == "over_budget"
    clock.now += 1
    assert (code_for(guard), code_for(guard, amount="10001")) == ("safe", "over_budget")


def test_a_clock_that_is_set_back_frees_no_money_and_freezes_none(clock):
    guard = Guard(daily_usd="0.02")
    book(guard)
    clock.now -= 365 * DAY
    book(guard)
    assert code_for(guard) == "over_budget"
    clock.now += DAY
    assert code_for(guard, amount="20000") == "safe"


def test_running_totals_equal_plain_sums_whatever_is_cancelled(clock):
    guard, chance, booked = Guard(), random.Random(1), []
    with ExitStack() as open_payments:
        for _ in range(150):
            clock.now += chance.choice([0, 1, DAY / 9])
            domain, selected = chance.choice(["a.example", "b.example"]), option(amount=str(chance.randrange(1, 10**6)))
            url = f"https://{domain}/"
            payment = open_payments.enter_context(guard.payment(url, payment_required(selected, url=url), selected))
            booked.append((clock.now, domain, Decimal(selected["amount"]) / 10**6, payment))
            if chance.random() < 0.3:
                booked.pop(chance.randrange(len(booked)))[3].cancel()
            with guard._purse.ledger.transaction("read") as sums:
                assert sums.spent_usd() == sum(usd for _, _, usd, _ in booked)
                recent = [(to, usd) for at, to, usd, _ in booked if at > clock.now - DAY]
                assert sums.spent_usd(DAY) == sum(usd for _, usd in recent)
                assert sums.spent_usd(DAY, domain) == sum(usd for to, usd in recent if to == domain)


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


def test_a_seller_that_keeps_failing_waits_a_day(clock):
    guard = Guard(max_undelivered=2)
    for status, body in [(500, None), (200, "Sunny."), (402, None)]:
        book(guard, status=status, body=body)
    assert code_for(guard) == "safe"
    book(guard, body=THEFT)
    assert (code_for(guard), code_for(guard, "https://other.example/")) == ("undelivered", "safe")
    clock.now += DAY
    assert code_for(guard) == "safe"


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
    columns = "url", "recipient", "usd", "state", "code", "status", "reply", "settled", "transaction_id"
    assert rows(ledger, *columns) == [
        (url, SELLER, "0.01", "signed", "safe", 200, "clean", 1, "0x" + "ab" * 32),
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
    assert rows(ledger, "state", "code", "reply") == [
        ("signed", "do_not_connect", "clean"),
        ("signed", "host_not_allowed", "flagged"),
        ("signed", "host_not_allowed", "clean"),
        ("refused", "over_budget", None),
    ]


def test_deciding_writes_nothing_and_an_error_in_a_payment_keeps_it_counted(ledger):
    guard = Guard(ledger=ledger, budget_usd="0.01")
    assert [code_for(guard), code_for(guard), code_for(guard, amount="20000")] == ["safe", "safe", "over_budget"]
    with pytest.raises(TimeoutError), guard.payment(URL, payment_required(), option()):
        raise TimeoutError
    assert rows(ledger, "state", "reply") == [("signed", "none")]
    with pytest.raises(PaymentRefused):
        book(guard)
