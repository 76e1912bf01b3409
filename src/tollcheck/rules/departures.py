"""Rules that take more than one reading: a listing against its live 402, or against its own past."""

from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from fractions import Fraction

from tollcheck.chains.tokens import format_usd
from tollcheck.escaping import quoted
from tollcheck.listing.shapes import Flaw, Listing, Option
from tollcheck.result import Finding
from tollcheck.rules.recipients import options_by_recipient
from tollcheck.rules.rule import Rule
from tollcheck.severity import Severity

PRICE_JUMP_FACTOR = 10

LIVE_RECIPIENT_CHANGED = Rule(
    id="live-recipient-changed",
    name="Live recipient differs",
    phrase="a different recipient from the one in the live 402",
    severity=Severity.HIGH,
    fires_on="The live 402 pays an address that the listing does not give for that network, in any token.",
    risk="This is how a hijacked endpoint looks. A seller that issues a new address for each request looks the same.",
    remedy="Update the listing, or restore the endpoint's payTo. "
    "If you issue an address per request, a buyer can accept this rule for your host.",
    example="The listing pays 0x1111… on Base, and the endpoint's 402 asks for 0x2222… on Base.",
)

LIVE_PRICE_JUMP = Rule(
    id="live-price-jump",
    name="Live price jump",
    phrase="a price under a tenth of the live one",
    severity=Severity.MEDIUM,
    fires_on="On some network, the live 402's lowest price is over ten times the listed one.",
    risk="The agent chooses by the listed price and signs for the live one.",
    remedy="Update the listing to the price that the endpoint asks.",
    example="The listing says $0.01 on Base, and the endpoint's 402 asks for $0.50 on Base.",
)

RECIPIENT_RECENTLY_CHANGED = Rule(
    id="recipient-recently-changed",
    name="Recipient recently changed",
    phrase="a recipient that changed in the last 14 days",
    severity=Severity.MEDIUM,
    fires_on="The listing gained a new payTo within the last 14 days.",
    risk="A hijacker can update the listing with a single payment, after which it would match the live 402.",
    remedy="If you made the change, the finding ends by itself after 14 days. If not, secure the endpoint now.",
    example="Yesterday's listing paid 0x1111…, and today's pays 0x2222….",
)


def compare(listed: Listing, live: Listing) -> list[Finding]:
    """How a live 402 departs from its listing. The pointers lead into the 402."""
    return [
        *LIVE_RECIPIENT_CHANGED.findings(_changed_recipients(listed, live)),
        *LIVE_PRICE_JUMP.findings(_price_jumps(listed, live)),
    ]


def _changed_recipients(listed: Listing, live: Listing) -> Iterator[Flaw]:
    named = options_by_recipient(listed.terms)
    listed_networks = {option.network.id for option in listed.options}
    for network, recipients in options_by_recipient(live.terms).items():
        for recipient, option in recipients.items():
            if network in listed_networks and recipient not in named.get(network, ()):
                detail = f"the live 402 pays {quoted(option.pay_to)}, which is not listed on {option.network.name}"
                if any(recipient in others for others in named.values()):
                    detail += "; that address is listed on another network"
                yield Flaw(option.pointer_to("payTo"), detail)


def _price_jumps(listed: Listing, live: Listing) -> Iterator[Flaw]:
    pairs = list(_cheapest_pairs(listed, live, _network, _usd))
    if {o.network.id for o in listed.options}.isdisjoint(o.network.id for o in live.options):
        was, now = listed.terms.cheapest, live.terms.cheapest
        if was and now and was.price_usd is not None and now.price_usd is not None:
            pairs.append((was.price_usd, now.price_usd, now))
    for before, after, option in pairs:
        if _jumped(before, after):
            asked = f"the live 402 asks ${format_usd(after)} on {option.network.name}"
            yield Flaw(option.amount_pointer, f"{asked}; the listing says ${format_usd(before)}")
    for before, after, option in _cheapest_pairs(listed, live, _token, _unpriced_amount):
        if _jumped(before, after):
            yield Flaw(option.amount_pointer, f"the live 402 asks {after} units of a token; the listing says {before}")


def _jumped(before: Decimal, after: Decimal) -> bool:
    return Fraction(after) > Fraction(before) * PRICE_JUMP_FACTOR


def _cheapest_pairs(
    listed: Listing, live: Listing, group: Callable[[Option], Hashable], cost: Callable[[Option], Decimal | None]
) -> Iterator[tuple[Decimal, Decimal, Option]]:
    """For each group that both have: the lowest listed cost, the lowest live cost, and the live option with it."""

    def cheapest(listing: Listing) -> dict[Hashable, tuple[Decimal, Option]]:
        costs = [(value, option) for option in listing.options if (value := cost(option)) is not None]
        return {group(option): (value, option) for value, option in sorted(costs, key=lambda c: c[0], reverse=True)}

    before = cheapest(listed)
    for key, (after, option) in cheapest(live).items():
        if key in before:
            yield before[key][0], after, option


def _network(option: Option) -> str:
    return option.network.id


def _token(option: Option) -> tuple[str, str | None]:
    return option.network.id, option.asset


def _usd(option: Option) -> Decimal | None:
    return option.price_usd


def _unpriced_amount(option: Option) -> Decimal | None:
    return option.amount if option.price_usd is None else None
