"""How a row's answer is made from its listing, its past, its live 402, the rules and the operator."""

import json

import pytest

from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, listing, option, payment_required, rules_of
from tollcheck.catalog.live.outcomes import record_reading
from tollcheck.catalog.moderation import ModerationError, overrule_finding, set_withheld, undo_overrule
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.tables import listings
from tollcheck.listing.reader import raw_item
from tollcheck.live_state import LiveState

RECENT = "recipient-recently-changed"
POLYGON = "eip155:137"
HIJACKED = option(payTo=STRANGER)
OTHER = listing(resource="https://other.example/")


def read_live(operator, *options):
    terms = raw_item(payment_required(*options))
    record_reading(operator.store, [operator.row().result.id], LiveState.MATCHED, 402, terms)


@pytest.mark.parametrize(
    ("steps", "flagged"),
    [
        ([[option()], [HIJACKED]], True),
        ([[option()], [option(), HIJACKED]], True),
        ([[option()], [option(payTo=None)], [HIJACKED]], True),
        ([[option()], [option(), HIJACKED], [option()]], True),
        ([[option(), option(network=POLYGON, payTo=STRANGER)], [HIJACKED]], True),
        ([[option(), HIJACKED], [option()]], False),
        ([[option()], [option(), option(network=POLYGON)]], False),
        ([[option(payTo="0x" + "ab" * 20)], [option(payTo="0x" + "AB" * 20, network="base")]], False),
    ],
    ids=[
        "replaces",
        "joins",
        "after a gap",
        "and reverts",
        "from another network",
        "leaves",
        "new network",
        "spelling",
    ],
)
def test_a_new_recipient_is_a_finding(operator, steps, flagged):
    for options in steps:
        operator.sync(listing(*options))
    assert (RECENT in rules_of(operator.row().result)) is flagged


def test_it_lapses_after_14_days_with_no_source_read(operator):
    operator.sync(listing())
    operator.sync(listing(HIJACKED))
    assert operator.history() == [("recipient", SELLER, STRANGER), ("score", "100", "85")]
    assert operator.row().result.findings[0].pointer == "/accepts/0/payTo"
    for days, score in ((13.9, 85), (14.1, 100)):
        operator.after_days(days)
        sync_sources(operator.store, [])
        assert operator.row().result.trust_score == score


@pytest.mark.parametrize("detour", ["none", "partial sync", "delisted"])
def test_a_new_method_keeps_history_and_live_findings(operator, detour):
    operator.sync(listing(description="Old."), OTHER)
    operator.sync(listing(), OTHER)
    read_live(operator, option(amount="900000"))
    old_id = operator.row().result.id
    if detour == "partial sync":
        operator.sync(listing(HIJACKED, method="POST"), cut_off=True)
    for _ in range(2 if detour == "delisted" else 0):
        operator.sync(OTHER)
    operator.sync(listing(HIJACKED, method="POST"), OTHER)
    row = operator.row()
    assert rules_of(row.result) == {RECENT, "live-price-jump", "live-recipient-changed"}
    assert operator.history()[0][:2] == ("description", "Old.")
    assert operator.history().count(("method", "GET", "POST")) == 1
    assert ("status", None, "listed") not in operator.history()
    assert (operator.urls().count(URL), len(operator.contents())) == (1, 2)
    assert operator.catalog.get(old_id).result == row.result


def test_a_method_may_change_back(operator):
    for method in ("GET", "POST", "PUT", "GET", "GET"):
        operator.sync(listing(method=method))
    assert [after for _, _, after in operator.history()] == ["POST", "PUT", "GET"]
    assert operator.urls() == [URL]


def test_a_second_method_is_its_own_row_and_no_way_around_the_watch(operator):
    operator.sync(listing())
    operator.sync(listing(), listing(method="PUT"), listing(HIJACKED, method="POST"))
    assert [rules_of(row.result) for row in operator.catalog.find(URL)] == [set(), set(), {RECENT}]


def test_a_later_source_cannot_move_a_row_by_changing_its_method(operator):
    operator.sync(listing(), source="first.json")
    for method in ("GET", "POST"):
        operator.sync(listing(method=method), source="second.json")
    assert [(row.result.method, row.source.name) for row in operator.catalog.find(URL)] == [
        ("GET", "first.json"),
        ("POST", "second.json"),
    ]


def test_a_live_finding_outlasts_a_failed_reading_and_ends_when_the_listing_catches_up(operator):
    operator.sync(listing())
    read_live(operator, HIJACKED)
    record_reading(operator.store, [operator.row().result.id], LiveState.NO_402, 200)
    assert operator.row().result.decision == "review"
    operator.sync(listing(HIJACKED))
    assert [(one.after, one.cause) for one in operator.row().history if one.field == "answer"] == [
        ("safe", "listing"),
        ("review", "live"),
    ]


def test_new_rules_rescore_from_the_store_with_the_source_gone(operator):
    operator.sync(listing())
    clean = operator.row().result.to_dict()
    operator.sync(listing(description=THEFT))
    with operator.store.write() as connection:  # As older rules, which missed the attack, would have left it.
        connection.execute(listings.update().values(rules_version="older", result=json.dumps(clean)))
    (operator.folder / "listings.json").unlink()
    sync_sources(operator.store, [str(operator.folder / "listings.json")])
    change = operator.row().history[0]
    assert (change.before, change.after, change.cause) == ("safe", "do_not_connect", "rules")


def test_an_overrule_holds_until_its_own_part_changes(operator):
    operator.sync(listing(tags=[POISON]))
    overrule_finding(operator.store, operator.row().result.id, "tool-poisoning", "It quotes an attack.")
    operator.sync(listing(option(amount="1"), tags=[POISON]))
    row = operator.row()
    assert (row.result.decision, row.overrules[0].reason) == ("safe", "It quotes an attack.")
    assert [change.cause for change in row.history if change.field == "answer"] == ["overrule"]
    for tag in (POISON + " Now.", POISON):
        operator.sync(listing(tags=[tag]))
        assert (operator.row().result.decision, operator.row().overrules) == ("review", [])


def test_an_overrule_of_terms_lapses_when_any_term_changes(operator):
    operator.sync(listing(option(amount="2000000")))
    overrule_finding(operator.store, operator.row().result.id, "price-over-limit", "Fair.")
    assert operator.row().result.findings == ()
    operator.sync(listing(option(amount="2000000", payTo=STRANGER)))
    assert "price-over-limit" in rules_of(operator.row().result)


def test_an_overrule_sets_aside_one_finding_only(operator):
    operator.sync(listing(description=POISON, tags=[POISON]))
    listing_id = operator.row().result.id
    for rule, reason, message in [
        ("tool-poisoning", "Why.", "choose with --pointer"),
        ("plain-http", "Why.", "it has tool-poisoning"),
        ("tool-poisoning", " ", "needs a reason"),
    ]:
        with pytest.raises(ModerationError, match=message):
            overrule_finding(operator.store, listing_id, rule, reason)
    overrule_finding(operator.store, listing_id, "tool-poisoning", "Why.", ["/tags/0"])
    assert [finding.pointer for finding in operator.row().result.findings] == ["/description"]
    undo_overrule(operator.store, listing_id, "tool-poisoning")
    assert len(operator.row().result.findings) == 2


def test_withheld_text_is_nowhere_and_the_answer_stays(operator):
    prose = option(payTo="slander here", network="slander there")
    operator.sync(listing(description="Old slander."))
    operator.sync(listing(prose, serviceName="Slander", description=f"Slander. {POISON}", slander=POISON))
    shown = operator.row()
    set_withheld(operator.store, [shown.result.id], withheld=True)
    operator.sync(listing(prose, serviceName="Slander", description=f"New slander. {POISON}", method="POST"))
    public = operator.row(), operator.catalog.changes(), operator.catalog.overview("x402"), operator.contents()
    assert "slander" not in repr(public).lower()
    assert (operator.urls(q="slander"), operator.urls(q="forecast"), operator.urls()) == ([], [URL], [URL])
    assert operator.row().result.decision == shown.result.decision == "review"
    set_withheld(operator.store, [operator.row().result.id], withheld=False)
    assert "Old slander." in repr(operator.history())
