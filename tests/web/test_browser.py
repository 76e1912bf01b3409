"""The pages in headless Chromium."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.command import ROOT
from tests.support.listings import THEFT, URL, listing

PHONE = {"width": 360, "height": 740}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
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


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail("Chromium is not on PATH, and CI may not skip its tests")
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=OFFLINE) as launched:
        yield launched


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
        page.keyboard.type(".example")
        enter()
        tab_to(page.get_by_label("Answer"))
        page.keyboard.type("Review")
        tab_to(page.get_by_role("button", name="Apply"))
        enter()
        assert "decision=review" in page.url and "q=.example" in page.url
        tab_to(page.get_by_role("link", name="Alpha Signals"))
        enter()
        expect(page.get_by_role("region", name="Answer")).to_contain_text("Review before you connect")
        expect(page.locator("mark").first).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_fit_a_phone_are_legible_and_load_only_their_own_assets(browser, filled, scheme):
    results = [f"/listings/{filled.rows(q=name)[0]['id']}" for name in ("WWW", "Alpha Signals", "Random Jokes")]
    with browser.new_context(viewport=PHONE, color_scheme=scheme) as context:
        page, complaints, requests = context.new_page(), [], []
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        for path in "/", "/?surface=x402", "/x402", "/changes", "/docs/x402", "/docs/api", *results:
            page.goto(filled.url + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
            assert page.evaluate(FAINT_TEXTS) == [], path
            assert page.get_by_role("heading", level=1).count() == 1, path
    assert complaints == []
    assert any("site.css" in url for url in requests) and all(url.startswith(filled.url) for url in requests)


def test_a_chart_is_a_table_whose_bars_follow_its_numbers(browser, site):
    site.sync([listing(), listing(resource=f"{URL}/2"), listing(resource=f"{URL}/3", description=THEFT)])
    with browser.new_page() as page:
        page.goto(f"{site.url}/x402")
        answers = page.get_by_role("table", name="Answers")
        expect(answers.get_by_role("row", name="Do not connect 1")).to_be_visible()
        safe, review, stop = answers.locator("rect").evaluate_all("bars => bars.map(bar => bar.getBBox().width)")
    assert (review, stop) == (0, pytest.approx(safe / 2, abs=1)) and safe > 50
