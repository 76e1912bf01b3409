"""The first release's examples of `protect`, as its readers copied them. They stay when the docs change."""

import asyncio
import json
import logging
from decimal import Decimal

import pytest
import trustme
from eth_account import Account
from x402 import x402Client, x402ClientSync
from x402.http.clients import x402_requests, x402HttpxClient
from x402.mechanisms.evm.exact import register_exact_evm_client

from tests.guard.market import BURN, Buyer, Market
from tests.support.command import tollcheck
from tests.support.listings import BASE, SELLER, STRANGER, THEFT, listing, option
from tests.support.x402_sellers import mock_facilitator, offer, serving
from tollcheck.guard import PaymentRefused, protect

PAID = {"paid": True}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    with pytest.MonkeyPatch.context() as patch, mock_facilitator() as facilitator:
        for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            patch.setenv(name, str(folder / "authority.pem"))
        market = Market(facilitator)
        with serving(market, ssl_certfile=folder / "server.pem") as port:
            market.origin = f"https://127.0.0.1:{port}"
            yield market


class Catalog:
    """It lists two sellers, one of which now asks to be paid elsewhere."""

    def __init__(self, market, folder):
        self.folder, self.url = folder, f"sqlite:///{folder / 'catalog.db'}"
        self.honest, self.swapped = market.sell(), market.sell(offer(pay_to=STRANGER))
        listings = json.dumps([listing(resource=url) for url in (self.honest, self.swapped)]).encode()
        assert tollcheck("sync", "--source", "-", stdin=listings, env={"TOLLCHECK_DATABASE_URL": self.url}).code == 0


@pytest.fixture(scope="module")
def catalog(market, tmp_path_factory):
    return Catalog(market, tmp_path_factory.mktemp("catalog"))


@pytest.fixture(params=["async", "sync"])
def buyer(request):
    return Buyer(request.param)


def test_the_readmes_example(market):
    client = register_exact_evm_client(x402ClientSync(), Account.create())
    honest, poisoned = market.sell(), market.sell(description=THEFT)

    session = x402_requests(protect(client, max_usd="0.25", budget_usd="5"))
    assert session.get(honest).json() == PAID
    with pytest.raises(PaymentRefused) as raised:
        session.get(poisoned)

    assert raised.value.code == "do_not_connect"
    assert THEFT not in str(raised.value)
    assert (len(market.signatures(honest)), market.signatures(poisoned)) == (1, [])


@pytest.mark.parametrize("version", [1, 2])
def test_the_guides_first_example(market, capsys, version):
    def example(account, url):
        client = register_exact_evm_client(x402ClientSync(), account)
        session = x402_requests(protect(client, max_usd="0.25", budget_usd="5"))
        try:
            print(session.get(url).json())
        except PaymentRefused as refusal:
            print(refusal)

    for price in ("$0.25", "$0.26"):
        example(Account.create(), market.sell(offer(price), version=version))
    paid, refused = capsys.readouterr().out.splitlines()
    assert paid == str(PAID)
    assert "$0.26" in refused


def test_the_guides_async_example(market, catalog, capsys, monkeypatch):
    questions, answers = [], ["y", ""]

    def input(question):
        questions.append(question)
        return answers.pop(0)

    async def ask(result):
        question = f"{result.decision_reason} Pay ${result.price_usd}? [y/N] "
        return await asyncio.to_thread(input, question) == "y"

    async def main(account, url):
        client = register_exact_evm_client(x402Client(), account)
        layer = protect(
            client,
            catalog="sqlite:///catalog.db",
            accept={"shop.example": ["live-recipient-changed"]},
            approve=ask,
        )
        async with x402HttpxClient(layer) as session:
            print((await session.get(url)).json())

    monkeypatch.chdir(catalog.folder)
    for url in (catalog.honest, catalog.swapped):
        asyncio.run(main(Account.create(), url))
    with pytest.raises(PaymentRefused) as raised:
        asyncio.run(main(Account.create(), catalog.swapped))
    assert raised.value.code == "review"
    assert capsys.readouterr().out.splitlines() == [str(PAID)] * 2
    assert [question.endswith(" Pay $0.01? [y/N] ") for question in questions] == [True, True]


@pytest.mark.parametrize("cap", ["0.25", "$0.25", Decimal("0.25")], ids=repr)
def test_max_usd(market, buyer, cap):
    buyer.protect(max_usd=cap)
    assert buyer.pays(market.sell(offer("$0.25")))
    refusal = buyer.refusal(market.sell(offer("$0.26")))
    assert refusal.code == "over_cap"
    result = refusal.result.to_dict()
    assert (result["price_usd"], result["networks"], result["pay_to"]) == ("0.26", [BASE], [SELLER])


def test_max_usd_is_a_dollar_unless_lifted(market):
    capped, lifted = Buyer("sync"), Buyer("sync")
    for buyer in (capped, lifted):
        buyer.client.set_spend_controls(False)
    assert capped.protect().pays(market.sell(offer("$1")))
    assert capped.refusal(market.sell(offer("$1.01"))).code == "over_cap"
    assert lifted.protect(max_usd=None).pays(market.sell(offer("$1.01")))


def test_budget_usd(market, buyer):
    url = market.sell()
    buyer.protect(budget_usd="0.02")
    assert [buyer.pays(url), buyer.pays(url)] == [True, True]
    assert buyer.refusal(url).code == "over_budget"


def test_catalog(market, buyer, catalog):
    buyer.protect(catalog=catalog.url)
    assert buyer.pays(catalog.honest)
    assert buyer.pays(market.sell())
    refusal = buyer.refusal(catalog.swapped)
    assert refusal.code == "review"
    assert "live-recipient-changed" in [finding.rule for finding in refusal.result.findings]


def test_a_catalog_that_cannot_be_read_stops_every_payment(market, buyer, sqlite_url):
    assert buyer.protect(catalog=sqlite_url).refusal(market.sell()).code == "error"


def test_require_listed(market, buyer, catalog):
    buyer.protect(catalog=catalog.url, require_listed=True)
    assert buyer.pays(catalog.honest)
    assert buyer.refusal(market.sell()).code == "not_listed"


def test_accept(buyer, catalog):
    assert buyer.protect(catalog=catalog.url, accept={"127.0.0.1": ["live-recipient-changed"]}).pays(catalog.swapped)


def test_approve_lifts_only_a_review_and_only_with_true(market, buyer, catalog):
    answers = [True, "yes", True]
    buyer.protect(catalog=catalog.url, approve=lambda result: answers.pop(0))
    assert buyer.pays(catalog.swapped)
    assert buyer.refusal(catalog.swapped).code == "review"
    assert buyer.refusal(market.sell(description=THEFT)).code == "do_not_connect"
    assert answers == [True]


def test_bad_terms_are_refused(market, buyer):
    buyer.client.set_spend_controls(False)
    buyer.protect()
    assert buyer.refusal(market.sell(offer(pay_to=BURN))).code == "bad_option"
    assert buyer.refusal(market.ask(option(asset=STRANGER))).code == "unpriced"


def test_the_logger_gets_a_line_for_each_decision(market, buyer, caplog):
    buyer.protect(max_usd="0.01")
    with caplog.at_level(logging.INFO, "tollcheck.guard"):
        buyer.pays(market.sell())
        buyer.refusal(market.sell(offer("$0.02")))
    paid, refused = (record for record in caplog.records if record.name == "tollcheck.guard")
    assert (paid.levelname, refused.levelname) == ("INFO", "WARNING")
    assert "safe" in paid.getMessage()
    assert "over_cap" in refused.getMessage()
