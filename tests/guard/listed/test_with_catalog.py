"""What the guard makes of a 402 beside its stored listing."""

import itertools
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.guard.market import BURN, Buyer, option_for, v2_402
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, listing, option, rules_of
from tests.support.x402_sellers import POLYGON, offer
from tollcheck.guard import PaymentRefused

SWAPPED = "live-recipient-changed"


def test_a_listed_honest_seller_is_paid(market, buyer, version, catalog):
    url = market.sell(version=version)
    catalog.sync(listing(resource=url))
    assert buyer.guard(catalog=catalog.url, require_listed=True).pays(f"{url}?city=Oslo")


@pytest.mark.parametrize(
    ("offered", "query"),
    [(offer(pay_to=STRANGER), ""), (offer(pay_to=STRANGER, network=POLYGON), ""), (offer(pay_to=STRANGER), "?a=1")],
    ids=["same network", "new network", "behind a query"],
)
def test_a_swapped_recipient_gets_no_signature(market, buyer, version, catalog, offered, query):
    url = market.sell(offered, version=version)
    catalog.sync(listing(resource=url))
    refusal = buyer.guard(catalog=catalog.url).refusal(url + query)
    assert (refusal.code, [finding.rule for finding in refusal.result.findings]) == ("review", [SWAPPED])
    assert market.signatures(url) == []


def test_the_listed_recipient_may_be_paid_on_a_new_network(market, buyer, catalog):
    url = market.sell(offer(network=POLYGON))
    catalog.sync(listing(resource=url))
    assert buyer.guard(catalog=catalog.url).pays(url)


def test_a_poisoned_stored_listing_stops_a_clean_402(market, buyer, version, catalog):
    url = market.sell(version=version)
    catalog.sync(listing(resource=url, description=THEFT))
    assert buyer.guard(catalog=catalog.url).refusal(url).code == "do_not_connect"


@pytest.mark.parametrize(
    "offers",
    [[offer("$0.11")], [offer("$0.90"), offer()], [offer("$0.90", network=POLYGON), offer()]],
    ids=["alone", "before a cheap one", "on a new network"],
)
def test_a_price_jump_in_the_selected_option_is_refused_under_the_cap(market, buyer, version, catalog, offers):
    url = market.sell(*offers, version=version)
    catalog.sync(listing(resource=url))
    refusal = buyer.guard(catalog=catalog.url).refusal(url)
    assert (refusal.code, "live-price-jump" in rules_of(refusal.result)) == ("bad_option", True)


def test_the_listings_expensive_option_is_not_held_against_a_402_without_it(market, buyer, catalog):
    url = market.ask()
    catalog.sync(listing(option(amount="900000"), option(), resource=url))
    assert buyer.guard(catalog=catalog.url).pays(url)


def test_an_expensive_option_that_is_not_selected_stops_nothing(market, buyer, catalog):
    url = market.sell(offer("$0.10"), offer("$0.90", network=POLYGON))
    catalog.sync(listing(option(), option_for(offer(network=POLYGON)), resource=url))
    assert buyer.guard(catalog=catalog.url).pays(url)


def test_a_recipient_that_just_joined_the_listing_is_refused_and_the_old_one_is_not(market, buyer, catalog):
    new, old = market.sell(offer(pay_to=STRANGER)), market.sell()
    catalog.sync(*(listing(resource=url) for url in (new, old)))
    catalog.sync(*(listing(option(), option(payTo=STRANGER), resource=url) for url in (new, old)))
    refusal = buyer.guard(catalog=catalog.url).refusal(new)
    assert (refusal.code, refusal.result.decision) == ("bad_option", "safe")
    assert "recipient-recently-changed" in str(refusal)
    assert buyer.pays(old)


def test_one_accepted_rule_covers_a_seller_with_a_new_address_for_each_request(market, catalog):
    addresses = (f"0x{number:040d}" for number in itertools.count(10**30))
    fresh = market.script(lambda url: v2_402(url, option(payTo=next(addresses))))
    elsewhere = market.script(lambda url: v2_402(url, option_for(offer(pay_to=next(addresses), network=POLYGON))))
    for _ in range(2):  # Each payment rewrites such a seller's listing.
        catalog.sync(*(listing(option(payTo=next(addresses)), resource=url) for url in (fresh, elsewhere)))
    for url in (fresh, elsewhere):
        assert Buyer("sync").guard(catalog=catalog.url).refusal(url).code == "review"
        assert Buyer("sync").guard(catalog=catalog.url, accept={"127.0.0.1": [SWAPPED]}).pays(url)


def test_a_402_that_claims_a_listed_url_gets_none_of_its_standing(market, buyer, catalog):
    trusted = market.sell()
    catalog.sync(listing(resource=trusted))
    impostor = market.sell(claims=trusted)
    assert buyer.guard(catalog=catalog.url, require_listed=True).refusal(impostor).code == "not_listed"


def test_an_unlisted_url_is_judged_on_its_402_alone(market, buyer, catalog):
    catalog.sync(listing(description=THEFT))
    assert buyer.guard(catalog=catalog.url).pays(market.sell())


def test_the_worst_row_counts_whatever_its_method(market, buyer, catalog):
    url = market.sell()
    catalog.sync(listing(resource=url), listing(resource=url, method="POST", description=POISON))
    assert buyer.guard(catalog=catalog.url).refusal(url).code == "review"


def test_a_template_stands_for_a_concrete_url(market, buyer, catalog):
    url = market.sell(offer(pay_to=STRANGER))
    catalog.sync(listing(resource=f"{url}/:id"))
    assert SWAPPED in rules_of(buyer.guard(catalog=catalog.url).refusal(f"{url}/42").result)


def test_an_http_resource_in_the_stored_listing_is_not_held_against_an_https_request(market, buyer, catalog):
    url = market.sell()
    catalog.sync(listing(option(resource=url.replace("https", "http")), resource=url))
    assert buyer.guard(catalog=catalog.url).pays(url)


def test_an_overruled_finding_no_longer_stops_a_payment(market, buyer, catalog):
    url = market.sell()
    catalog.sync(listing(option(resource="https://cdn.example/forecast"), resource=url))
    assert buyer.guard(catalog=catalog.url).refusal(url).code == "review"
    catalog.overrule(url, "host-mismatch")
    assert buyer.pays(url)


def test_a_withheld_row_keeps_its_answer_and_its_terms_but_not_its_text(market, buyer, catalog):
    poisoned, swapped, honest = market.sell(), market.sell(offer(pay_to=STRANGER)), market.sell()
    catalog.sync(listing(resource=poisoned, description=THEFT), listing(resource=swapped), listing(resource=honest))
    for url in (poisoned, swapped, honest):
        catalog.withhold(url)
    refusal = buyer.guard(catalog=catalog.url).refusal(poisoned)
    assert refusal.code == "do_not_connect"
    assert "id_rsa" not in str(refusal.result.to_dict())
    assert SWAPPED in rules_of(buyer.refusal(swapped).result)
    assert buyer.pays(honest)


def test_a_missing_catalog_refuses_until_it_is_made(market, buyer, catalog):
    url = market.sell()
    assert "there is no catalog" in str(buyer.guard(catalog=catalog.url).refusal(url))
    assert not catalog.file.exists()
    catalog.sync(listing())
    assert buyer.pays(url)


@pytest.mark.parametrize(("content", "cause"), [(b"", "holds no catalog"), (b"junk" * 999, "not a database")])
def test_a_file_that_is_no_catalog_refuses_and_stays_as_it_is(market, buyer, catalog, content, cause):
    catalog.file.write_bytes(content)
    refusal = buyer.guard(catalog=catalog.url).refusal(market.sell())
    assert (refusal.code, catalog.file.read_bytes()) == ("error", content)
    assert cause in str(refusal)


@pytest.mark.parametrize("already_open", [False, True])
def test_a_catalog_from_a_newer_release_refuses(market, buyer, catalog, already_open):
    url = market.sell()
    catalog.sync(listing(resource=url))
    buyer.guard(catalog=catalog.url)
    if already_open:
        assert buyer.pays(url)
    with closing(sqlite3.connect(catalog.file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "release of Tollcheck" in str(buyer.refusal(url))


def test_fifty_concurrent_requests_to_mixed_sellers_each_get_their_own_decision(market, buyer, catalog):
    sellers = {}
    for version in (1, 2):
        for outcome, offers, shop, listed in [
            ("paid", [], {}, {}),
            ("review", [offer(pay_to=STRANGER)], {}, {}),
            ("review", [offer(pay_to=STRANGER, network=POLYGON)], {}, {}),
            ("bad_option", [offer(pay_to=BURN)], {}, {}),
            ("review", [], {"description": POISON}, {}),
            ("do_not_connect", [], {}, {"description": THEFT}),
            ("over_cap", [offer("$0.06")], {}, {}),
            ("bad_option", [offer("$0.90"), offer()], {}, {}),
            ("review", [], {"claims": "https://trusted.example/"}, {}),
        ]:
            sellers[market.sell(*offers, version=version, **shop)] = outcome, listed
    catalog.sync(*(listing(resource=url, **listed) for url, (_, listed) in sellers.items()))

    urls = list(itertools.islice(itertools.cycle(sellers), 50))
    outcomes = buyer.guard(max_usd="0.05", catalog=catalog.url).get_all([f"{url}?n={n}" for n, url in enumerate(urls)])

    codes = [outcome.code if isinstance(outcome, PaymentRefused) else outcome.json() and "paid" for outcome in outcomes]
    assert codes == [sellers[url][0] for url in urls]
    honest = Counter(url for url in urls if sellers[url][0] == "paid")
    assert {url: len(market.signatures(url)) for url in sellers if market.signatures(url)} == honest
    assert [message["to"] for message in buyer.signer.signed] == [SELLER] * honest.total()
