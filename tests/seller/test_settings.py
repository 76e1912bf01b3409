"""`tollcheck.toml`, and the flags with which a seller says what must hold."""

import base64
import json

import pytest

from tests.support.command import tollcheck
from tests.support.listings import POISON, SELLER, STRANGER, URL, listing, option, payment_required
from tollcheck.cli.checking.check import _options
from tollcheck.listing.urls import path_of
from tollcheck.messages.errors import UserError
from tollcheck.seller.options import read_check_table


@pytest.fixture
def check(tmp_path):
    def check(item, *flags, settings=None):
        if settings:
            (tmp_path / "tollcheck.toml").write_text(settings)
        text = item if isinstance(item, str) else json.dumps(item)
        return tollcheck("check", "-", *flags, stdin=text.encode(), cwd=tmp_path)

    return check


@pytest.mark.parametrize(
    ("terms", "codes"),
    [({"payTo": "undefined"}, [0, 1, 1]), ({"amount": "2000000"}, [0, 0, 1]), ({"extra": {}}, [0, 0, 0])],
    ids=["medium", "low", "info"],
)
def test_a_severity_can_fail_a_safe_listing(check, terms, codes):
    assert [check(listing(option(**terms)), "--fail-on", level).code for level in ("review", "medium", "low")] == codes


def test_only_the_sellers_own_addresses_may_be_paid(check):
    assert check(listing(), "--expect-pay-to", STRANGER).code == 1
    assert check(listing(), "--expect-pay-to", STRANGER, "--expect-pay-to", SELLER.lower()).code == 0
    assert check(listing(), "--expect-pay-to", "").code == 2


@pytest.mark.parametrize(
    ("claim", "description", "code"),
    [
        ("http://127.0.0.1:8000/a", "Tides.", 0),
        ("http://api:8000/a", "Tides.", 0),
        ("http://localhost:3000/a", POISON, 1),
        ("http://shop.example/a", "Tides.", 1),
    ],
)
def test_a_saved_reply_is_judged_at_its_public_url(check, claim, description, code):
    terms = base64.b64encode(json.dumps(payment_required(url=claim, description=description)).encode()).decode()
    saved = f"HTTP/1.1 402 Payment Required\nPAYMENT-REQUIRED: {terms}\n\n{{}}"
    run = check(saved, "--public-url", "https://shop.example/", "--format", "jsonl")
    assert (run.code, run.results[0]["endpoint_url"].endswith("://shop.example/a")) == (code, True)


def test_an_ignored_finding_is_shown_and_a_stale_entry_is_named(check):
    entry = '[[check.ignore]]\nroute = "{}"\nrule = "tool-poisoning"\nreason = "A quotation."\n'
    run = check(listing(description=POISON), settings=entry.format(path_of(URL)) + entry.format("/gone"))
    assert (run.code, "Review before you connect  50/100" in run.out) == (0, True)
    assert "is ignored: A quotation." in run.err
    assert "tool-poisoning on /gone is listed to ignore, and matches nothing" in run.err
    assert check(listing(description=POISON), settings=entry.format("/gone")).code == 1


def test_a_flag_wins_and_a_given_source_replaces_the_site(check):
    settings = '[check]\nsite = "http://127.0.0.1:9"\nfail-on = "never"\n[guard]\nmax_usd = "1"'
    assert check(listing(description=POISON), settings=settings).code == 0
    assert check(listing(description=POISON), "--fail-on", "review").code == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_reads_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "ci.toml"
    path.write_text(f'[check]\nexpect_pay_to = "{SELLER}"\nbaseline = "known"\n', encoding, newline="\r\n")
    assert read_check_table(path) == {"expect_pay_to": [SELLER], "baseline": tmp_path / "known"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[check", "not valid TOML"),
        ('fail_on = "low"', '"fail_on" is not under a [check] or [guard] heading'),
        ('[chek]\nfail_on = "low"', '"chek" is not under'),
        ('[check]\nexpect_payto = "a"', "check.expect_payto: there is no such key"),
        ("[check]\nexpect_pay_to = 0x11", "check.expect_pay_to: "),
        ('[check]\nfail_on = "high"', "check.fail_on: "),
        ('[[check.route]]\npath = "a"', 'check.route.1: its path must start with "/"'),
        ('[[check.route]]\npath = "/a"\nbodi = ""', "check.route.1.bodi: there is no such key"),
        ('[check]\nwrite-baseline = "known"', "check.write_baseline: "),
        ('[[check.route]]\npath = "/a"\nheaders = {X-PAYMENT = "x"}', "never sends its own X-PAYMENT"),
        ('[[check.ignore]]\nroute = "/a"\nrule = "plain-http"', "check.ignore.1.reason: "),
        ('[[check.ignore]]\nroute = "/a"\nrule = "http"\nreason = "x"', '"http" is not a rule'),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, cause):
    (tmp_path / "ci.toml").write_text(text)
    with pytest.raises(UserError) as error:
        read_check_table(tmp_path / "ci.toml")
    assert cause in str(error.value)


def test_a_recipient_that_a_manifest_states_beside_its_rows_must_be_the_sellers_too(check):
    manifest = {"version": 1, "endpoints": [{"url": URL, "price": "$0.01", "network": "base", "payTo": STRANGER}]}
    assert [check(manifest, "--expect-pay-to", own).code for own in (SELLER, STRANGER)] == [1, 0]


def test_a_named_file_with_no_settings_does_not_fall_back_to_the_default_source(tmp_path):
    (tmp_path / "ci.toml").touch()
    with pytest.raises(UserError, match=r"it has no \[check\] table"):
        _options({}, tmp_path / "ci.toml")
    assert _options({"sources": ["-"]}, tmp_path / "ci.toml").sources == ["-"]


@pytest.mark.parametrize("line", [f'expect_pay_to = ["{SELLER}"]', 'public_url = "https://shop.example"'])
def test_a_sellers_own_settings_are_not_applied_to_the_default_source(tmp_path, line):
    (tmp_path / "ci.toml").write_text(f"[check]\n{line}")
    with pytest.raises(UserError, match="needs a site"):
        _options({}, tmp_path / "ci.toml")


def test_an_entry_is_not_called_stale_when_nothing_could_be_read(check):
    run = check("<html>", settings='[[check.ignore]]\nroute = "/a"\nrule = "plain-http"\nreason = "Local."')
    assert (run.code, "matches nothing" in run.err) == (2, False)
