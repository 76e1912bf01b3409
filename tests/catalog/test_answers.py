"""How a row's answer is made from its listing, its past, its live 402, the rules and the operator."""

import json

import pytest

from tests.catalog.operating import sqlite_only
from tests.support.listings import SELLER, STRANGER, THEFT, listing, option, payment_required, rules_of
from tollcheck.catalog.readings import record_reading
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.tables import listings
from tollcheck.listing.reader import raw_item
from tollcheck.result.live_state import LiveState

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
@sqlite_only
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
