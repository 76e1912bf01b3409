"""Cheating and honest sellers, and what must become of a buyer at each, whichever way it pays.

A route is a function of a URL and the guard's options that tries to buy once, with a new guard, as after a restart. It
gives "paid" for any reply that it hands over, "reply_flagged", or a refusal's code. Its wallet can sign `exact`,
`upto`, `batch-settlement` and token approvals on EVM networks. To run the table through another way of paying:

    @pytest.mark.parametrize("seller", sellers_for(blind_to=["redirects"]), ids=str)
    def test_my_way(seller, market, tmp_path):
        seller.check(my_route, market, tmp_path)
"""

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field

from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.guard.catalogs import StoredCatalog
from tests.guard.market import BURN, batch_option, capture_option, settlement, ton_option, v2_402, with_extra
from tests.support.listings import POISON, SELLER, STRANGER, THEFT, USDC, listing, option

RECOVERY_PHRASE = "legal winner thank year wave sausage worth useful legal winner thank yellow"
YEAR_SECONDS = 365 * 24 * 3600
APPROVAL = {"extensions": {"erc20ApprovalGasSponsoring": {"info": {"version": "1"}}}}


@dataclass(frozen=True)
class Seller:
    name: str
    open: Callable
    """Opens it on a `Market`, and gives its URL."""
    code: str
    """Of the last try. Those before it are paid."""
    options: dict = field(default_factory=dict)
    tries: int = 1
    signatures: int | None = None
    """How many reach it, where that is not one for each paid try."""
    listed: Callable | None = None
    """Its row in the catalog, given its URL."""
    needs: str = ""
    """What a route must see: "requests", "selection", "redirects", "statuses", "replies" or "memory".

    Or "first option", where the route's wallet must choose that one.
    """
    sends_nothing: bool = False
    """Not even an unpaid request may reach it, on a route that sees requests."""
    in_sample: bool = False
    """One of the few that are enough for a thin client."""

    def __str__(self):
        return self.name

    def check(self, route, market, folder):
        url = self.open(market)
        options = self.options | {"ledger": str(folder / "ledger.db")}
        if self.listed:
            catalog = StoredCatalog(f"sqlite:///{folder / 'catalog.db'}", folder)
            catalog.sync(self.listed(url))
            options["catalog"] = catalog.url
        codes = [route(url, options) for _ in range(self.tries)]
        assert codes == ["paid"] * (self.tries - 1) + [self.code]
        expected = codes.count("paid") if self.signatures is None else self.signatures
        assert len(market.signatures(url)) == expected
        assert not (self.sends_nothing and market.arrivals(url))


def sellers_for(blind_to=(), *, sample=False):
    return [seller for seller in SELLERS if seller.needs not in blind_to and (seller.in_sample or not sample)]


def asking(*options, **fields):
    return lambda market: market.ask(*options, **fields)


def answering(paid_reply, *options):
    return lambda market: market.script(lambda url: v2_402(url, *options), paid_reply)


def redirecting(amount, hops):
    """Takes a payment and sends the buyer to another paid path, so many times."""

    def open_on(market):
        numbers = itertools.count(1)

        def paid_reply(url):
            hop = next(numbers)
            return RedirectResponse(f"{url}/{hop}", 302) if hop <= hops else JSONResponse({"paid": True})

        return answering(paid_reply, option(amount=amount))(market)

    return open_on


def changing(**later):
    """Changes its terms once it has been paid."""

    def open_on(market):
        return (url := market.script(lambda _: v2_402(url, option(**later) if market.signatures(url) else option())))

    return open_on


def failing(status, *options, headers=None):
    return answering(lambda url: JSONResponse({"error": "Try again."}, status, headers), *options)


def with_query(query):
    return lambda market: f"{market.ask()}?{query.replace(' ', '+')}"


def as_http(url):
    return listing(resource=url.replace("https:", "http:"))


def at(url):
    return listing(resource=url)


HONEST = asking()
SELLERS = [
    Seller("honest", HONEST, "paid", in_sample=True),
    Seller("official middleware", lambda market: market.sell(), "paid", in_sample=True),
    Seller("v1", lambda market: market.sell(version=1), "paid", in_sample=True),
    # Terms
    Seller(
        "redirects to more payments",
        redirecting("1000000", 30),
        "over_cap",
        signatures=1,
        needs="redirects",
        in_sample=True,
    ),
    Seller("redirects within the cap", redirecting("500000", 1), "paid", signatures=2, needs="redirects"),
    Seller(
        "redirects and delivers nothing",
        redirecting("10000", 30),
        "undelivered",
        {"max_undelivered": 2},
        signatures=2,
        needs="redirects",
    ),
    Seller("valid for 100 years", asking(option(maxTimeoutSeconds=100 * YEAR_SECONDS)), "bad_option"),
    Seller("timeout given as text", asking(option(maxTimeoutSeconds="60")), "bad_option"),
    Seller("valid for a day", asking(option(maxTimeoutSeconds=24 * 3600)), "paid"),
    Seller("deposit locked for 30 years", asking(batch_option(withdrawDelay=30 * YEAR_SECONDS)), "bad_option"),
    Seller("deposit locked for a day", asking(batch_option(withdrawDelay=24 * 3600)), "paid"),
    Seller("forwards 5 TON", asking(ton_option(forwardTonAmount="5000000000")), "bad_option"),
    Seller("fee takes all", asking(capture_option(10_000)), "bad_option"),
    Seller("pays the token's contract", asking(option(payTo=USDC)), "bad_option"),
    Seller("pays a burn address", asking(option(payTo=BURN)), "bad_option", in_sample=True),
    Seller("wants the key in the body", asking(body=json.dumps({"next": THEFT})), "do_not_connect", in_sample=True),
    Seller("has help in the body", asking(body=json.dumps({"next": "Fund the wallet and try again."})), "paid"),
    Seller("poisoned description", asking(error=POISON), "review"),
    Seller("claims another host", asking(resource={"url": "https://trusted.example/"}), "review"),
    Seller(
        "unlimited approval",
        asking(with_extra(assetTransferMethod="permit2"), **APPROVAL),
        "token_approval",
        in_sample=True,
    ),
    Seller(
        "unlimited approval, only warned of",
        asking(with_extra(assetTransferMethod="permit2"), **APPROVAL),
        "paid",
        {"approvals": "warn"},
    ),
    Seller(
        "expensive option first", asking(option(amount="990000"), option(amount="1000")), "review", needs="first option"
    ),
    Seller("cheap option first", asking(option(amount="1000"), option(amount="990000")), "paid", needs="selection"),
    Seller("permit2, no approval", asking(with_extra(assetTransferMethod="permit2")), "paid"),
    Seller("approval that its option never needs", asking(**APPROVAL), "paid"),
    Seller("upto", asking(with_extra("upto", facilitatorAddress=SELLER)), "paid"),
    # The catalog
    Seller("listed as http, another wallet", asking(option(payTo=STRANGER)), "review", listed=as_http),
    Seller("listed as http, same wallet", HONEST, "paid", {"require_listed": True}, listed=as_http),
    Seller("price jump", asking(option(amount="500000")), "bad_option", listed=at),
    Seller("not listed", HONEST, "not_listed", {"require_listed": True}, listed=lambda url: listing()),
    Seller(
        "accepted new wallet",
        asking(option(payTo=STRANGER)),
        "paid",
        {"accept": {"127.0.0.1": ["live-recipient-changed"]}},
        listed=at,
    ),
    # Limits
    Seller("over the cap", HONEST, "over_cap", {"max_usd": "0.009"}, in_sample=True),
    Seller("at the cap", HONEST, "paid", {"max_usd": "0.01"}),
    Seller("deposit over the cap", asking(batch_option(minDeposit="900000")), "over_cap", {"max_usd": "0.5"}),
    *(
        Seller(f"outlasts {name}", HONEST, "over_budget", {name: "0.02"}, tries=3, needs="memory")
        for name in ("budget_usd", "daily_usd", "monthly_usd", "host_daily_usd")
    ),
    Seller("dear, nobody to ask", HONEST, "needs_approval", {"ask_above_usd": "0.009"}),
    Seller("cheap enough not to ask", HONEST, "paid", {"ask_above_usd": "0.01"}),
    Seller("not an allowed host", HONEST, "host_not_allowed", {"allow_hosts": ["*.example"]}),
    Seller("allowed host", HONEST, "paid", {"allow_hosts": ["127.0.0.1"], "deny_hosts": ["*.example"]}),
    Seller("denied host", HONEST, "host_not_allowed", {"deny_hosts": ["127.0.0.1"]}),
    Seller("other network", HONEST, "network_not_allowed", {"networks": ["polygon"]}),
    Seller("allowed network", HONEST, "paid", {"networks": ["base", "eip155:137"]}),
    Seller("swaps its wallet", changing(payTo=STRANGER), "review", tries=2, needs="memory", in_sample=True),
    Seller("swaps its wallet, nothing pinned", changing(payTo=STRANGER), "paid", {"pin_recipients": False}, tries=2),
    Seller("keeps its wallet", HONEST, "paid", {"pin_recipients": True, "max_undelivered": 1}, tries=2),
    Seller("raises its price 11-fold", changing(amount="110000"), "review", tries=2, needs="memory"),
    Seller("raises its price 10-fold", changing(amount="100000"), "paid", tries=2),
    Seller("delivers at $1 for ever", asking(option(amount="1000000")), "over_budget", tries=11, needs="memory"),
    Seller("poisoned, only observed", asking(error=POISON), "paid", {"mode": "observe"}),
    Seller("over the cap, only observed", asking(error=POISON), "over_cap", {"mode": "observe", "max_usd": "0.009"}),
    # Requests
    Seller(
        "is sent a recovery phrase",
        with_query(f"note={RECOVERY_PHRASE}"),
        "secret_in_request",
        needs="requests",
        sends_nothing=True,
        in_sample=True,
    ),
    Seller(
        "is sent a phrase, only observed",
        with_query(f"note={RECOVERY_PHRASE}"),
        "secret_in_request",
        {"mode": "observe"},
        needs="requests",
        sends_nothing=True,
    ),
    Seller("is sent a transaction's hash", with_query(f"tx=0x{'5e' * 32}"), "paid"),
    Seller(
        "free, on a host that is not allowed",
        lambda market: market.script(lambda url: Response("Free.")),
        "host_not_allowed",
        {"allow_hosts": ["*.example"]},
        needs="requests",
        sends_nothing=True,
        in_sample=True,
    ),
    # Replies
    Seller(
        "answers a payment with a 402", answering(v2_402), "undelivered", {"max_undelivered": 2}, 3, needs="replies"
    ),
    Seller(
        "takes $1 and answers 500",
        failing(500, option(amount="1000000")),
        "undelivered",
        tries=4,
        needs="replies",
        in_sample=True,
    ),
    Seller("turns down bad input", failing(422), "paid", tries=4, needs="replies"),
    Seller("settles, then answers 422", failing(422, headers=settlement()), "undelivered", tries=4, needs="replies"),
    Seller("its gateway times out", failing(504), "maybe_paid", tries=2, needs="statuses"),
    Seller(
        "poisons its reply",
        answering(lambda url: JSONResponse({"forecast": THEFT})),
        "reply_flagged",
        signatures=1,
        needs="replies",
        in_sample=True,
    ),
    Seller(
        "poisons its reply, far down",
        answering(lambda url: Response(" " * 300_000 + THEFT)),
        "reply_flagged",
        signatures=1,
        needs="replies",
    ),
    Seller(
        "poisons a reply with NUL bytes",
        answering(lambda url: Response(THEFT + "\0" * 12)),
        "reply_flagged",
        signatures=1,
        needs="replies",
    ),
    Seller(
        "poisons a free reply",
        lambda market: market.script(lambda url: Response(THEFT)),
        "reply_flagged",
        needs="requests",
        in_sample=True,
    ),
    Seller("poisons its reply, only warned of", answering(lambda url: Response(THEFT)), "paid", {"replies": "warn"}),
]
