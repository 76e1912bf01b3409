"""Rules that only a seller's own check runs, since they need its settings, its baseline or its server."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.addresses import canonical
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing, Option
from tollcheck.messages.escaping import quoted
from tollcheck.rules.rule import FlawRule


class RecordedOption(NamedTuple):
    """What a baseline keeps of one way to pay."""

    network: str
    pay_to: str | None
    asset: str | None
    amount: str | None
    price_usd: str | None

    @classmethod
    def of(cls, option: Option) -> "RecordedOption":
        amount, usd = (None if number is None else format_usd(number) for number in (option.amount, option.price_usd))
        return cls(option.network.id, option.recipient, option.asset, amount, usd)


class Expectation(NamedTuple):
    listing: Listing
    pay_to: Sequence[str]
    """The seller's own addresses."""
    networks: Sequence[str] = ()
    """The ids of those that it means to be paid on."""


class ExpectationRule(FlawRule[Expectation]):
    """Looks at a listing and what its seller says that it should hold."""


class AskedRoute(NamedTuple):
    listing: Listing
    """Its 402, or else what is declared of it."""
    status: int
    recorded: Sequence[RecordedOption] = ()
    """Its terms in the baseline."""


class RouteRule(FlawRule[AskedRoute]):
    """Looks at what a route that is meant to be paid answered to its own seller."""


def _paywall_missing(route: AskedRoute) -> Iterator[Flaw]:
    if route.status != 402:
        yield Flaw("", f"it is meant to be paid, and it answered {route.status} to a request with no payment")


def _terms_changed(route: AskedRoute) -> Iterator[Flaw]:
    if not route.recorded or route.status != 402:
        return
    now = {option.pointer: RecordedOption.of(option) for option in route.listing.options}
    for network in sorted({one.network for one in route.recorded} - {one.network for one in now.values()}):
        yield Flaw(route.listing.terms.pointer, f"it no longer offers {find_network(network).name}")
    for pointer, option in now.items():
        name = find_network(option.network).name
        before = [one for one in route.recorded if one.network == option.network]
        if not before:
            yield Flaw(pointer, f"it now offers {name}")
            continue
        if all(one.pay_to != option.pay_to for one in before):
            yield Flaw(pointer, f"on {name} it pays {quoted(option.pay_to)}, and it paid {quoted(before[0].pay_to)}")
        if all(_has_moved_tenfold(one, option) for one in before):
            yield Flaw(pointer, f"on {name} it asks {_cost(option)}, and it asked {_cost(before[0])}")


def _has_moved_tenfold(old: RecordedOption, new: RecordedOption) -> bool:
    """Up or down. Prices that cannot be compared have moved."""
    prices = (old.amount, new.amount) if old.asset == new.asset else (old.price_usd, new.price_usd)
    if prices[0] is None or prices[1] is None:
        return (old.asset, old.amount) != (new.asset, new.amount)
    low, high = sorted(map(Decimal, (prices[0], prices[1])))
    return high > low and high >= low * 10


def _cost(option: RecordedOption) -> str:
    return f"${option.price_usd}" if option.price_usd else f"{option.amount} units of {quoted(option.asset)}"


def _unexpected_recipient(expected: Expectation) -> Iterator[Flaw]:
    listing = expected.listing
    for option in (*listing.options, *listing.stated_recipients.options) if expected.pay_to else ():
        if option.recipient not in {canonical(option.network.family, own) for own in expected.pay_to}:
            paid = quoted(option.pay_to) if option.pay_to else "nobody"
            yield Flaw(option.pointer_to("payTo"), f"it pays {paid}, which is not one of your addresses")


def _unexpected_networks(expected: Expectation) -> Iterator[Flaw]:
    options = expected.listing.options
    if not (expected.networks and options):
        return
    for option in options:
        if option.network.id not in expected.networks:
            yield Flaw(
                option.pointer_to("network"), f"it offers {quoted(option.network.name)}, which you do not expect"
            )
    for network in expected.networks:
        if all(option.network.id != network for option in options):
            yield Flaw(expected.listing.terms.pointer, f"it does not offer {find_network(network).name}")


PAYWALL_MISSING = RouteRule(
    id="paywall-missing",
    name="Paywall missing",
    phrase="a paid route that asks for no payment",
    severity=Severity.HIGH,
    fires_on="In a seller's own check, a route that is listed, declared as paid or paid in the baseline answers "
    "2xx or 5xx, and not 402.",
    risk="The route serves everyone for nothing, or it fails before anyone can pay.",
    remedy="After a 2xx, make the route's method and path match its entry in the payment middleware, which must come "
    "before the route. After a 5xx, read the server's log.",
    example="GET /forecast is in [[check.route]], and answers 200.",
    check=_paywall_missing,
    fails_payment="always",
)

TERMS_CHANGED = RouteRule(
    id="terms-changed",
    name="Terms changed since the baseline",
    phrase="terms that differ from the baseline's",
    severity=Severity.MEDIUM,
    fires_on="In a seller's own check, a route's recipient or networks differ from the baseline's, or a price has "
    "moved tenfold or more, up or down.",
    risk="A slip in the settings sends payments elsewhere, or sets a price that nobody meant.",
    remedy="Restore the terms. If you meant the change, write the baseline again.",
    example="The baseline has $0.05, and the route now asks $500.",
    check=_terms_changed,
    fails_payment="always",
)

UNEXPECTED_RECIPIENT = ExpectationRule(
    id="unexpected-recipient",
    name="Unexpected recipient",
    phrase="a recipient that is not one of the seller's own addresses",
    severity=Severity.HIGH,
    fires_on="In a seller's own check, a payTo that is not among those given as expect_pay_to.",
    risk="Buyers pay someone else: a template's wallet, a colleague's, or an intruder's.",
    remedy="Set payTo to your own wallet. If the address is yours, add it to expect_pay_to.",
    example="`--expect-pay-to 0x1111…`, and a route that pays 0x2222….",
    check=_unexpected_recipient,
)

UNEXPECTED_NETWORK = ExpectationRule(
    id="unexpected-network",
    name="Unexpected network",
    phrase="other networks than the seller means to be paid on",
    severity=Severity.HIGH,
    fires_on="In a seller's own check, a route lacks one of the networks given as expect_networks, or offers another.",
    risk="Buyers cannot pay where you want them to, or they pay with test money.",
    remedy="Set the route's networks. If they are right, correct expect_networks.",
    example="expect_networks names Base, and the route is still on Base Sepolia.",
    check=_unexpected_networks,
    fails_payment="always",
)
