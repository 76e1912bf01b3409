"""Sellers, wallets, search and the charts' links, in Chromium."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.listings import SELLER, STRANGER, THEFT, URL, listing, many, option
from tests.support.site import on_polygon, on_testnet
from tollcheck.result.live_state import LiveState
from tollcheck.rules.registry import RULES

SHARED = "0x52908400098527886E0F7030069857D2E4169EE7"
TIDES = "https://api.tides.example/v1/height"


def market(radar_recipient):
    return [
        listing(),
        listing(option(amount="2500000", payTo=radar_recipient), resource="https://radar.weather.example/now"),
        listing(on_polygon(amount="1000", payTo=SHARED), resource=f"{URL}/keys", description=THEFT),
        listing(option(payTo=SHARED.lower()), resource=TIDES, description="Tide heights for a harbour."),
    ]


@pytest.fixture
def filled(site):
    site.sync(market(SELLER))
    site.wait(timedelta(days=30))
    later = [listing(on_testnet(), resource=f"{URL}/trial"), listing(option(asset=STRANGER), resource=f"{URL}/odd")]
    site.sync([*market(STRANGER), *later])
    site.record_live(URL, LiveState.NO_402)
    return site


def words(locator):
    return " ".join(locator.inner_text().split())


def test_a_result_leads_to_its_seller_who_is_told_at_a_glance(tab, filled):
    tab.goto(f"/listings/{filled.id_of(URL)}")
    tab.get_by_role("link", name="weather.example", exact=True).first.click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("weather.example")

    glance = words(tab.get_by_role("region", name="At a glance"))
    assert "Listings 5 Safe to connect 4 Review before you connect 0 Do not connect 1" in glance
    assert "Known here for 30 days First seen on 1 Mar 2026" in glance
    assert "Wallets 3 Other sellers name 1 of them too. 1 recipient change, on 31 Mar 2026" in glance
    assert "$0.001 – $2.50" in glance
    expect(tab.get_by_role("img", name="From 3 listings to 5, added on 2 days")).to_be_visible()
    expect(tab.locator(".party", has_text=SHARED)).to_contain_text("Also named by tides.example")
    expect(tab.locator(".party", has_text=SELLER)).to_contain_text("No other seller names it")
    expect(tab.get_by_role("table", name="Live 402s").get_by_role("row", name="No 402 1")).to_be_visible()
    expect(tab.locator(".row").first).to_contain_text("Do not connect")

    tab.get_by_role("link", name="1 recipient change").click()
    expect(tab.locator(".change ins")).to_have_text([STRANGER])


def test_a_row_leads_to_its_wallet_which_says_who_names_it(tab, filled):
    tab.goto("/")
    tab.locator(".row", has_text=TIDES).get_by_role("link", name="0x52908400").click()
    expect(tab.locator(".party .listed")).to_have_text(["tides.example", "weather.example"])
    assert "2 sellers Anyone can list anyone's address" in words(tab.get_by_role("region", name="At a glance"))
    tab.locator(".party", has_text="tides.example").get_by_role("link", name="1 listing").click()
    expect(tab.locator(".row")).to_contain_text([TIDES])
    tab.get_by_role("link", name="Remove the filter Seller").click()
    expect(tab.locator(".row")).to_have_count(2)
    tab.get_by_label("Answer").select_option("do_not_connect")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator(".row")).to_have_count(1)
    expect(tab.get_by_role("list", name="More filters")).to_contain_text("Pays: 0x5290")


def test_a_replaced_wallet_still_says_who_named_it(tab, site):
    site.sync([listing()])
    site.wait(timedelta(days=3))
    site.sync([listing(option(payTo=STRANGER))])
    tab.goto(f"/wallets/{SELLER}")
    expect(tab.locator("main")).to_contain_text("No listing names this wallet now")
    expect(tab.locator(".party")).to_have_text("weather.example First named it on 1 Mar 2026 No longer names it")


def test_a_look_alike_is_marked_on_its_own_page_alone(tab, site):
    original = listing(serviceName="Skyline Weather")
    site.sync([original])
    site.wait(timedelta(days=20))
    copy = listing(option(payTo=STRANGER), serviceName="Skyline Weather", resource=URL.replace("weather", "weatber"))
    site.sync([original, copy])
    marks = tab.get_by_role("table", name="Findings").get_by_role("link", name=RULES["imitates-seller"].name)
    for domain, count in ("weatber.example", 1), ("weather.example", 0):
        tab.goto(f"/sellers/{domain}")
        expect(marks).to_have_count(count)
    tab.goto("/docs/x402")
    expect(tab.locator("#imitates-seller")).to_be_visible()


def test_sellers_are_listed_ordered_and_found(tab, filled):
    tab.goto("/sellers")
    domains = tab.locator(".seller h3")
    expect(domains).to_have_text(["weather.example", "tides.example"])
    tab.get_by_role("link", name="Name", exact=True).click()
    expect(domains).to_have_text(["tides.example", "weather.example"])
    tab.get_by_role("searchbox").fill("TIDE")
    tab.keyboard.press("Enter")
    expect(domains).to_have_text(["tides.example"])
    tab.get_by_role("searchbox").fill(SELLER)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text(SELLER)
    for path in "/sellers/nobody.example", "/sellers/%00", f"/wallets/0x{'9' * 40}", "/wallets/", "/wallets/a/%FF":
        assert filled.get(path).status_code == 404, path


@pytest.mark.parametrize("path", ["/x402", "/sellers/weather.example", f"/wallets/{SHARED}"])
def test_each_bar_leads_to_the_rows_that_it_counts(tab, filled, path):
    tab.goto(path)
    bars = tab.locator(".chart:not([aria-label=Hosts]) tbody tr").evaluate_all(
        "rows => rows.map(row => [+row.lastElementChild.innerText, row.querySelector('a')?.href])"
    )
    counted = [(count, link) for count, link in bars if count]
    assert len(counted) >= 3
    for count, link in counted:
        assert filled.get(link).text.count('<li class="row">') == count, link
    tab.get_by_role("table", name="Findings").get_by_role("row", name="Exfiltration").click(
        position={"x": 250, "y": 12}
    )
    expect(tab.locator(".row")).to_contain_text([f"{URL}/keys"])


def test_odd_filters_are_shown_as_text(filled):
    for query in "price_above_usd=1e999999", "rule=%3Cb%3E%00", "seller=%3Cb%3E&pay_to=%FF", "search=%22%3Cb%3E%00*":
        for path in "/", "/changes", "/changes.atom":
            reply = filled.get(f"{path}?{query}")
            assert reply.status_code == 200 and "<b>" not in reply.text and "\0" not in reply.text, (path, query)


def test_what_is_pasted_goes_straight_to_its_page(tab, filled):
    pasted = {
        f" {TIDES} ": f"/listings/{filled.id_of(TIDES)}",
        "API.tides.example": "/sellers/tides.example",
        SELLER: f"/wallets/{SELLER}",
        "https://tides.example/v2": "/sellers/tides.example?unlisted=true",
    }
    for text, path in pasted.items():
        tab.goto("/")
        tab.get_by_label("Search the x402 endpoints").fill(text)
        tab.keyboard.press("Enter")
        expect(tab).to_have_url(filled.url + path)
    expect(tab.locator("main")).to_contain_text("That URL is not listed here, so it has not been checked")


def test_words_are_found_in_any_order_and_no_seller_fills_the_page(tab, site):
    site.sync([*many(60), listing(resource=TIDES, description="City tides, with forecasts of the weather.")])
    tab.goto("/?surface=x402")
    tab.get_by_label("Search this list").fill("forecast city weather")
    tab.keyboard.press("Enter")
    expect(tab.locator(".row")).to_have_count(4)
    expect(tab.locator(".row", has_text=TIDES)).to_be_visible()
    tab.get_by_role("link", name="57 more from weather.example").click()
    expect(tab.get_by_role("heading", name="60 endpoints")).to_be_visible()

    tab.goto("/?q=weather+city")
    tab.get_by_role("link", name="Look for these words").click()
    expect(tab.locator(".row")).to_have_count(4)
