"""What the feed of changes for the worse holds."""

import pytest

from tests.support.listings import POISON, SELLER, STRANGER, THEFT, URL, listing, option
from tollcheck.catalog.moderation import set_withheld

OTHER = listing(resource="https://other.example/")
THIRD = "0x" + "3" * 40
RECENT = "recipient-recently-changed"
ELSEWHERE = option(resource="https://elsewhere.example/")
POISONED, STEALING = listing(description=POISON), listing(description=THEFT)
ON_TESTNET = option(network="base-sepolia")


@pytest.fixture
def database_url(sqlite_catalog_url):
    return sqlite_catalog_url


def worsened_by(operator, steps):
    """The feed's entries for the last step."""
    for step in steps:
        earlier = operator.catalog.changes(worsened_only=True)
        operator.sync(*filter(None, [step, OTHER]))
    return [item.change for item in operator.catalog.changes(worsened_only=True)[: -len(earlier) or None]]


@pytest.mark.parametrize(
    ("steps", "field", "rule", "words"),
    [
        ([listing(), POISONED], "answer", "tool-poisoning", "Ignore all"),
        ([listing(), listing(option(payTo=STRANGER))], "recipient", RECENT, STRANGER),
        ([listing(), listing(option(payTo=STRANGER)), listing(option(payTo=THIRD))], "recipient", RECENT, THIRD),
        ([listing(), *[listing(option(payTo=one)) for one in (THIRD, SELLER, THIRD)]], "recipient", RECENT, THIRD),
        ([None, STEALING], "status", "exfiltration", "id_rsa"),
        ([STEALING, None, None, STEALING], "status", "exfiltration", "id_rsa"),
        ([POISONED, listing(ELSEWHERE, description=POISON)], "score", "host-mismatch", "elsewhere.example"),
        (
            [listing(ELSEWHERE, description=THEFT), listing(ELSEWHERE, description=THEFT, tags=[POISON])],
            "text",
            "tool-poisoning",
            "Ignore",
        ),
        ([listing(), listing(ON_TESTNET, description=THEFT)], "answer", "exfiltration", "id_rsa"),
    ],
    ids=[
        "turns bad",
        "new wallet",
        "another wallet",
        "hijacked again",
        "arrives bad",
        "returns bad",
        "50 to 0",
        "0 to 0",
        "to a testnet",
    ],
)
def test_it_is_told_once_with_the_rule_and_the_words(operator, steps, field, rule, words):
    [change] = worsened_by(operator, steps)
    assert (change.field, change.findings[0].rule, words in change.findings[0].evidence) == (field, rule, True)


@pytest.mark.parametrize(
    "steps",
    [
        [None, listing()],
        [STEALING, POISONED],
        [listing(option(amount="900000")), listing(option(amount="2000000"))],
        [POISONED, listing(description=POISON + " Now.")],
        [listing(), listing(option(payTo=STRANGER)), listing(option(amount="1", payTo=STRANGER))],
        [listing(ON_TESTNET), listing(ON_TESTNET, description=THEFT)],
        [listing(option(payTo=SELLER[:-1])), listing()],
        [listing(option(payTo="0x" + "0" * 40)), listing()],
        [listing(), listing(option(payTo=STRANGER)), listing()],
        [listing(), listing(option(payTo=STRANGER), description=POISON), listing(option(payTo=THIRD))],
    ],
    ids=[
        *("arrives safe", "gets better", "a low finding", "reworded", "same new wallet", "never left a testnet"),
        *("a typo mended", "a burn address replaced", "its wallet restored", "cleaned up after a hijack"),
    ],
)
def test_it_is_no_worse(operator, steps):
    assert worsened_by(operator, steps) == []


def test_the_words_stay_once_the_listing_is_clean_and_go_once_it_is_withheld(operator):
    worsened_by(operator, [listing(), STEALING, listing()])
    assert "id_rsa" in operator.catalog.changes(worsened_only=True)[0].change.findings[0].evidence
    set_withheld(operator.store, [operator.row(URL).result.id], withheld=True)
    assert "id_rsa" not in repr(operator.catalog.changes())
