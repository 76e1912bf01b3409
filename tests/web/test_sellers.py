"""Sellers and wallets, in the API and on the command line."""

from datetime import timedelta

import pytest

from tests.support.command import tollcheck
from tests.support.listings import BASE, POISON, SELLER, STRANGER, URL, listing, option
from tests.support.site import on_testnet
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.result.live_state import LiveState
from tollcheck.web.api import schemas

SELLERS, WALLETS = "/api/v1/public/sellers", "/api/v1/public/wallets"
SOLANA = "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp"
ON_SOLANA = "9WzDXwBbmkg8ZTbNMqUxvQRAyrZzDsGYdLVL9zYtAWWM"
REPLACED = "0x" + "3" * 40
SECOND_DAY = "2026-03-02T12:00:00Z"


@pytest.fixture
def site_database(database_url):
    return database_url


@pytest.fixture
def market(site):
    """weather.example has three listings left, of which one changed its wallet. Two tenants share its first wallet."""
    steady = [listing(), listing(on_testnet() | {"amount": "1"}, resource="https://test.weather.example/")]
    first = listing(option(payTo=REPLACED), resource=f"{URL}/2")
    site.sync([*steady, first, listing(resource=f"{URL}/gone")])
    site.wait(timedelta(days=1))
    later = [
        listing(option(payTo=STRANGER, amount="500000"), resource=f"{URL}/2"),
        listing(
            option(), option(network=SOLANA, payTo=ON_SOLANA), resource="https://a.vercel.app/", description=POISON
        ),
        listing(option(), option(payTo="Read me, a sentence."), resource="https://b.vercel.app/"),
    ]
    site.sync(steady + later)
    site.sync(steady + later)
    site.record_live(URL, LiveState.UNREACHABLE)
    return site


def test_a_seller_is_added_up_from_its_rows(market):
    seller = market.get(f"{SELLERS}/Test.Weather.Example").json()
    assert schemas.SellerDetail.model_validate(seller).model_dump(mode="json") == seller
    expected = {
        "domain": "weather.example",
        "first_seen_at": "2026-03-01T12:00:00Z",
        "listings": 3,
        "testnet_only": 1,
        "delisted": 1,
        "decisions": {"safe": 3, "review": 0, "do_not_connect": 0},
        "networks": {BASE: 2, "eip155:84532": 1},
        "lowest_usd": "0.01",
        "highest_usd": "0.5",
        "hosts": {"weather.example": 2, "test.weather.example": 1},
        "recipient_changes": 1,
        "recipient_changed_at": SECOND_DAY,
        "arrivals": {"2026-03-01": 3},
    }
    assert {name: seller[name] for name in expected} == expected
    assert seller["live_states"]["unreachable"] == 1
    assert [(one["address"], one["listings"], sorted(one["other_sellers"])) for one in seller["wallets"]] == [
        (SELLER, 2, ["a.vercel.app", "b.vercel.app"]),
        (STRANGER, 1, []),
    ]
    assert [one["first_seen_at"] for one in seller["wallets"]] == [seller["first_seen_at"], SECOND_DAY]
    assert [(one["before"], one["after"]) for one in seller["latest_recipient_changes"]] == [(REPLACED, STRANGER)]
    assert len(market.rows(seller="https://weather.example/x")) == 3
    assert [one["address"] for one in market.get(f"{SELLERS}/b.vercel.app").json()["wallets"]] == [SELLER]


def test_sellers_are_listed_in_each_order_and_follow_a_sync(market):
    def initials(**query):
        return "".join(row["domain"][0] for row in market.get(SELLERS, **query).json()["rows"])

    assert [initials(sort=sort) for sort in ("listings", "newest", "name", "flagged")] == ["wab", "baw", "abw", "awb"]
    assert (initials(q="VERCEL"), initials(offset=1, limit=1), initials(offset=10**9)) == ("ab", "a", "")
    for _ in range(2):
        market.sync([listing()])
    (row,) = market.get(SELLERS).json()["rows"]
    assert (row["listings"], row["wallets"][0]["other_seller_count"]) == (1, 0)
    assert market.get(f"{SELLERS}/a.vercel.app").json()["delisted"] == 1
    for unknown in "vercel.app", "%00", "a b", "[":
        assert market.get(f"{SELLERS}/{unknown}").status_code == 404


def test_a_wallet_is_found_in_any_case_and_shows_who_names_it(market):
    wallet = market.get(f"{WALLETS}/{SELLER.upper()}").json()
    assert [(one["domain"], one["listings"]) for one in wallet["sellers"]] == [
        ("weather.example", 2),
        ("a.vercel.app", 1),
        ("b.vercel.app", 1),
    ]
    assert (wallet["listings"], wallet["decisions"]["review"], len(market.rows(pay_to=SELLER))) == (4, 1, 4)
    assert [wallet["first_seen_at"], wallet["sellers"][1]["first_seen_at"]] == ["2026-03-01T12:00:00Z", SECOND_DAY]
    replaced = Catalog(market.store).wallet(REPLACED.upper())
    assert (replaced.listings, [(one.domain, one.listings) for one in replaced.sellers]) == (
        0,
        [("weather.example", 0)],
    )
    assert Catalog(market.store).destination(REPLACED) == ("wallet", REPLACED, False)
    solana = market.get(f"{WALLETS}/{ON_SOLANA.lower()}").json()
    assert (solana["address"], solana["networks"]) == (ON_SOLANA, [SOLANA])
    assert [market.get(f"{WALLETS}/{unknown}").status_code for unknown in ("0x12", "%00")] == [404, 404]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_commands_print_the_same(market, site_database):
    def run(*arguments):
        return tollcheck(*arguments, env={"TOLLCHECK_DATABASE_URL": site_database})

    assert run("sellers", "--format", "jsonl").results == market.get(SELLERS).json()["rows"]
    seller, wallet, unknown = run("sellers", URL), run("wallet", SELLER), run("sellers", "weather")
    assert all(fact in seller.out for fact in ("$0.01 to $0.5", "also named by", STRANGER, "delisted: 1"))
    assert "a.vercel.app  in 1 listing" in wallet.out
    assert (unknown.code, "it has weather.example" in unknown.err) == (2, True)
