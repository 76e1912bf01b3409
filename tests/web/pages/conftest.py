import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE_MILLISECONDS = 60_000


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail("Chromium is not on PATH, and CI may not skip its tests")
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MILLISECONDS // 3)
    # Playwright turns off the back-forward cache, which visitors have.
    options = {"executable_path": program, "args": OFFLINE, "ignore_default_args": ["--disable-back-forward-cache"]}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as launched:
        yield launched


@pytest.fixture
def tab(browser, site):
    """Its paths lead to the site."""
    with browser.new_page(base_url=site.url) as page:
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        yield page
