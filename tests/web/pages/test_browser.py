"""The pages in headless Chromium."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.support.command import ROOT
from tests.support.listings import SELLER, THEFT, URL, listing, option
from tests.support.site import tool

PHONE = {"width": 360, "height": 740}
# Each visible text whose contrast with what is behind it is under WCAG's 4.5 to 1.
FAINT_TEXTS = """() => {
  const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
    .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return [...document.body.querySelectorAll("*")]
    .filter(node => node.checkVisibility() && [...node.childNodes].some(c => c.nodeType === 3 && c.data.trim()))
    .filter(node => {
      const pair = [luminance(getComputedStyle(node).color), luminance(behind(node))];
      return Math.max(...pair) / Math.min(...pair) < 4.5;
    }).map(node => node.textContent);
}"""


@pytest.fixture
def filled(site):
    examples = json.loads((ROOT / "examples/listings.json").read_text())["items"]
    wide = "W" * 300 + "<img src=x onerror=alert(1)><script>alert(2)</script>"
    site.sync([*examples, listing(resource=f"{URL}/{wide}")])
    site.sync([*examples, listing(resource=f"{URL}/{wide}", serviceName=wide, description=f"{wide} {THEFT}")])
    return site


def test_a_keyboard_finds_the_evidence_without_javascript(browser, filled):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)

        def tab_to(locator):
            for _ in range(30):
                page.keyboard.press("Tab")
                if locator.and_(page.locator(":focus-visible")).count():
                    return
            pytest.fail(f"the keyboard never reached {locator}")

        def enter():
            with page.expect_navigation():
                page.keyboard.press("Enter")

        page.goto(filled.url)
        tab_to(page.get_by_role("link", name="Skip to the content"))
        page.keyboard.press("Enter")
        tab_to(page.get_by_role("searchbox"))
        page.keyboard.type("signals")
        enter()
        tab_to(page.get_by_label("Answer"))
        page.keyboard.type("Review")
        tab_to(page.get_by_role("button", name="Apply"))
        enter()
        assert "decision=review" in page.url and "search=signals" in page.url
        tab_to(page.get_by_role("link", name="Alpha Signals"))
        enter()
        expect(page.get_by_role("region", name="Answer")).to_contain_text("Review before you connect")
        expect(page.locator("mark").first).to_be_visible()


def test_pages_fit_a_phone_are_legible_and_load_only_their_own_assets(browser, filled):
    results = [f"/listings/{filled.rows(q=name)[0]['id']}" for name in ("WWW", "Alpha Signals", "Random Jokes")]
    payees = (
        "/sellers",
        "/sellers/weather.example",
        "/sellers/weather.example/wallets",
        f"/wallets/{SELLER}",
        f"/?search=weather&pay_to={SELLER}",
    )
    with browser.new_context(viewport=PHONE) as context:
        page, complaints, requests = context.new_page(), [], []
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        for path in "/", "/?surface=x402", "/x402", "/changes", "/docs/x402", "/docs/api", *payees, *results:
            page.goto(filled.url + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
            for scheme in "dark", "light":
                page.emulate_media(color_scheme=scheme)
                assert page.evaluate(FAINT_TEXTS) == [], (path, scheme)
            assert page.get_by_role("heading", level=1).count() == 1, path
    assert complaints == []
    assert any("site.css" in url for url in requests) and all(url.startswith(filled.url) for url in requests)


def test_a_chart_is_a_table_whose_bars_follow_its_numbers(tab, site):
    site.sync([listing(), listing(resource=f"{URL}/2"), listing(resource=f"{URL}/3", description=THEFT)])
    tab.goto("/x402")
    answers = tab.get_by_role("table", name="Answers")
    expect(answers.get_by_role("row", name="Do not connect 1")).to_be_visible()
    safe, review, stop = answers.locator("rect").evaluate_all("bars => bars.map(bar => bar.getBBox().width)")
    assert (review, stop) == (0, pytest.approx(safe / 2, abs=1)) and safe > 50


@pytest.mark.parametrize("is_cached", [True, False])
def test_after_back_the_controls_describe_the_rows(tab, site, is_cached):
    site.sync([listing(), listing(resource=f"{URL}/2", description=THEFT)])
    tab.goto("/?surface=x402&max_price_usd=5")
    # A page that holds a lock stays out of the back-forward cache, and is loaded again.
    tab.evaluate(
        "window.isCached = true" if is_cached else "navigator.locks.request('a', () => new Promise(() => 0)); 0"
    )
    tab.get_by_role("searchbox").fill("notes field")
    tab.get_by_label("Answer").select_option("do_not_connect")
    tab.get_by_label("Highest price").fill("1")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator(".row")).to_have_count(1)

    tab.evaluate("history.back()")
    state = "[!!window.isCached, ...new FormData(document.querySelector('.filters')).values()].filter(Boolean).join()"
    agreed = f"{'true,' if is_cached else ''}x402,5,default"
    tab.wait_for_function(f"() => document.querySelectorAll('.row').length == 2 && {state} == '{agreed}'")


def test_the_front_page_opens_on_the_kind_that_the_site_has(tab, site):
    current = tab.get_by_role("navigation", name="Kinds").locator("[aria-current]")
    site.sync([listing(serviceName="Paid weather")])
    tab.goto("/")
    expect(current).to_have_text("x402 endpoints 1")
    expect(tab.locator(".row h3")).to_have_text(["Paid weather"])
    tab.get_by_role("link", name="All tools 0").click()
    expect(tab.locator("main")).to_contain_text("this site has none")

    site.sync([listing(serviceName="Paid weather")], tools=[tool("free_tides")])
    tab.goto("/")
    expect(current).to_have_text("All tools 1")
    expect(tab.locator(".row h3")).to_have_text(["free_tides"])


def test_a_long_name_and_url_leave_the_answer_on_a_phones_screen(tab, site):
    name, url = "The very best weather " * 80 + "there is", f"{URL}/{'wide/' * 300}end"
    site.sync([listing(serviceName=name, resource=url, description=THEFT)])
    tab.set_viewport_size({"width": 320, "height": 568})
    tab.goto(f"/listings/{site.id_of(url)}")
    expect(tab.get_by_role("heading", name="Do not connect")).to_be_in_viewport(ratio=1)
    assert name in tab.inner_text("main") and url in tab.inner_text("main")


def test_a_row_says_why_an_https_url_has_plain_http(tab, site):
    plain = URL.replace("https", "http")
    site.sync([listing(option(resource=plain)), listing(resource=f"{plain}/2")])
    tab.goto("/")
    explained = tab.locator(".row", has_text="a payment option pays for an http:// address")
    expect(explained).to_contain_text([f"GET {URL}"])


def test_the_documented_check_can_be_sent_as_it_stands(tab, site):
    tab.goto("/docs/api")
    section = tab.locator("#check_payment")
    expect(section.get_by_role("row", name="payment_required object or string, required")).to_be_visible()
    _, url, *_, body = shlex.split(section.locator("pre", has_text="curl").inner_text())
    assert site.client.post(url, content=body).json()["pay"] is True
