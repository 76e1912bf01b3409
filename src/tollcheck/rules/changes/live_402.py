"""Rules on how a live 402 departs from its listing."""

from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from operator import attrgetter

from tollcheck.chains.dollars import jumped
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing, Option
from tollcheck.messages.escaping import quoted
from tollcheck.rules.payment.recipients import options_by_recipient
from tollcheck.rules.rule import LivePair, LiveRule

_READINGS_THAT_SHOW_ROTATION = 3


def _changed_recipients(pair: LivePair) -> Iterator[Flaw]:
    named = options_by_recipient(pair.listed.terms)
    listed_networks = {option.network.id for option in pair.listed.options}
    reported = set()
    for network, recipients in options_by_recipient(pair.live.terms).items():
        for recipient, option in recipients.items():
            if network in listed_networks and recipient not in named.get(network, ()):
                detail = f"the live 402 pays {quoted(option.pay_to)}, which is not listed on {option.network.name}"
                if any(recipient in others for others in named.values()):
                    detail += "; that address is listed on another network"
                if pair.is_listed_elsewhere(recipient):
                    detail += "; the site lists that address for another endpoint"
                if pair.recipient_streak >= _READINGS_THAT_SHOW_ROTATION:
                    detail += f"; the address was a new one at every reading of the last {pair.recipient_streak}"
                reported.add(option.pointer)
                yield Flaw(option.pointer_to("payTo"), detail)
    # A thief can offer a network that the listing does not name.
    for option in pair.selected:
        if option.pointer not in reported and all(option.recipient != one.recipient for one in pair.listed.options):
            detail = f"the live 402 pays {quoted(option.pay_to)}, which the listing names on no network"
            yield Flaw(option.pointer_to("payTo"), detail)


def _price_jumps(pair: LivePair) -> Iterator[Flaw]:
    listed, live = pair.listed, pair.live
    pairs = list(_cheapest_pairs(listed, live, attrgetter("network.id"), attrgetter("price_usd")))
    if {o.network.id for o in listed.options}.isdisjoint(o.network.id for o in live.options):
        was, now = listed.terms.cheapest, live.terms.cheapest
        if was and now and was.price_usd is not None and now.price_usd is not None:
            pairs.append((was.price_usd, now.price_usd, now))
    for before, after, option in pairs:
        if jumped(before, after):
            asked = f"the live 402 asks ${format_usd(after)} on {option.network.name}"
            yield Flaw(option.amount_pointer, f"{asked}; the listing says ${format_usd(before)}")
    for before, after, option in _cheapest_pairs(listed, live, attrgetter("network.id", "asset"), _unpriced_amount):
        if jumped(before, after):
            yield Flaw(option.amount_pointer, f"the live 402 asks {after} units of a token; the listing says {before}")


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


def _unpriced_amount(option: Option) -> Decimal | None:
    return option.amount if option.price_usd is None else None


LIVE_RECIPIENT_CHANGED = LiveRule(
    id="live-recipient-changed",
    name="Live recipient differs",
    phrase="a different recipient from the one in the live 402",
    severity=Severity.HIGH,
    fires_on="The live 402 pays an address that the listing does not give for that network, in any token.",
    risk="This is how a hijacked endpoint looks. A seller that issues a new address for each request looks the same.",
    remedy="Update the listing, or restore the endpoint's payTo. "
    "If you issue an address per request, a buyer can accept this rule for your host.",
    example="The listing pays 0x1111… on Base, and the endpoint's 402 asks for 0x2222… on Base.",
    check=_changed_recipients,
)

LIVE_PRICE_JUMP = LiveRule(
    id="live-price-jump",
    name="Live price jump",
    phrase="a price under a tenth of the live one",
    severity=Severity.MEDIUM,
    fires_on="On some network, the live 402's lowest price is over ten times the listed one.",
    risk="The agent chooses by the listed price and signs for the live one.",
    remedy="Update the listing to the price that the endpoint asks.",
    example="The listing says $0.01 on Base, and the endpoint's 402 asks for $0.50 on Base.",
    check=_price_jumps,
    stops_payment=True,
)
