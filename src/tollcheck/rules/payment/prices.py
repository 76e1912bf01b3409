"""Rules on what a call costs."""

from collections.abc import Iterator
from decimal import Decimal

from tollcheck.chains.dollars import jumped
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.options import parse_amount
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Option, Terms
from tollcheck.messages.escaping import quoted
from tollcheck.rules.rule import TermsRule

PRICE_LIMIT_USD = 1
EXTREME_PRICE_USD = 1000


def _price_over_limit(terms: Terms) -> Iterator[Flaw]:
    option = terms.cheapest
    if option and option.price_usd and option.price_usd > PRICE_LIMIT_USD:
        yield Flaw(option.amount_pointer, f"the cheapest option costs ${format_usd(option.price_usd)}")


def _extreme_price(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        if option.network.kind != "main":
            continue
        if option.price_usd and option.price_usd >= EXTREME_PRICE_USD:
            detail = f"one call costs ${format_usd(option.price_usd)} on {option.network.name}"
            yield Flaw(option.amount_pointer, detail)
        elif (deposit := _stated_deposit_usd(option)) and deposit >= EXTREME_PRICE_USD:
            detail = f"it asks for a deposit of ${format_usd(deposit)} on {option.network.name}"
            yield Flaw(f"{option.pointer}/extra/minDeposit", detail)


def _stated_deposit_usd(option: Option) -> Decimal | None:
    stated = option.extra.get("minDeposit") if option.scheme == "batch-settlement" else None
    units = None if stated is None else parse_amount(stated, option.network, option.asset)
    return option.token.usd(units) if option.token and units else None


def _expensive_option(terms: Terms) -> Iterator[Flaw]:
    lowest = terms.price_usd
    if lowest is None or len(terms.options) < 2:
        return
    for option in terms.options:
        price = option.price_usd
        if price and option.network.kind == "main" and jumped(lowest, price):
            detail = f"this option costs ${format_usd(price)}, and the cheapest ${format_usd(lowest)}"
            yield Flaw(option.amount_pointer, detail)


def _testnet_only(terms: Terms) -> Iterator[Flaw]:
    if terms.testnet_only:
        names = ", ".join({option.network.name: None for option in terms.options})
        yield Flaw(terms.pointer, f"it can be paid only on {names}")


def _unknown_token(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        if option.given and (option.token is None or option.token.peg != "USD"):
            token = option.token.symbol if option.token else quoted(option.given.get("asset"))
            detail = f"{token} on {option.network.name or 'an unnamed network'} has no known USD value: not converted"
            yield Flaw(option.pointer_to("asset"), detail)


PRICE_OVER_LIMIT = TermsRule(
    id="price-over-limit",
    name="Price over $1",
    phrase="a price over $1 a call",
    severity=Severity.LOW,
    fires_on="Even the cheapest way to pay is above $1.",
    risk="An agent in a loop spends quickly at this price, and the official SDK refuses it by default.",
    remedy="Check the amount against the token's decimals. If the price is meant, nothing needs to change.",
    example={"/accepts/0/amount": "2500000"},
    check=_price_over_limit,
)

EXTREME_PRICE = TermsRule(
    id="extreme-price",
    name="Extreme price",
    phrase="a price of $1,000 or more",
    severity=Severity.HIGH,
    fires_on="Some option on a mainnet asks for at least $1,000, for one call or as a deposit.",
    risk="Clients take the first option that they can pay, not the cheapest, so one call can empty a wallet.",
    remedy="Check the amount against the token's decimals: USDC has 6 on most networks, not 18.",
    example={"/accepts/0/amount": "10000000000000000"},
    check=_extreme_price,
)

EXPENSIVE_OPTION = TermsRule(
    id="expensive-option",
    name="One option costs far more",
    phrase="an option that costs over 10 times the cheapest",
    severity=Severity.MEDIUM,
    fires_on="An option on a mainnet costs over 10 times the cheapest one.",
    risk="A catalog shows the lowest price, but clients sign the first option that they can pay.",
    remedy="Give every option about the same price, and sell a different service on a route of its own.",
    example={"/accepts/1/amount": "990000"},
    check=_expensive_option,
)

TESTNET_ONLY = TermsRule(
    id="testnet-only",
    name="Test network only",
    phrase="test-network options only",
    severity=Severity.INFO,
    fires_on="It can be paid only with test-network money.",
    risk="No real money is at stake, but the service is probably an experiment.",
    remedy="Add a mainnet option when the service is ready for buyers.",
    example={"/accepts/0/network": "eip155:84532"},
    check=_testnet_only,
)

UNKNOWN_TOKEN = TermsRule(
    id="unknown-token",
    name="Price not converted",
    phrase="a token with no known USD value",
    severity=Severity.INFO,
    fires_on="The token, identified by its network and address, is not a dollar token in our table.",
    risk="A dollar limit cannot be applied to this option.",
    remedy="Give the token's contract address as asset, and offer a dollar token if buyers should compare prices.",
    example={"/accepts/0/asset": "USDC"},
    check=_unknown_token,
)
