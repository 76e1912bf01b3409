"""Advice on the 402 that a server sent to its own seller. A file or a catalogue's row is left alone."""

from collections.abc import Iterator, Sequence

from tollcheck.chains.tokens import token_at
from tollcheck.listing.options import object_at
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Option
from tollcheck.messages.escaping import quoted
from tollcheck.rules.own_check import AskedRoute, RouteRule

# Their issuer gives them another address on each network. Some other tokens have one address on many.
_TOKENS_OF_ONE_NETWORK = ("USDC", "EURC")


def _options_sent(route: AskedRoute) -> Sequence[Option]:
    return route.listing.options if route.status == 402 else ()


def _foreign_token(route: AskedRoute) -> Iterator[Flaw]:
    for option in _options_sent(route):
        if option.token is None and option.asset and option.network.kind != "unknown":
            known = token_at(option.network, option.asset)
            if known and known.symbol in _TOKENS_OF_ONE_NETWORK:
                detail = f"{quoted(option.asset)} is {known.symbol} on another network, not on {option.network.name}"
                yield Flaw(option.pointer_to("asset"), detail)


def _zero_price(route: AskedRoute) -> Iterator[Flaw]:
    return (Flaw(one.amount_pointer, "the amount is 0") for one in _options_sent(route) if one.amount == 0)


def _no_bazaar_block(route: AskedRoute) -> Iterator[Flaw]:
    offer, options = route.listing.offer, _options_sent(route)
    # v1 has no extensions, and describes the call in each option.
    has_schema = any(option.given.get("outputSchema") for option in options)
    if offer and options and not has_schema and "bazaar" not in object_at(offer.fields, "extensions"):
        yield Flaw(offer.pointer, "the 402 has no extensions.bazaar")


def _no_description(route: AskedRoute) -> Iterator[Flaw]:
    if _options_sent(route) and not route.listing.description.strip():
        yield Flaw("", "the 402 has no description")


FOREIGN_TOKEN = RouteRule(
    id="foreign-token",
    name="Another network's token",
    phrase="a token's address from another network",
    severity=Severity.INFO,
    fires_on="With --site or --live, an asset that is USDC's or EURC's address on another network.",
    risk="There is no such token at that address, so every payment fails.",
    remedy="Use the token's address on this network. After a move from a test network, change the asset and its "
    "signing name too, or give the price in dollars and let the middleware choose.",
    example="An option on Base whose asset is Base Sepolia's USDC.",
    check=_foreign_token,
    fails_payment="option",
)

ZERO_PRICE = RouteRule(
    id="zero-price",
    name="Price of zero",
    phrase="a price of zero",
    severity=Severity.INFO,
    fires_on="With --site or --live, an option whose amount is 0.",
    risk="A call earns nothing. A price below the token's smallest unit is often rounded down to this.",
    remedy="Set the price that you mean. Serve a free route without the payment middleware.",
    example='A 402 whose amount is "0".',
    check=_zero_price,
)

NO_BAZAAR_BLOCK = RouteRule(
    id="no-bazaar-block",
    name="No bazaar block",
    phrase="no bazaar block",
    severity=Severity.INFO,
    fires_on="With --site or --live, a 402 with no extensions.bazaar, or in v1 no outputSchema.",
    risk="Payments go through, but the Bazaar does not list the route, so agents do not find it.",
    remedy="To be listed in the Bazaar, add the SDK's declare_discovery_extension to the route.",
    example="A route that gives the middleware only its price.",
    check=_no_bazaar_block,
)

NO_DESCRIPTION = RouteRule(
    id="no-description",
    name="No description",
    phrase="no description",
    severity=Severity.INFO,
    fires_on="With --site or --live, a 402 with no description.",
    risk="Agents search and choose by the description, so they pass the route over.",
    remedy="Say in a sentence or two what a call gives.",
    example="A route that gives the middleware only its price.",
    check=_no_description,
)
