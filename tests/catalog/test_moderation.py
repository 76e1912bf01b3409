"""Overruling a finding, and withholding a listing's text."""

import shlex

import pytest

from tests.catalog.operating import sqlite_only
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, listing, option, rules_of
from tollcheck.catalog.moderation import ModerationError, overrule_finding, set_withheld, undo_overrule

PLAIN = URL.replace("https", "http")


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


@sqlite_only
def test_an_overrule_of_terms_lapses_when_any_term_changes(operator):
    operator.sync(listing(option(amount="2000000")))
    overrule_finding(operator.store, operator.row().result.id, "price-over-limit", "Fair.")
    assert operator.row().result.findings == ()
    operator.sync(listing(option(amount="2000000", payTo=STRANGER)))
    assert "price-over-limit" in rules_of(operator.row().result)


@sqlite_only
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
    prose = option(payTo="slander here", network="slander there", extra={"name": "slander too"})
    operator.sync(listing(description="Old slander."))
    operator.sync(listing(prose, serviceName="Slander", description=f"Slander. {POISON}", slander=POISON))
    shown = operator.row()
    set_withheld(operator.store, [shown.result.id], withheld=True)
    operator.sync(listing(prose, serviceName="Slander", description=f"New slander. {POISON}", method="POST"))
    public = operator.row(), operator.catalog.changes(), operator.catalog.overview("x402"), operator.contents()
    assert "slander" not in repr(public).lower()
    assert [[one.extra for one in row.options] for row in (shown, operator.row())] == [[prose["extra"]], [{}]]
    assert (operator.urls(q="slander"), operator.urls(q="forecast"), operator.urls()) == ([], [URL], [URL])
    assert operator.row().result.decision == shown.result.decision == "review"
    set_withheld(operator.store, [operator.row().result.id], withheld=False)
    assert "Old slander." in repr(operator.history())


@sqlite_only
@pytest.mark.parametrize(
    ("item", "begins"),
    [
        (listing(tags=[POISON]), "The catalog's operator"),
        (listing(tags=[POISON], description=THEFT), "The listing contains"),
    ],
    ids=["alone", "beside another"],
)
def test_an_overruled_answer_says_so(operator, item, begins):
    operator.sync(item)
    plain = operator.row().result
    overrule_finding(operator.store, plain.id, "tool-poisoning", "Why.")
    reason = operator.row().result.decision_reason
    assert (reason.startswith(begins), "overruled a finding" in reason, reason.count(".")) == (True, True, 1)
    undo_overrule(operator.store, plain.id, "tool-poisoning")
    assert operator.row().result == plain


@sqlite_only
def test_an_overrule_that_is_repeated_does_not_end(operator):
    operator.sync(listing(tags=[POISON]))
    for day, reason in enumerate(["Why.", "Why.", "Because."]):
        operator.after_days(day)
        overrule_finding(operator.store, operator.row().result.id, "tool-poisoning", reason)
    assert [change[1:] for change in operator.history() if change[0] == "overrule"] == [
        (None, "tool-poisoning: Why."),
        ("tool-poisoning: Why.", "tool-poisoning: Because."),
    ]


@sqlite_only
def test_each_pointer_in_the_error_can_be_copied_into_a_shell(operator):
    operator.sync(listing(**{"long" * 100: POISON, "it's a\tkey": POISON}))
    listing_id = operator.row().result.id
    with pytest.raises(ModerationError) as caught:
        overrule_finding(operator.store, listing_id, "tool-poisoning", "Why.")
    pointers = shlex.split(str(caught.value).partition("fires at")[2].rpartition(";")[0])[::2]
    overrule_finding(operator.store, listing_id, "tool-poisoning", "Why.", pointers)
    assert operator.row().result.findings == ()
    undo_overrule(operator.store, listing_id, "tool-poisoning", pointers[1:])
    assert len(operator.row().result.findings) == 1


@sqlite_only
@pytest.mark.parametrize(
    ("arrivals", "options"),
    [
        ([listing(resource=PLAIN), listing(resource=PLAIN, method="POST")], {}),
        ([listing()], {}),
        ([listing()], {"cut_off": True}),
        ([listing(method="PUT")], {"source": "second.json"}),
    ],
    ids=["second method", "to https", "in a partial sync", "in another source"],
)
def test_a_listing_stays_withheld_wherever_it_turns_up(operator, arrivals, options):
    operator.sync(listing(resource=PLAIN))
    set_withheld(operator.store, [operator.row(PLAIN).result.id], withheld=True)
    operator.sync(*arrivals, listing(resource=f"{URL}/next", description="Tides."), **options)
    assert [row["endpoint_url"] for row in operator.contents() if not row["withheld"]] == [f"{URL}/next"]


@sqlite_only
def test_only_what_is_withheld_can_be_shown_again(operator):
    operator.sync(listing())
    done = operator.command("withhold", URL, "--undo")
    assert (done.code, "is not withheld" in done.err) == (2, True)


@sqlite_only
def test_withholding_keeps_the_terms_and_their_history(operator):
    hedera = option(network="hedera:mainnet", payTo="0.0.1234", asset="0.0.456858")
    operator.sync(listing(option(), option(amount="20000")))
    operator.sync(listing(option(), option(amount="90000"), hedera))
    history = operator.history()
    set_withheld(operator.store, [operator.row().result.id], withheld=True)
    terms = [(str(one.amount), one.pay_to, one.scheme) for one in operator.row().options]
    assert terms == [("10000", SELLER, "exact"), ("90000", SELLER, "exact"), ("10000", "0.0.1234", "exact")]
    assert [one for one in operator.history() if one[0] != "text"] == [one for one in history if one[0] != "text"]
