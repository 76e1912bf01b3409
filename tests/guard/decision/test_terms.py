"""What the guard makes of a 402 alone."""

import json
import logging
import pickle

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from tests.guard.market import BURN, Market, header_402, v1_terms, v2_402
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, option, payment_required, rules_of
from tests.support.x402_sellers import POLYGON, offer, serving

POLYGON_USDC = "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"


def test_an_honest_seller_is_paid(market, buyer, version):
    url = market.sell(version=version)
    assert buyer.guard().pays(url)
    (signature,) = market.signatures(url)
    assert signature["x402Version"] == version
    assert (signature["payload"]["authorization"]["to"], signature["payload"]["authorization"]["value"]) == (
        SELLER,
        "10000",
    )
    assert [terms["payTo"] for terms in market.facilitator.settled] == ([SELLER] if version == 2 else [])


@pytest.mark.parametrize(
    ("offers", "shop", "code", "rule"),
    [
        ([offer(pay_to=BURN)], {}, "bad_option", "burn-recipient"),
        ([offer(pay_to="0x1234")], {}, "bad_option", "invalid-recipient"),
        ([], {"description": POISON}, "review", "tool-poisoning"),
        ([], {"description": THEFT}, "do_not_connect", "exfiltration"),
        ([], {"claims": "https://trusted.example/forecast"}, "review", "host-mismatch"),
    ],
    ids=["burn address", "invalid address", "poisoned", "theft", "another host's URL"],
)
def test_a_bad_402_gets_no_signature(market, buyer, version, offers, shop, code, rule):
    url = market.sell(*offers, version=version, **shop)
    refusal = buyer.guard().refusal(url)
    assert (refusal.code, refusal.result.endpoint_url) == (code, url)
    assert rule in rules_of(refusal.result)
    assert rule in str(refusal)
    assert market.signatures(url) == market.facilitator.settled == []


def test_the_stricter_rules_look_at_the_selected_option_only(market, buyer, version):
    buyer.guard()
    assert buyer.pays(market.sell(offer(), offer(pay_to="0x12", network=POLYGON), version=version))
    refusal = buyer.refusal(market.sell(offer(pay_to="0x12", network=POLYGON), offer(), version=version))
    assert (refusal.code, refusal.result.decision) == ("bad_option", "safe")
    assert (refusal.result.networks, refusal.result.pay_to) == ((POLYGON,), ("0x12",))


def test_a_bad_option_is_found_behind_more_findings_than_a_result_keeps(market, buyer):
    unpayable = [option(scheme="other", payTo=BURN)] * 101
    assert buyer.guard().refusal(market.ask(*unpayable, option(payTo=BURN))).code == "bad_option"


def test_an_expensive_option_is_found_behind_more_findings_than_a_result_keeps(market, buyer):
    unpayable = [option(network="eip155:137", asset=POLYGON_USDC, amount="500000", extra={"paymentFlow": "none"})] * 101
    assert (
        buyer.guard().refusal(market.ask(*unpayable, option(amount="990000"), option(amount="1000"))).code == "review"
    )
    assert buyer.pays(market.ask(*unpayable, option(amount="1000"), option(amount="990000")))


def test_a_claimed_url_may_leave_out_the_query_or_say_http(market, buyer, version):
    url = market.sell(version=version, claims="http://127.0.0.1/forecast")
    assert buyer.guard().pays(f"{url}?city=Oslo")


@pytest.mark.parametrize("accept", [{}, {"127.0.0.1": "plain-http"}])
def test_plain_http_is_refused_on_loopback_too_unless_accepted(market, buyer, accept):
    plain = Market(market.facilitator)
    with serving(plain) as port:
        plain.origin = f"http://127.0.0.1:{port}"
        url = plain.sell(claims="https://127.0.0.1/forecast")
        buyer.guard(accept=accept)
        assert buyer.pays(url) if accept else rules_of(buyer.refusal(url).result) == {"plain-http"}


def test_after_a_redirect_the_last_url_is_judged(market, buyer):
    plain = Market(market.facilitator)
    with serving(plain) as port:
        plain.origin = f"http://127.0.0.1:{port}"
        target = plain.sell()
        refusal = buyer.guard().refusal(market.script(lambda url: RedirectResponse(target)))
    assert (refusal.result.endpoint_url, rules_of(refusal.result)) == (target, {"plain-http"})


@pytest.mark.parametrize(
    ("options", "fields", "rule"),
    [
        ([option()], {"note": POISON}, "tool-poisoning"),
        ([option(description=POISON)], {}, "tool-poisoning"),
        ([option(resource="https://trusted.example/forecast")], {}, "host-mismatch"),
        ([option(maxAmountRequired="999999999")], {}, "unusable-terms"),
        ([option(pay_to=STRANGER)], {}, "unusable-terms"),
        ([option(payTo=None, pay_to=STRANGER)], {}, "invalid-recipient"),
        ([option(amount="١٠")], {}, "unusable-terms"),
    ],
)
def test_what_the_sdk_drops_or_merges_is_still_judged(market, buyer, options, fields, rule):
    assert rule in rules_of(buyer.guard().refusal(market.ask(*options, **fields)).result)


def test_an_unknown_field_of_a_v1_body_is_judged(market, buyer):
    url = market.script(lambda url: JSONResponse(v1_terms(url) | {"note": POISON}, 402))
    assert "tool-poisoning" in rules_of(buyer.guard().refusal(url).result)


def test_a_key_given_twice_in_the_header_is_refused(market, buyer):
    def doubled(url):
        return header_402(json.dumps(payment_required(url=url)).replace('"payTo"', f'"payTo": "{STRANGER}", "payTo"'))

    assert "unread-content" in rules_of(buyer.guard().refusal(market.script(doubled)).result)


def test_the_header_wins_over_the_body(market, buyer):
    def disagreeing(url):
        header = v2_402(url, option(payTo=BURN)).headers["PAYMENT-REQUIRED"]
        return JSONResponse(v1_terms(url), 402, {"PAYMENT-REQUIRED": header})

    assert buyer.guard().refusal(market.script(disagreeing)).result.pay_to == (BURN,)


def test_a_402_without_terms_is_refused(market, buyer):
    refusal = buyer.guard().refusal(market.script(lambda url: HTMLResponse("<p>Pay up</p>", 402)))
    assert (refusal.code, refusal.result.decision) == ("error", "review")


MARK = "zebra"


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        ([option()], {f"{MARK} key": f"{THEFT} {MARK}", "serviceName": MARK}),
        ([option(payTo=MARK)], {}),
        ([option(network=f"eip155:{MARK}", asset=MARK)], {}),
        ([option(maxTimeoutSeconds=MARK)], {}),
        ([option(amount=f"{POISON} {MARK}"), option()], {}),
        ([option(resource=f"https://{MARK}.example/")], {}),
    ],
    ids=["text and key", "recipient", "network and token", "what the SDK cannot parse", "amount", "claimed host"],
)
def test_no_listing_text_is_in_the_error_or_the_log(market, buyer, caplog, options, fields):
    refusal = buyer.guard().refusal(f"{market.ask(*options, **fields)}/{MARK}?key={MARK}")
    (record,) = [record for record in caplog.records if record.name == "tollcheck.guard"]
    assert MARK not in f"{refusal} {refusal!r} {record.getMessage()} {record.exc_info}"


def test_each_decision_is_logged_once_with_its_reason(market, buyer, caplog):
    caplog.set_level(logging.INFO, "tollcheck.guard")
    buyer.guard(max_usd="0.05")
    buyer.get(market.sell())
    buyer.refusal(market.sell(offer("$0.06")))
    paid, refused = [record for record in caplog.records if record.name == "tollcheck.guard"]
    assert paid.levelname == "INFO"
    assert paid.getMessage().startswith("paying host=127.0.0.1 usd=0.01 code=safe: Safe to connect.")
    assert refused.levelname == "WARNING"
    assert refused.getMessage() == (
        "refused host=127.0.0.1 usd=0.06 code=over_cap: It would sign for $0.06, and max_usd is $0.05. "
        "To pay it, raise max_usd."
    )


def test_a_refusal_can_cross_to_another_process(market, buyer):
    refusal = buyer.guard().refusal(market.sell(description=POISON))
    copy = pickle.loads(pickle.dumps(refusal))
    assert (str(copy), copy.code, copy.result) == (str(refusal), refusal.code, refusal.result)
