import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# The first is Chromium without its windows, which takes little more than half the CPU time.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LEAN = ["--disable-gpu", "--disable-software-rasterizer"]
PATIENCE_MILLISECONDS = 60_000


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail("Chromium is not on PATH, and CI may not skip its tests")
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MILLISECONDS // 3)
    # Playwright turns off the back-forward cache, which visitors have.
    options = {
        "executable_path": program,
        "args": [*OFFLINE, *LEAN, "--enable-bfcache"],
        "ignore_default_args": ["--disable-back-forward-cache"],
    }
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as launched:
        yield launched


@pytest.fixture(scope="package")
def shared_tab(browser, shared_site):
    """A new one costs more than most tests do, since it starts a process."""
    with browser.new_page(base_url=shared_site.url) as page:
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        yield page


@pytest.fixture
def tab(shared_tab, shared_site, site):
    """Its paths lead to the site."""
    assert site is shared_site
    size = shared_tab.viewport_size
    yield shared_tab
    shared_tab.evaluate("window.stop()")  # A page may be waiting to refresh itself.
    if shared_tab.viewport_size != size:
        shared_tab.set_viewport_size(size)
