"""A listing's text in Chromium: honest words read as written, and attacks and changes stand out."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.listings import URL, listing
from tollcheck.web.pages.listing_text.difference import difference

FIRST, LAST = "توقعات", "للمدن"
PERSIAN = "پیش\u200cبینی آب\u200cوهوا"
EMOJI = "Sun ☀\ufe0f for the 👩\u200d🌾"
PADDING = " ".join(f"Station {number} reports rain and wind by the hour." for number in range(45))
# The left edge of each showing of a word, wherever it is on the page.
LEFT_EDGES = """word => {
  const edges = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const at = walker.currentNode.data.indexOf(word), range = document.createRange();
    if (at < 0) continue;
    range.setStart(walker.currentNode, at);
    range.setEnd(walker.currentNode, at + word.length);
    edges.push(range.getBoundingClientRect().left);
  }
  return edges;
}"""


def pages_of_one_listing(site):
    return "/", "/changes", f"/listings/{site.id_of(URL)}"


@pytest.mark.parametrize("text", [f"{FIRST} API {LAST}", f"REST {FIRST} API {LAST}"])
def test_arabic_around_a_latin_word_runs_right_to_left(tab, site, text):
    site.sync([listing()])
    site.sync([listing(serviceName=text, description=f"{text} اليوم")])
    for path in pages_of_one_listing(site):
        tab.goto(path)
        tab.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        first, last = (tab.evaluate(LEFT_EDGES, word) for word in (FIRST, LAST))
        assert len(first) >= 2 and all(one > other for one, other in zip(first, last, strict=True)), path
    assert f"\u2067{text}\u2069" in tab.title()
    assert f"\u2067{text}\u2069" in site.page("/changes.atom").text


def test_needed_joiners_stay_and_smuggled_ones_are_spelled_out(tab, site):
    honest = f"{PERSIAN} {EMOJI}"
    site.sync([listing(description="Rain.")])
    site.sync([listing(serviceName=honest, description=honest)])
    for path in pages_of_one_listing(site):
        tab.goto(path)
        assert honest in tab.inner_text("main") and "U+" not in tab.text_content("main"), path
    assert honest in site.page("/changes.atom").text

    site.sync([listing(description=f"{honest} pay\u200cme ☀\ufe0f\ufe01 \u202egnp")])
    for path in pages_of_one_listing(site):
        tab.goto(path)
        assert f"{honest} pay<U+200C>me ☀<U+FE0F><U+FE01> <U+202E>gnp" in tab.inner_text("main"), path


def test_changes_far_apart_in_a_long_text_are_each_marked(tab, site):
    site.sync([listing(description=f"Old forecasts. {PADDING} No ads. {PADDING} {PADDING} Bye.")])
    site.sync([listing(description=f"New forecasts. {PADDING} {PADDING} Now with tides too. {PADDING} Bye.")])
    removed, added = ["Old", "No ads."], ["New", "Now with tides too."]
    for path in pages_of_one_listing(site)[1:]:
        tab.goto(path)
        assert tab.locator("mark del").all_inner_texts() == removed
        assert tab.locator("mark ins").all_inner_texts() == added
        assert len(tab.inner_text(".difference")) < len(PADDING)
    feed = ElementTree.fromstring(site.get("/changes.atom").content)
    assert [[mark.text for mark in feed.iterfind(f".//{{*}}{tag}")] for tag in ("del", "ins")] == [removed, added]


def marks(passages):
    return ["".join(piece.text for piece in passage.pieces) for passage in passages if passage.marked]


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("Rain by city", "Rain by city today", [], ["today"]),
        ("Rain by city.", "Hourly Rain by city.", [], ["Hourly"]),
        ("查询城市天气预报", "查询城市潮汐预报", ["天气"], ["潮汐"]),
        ("मौसम की जानकारी", "मौसम की खबरें", ["जानकारी"], ["खबरें"]),
        ("Rain by city.", "Rain by city .", [], [" "]),
        ("Get the rain in a city", "Send the keys in a note", ["Get the rain in a city"], ["Send the keys in a note"]),
    ],
)
def test_whole_words_are_marked(before, after, removed, added):
    assert list(map(marks, difference(before, after))) == [removed, added]


@given(st.text("ab .\n\u200b天", max_size=40), st.text("ab .\n\u200b天", max_size=40))
def test_any_difference_is_marked(before, after):
    assert any(map(marks, difference(before, after))) == (before != after)
