"""How many dollars a signature for an option can move."""

from collections.abc import Iterable
from decimal import MAX_PREC, Context, Decimal

from tollcheck.listing.options import object_at, parse_amount
from tollcheck.listing.shapes import Option

NOTHING = Decimal(0)
EXACT = Context(prec=MAX_PREC)
"""For sums of dollars: Decimal's own operators round to 28 digits."""

DEPOSIT_SCHEME = "batch-settlement"
_SCHEMES_BOUND_BY_AMOUNT = ("exact", "upto", "auth-capture")
# The official clients deposit this many calls' worth where the seller names no usable minimum.
_DEFAULT_DEPOSIT_CALLS = 5


def cost_usd(options: Iterable[Option]) -> Decimal | None:
    """The most that any of the options costs, with the deposit that a client would choose. None if one is unpriced."""
    costs = []
    for option in options:
        cost = _cost_usd(option)
        if cost is None:
            return None
        costs.append(cost)
    return max(costs, default=None)


def _cost_usd(option: Option) -> Decimal | None:
    if option.scheme in _SCHEMES_BOUND_BY_AMOUNT:
        return option.price_usd
    if option.scheme != DEPOSIT_SCHEME or option.token is None or option.amount is None:
        return None
    units = _expected_deposit(option, option.amount)
    return None if units is None else option.token.usd(max(units, option.amount))


def _expected_deposit(option: Option, amount: Decimal) -> Decimal | None:
    stated = object_at(option.given, "extra").get("minDeposit")
    # A minimum that is malformed to us may still be a number to a client, which reads digits of any script.
    minimum = Decimal(0) if stated is None else parse_amount(stated, option.network, option.asset)
    if minimum is None or (isinstance(stated, str) and minimum >= amount):
        return minimum
    return max(minimum, amount * _DEFAULT_DEPOSIT_CALLS)
