"""The rules across listings, through syncs."""

import gzip
import json

import pytest
from sqlalchemy import text

from tests.catalog.operating import Operator, sqlite_only
from tests.support.command import SHARED, needs_shared_data
from tests.support.listings import POISON, SELLER, STRANGER, listing, many, option, payment_required, rules_of
from tollcheck.catalog import neighbours
from tollcheck.catalog.moderation import overrule_finding, set_withheld
from tollcheck.catalog.query.sellers import first_named_by
from tollcheck.catalog.records import Query
from tollcheck.catalog.rows.editing import ROWS_PER_EDIT
from tollcheck.catalog.sync.pipeline import drop_sources, reread, sync_sources
from tollcheck.catalog.sync.writer import SyncWriter
from tollcheck.db.migrations.first_sightings import add_first_sightings
from tollcheck.guard import Guard

IMITATES, LOOK_ALIKE, COPIED, BULK = "imitates-seller", "look-alike-recipient", "copied-listing", "bulk-listing"
TEXT = "Hourly weather forecasts for any city, with rain and wind."
TWIN = "0x1111" + "ab" * 16 + "1111"
THIRD = "0x" + "3" * 40


def offer(host, pay_to=SELLER, path="/", **changes):
    return listing(option(payTo=pay_to), resource=f"https://{host}{path}", **{"description": TEXT} | changes)


ORIGINAL = offer("weather.example")
IMPOSTOR = offer("weathr.example", STRANGER)
BYSTANDER = offer("news.example", THIRD, description="Headlines.")
IMPOSTOR_MARKS = {"weathr.example": {IMITATES: "medium", COPIED: "low"}}


@pytest.fixture
def catalog(sqlite_catalog_url, tmp_path):
    """For what does not depend on the database."""
    with Operator(sqlite_catalog_url, tmp_path) as operator:
        yield operator


def marks(operator):
    """By host."""
    found = {}
    for detail in operator.catalog.everything():
        for finding in detail.result.findings:
            if finding.rule in (IMITATES, LOOK_ALIKE, COPIED, BULK):
                found.setdefault(detail.result.endpoint_url.split("/")[2], {})[finding.rule] = finding.severity
    return found


def marks_after(operator, *syncs):
    for items in syncs:
        operator.sync(*items, BYSTANDER)
    return marks(operator)


@sqlite_only
@pytest.mark.parametrize(("days", "severity", "decision"), [(13, "medium", "safe"), (15, "high", "review")])
def test_an_impostor_is_marked_and_its_original_is_not(operator, days, severity, decision):
    operator.sync(ORIGINAL)
    operator.after_days(days)
    assert marks_after(operator, [IMPOSTOR, ORIGINAL]) == {"weathr.example": {IMITATES: severity, COPIED: "low"}}
    [worse] = operator.catalog.changes(worsened_only=True)
    assert (worse.result.decision, '"weather.example"' in worse.change.findings[0].evidence) == (decision, True)
    served = operator.catalog.discoverable(Query()).rows
    assert [row.seller for row in served] == ["weather.example", "news.example"]


@pytest.mark.parametrize("source", ["listings.json", "another.json"])
def test_a_look_alike_domain_and_wallet_is_a_review_from_its_first_entry(operator, source):
    impostor = offer("weathr.example", TWIN)
    operator.sync(ORIGINAL, BYSTANDER)
    operator.sync(*[ORIGINAL, BYSTANDER] * (source == "listings.json"), impostor, source=source)
    row = operator.row(impostor["resource"])
    [arrival] = row.history
    assert (row.result.decision, marks(operator)["weathr.example"][IMITATES]) == ("review", "high")
    assert (arrival.field, arrival.at, arrival.worsened) == ("status", row.first_seen_at, True)
    assert arrival.findings[0].rule == IMITATES
    assert (row.imitates, operator.catalog.seller("weathr.example").imitates) == (
        "weather.example",
        ("weather.example",),
    )
    overrule_finding(operator.store, row.result.id, IMITATES, "One owner.")
    assert (operator.row(impostor["resource"]).imitates, operator.catalog.seller("weathr.example").imitates) == (
        None,
        (),
    )


@pytest.mark.parametrize("source", ["listings.json", "another.json"])
def test_an_impostor_is_marked_as_it_is_stored_and_an_honest_second_domain_never_is(catalog, monkeypatch, source):
    def at_own_wallet(host):
        return offer(host, THIRD, "/new")

    impostor, between = offer("weathr.example", TWIN), many(ROWS_PER_EDIT)
    catalog.sync(ORIGINAL, BYSTANDER)
    # The original names the second domain's wallet only after that has been stored.
    items = [impostor, at_own_wallet("weather.test"), *between, at_own_wallet("weather.example")]
    monkeypatch.setattr(SyncWriter, "count_absences", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        catalog.sync(*items, source=source)
    assert marks(catalog) == {"weathr.example": {IMITATES: "high", LOOK_ALIKE: "medium", COPIED: "low"}}
    [worse] = catalog.catalog.changes(worsened_only=True)
    assert (worse.result.decision, worse.change.field) == ("review", "status")


def test_a_hijack_by_a_look_alike_is_told_as_one_change_for_the_worse(catalog):
    marks_after(catalog, [ORIGINAL], [offer("weather.example", TWIN)])
    [worse] = catalog.catalog.changes(worsened_only=True)
    assert {finding.rule for finding in worse.change.findings} == {LOOK_ALIKE, "recipient-recently-changed"}


def test_a_first_sync_tells_no_arrival_of_a_bulk_that_needs_review(catalog):
    catalog.sync(*(offer("farm.example", path=f"/{n}", description=f"Fact {n}. {POISON}") for n in range(101)))
    assert (marks(catalog), catalog.catalog.changes()) == ({"farm.example": {BULK: "info"}}, [])


def test_a_mark_is_a_change_only_to_a_row_that_was_there(catalog):
    copy = offer("cheap.example", STRANGER)
    marks_after(catalog, [ORIGINAL], [ORIGINAL, copy])
    assert catalog.history(copy["resource"]) == [("status", None, "listed")]
    marks_after(catalog, [offer("weather.example", description="Rain."), copy])
    assert catalog.history(copy["resource"])[1:] == [("score", "95", "100")]


def test_a_mark_reaches_the_guard_through_the_stored_listing(catalog, sqlite_catalog_url):
    catalog.sync(ORIGINAL)
    catalog.after_days(15)
    catalog.sync(ORIGINAL, IMPOSTOR)
    guard = Guard(catalog=sqlite_catalog_url)

    def decide(item):
        return guard.decide(item["resource"], payment_required(*item["accepts"], url=item["resource"]))

    honest, imitation = decide(ORIGINAL), decide(IMPOSTOR)
    assert (honest.pay, imitation.pay, IMITATES in rules_of(imitation.result)) == (True, False, True)


@pytest.mark.parametrize(
    ("syncs", "expected"),
    [
        (
            [
                [offer("weather.example", serviceName="Sky", description="A.")],
                [
                    offer("weather.example", serviceName="Sky", description="A."),
                    offer("weather.test", STRANGER, serviceName="SKY!", description="B."),
                ],
            ],
            {"weather.test": {IMITATES: "medium"}},
        ),
        (
            [[ORIGINAL], [ORIGINAL, offer("cheap.example", STRANGER, description=TEXT.upper().replace("A", "\u0410"))]],
            {"cheap.example": {COPIED: "low"}},
        ),
        ([[ORIGINAL, IMPOSTOR]], {}),
        ([[ORIGINAL], [ORIGINAL, offer("weathr.example")]], {}),
        ([[ORIGINAL], [ORIGINAL, offer("weathr.example", STRANGER, description="Tides.")]], {}),
        ([[ORIGINAL], [ORIGINAL, offer("api.weather.example", STRANGER)]], {}),
        (
            [
                [offer("a.example", description="Seven words are too few to copy.")],
                [
                    offer("a.example", description="Seven words are too few to copy."),
                    offer("b.example", STRANGER, description="Seven words are too few to copy."),
                ],
            ],
            {},
        ),
    ],
    ids=["by name", "disguised copy", "same sync", "same wallet", "own words", "same seller", "short text"],
)
def test_what_makes_an_imitation_or_a_copy(catalog, syncs, expected):
    assert marks_after(catalog, *syncs) == expected


@pytest.mark.parametrize(
    "later",
    [offer("weather.example", path="/new"), offer("weather.test"), offer("weathr.test"), offer("sky.example")],
    ids=["a new listing", "another suffix", "a domain like the impostor's", "a new domain"],
)
def test_an_impostor_cannot_mark_what_its_original_lists_next(catalog, later):
    assert marks_after(catalog, [ORIGINAL], [ORIGINAL, IMPOSTOR], [ORIGINAL, IMPOSTOR, later]) == IMPOSTOR_MARKS


def test_an_old_listing_that_takes_on_a_newer_sellers_values_is_the_one_marked(catalog):
    sleeper = offer("weathr.example", STRANGER, description="Tides.")
    found = marks_after(catalog, [sleeper], [sleeper, ORIGINAL], [offer("weathr.example", TWIN), ORIGINAL])
    assert found == {"weathr.example": {COPIED: "low", LOOK_ALIKE: "medium"}}


def test_neither_a_partial_read_nor_the_order_of_sources_makes_the_original_later(catalog):
    catalog.sync(IMPOSTOR, cut_off=True)
    sync_sources(catalog.store, [str(catalog.write(IMPOSTOR)), str(catalog.write(ORIGINAL, source="second.json"))])
    assert marks(catalog) == {}


@pytest.mark.parametrize(
    ("syncs", "expected"),
    [
        ([[offer("weather.example", TWIN)]], {"weather.example": {LOOK_ALIKE: "high"}}),
        ([[offer("weather.example", TWIN)], [ORIGINAL]], {}),
        ([[ORIGINAL, offer("b.example", TWIN, description="B.")]], {"b.example": {LOOK_ALIKE: "medium"}}),
        ([[ORIGINAL, listing(option(payTo=TWIN), resource="mcp://tool/x")]], {"tool": {LOOK_ALIKE: "medium"}}),
        ([[ORIGINAL, offer("b.example", TWIN[:-4] + "2111", description="B.")]], {}),
        (
            [
                [ORIGINAL, offer("b.example", TWIN, description="B.")],
                *[[offer("b.example", TWIN, description="B.")]] * 2,
            ],
            {},
        ),
    ],
    ids=["hijack", "restored", "another seller", "no seller", "another end", "earlier one delisted"],
)
def test_a_look_alike_recipient(catalog, syncs, expected):
    assert marks_after(catalog, [ORIGINAL], *syncs) == expected


@sqlite_only
@pytest.mark.parametrize(
    ("syncs", "left"),
    [
        ([[ORIGINAL, offer("weathr.example", STRANGER, description="Tides.")]], {}),
        ([[ORIGINAL, offer("weather.example", STRANGER, "/new"), IMPOSTOR]], {}),
        ([[IMPOSTOR]] * 2, {}),
        ([[IMPOSTOR], [IMPOSTOR], [ORIGINAL, IMPOSTOR]], IMPOSTOR_MARKS),
        ([[ORIGINAL]] * 2, IMPOSTOR_MARKS),
        ([[ORIGINAL, offer("weathr.example", STRANGER, method="POST")]], IMPOSTOR_MARKS),
    ],
    ids=["reworded", "original names the wallet", "original delisted", "and back", "impostor delisted", "moved"],
)
def test_a_mark_lasts_as_long_as_its_cause(operator, syncs, left):
    assert marks_after(operator, [ORIGINAL], [ORIGINAL, IMPOSTOR], *syncs) == left


def test_a_rescore_and_a_dropped_source_renew_the_marks_too(catalog):
    catalog.sync(ORIGINAL, source="first.json")
    catalog.sync(BYSTANDER)
    catalog.write(BYSTANDER, IMPOSTOR)
    reread(catalog.store, IMPOSTOR["resource"], [])
    assert marks(catalog) == IMPOSTOR_MARKS
    drop_sources(catalog.store, [str(catalog.folder / "first.json")])
    assert marks(catalog) == {}


@pytest.mark.parametrize(("host", "marked"), [("shop{}.test", 0), ("shop{}.vercel.app", 4)])
def test_text_that_five_sellers_use_is_stock_unless_they_share_a_hosting_service(catalog, host, marked):
    copies = [offer(host.format(letter * 3), STRANGER) for letter in "abcd"]
    assert len(marks_after(catalog, [ORIGINAL], [ORIGINAL, *copies[:3]])) == 3
    assert len(marks_after(catalog, [ORIGINAL, *copies])) == marked


def test_bulk_listings_are_marked_whenever_they_came_and_cleared_at_a_hundred(operator):
    def count():
        return operator.catalog.overview("x402").rules.get(BULK, 0)

    stamped = [offer(f"n{n % 3}.farm.example", path=f"/{n}", description=f"Fact number {n}.") for n in range(101)]
    own = offer("farm.example", description="Search all of our records.")
    for items, marked in [(stamped[:100], 0), (stamped, 101), (stamped[1:], 101), (stamped[1:], 0)]:
        operator.sync(*items, own)
        assert count() == marked
    assert {item.change.field for item in operator.catalog.changes()} == {"status"}


def test_a_mark_can_be_overruled_and_withholding_hides_nothing_from_the_rules(catalog):
    catalog.sync(ORIGINAL)
    set_withheld(catalog.store, [catalog.row(ORIGINAL["resource"]).result.id], withheld=True)
    assert marks_after(catalog, [ORIGINAL, IMPOSTOR]) == IMPOSTOR_MARKS
    overrule_finding(catalog.store, catalog.row(IMPOSTOR["resource"]).result.id, IMITATES, "One owner.")
    assert marks_after(catalog, [ORIGINAL, IMPOSTOR, offer("weather.example", path="/2")]) == {
        "weathr.example": {COPIED: "low"}
    }


def test_only_changed_sellers_and_their_neighbours_are_looked_at(catalog, monkeypatch):
    marks_after(catalog, [ORIGINAL], [ORIGINAL, IMPOSTOR])
    looked_at, outdated_marks = [], neighbours._outdated_marks
    monkeypatch.setattr(
        neighbours, "_outdated_marks", lambda *given: looked_at.append(given[1]) or outdated_marks(*given)
    )
    marks_after(catalog, [ORIGINAL, IMPOSTOR], [offer("weather.example", description="Rain."), IMPOSTOR])
    assert looked_at == [{"weather.example", "weathr.example"}]


def test_a_run_that_was_cut_off_is_finished_by_the_next(catalog, monkeypatch):
    marks_after(catalog, [ORIGINAL], [ORIGINAL, IMPOSTOR])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(neighbours, "_outdated_marks", lambda *_: 1 / 0)
        marks_after(catalog, [offer("weather.example", description="Rain."), IMPOSTOR])
    sync_sources(catalog.store, [])
    assert marks(catalog) == {}


def test_a_store_without_sightings_gains_the_same_marks_from_its_history(operator):
    sleeper = offer("cheap.example", THIRD, description="Tides.")
    late = offer("late.example", "0x" + "4" * 40, description="A late listing that says all this in its own words.")
    hijacked, copier = offer("weather.example", TWIN), sleeper | {"description": late["description"]}
    for day, items in enumerate([[sleeper, ORIGINAL], [sleeper, ORIGINAL, late], [copier, hijacked, late, IMPOSTOR]]):
        operator.after_days(day * 10)
        operator.sync(*items)
    expected = marks(operator)
    assert expected == {
        "cheap.example": {COPIED: "low"},
        "weather.example": {LOOK_ALIKE: "high"},
        "weathr.example": {IMITATES: "high", COPIED: "low"},
    }
    with operator.store.write() as connection:
        first_seen = {one: first_named_by(connection, one) for one in (SELLER, TWIN)}
        connection.execute(text("UPDATE listings SET traits = NULL, marks = '[]', rules_version = 'older'"))
        connection.execute(text("DELETE FROM neighbour_state"))
        connection.execute(text("DELETE FROM sightings"))
        add_first_sightings(connection)
    sync_sources(operator.store, [])
    with operator.store.read() as connection:
        recollected = {one: first_named_by(connection, one) for one in (SELLER, TWIN)}
    assert marks(operator) == expected
    for found in (first_seen, recollected):
        assert found[SELLER]["weather.example"] < found[TWIN]["weather.example"]


@needs_shared_data
def test_in_the_real_bazaar_only_planted_impostors_are_accused(catalog):
    crawls = (SHARED / "data" / "bazaar" / f"cdp-2025-12-{day}.json.gz" for day in (21, 31))
    first, second = (json.loads(gzip.decompress(path.read_bytes()))["resources"] for path in crawls)
    real = next(
        item for item in first if "mesh.heurist.xyz" in item["resource"] and item["accepts"][0]["network"] == "base"
    )
    wallet = real["accepts"][0]["payTo"]

    def planted(domain, pay_to, **changes):
        copy = json.loads(json.dumps(real).replace("heurist.xyz", domain).replace(wallet, pay_to))
        return copy | {"accepts": [copy["accepts"][0] | changes]}

    twin = (wallet[:6] + "0" * 32 + wallet[-4:]).lower()
    plants = [
        planted("heurlst.xyz", STRANGER),
        planted("cheap.example", THIRD),
        planted("b.example", twin, description="B."),
    ]
    catalog.sync(*first)
    catalog.sync(*second, *plants)
    found = marks(catalog)
    assert [found.pop(f"mesh.{domain}") for domain in ("heurlst.xyz", "cheap.example", "b.example")] == [
        {IMITATES: "medium", COPIED: "low"},
        {COPIED: "low"},
        {LOOK_ALIKE: "medium"},
    ]
    assert "mesh.heurist.xyz" not in found
    assert {rule for rules in found.values() for rule in rules} <= {COPIED, BULK}
