"""Options, from keywords and from a file."""

import pytest

from tests.guard.ledger.rows import book, code_for
from tests.guard.market import Buyer
from tests.support.command import ROOT
from tests.support.listings import URL, listing, option, payment_required
from tollcheck.guard import Guard
from tollcheck.guard.policy import Options
from tollcheck.messages.errors import UserError


def policy(folder, text, encoding="utf-8"):
    file = folder / "tollcheck.toml"
    file.write_text(text, encoding)
    return file


@pytest.mark.parametrize("cap", ['"0.01"', '"$0.01"', "0.01", "1e-2"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_sets_options_and_keywords_win(tmp_path, cap, encoding):
    file = policy(tmp_path, f"[check]\r\nfail_on = 'never'\r\n[guard]\r\nmax_usd = {cap}\r\n", encoding)
    assert (code_for(Guard(file)), code_for(Guard(str(file)), amount="10001")) == ("safe", "over_cap")
    assert code_for(Guard(file, max_usd=None), amount="2000000") == "safe"


def test_a_files_paths_start_at_its_folder(tmp_path, catalog):
    catalog.sync(listing())
    text = (
        '[guard]\nmax_usd = "none"\nledger = "kept/ledger.db"\ncatalog = "sqlite:///catalog.db"\nrequire_listed = true'
    )
    book(Guard(policy(tmp_path, text)))
    assert (tmp_path / "kept/ledger.db").exists()


def test_protect_takes_a_policy_but_cannot_read_replies(market, tmp_path):
    file = policy(tmp_path, '[guard]\nmax_usd = "0.001"\nreplies = "block"')
    assert Buyer("sync").protect(policy=file).refusal(market.ask()).code == "over_cap"
    with pytest.raises(TypeError, match="cannot read replies"):
        Buyer("sync").protect(replies="block")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[check]", r"no \[guard\] table"),
        ("max_usd = '1'\n[guard]", "not under"),
        ("[guard]\nmax_usd = $1", "not valid TOML.*line 2"),
        ("[guard]\ndaily-usd = '1'", "did you mean daily_usd"),
        ("[guard]\ndaily_usd = '1,50'", "daily_usd must be an amount"),
        ("[guard]\ndaily_usd = inf", "daily_usd must be an amount"),
        ("[guard]\npin_recipients = 'false'", "true or false"),
        ("[guard]\naccept = {a.example = ['plain-http']}", "host in quotes"),
        ("[guard]\napprove = 'ask'", "must be a function"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(tmp_path, text, cause):
    with pytest.raises(UserError, match=f"tollcheck.toml.*{cause}"):
        Guard(policy(tmp_path, text))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"policy": "missing.toml"}, "no such file"),
        ({"budget": "1"}, "did you mean budget_usd"),
        ({"catalog": "catalog.db"}, "sqlite:///PATH"),
        ({"catalog": "mysql://me:zebra@db/x"}, "not supported"),
        ({"catalog": "http://tollcheck.example"}, "https://"),
        ({"catalog": "https://tollcheck.example/?key=1"}, "plain address"),
        ({"ledger": "sqlite:///ledger.db"}, "path of a file"),
        ({"ledger": ""}, "path of a file"),
        ({"allow_hosts": ["https://a.example"]}, "takes hosts"),
        ({"deny_hosts": "a.example,b.example"}, "takes hosts"),
        ({"deny_hosts": ["a.*"]}, "takes hosts"),
        ({"deny_hosts": 7}, "list of strings"),
        ({"networks": ["bse"]}, "takes names"),
        ({"max_undelivered": 0}, "whole number"),
        ({"replies": "refuse"}, '"warn" or "block" or "off"'),
        ({"mode": True}, "mode must be"),
    ],
)
def test_a_wrong_option_is_an_error_at_once(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause) as raised:
        Guard(**options)
    assert "zebra" not in str(raised.value)


def test_hosts_match_whole_labels_in_any_spelling():
    guard = Guard(allow_hosts=["*.Weather.example", "bücher.example."], deny_hosts="bad.weather.example")
    allowed = ["a.b.weather.example", "API.weather.example.:8443", "xn--bcher-kva.example"]
    others = ["weather.example", "notweather.example", "a.weather.example.evil.example", "bad.weather.example"]
    assert [host for host in allowed + others if code_for(guard, f"https://{host}/") == "safe"] == allowed


def test_with_no_option_selected_every_one_must_pass():
    guard, dear = Guard(), option(amount="2000000")
    terms = payment_required(option(), dear)
    assert [guard.decide(URL, terms, selected).code for selected in (None, option(), dear)] == [
        "over_cap",
        "safe",
        "over_cap",
    ]


def test_the_manual_describes_every_option():
    manual = (ROOT / "docs/guard.md").read_text("utf-8")
    assert [name for name in Options.__annotations__ if f"`{name}`" not in manual] == []
