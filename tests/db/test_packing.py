"""How a raw item is kept."""

import hashlib

import pytest

from tollcheck.catalog.rows.content import content_digest
from tollcheck.db.packing import pack, unpack
from tollcheck.listing.shapes import RawItem, SideText

PLAIN = RawItem("{}", surface="x402")


def test_a_plain_item_is_kept_and_keeps_the_digest_that_the_releases_gave_it():
    assert unpack(pack(PLAIN)) == PLAIN
    assert content_digest(PLAIN) == hashlib.sha256(b"x402 None\n{}").hexdigest()[:32]


@pytest.mark.parametrize(
    "context",
    [
        {"beside": (SideText("body", "two\nlines \udc80", problem="it is cut off"),)},
        {"beside": (SideText("document", '{"description": "Rain."}'),)},
        {"kind": "route"},
        {"url": "https://weather.example/"},
        {"method": "POST"},
    ],
)
def test_all_that_stood_beside_an_item_is_kept_and_counts_as_a_change(context):
    item = PLAIN._replace(**context)
    assert unpack(pack(item)) == item
    assert content_digest(item) != content_digest(PLAIN)


def test_a_documents_words_are_a_change_and_its_time_and_line_are_none():
    def digest(words, time):
        text = f'{{"description": "{words}", "lastUpdated": {time}}}'
        return content_digest(PLAIN._replace(beside=(SideText("document", text, line=time),)))

    assert digest("Rain.", 1) == digest("Rain.", 2) != digest("Snow.", 2)
