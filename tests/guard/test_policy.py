"""Options, from keywords and from a file."""

import pytest

from tests.guard.ledger.rows import book, code_for
from tests.guard.market import Buyer
from tests.support.listings import URL, listing, option, payment_required
from tollcheck.guard import Guard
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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[check]", r"no \[guard\] table"),
        ("max_usd = '1'\n[guard]", "not under"),
        ("[guard]\nmax_usd = $1", "not valid TOML.*line 2"),
        ("[guard]\ndaily-usd = '1'", "did you mean daily_usd"),
        ("[guard]\ndaily_usd = '1,50'", "daily_usd must be an amount"),
        ("[guard]\ndaily_usd = inf", "daily_usd must be an amount"),
        ("[guard]\npin_recipients = 'false'", "True or False"),
        ("[guard]\naccept = {a.example = ['plain-http']}", "host needs quotes"),
        ("[guard]\napprove = 'ask'", "approve must be"),
        ("[guard]\nsecrets = ['zebra']", "keyword only"),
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
        ({"allow_hosts": ["https://a.example"]}, "takes bare host names"),
        ({"deny_hosts": "a.example,b.example"}, "takes bare host names"),
        ({"deny_hosts": ["a.*"]}, "takes bare host names"),
        ({"deny_hosts": 7}, "deny_hosts must be"),
        ({"networks": ["bse"]}, "takes names"),
        ({"max_undelivered": 0}, "max_undelivered must be"),
        ({"replies": "refuse"}, "'block', 'warn' or 'off'"),
        ({"max_usd": 0.1}, "float is not exact"),
        ({"max_usd": "NaN"}, "max_usd must be an amount"),
        ({"max_usd": "1e999999"}, "max_usd must be an amount"),
        ({"budget_usd": "-1"}, "budget_usd must be an amount"),
        ({"budget_usd": ""}, "budget_usd must be an amount"),
        ({"require_listed": True}, "needs a catalog"),
        ({"task_usd": "1"}, "needs a task"),
        ({"accept": {"https://weather.example": ["plain-http"]}}, "bare host names"),
        ({"accept": {"weather.example": ["plain_http"]}}, "is not a rule"),
        ({"approve": True}, "approve must be"),
        ({"secrets": ["zebra", 7]}, "secrets must be"),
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


def test_the_file_in_the_working_folder_is_read(market, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy(tmp_path, '[guard]\nmax_usd = "0.02"')
    expensive, buyer = market.ask(option(amount="20001")), Buyer("sync").guard()
    assert (buyer.refusal(expensive).code, market.signatures(expensive)) == ("over_cap", [])
    assert buyer.pays(market.ask(option(amount="20000")))
    policy(tmp_path, '[check]\nfail_on = "never"')
    assert Buyer("sync").guard().pays(expensive)


@pytest.mark.parametrize(
    "text",
    [
        '[check]\nmax_usd = "0.02"',
        '[guard]\n[check]\ndaily_usd = "1"',
        'max_usd = "0.02"',
        '[gaurd]\nmax_usd = "0.02"',
        '[[check.ignore]]\nrule = "plain-http"\nmax_usd = "0.02"',
        '[guard.accept]\nmax_usd = "0.02"',
        '[guard.allow_secrets]\nmax_usd = "0.02"',
    ],
)
def test_a_limit_outside_its_table_is_an_error(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    policy(tmp_path, text)
    with pytest.raises(UserError, match=r"tollcheck\.toml"):
        Guard()


def test_a_default_ledger_that_cannot_be_written_names_the_choices(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(tmp_path / "file/ledger.db"))
    with pytest.raises(UserError, match=r"TOLLCHECK_LEDGER.*postgresql.*:memory:"):
        Guard()
