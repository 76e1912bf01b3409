"""What a sync stores, delists and leaves alone."""

import json
import os
import shutil
import subprocess
from collections import defaultdict

import pytest
from sqlalchemy import func, select

from tests.catalog.operating import Operator, sqlite_only
from tests.support.command import COMMAND, SHARED, needs_shared_data
from tests.support.listings import POISON, SELLER, STRANGER, URL, listing, many, option, rules_of
from tollcheck import check
from tollcheck.catalog.sync import scratch
from tollcheck.catalog.sync.pipeline import drop_sources, sync_sources
from tollcheck.catalog.sync.source_records import known_sources
from tollcheck.db.facets.tables import metadata as facet_metadata
from tollcheck.db.tables import metadata
from tollcheck.messages.errors import UserError

OTHER = listing(resource="https://other.example/")


def urls_by_change(operator):
    urls = defaultdict(set)
    for change in operator.command("changes", "--format", "jsonl").results:
        urls[change["after"] if change["field"] == "status" else change["field"]].add(change["endpoint_url"])
    return [len(urls[kind]) for kind in ("listed", "description", "price", "recipient", "method")]


@needs_shared_data
@sqlite_only
def test_ten_days_of_the_real_bazaar(operator):
    for day in (21, 31):
        path = shutil.copy(SHARED / "data" / "bazaar" / f"cdp-2025-12-{day}.json.gz", operator.folder / "bazaar.gz")
        assert operator.command("sync", "--source", path).code == 0
    assert urls_by_change(operator) == [87, 9, 4, 1, 7]


def test_each_kind_of_change_is_counted_by_url(operator):
    operator.sync(*many(5))
    changed = [
        listing(resource=f"{URL}/0", description="Tides."),
        listing(option(amount="20000"), resource=f"{URL}/1", description="Rain."),
        listing(option(payTo=STRANGER), resource=f"{URL}/2"),
        listing(resource=f"{URL}/3", method="POST"),
    ]
    operator.sync(*changed, *many(8)[4:])
    assert urls_by_change(operator) == [3, 2, 1, 1, 1]


def test_a_stored_result_is_the_one_that_check_gives(operator):
    item = listing(option(), option(payTo=STRANGER), description=POISON)
    operator.sync(item)
    assert (operator.row().result, operator.history()) == (check(item), [])


def test_a_change_behind_padding_is_shown(operator):
    operator.sync(listing(description="rain " * 5000 + "today"))
    operator.sync(listing(description="rain " * 5000 + "never"))
    [(_, before, after)] = operator.history()
    assert (before[-5:], after[-5:], len(after) < 1000) == ("today", "never", True)


def test_counters_are_no_change_and_nothing_grows_with_the_syncs(operator):
    def sync(day):
        quality = {"l30DaysTotalCalls": day * 99, "lastCalledAt": f"2026-01-0{day}T00:00:00.5Z"}
        tally = operator.sync(listing(lastUpdated=f"2026-01-0{day}T00:00:00Z", quality=quality))
        tables = *metadata.sorted_tables, *facet_metadata.sorted_tables
        with operator.store.read() as connection:
            counts = [connection.scalar(select(func.count()).select_from(one)) for one in tables]
        return tally.scored, counts

    (scored, counts), *later = map(sync, (1, 2, 3))
    assert (scored, later) == (1, [(0, counts)] * 2)
    operator.sync(listing())
    assert operator.history() == []


def test_text_cannot_hide_in_a_counter(operator):
    operator.sync(listing(lastUpdated=1))
    operator.sync(listing(lastUpdated=POISON))
    assert operator.row().result.decision == "review"


def test_two_complete_syncs_in_a_row_delist_until_it_returns(operator):
    operator.sync(listing(), OTHER)
    for items in ([OTHER], [listing(), OTHER], [OTHER]):
        operator.sync(*items)
        assert URL in operator.urls()
    assert operator.sync(OTHER).delisted == 1
    assert (URL in operator.urls(q="weather"), operator.catalog.overview("x402").read) == (False, 1)
    assert operator.row().delisted_at
    operator.sync(listing(), OTHER)
    operator.sync(OTHER)
    assert URL in operator.urls()
    assert operator.history() == [("status", "listed", "delisted"), ("status", "delisted", "listed")]


@pytest.mark.parametrize(
    ("text", "code"),
    [(f"[{json.dumps(OTHER)}, {{", 3), ("[]", 2), ('{"description": "no URL"}\n{broken\n', 2), ("<html>", 2)],
    ids=["cut off", "empty", "no identity", "HTML"],
)
@sqlite_only
def test_a_partial_sync_removes_nothing(operator, text, code):
    operator.sync(listing())
    path = operator.folder / "listings.json"
    path.write_text(text)
    assert operator.command("sync", "--source", path).code == code
    sync_sources(operator.store, [str(path)])
    assert operator.urls() == ([URL, OTHER["resource"]] if code == 3 else [URL])
    assert operator.catalog.sources()[0].last_was_partial


def test_an_item_with_no_identity_is_reported_and_costs_no_neighbour(operator):
    tally = operator.sync(listing(), 7, {"description": "no URL"}, OTHER)
    assert (tally.error, tally.skipped, len(operator.urls())) == (None, 2, 2)
    assert "item 3 was not stored: it has no resource URL" in tally.warnings[1]


@pytest.mark.parametrize("order", [1, -1])
@sqlite_only
def test_of_twins_the_lower_score_stands_then_the_newer(operator, order):
    older, newer = (listing(description=f"Day {day}.", lastUpdated=day) for day in (1, 2))
    for _ in range(2):
        operator.sync(*[older, newer][::order])
    assert (operator.row().listing.description, operator.history()) == ("Day 2.", [])
    for _ in range(2):
        operator.sync(*[newer, listing(description=POISON)][::order])
    assert [field for field, _, _ in operator.history()] == ["description", "answer"]


def test_the_source_added_first_decides_while_it_lists_the_row(operator):
    operator.sync(OTHER, source="first.json")
    operator.sync(listing(option(payTo=STRANGER), description=POISON), source="second.json")
    operator.sync(listing(), OTHER, source="first.json")
    operator.sync(listing(option(payTo=STRANGER), description=POISON + "!"), source="second.json")
    row = operator.row()
    assert (row.source.name, row.result.decision, row.result.pay_to) == ("first.json", "safe", (SELLER,))
    assert operator.catalog.overview("x402").read == 2
    for _ in range(2):
        operator.sync(OTHER, source="first.json")
    row = operator.row()
    assert (row.source.name, row.delisted_at) == ("second.json", None)
    assert rules_of(row.result) >= {"tool-poisoning", "recipient-recently-changed"}


def test_a_dropped_source_takes_only_its_own_rows(operator):
    operator.sync(listing(), OTHER, source="first.json")
    operator.sync(listing(), source="second.json")
    assert operator.command("sync", "--drop", "first.json", cwd=operator.folder).code == 0
    assert (operator.urls(), [source.name for source in operator.catalog.sources()]) == ([URL], ["second.json"])
    with pytest.raises(UserError, match="not a source"):
        drop_sources(operator.store, ["third.json"])


def test_one_file_by_any_path_is_one_source_and_a_typo_is_none(operator, monkeypatch):
    operator.sync(listing())
    monkeypatch.chdir(operator.folder)
    sync_sources(operator.store, ["listings.json", f"../{operator.folder.name}/./listings.json", "typo.json"])
    assert list(known_sources(operator.store)) == [str(operator.folder / "listings.json")]


def test_every_sync_says_when_mcp_rows_share_an_identity(operator):
    tools = [listing(option(payTo=pay_to), resource="mcp://tool/search") for pay_to in (SELLER, STRANGER)]
    for _ in range(2):
        [warning] = operator.sync(*tools, listing(), listing(description="Rain.")).warnings
        assert 'share the identity "mcp://tool/search"' in warning
    assert operator.sync(tools[0]).warnings == []


def test_a_full_temporary_folder_is_named_and_nothing_is_lost(operator, monkeypatch):
    operator.sync(listing())
    monkeypatch.setenv("TMPDIR", str(operator.folder))
    monkeypatch.setattr(scratch, "_TABLES", f"PRAGMA max_page_count = 20; {scratch._TABLES}")
    with pytest.raises(UserError, match=f"temporary file in {operator.folder}: database or disk is full"):
        operator.sync(*many(200))
    assert operator.urls() == [URL]


def test_a_full_disk_is_one_line_that_names_the_catalog(sqlite_url, tmp_path):
    with Operator(sqlite_url, tmp_path) as operator:
        operator.sync(listing())
        command = [
            "sh",
            "-c",
            'ulimit -f 1000 && exec "$@"',
            "sh",
            *COMMAND,
            "sync",
            "--source",
            operator.write(*many(250)),
        ]
        done = subprocess.run(command, env=os.environ | operator.environment, capture_output=True, text=True)
        [line] = done.stderr.splitlines()
        assert (done.returncode, f"cannot use the database {operator.store}:" in line) == (2, True)
        operator.sync(*many(250))
        assert operator.catalog.overview("x402").read == 251
