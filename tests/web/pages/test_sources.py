"""What the pages say, in Chromium, of the age of their rows and of a sync that has not ended well."""

import json
import socket
import time
from contextlib import nullcontext
from datetime import timedelta
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect

from tests.support.listings import URL, listing, many
from tests.support.site import tool
from tollcheck.catalog.sync.pipeline import SyncReporter, sync_sources

LISTS = "/", "/?surface=x402", "/x402", "/sellers", "/changes"


class PowerCut(BaseException):
    pass


def saved(folder, name, content):
    (folder / name).write_text(json.dumps(content))
    return [str(folder / name)]


def words_of(tab, path):
    tab.goto(path)
    return " ".join(tab.inner_text("main").split())


def test_each_list_has_the_age_of_its_own_sources(tab, site, tmp_path):
    site.sync([listing()])
    site.wait(timedelta(days=10))
    sync_sources(site.store, saved(tmp_path, "tools.json", {"tools": [tool("free_tides")]}))
    ages = tab.get_by_role("list", name="Age of the data")

    for path in *LISTS[1:], "/sellers/weather.example":
        assert "These answers may be out of date" in words_of(tab, path)
        expect(ages).to_have_text("listings.json: read in full 10 days ago")
        expect(ages).to_be_in_viewport()
    assert "out of date" in words_of(tab, f"/listings/{site.id_of(URL)}")
    assert "out of date" not in words_of(tab, "/?surface=mcp")
    expect(ages).to_have_text("tools.json: read in full less than a minute ago")
    tab.goto("/")
    expect(ages).to_have_text(
        ["listings.json: read in full 10 days ago", "tools.json: read in full less than a minute ago"]
    )
    expect(tab.locator(".row")).to_contain_text("From tools.json")


def test_a_first_sync_shows_its_progress_and_then_that_it_was_cut_off(tab, site, tmp_path):
    source = saved(tmp_path, "bazaar.json", {"items": many(250), "pagination": {"total": 250}})
    seen = {}

    def watch(label):
        def look(done, total):
            if label not in seen:
                seen[label] = words_of(tab, "/"), done
            if label == "Storing":
                expect(tab.get_by_role("progressbar")).to_have_attribute("value", str(done))
                raise PowerCut

        return nullcontext(look)

    with pytest.raises(PowerCut):
        sync_sources(site.store, source, SyncReporter(progress=watch))

    (reading, _), (storing, stored) = list(seen.values())[-2:]
    assert "Reading the listings" in reading and "being read for the first time" in reading
    assert "Safe to connect 0" not in reading and "x402 endpoints 0" not in reading
    assert f"{stored:,} of 250 listings stored so far, so the counts are not final" in storing
    assert f"x402 endpoints {stored:,} so far" in storing and stored < 250
    for path in LISTS:
        words = words_of(tab, path)
        assert f"bazaar.json was cut off at {stored:,} of 250 listings" in words and "not final" in words

    sync_sources(site.store, source)
    assert not any(sign in words_of(tab, "/") for sign in ("so far", "cut off", "not final"))


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.mark.parametrize(
    ("source", "headline", "cause"),
    [
        (None, "There is nothing to read", "none is being read"),
        ("{folder}/bazar.json", "The listings could not be read", "bazar.json was not found"),
        ("http://127.0.0.1:{port}/resources", "The listings could not be read", "could not be reached or read"),
        ("{folder}/empty.json", "There is nothing to read", "empty.json held no listing"),
    ],
)
def test_an_empty_site_says_why(tab, site, tmp_path, closed_port, monkeypatch, source, headline, cause):
    monkeypatch.setattr("tollcheck.sources.paged_api.time", Mock(wraps=time, sleep=Mock()))
    saved(tmp_path, "empty.json", {"items": []})
    sync_sources(site.store, [source.format(folder=tmp_path, port=closed_port)] if source else [])
    for path in LISTS[:4]:
        words = words_of(tab, path)
        assert headline in words and cause in words and "first time" not in words and str(tmp_path) not in words
