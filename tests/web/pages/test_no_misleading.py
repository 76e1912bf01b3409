"""What a visitor sees is the whole of what the catalog knows. In Chromium."""

import json
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.listings import SELLER, STRANGER, THEFT, URL, listing, many, option
from tests.support.site import on_testnet, tool
from tollcheck.catalog.sync.pipeline import announce_sync, sync_sources

OTHER = listing(resource="https://other.example/", description="Tide heights.")
PLAIN = URL.replace("https", "http")


def search(tab, words):
    tab.goto("/?surface=x402")
    tab.get_by_role("searchbox").fill(words)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def test_the_first_page_says_that_it_is_reading_and_refreshes_itself(tab, site, tmp_path):
    sync_sources(site.store, ["http://[mistyped"])
    announce_sync(site.store, [str(tmp_path / "listings.json")])
    tab.goto("/")
    expect(tab.get_by_role("heading", name="Reading the listings")).to_be_visible()
    expect(tab.locator("main")).not_to_contain_text("mistyped")
    site.sync([listing()])
    expect(tab.locator(".row")).to_have_count(1)


@pytest.mark.parametrize("button", ["Search", "Apply"])
def test_either_button_on_the_front_page_sends_the_word_and_the_filters(tab, site, button):
    site.sync([listing(), listing(resource=f"{URL}/2", description=THEFT), OTHER | {"description": THEFT}])
    tab.goto("/")
    tab.get_by_role("searchbox").fill("weather")
    tab.get_by_label("Answer").select_option("do_not_connect")
    tab.get_by_role("button", name=button).click()
    expect(tab.locator(".row")).to_contain_text([f"{URL}/2"])
    expect(tab.get_by_role("heading", name="1 endpoint")).to_be_visible()


def test_beside_imported_tools_each_button_keeps_both_for_its_own_list(tab, site):
    site.sync([listing()], tools=[tool("weather")])
    for button, heading in ("Search", "1 endpoint"), ("Apply", "1 tool"):
        tab.goto("/")
        tab.get_by_role("searchbox").fill("forecast")
        tab.get_by_label("Answer").select_option("safe")
        tab.get_by_role("button", name=button).click()
        expect(tab.get_by_role("heading", name=heading)).to_be_visible()
        assert "search=forecast" in tab.url and "decision=safe" in tab.url


def test_a_sentence_finds_the_listings_that_hold_most_of_it_and_says_so(tab, site):
    site.sync([listing(description="Scrapes any page."), OTHER | {"description": "Email validation: is it valid?"}])
    for words, found in ("scrape a web page", "Scrapes"), ("check if an email is valid", "Email validation"):
        search(tab, words)
        expect(tab.locator(".row")).to_contain_text([found])
        expect(tab.get_by_role("status")).to_have_text("No endpoint holds all 3 words. These hold 2 of them.")
    assert site.get("/discovery/search", query="scrape web page").json()["words"] == {"held": 2, "asked": 3}


def test_a_page_and_its_json_count_the_same(tab, site):
    site.sync([*many(7), OTHER | {"description": "Weather at sea."}])
    search(tab, "weather")
    expect(tab.get_by_role("heading", name="8 endpoints")).to_be_visible()
    expect(tab.locator(".row")).to_have_count(4)
    expect(tab.get_by_role("link", name="4 more from weather.example")).to_be_visible()
    expect(tab.get_by_role("link", name="Next")).to_have_count(0)
    assert site.client.get(tab.get_by_role("link", name="as JSON").get_attribute("href")).json()["total"] == 8


def test_a_test_network_gives_its_listings_and_no_filter_calls_one_unchecked(tab, site):
    site.sync([listing(on_testnet()), OTHER])
    tab.goto("/")
    tab.get_by_label("Network").select_option("eip155:84532")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator(".row")).to_contain_text([URL])
    tab.goto(f"{tab.url}&decision=review")
    expect(tab.locator(".empty")).to_contain_text("No listing that this site has checked fits")


def test_a_corrected_source_leaves_no_warning(tab, site):
    site.sync_in_part()
    sync_sources(site.store, [str(site.write("right.json", json.dumps(listing())))])
    tab.goto("/")
    expect(tab.get_by_role("list", name="Age of the data")).to_contain_text("right.json")
    expect(tab.get_by_role("status")).to_have_count(0)


@pytest.mark.parametrize(
    ("page", "notice"),
    [
        ({"items": many(3), "pagination": {"total": 15073}}, "holds 3 of the 15,073 rows that it states"),
        ({"items": [listing(lastUpdated="2025-03-01T12:00:00Z")]}, "is from 365 days ago"),
    ],
    ids=["excerpt", "old"],
)
def test_an_excerpt_or_an_old_file_is_not_passed_off_as_whole_and_fresh(tab, site, page, notice):
    site.sync([page])
    for path in "/", "/sellers", f"/listings/{site.rows()[0]['id']}":
        tab.goto(path)
        expect(tab.get_by_role("status")).to_contain_text(notice)
        expect(tab.locator("main")).not_to_contain_text("in full")


def test_the_http_and_https_listings_of_one_endpoint_link_to_each_other(tab, site):
    site.sync([listing(resource=PLAIN), listing()])
    tab.goto(f"/listings/{site.id_of(PLAIN)}")
    for link, answer in (URL, "Safe to connect"), (PLAIN, "Review before you connect"):
        tab.get_by_role("link", name=link, exact=True).click()
        expect(tab.get_by_role("region", name="Answer")).to_contain_text(answer)


def test_a_delisted_listing_loses_its_green_and_keeps_its_red(tab, site):
    site.sync([listing(), listing(resource=f"{URL}/bad", description=THEFT), OTHER])
    site.sync([OTHER])
    site.sync([OTHER])
    for pasted, heading, colour in (URL, "Delisted", "lapsed"), (f"GET {URL}/bad.", "Do not connect", "do_not_connect"):
        search(tab, pasted)
        panel = tab.get_by_role("region", name="Answer")
        expect(panel.get_by_role("heading")).to_have_text(heading)
        expect(panel).to_have_class(f"verdict {colour}")
    search(tab, "https://other.example:8443/")
    expect(tab.locator("main")).to_contain_text("That URL is not listed here")


def test_a_dear_option_shows_in_the_ranges_and_under_got_worse_and_a_repair_does_not(tab, site):
    on_polygon = {"network": "eip155:137", "asset": "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"}
    site.sync([listing(option(), option(**on_polygon)), OTHER | {"accepts": [option(payTo="nobody")]}])
    site.sync([listing(option(amount="900000000"), option(amount="9000", **on_polygon)), OTHER])
    for path in "/", "/sellers", "/sellers/weather.example", f"/listings/{site.id_of(URL)}":
        tab.goto(path)
        expect(tab.locator("main")).to_contain_text("$0.009 \N{EN DASH} $900.00")
    tab.goto("/changes")
    tab.get_by_role("link", name="Got worse").click()
    expect(tab.locator(".change")).to_have_count(1)
    for words in "Paying in USDC on Base", "$0.01", "$900.00":
        expect(tab.locator(".change")).to_contain_text(words)


def test_changed_text_says_where_it_stands(tab, site):
    site.sync([listing(example={"sky": "clear"})])
    site.sync([listing(example={"sky": "cloudy"})])
    tab.goto("/changes")
    expect(tab.locator(".difference dd")).to_contain_text(["sky: clear", "sky: cloudy"])


def test_an_impostors_pages_name_and_link_the_seller_that_it_imitates(tab, site):
    honest = listing(serviceName="Skyline Weather")
    look_alike = option(payTo=f"{SELLER[:6]}{STRANGER[6:-4]}{SELLER[-4:]}")
    site.sync([honest])
    site.wait(timedelta(hours=1))
    site.sync([honest, listing(look_alike, resource="https://weathar.example/v1", serviceName="Skyline Weather")])
    for path in f"/listings/{site.id_of('https://weathar.example/v1')}", "/sellers/weathar.example":
        tab.goto(path)
        link = tab.locator(".heading .notice").get_by_role("link", name="weather.example")
        expect(link).to_be_in_viewport()
    link.click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("weather.example")
    expect(tab.locator(".heading .notice")).to_have_count(0)


def test_every_wallet_of_a_seller_can_be_reached(tab, site):
    site.sync([listing(option(payTo=f"0x{n + 1000:020}{n + 1000:020}"), resource=f"{URL}/{n}") for n in range(60)])
    tab.goto("/sellers/weather.example")
    tab.get_by_text("14 more wallets").click()
    expect(tab.locator("details .party")).to_have_count(14)
    tab.get_by_role("link", name="All 60 wallets").click()
    expect(tab.locator(".party")).to_have_count(50)
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".party")).to_have_count(10)


def test_a_unicode_domain_is_shown_and_found_as_written(tab, site):
    site.sync([listing(resource="https://xn--bcher-kva.example/v1"), OTHER])
    tab.goto("/sellers?q=büch")
    tab.get_by_role("link", name="xn--bcher-kva.example (bücher.example)").click()
    expect(tab.get_by_role("heading", level=1)).to_contain_text("bücher.example")
    search(tab, "bücher.example")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("bücher.example")
