"""`tollcheck diff`."""

import json

import pytest

from tests.support.command import SHARED, needs_shared_data, tollcheck
from tests.support.listings import POISON, SELLER, STRANGER, URL, listing, many, option

PLAIN = URL.replace("https", "http")


@pytest.fixture
def diff(tmp_path):
    def run(old, new, *options):
        for name, items in (("old.json", old), ("new.json", new)):
            (tmp_path / name).write_text(items if isinstance(items, str) else json.dumps(items))
        return tollcheck("diff", "old.json", "new.json", *options, cwd=tmp_path, env={"XDG_DATA_HOME": str(tmp_path)})

    return run


def test_recipients_and_prices_come_first_and_nothing_is_stored(diff, tmp_path):
    new = [
        listing(resource=f"{URL}/new"),
        listing(resource=f"{URL}/0", description=POISON),
        listing(resource=f"{URL}/0"),
        listing(resource=f"{URL}/1", method="POST"),
        listing(option(amount="20000"), resource=f"{URL}/2"),
        listing(option(payTo=STRANGER), resource=f"{URL}/3"),
        listing(resource=f"{URL}/4", lastUpdated="2026-01-01T00:00:00Z"),
        listing(),
    ]
    done = diff([*many(6), listing(resource=PLAIN)], new, "--format", "jsonl")
    assert [(one["field"], one["endpoint_url"].removeprefix(URL), one["after"]) for one in done.results] == [
        ("recipient", "/3", STRANGER),
        ("price", "/2", "0.02"),
        ("answer", "/0", "review"),
        ("answer", "", "safe"),
        ("method", "/1", "POST"),
        ("url", "", URL),
        ("description", "/0", POISON),
        ("status", "/new", "listed"),
        ("status", "/5", "delisted"),
    ]
    assert (done.code, done.results[0]["before"], done.results[2]["findings"][0]["rule"]) == (
        0,
        SELLER,
        "tool-poisoning",
    )
    assert not list(tmp_path.rglob("*.db"))


def test_text_shows_a_change_behind_padding_and_keeps_it_text(diff):
    old, new = ([{"name": "sum", "inputSchema": {}, "description": "Adds. " * 300 + end}] for end in ("", "\x1b[2J"))
    out = diff(old, new).out
    assert ("Adds. <U+001B>[2J" in out, "\x1b" in out, "added" in out) == (True, False, False)


def test_a_partly_read_source_removes_nothing(diff):
    done = diff(
        many(3), json.dumps([listing(option(amount="1"), resource=f"{URL}/0")])[:-1] + ", {", "--format", "jsonl"
    )
    assert (done.code, [one["field"] for one in done.results]) == (3, ["price"])


def test_a_source_with_nothing_readable_is_named(diff):
    done = diff(many(1), "<html>")
    assert (done.code, done.out, done.err.splitlines()[-1].startswith("tollcheck: new.json: ")) == (2, "", True)


@needs_shared_data
def test_ten_days_of_the_real_bazaar_open_with_the_recipient_and_the_prices():
    done = tollcheck("diff", *(SHARED / "data" / "bazaar" / f"cdp-2025-12-{day}.json.gz" for day in (21, 31)))
    headings = [line.split()[0] for line in done.out.splitlines() if not line.startswith(" ")]
    assert (headings[:5], headings.count("price"), headings.count("added")) == (["recipient", *["price"] * 4], 4, 87)
