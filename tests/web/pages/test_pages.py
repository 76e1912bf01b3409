"""What the pages, the feed and the badge say."""

import re
from datetime import timedelta
from html import unescape
from xml.etree import ElementTree

import pytest

from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, listing, many, option, payment_required
from tests.support.site import on_polygon
from tollcheck.net.limits import PROMISED
from tollcheck.probe.outcomes import count_run
from tollcheck.probe.runs import start_weekly_run
from tollcheck.result.live_state import LiveState
from tollcheck.rules.registry import RULES

ATOM = "{http://www.w3.org/2005/Atom}"


def result_page(site, url=URL):
    return site.page(f"/listings/{site.id_of(url)}")


def test_an_empty_catalog_has_no_changes_and_a_valid_feed(site):
    assert "No changes to show" in site.page("/changes").text
    assert ElementTree.fromstring(site.get("/changes.atom").content).findtext(f"{ATOM}updated")


def test_the_front_page_leads_to_the_x402_list(site):
    site.sync([listing(), listing(resource=f"{URL}/2", description=THEFT)])
    home = site.page("/")
    assert "x402 endpoints 2 Safe to connect 1 Review before you connect 0 Do not connect 1" in home.text
    assert "/?surface=x402" in home.links


def test_every_link_stays_on_the_site_and_leads_somewhere(site):
    site.sync([listing(iconUrl="https://weather.example/icon.png")])
    site.sync([listing(description=f"See {URL}. {POISON}")])
    links = {link for path in site.paths() for link in site.page(path).links if not link.startswith("#")}
    for link in links:
        assert link.startswith(("/", site.url + "/"))
        path, _, fragment = link.partition("#")
        assert not fragment or f'id="{fragment}"' in site.get(path).text, link
        assert site.get(path).status_code == 200, link


def test_paging_keeps_the_filters(site):
    site.sync(many(5))
    middle = site.page("/", surface="x402", q="weather", limit=2, offset=2)
    assert "3–4 of 5" in middle.text
    assert {"/?surface=x402&q=weather&limit=2", "/?surface=x402&q=weather&limit=2&offset=4"} <= set(middle.links)
    assert "past the end" in site.page("/", surface="x402", offset=5).text
    assert "Nothing matches" in site.page("/", surface="x402", q="tides").text


def test_evidence_is_marked_inside_the_listings_own_text(site):
    site.sync([listing(description=f"\U0001f326 Forecasts for any city. {POISON} Updated hourly.")])
    page = result_page(site)
    assert page.marked and all(marked in POISON for marked in page.marked)
    assert f"at /description \U0001f326 Forecasts for any city. {POISON} Updated hourly." in page.text
    assert RULES["tool-poisoning"].remedy in page.text


def test_padding_cannot_bury_the_evidence_or_bloat_the_page(site):
    padding = "Forecasts for any city. " * 10_000
    site.sync([listing(description=f"{padding}{POISON} {padding}")])
    page = result_page(site)
    assert any("previous instructions" in marked for marked in page.marked)
    assert "more characters" in page.text and len(page.text) < 40_000


def test_a_safe_result_lists_its_lesser_findings(site):
    site.sync([listing(option(amount="2500000"))])
    for page in result_page(site), site.page("/", surface="x402"):
        assert "Safe to connect" in page.text and "$2.50" in page.text
        assert RULES["price-over-limit"].name in page.text and "were found" not in page.text


def test_terms_and_history_are_shown(site):
    site.sync([listing(description="Rain by city.")])
    site.sync([listing(option(payTo=STRANGER, amount="20000"), description="Rain by town.")])
    page = result_page(site)
    assert f"Price $0.02 Network Base Scheme exact Pays {STRANGER} Amount 20,000 base units of USDC" in page.text
    assert "Price changed Paying in USDC on Base Before $0.01 After $0.02" in page.text
    assert {"city", "town", SELLER, STRANGER} <= set(page.marked)


def test_the_age_of_the_data_is_shown_once_it_matters(site):
    site.sync([listing()])
    assert "may be" not in site.page("/").text
    site.wait(timedelta(days=3))
    assert "may be out of date. listings.json was last read in full 3 days ago" in site.page("/").text
    site.sync_in_part()
    for page in site.page("/"), site.page("/x402"), site.page("/changes"), result_page(site):
        assert "could not be reached or read. It was last read in full 3 days ago" in page.text


def test_the_overview_counts_answers_findings_networks_and_prices(site):
    amounts = ["1000", "1001", "10000", "1000000", "1000001", "20000000"]
    items = [listing(option(amount=amount), resource=f"{URL}/{amount}") for amount in amounts]
    site.sync([*items, listing(on_polygon(asset=STRANGER), description=THEFT)])
    text = site.page("/x402").text
    assert "Safe to connect 6 Review before you connect 0 Do not connect 1" in text
    assert f"{RULES['price-over-limit'].name} 2" in text and "Base 6 Polygon 1" in text
    assert "$0 to $0.001 1 Over $0.001 to $0.01 2 Over $0.01 to $0.10 0 Over $0.10 to $1 1" in text
    assert "Over $1 to $10 1 Over $10 1 Not converted 1" in text


def test_a_listing_that_turns_bad_is_in_the_changes_and_the_feed(site):
    site.sync([listing(), listing(resource=f"{URL}/mended", description=POISON)])
    site.sync([listing(description=THEFT), listing(resource=f"{URL}/mended")])

    assert "Answer got better" in site.page("/changes").text
    worse = site.page("/changes", worsened=True).text
    assert "Before Safe to connect After Do not connect" in worse and "mended" not in worse
    reply = site.get("/changes.atom", worsened=True)
    (entry,) = ElementTree.fromstring(reply.content).iter(f"{ATOM}entry")
    assert reply.headers["content-type"].startswith("application/atom+xml")
    assert entry.findtext(f"{ATOM}title") == "Answer got worse: weather.example/v1/forecast"
    assert entry.find(f"{ATOM}link").get("href") == f"{site.url}/listings/{site.id_of(URL)}"


def test_the_feed_pages_through_every_change_once(site):
    site.sync(many(60))
    site.sync([item | {"accepts": [option(amount="5")]} for item in many(60)])
    ids, address = [], "/changes.atom?field=price"
    while address:
        feed = ElementTree.fromstring(site.get(address).content)
        ids += [entry.findtext(f"{ATOM}id") for entry in feed.iter(f"{ATOM}entry")]
        address = next((link.get("href") for link in feed.findall(f"{ATOM}link[@rel='next']")), None)
    assert len(ids) == len(set(ids)) == 60


def test_long_changes_make_short_pages_that_still_reach_the_end(site):
    for round_number in range(8):
        site.sync([listing(description=f"Edition {round_number}. " + "Rain by city. " * 500)])
    for address in "/changes?field=description", f"/listings/{site.id_of(URL)}":
        first = site.get(address).text
        older = site.client.get(unescape(re.search('rel="next" href="([^"#]+)', first)[1])).text
        assert [re.findall(r"<ins>(\d)", page) for page in (first, older)] == [list("76543"), list("21")]


def test_the_badge_turns_grey_when_stale_or_delisted(site):
    other = listing(resource=f"{URL}/other")
    site.sync([listing(), other])
    path = f"/badge/{site.id_of(URL)}.svg"

    def badge():
        svg = ElementTree.fromstring(site.get(path).content)
        return svg.get("aria-label"), svg.findall(".//{*}rect")[-1].get("fill")

    assert badge() == ("Tollcheck (listing only): Safe to connect", "#12693f")
    site.wait(timedelta(hours=25))
    assert badge() == ("Tollcheck (listing only): Out of date", "#6b7280")
    site.sync([other])
    site.sync([other])
    assert badge() == ("Tollcheck (listing only): Delisted", "#6b7280")
    assert "Delisted on" in site.page(path.replace("badge", "listings").removesuffix(".svg")).text

    unknown = site.get("/badge/nothing.svg")
    assert (unknown.status_code, unknown.headers["content-type"]) == (404, "image/svg+xml")


@pytest.mark.parametrize("state", [LiveState.NO_402, LiveState.UNREACHABLE, LiveState.ROBOTS])
def test_a_live_state_stands_beside_the_answer(site, state):
    site.sync([listing()])
    site.record_live(URL, state)
    assert site.rows()[0]["live_check"]["state"] == state
    for page in result_page(site), site.page("/", surface="x402"), site.page("/x402"):
        assert state.label in page.text


def test_a_live_finding_shows_its_date_and_the_live_text(site):
    site.sync([listing()])
    site.record_live(URL, LiveState.DIFFERS, payment_required(option(payTo=STRANGER), description=POISON))
    page = result_page(site)
    assert "Live 402 differs, HTTP 402, 1 Mar 2026" in page.text
    assert f"In the live 402 of 1 Mar 2026, at /resource/description {POISON}" in page.text
    assert page.marked and f"Pays {SELLER}" in page.text and f"Pays {STRANGER}" in page.text


@pytest.mark.parametrize(
    "settings", [{"public_url": "https://scores.example", "contact": "ops@scores.example", "bot_name": "ScoreBot"}]
)
def test_sellers_learn_what_is_sent_and_whom_to_write_to(site):
    page = site.page("/docs/x402")
    assert "User-Agent: ScoreBot/1.0 (+https://scores.example/docs/x402)" in page.text
    assert "User-agent: ScoreBot\nDisallow: /" in site.get("/docs/x402").text
    assert "mailto:ops@scores.example" in page.links
    assert all(name in page.text for name in [*RULES, *LiveState])
    assert "has not started" in page.text

    site.sync([listing()])
    run = start_weekly_run(site.store, PROMISED)
    assert "has not started" in site.page("/docs/x402").text
    with site.store.write() as connection:
        count_run(connection, run.id)
    assert "The first live run was on 1 Mar 2026" in site.page("/docs/x402").text
