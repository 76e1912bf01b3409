"""How many dollars a signature for an option can move."""

from collections.abc import Iterable
from decimal import Decimal

from tollcheck.listing.options import object_at, parse_amount
from tollcheck.listing.shapes import Option

_SCHEMES_BOUND_BY_AMOUNT = ("exact", "upto", "auth-capture")
_DEPOSIT_SCHEME = "batch-settlement"
# The official clients deposit this many calls' worth where the seller names no usable minimum.
_DEFAULT_DEPOSIT_CALLS = 5


def cost_usd(options: Iterable[Option], deposit: object = None) -> Decimal | None:
    """The most that any of the options costs, or None if one of them cannot be priced.

    `deposit` is the deposit really signed, once it is known. Until then, the one that a client would choose counts.
    """
    costs = []
    for option in options:
        cost = _cost_usd(option, deposit)
        if cost is None:
            return None
        costs.append(cost)
    return max(costs, default=None)


def _cost_usd(option: Option, deposit: object) -> Decimal | None:
    if option.scheme in _SCHEMES_BOUND_BY_AMOUNT:
        return option.price_usd
    if option.scheme != _DEPOSIT_SCHEME or option.token is None or option.amount is None:
        return None
    if deposit is None:
        units = _expected_deposit(option, option.amount)
    else:
        units = parse_amount(deposit, option.network, option.asset)
    return None if units is None else option.token.usd(max(units, option.amount))


def _expected_deposit(option: Option, amount: Decimal) -> Decimal | None:
    stated = object_at(option.given, "extra").get("minDeposit")
    # A minimum that is malformed to us may still be a number to a client, which reads digits of any script.
    minimum = Decimal(0) if stated is None else parse_amount(stated, option.network, option.asset)
    if minimum is None or (isinstance(stated, str) and minimum >= amount):
        return minimum
    return max(minimum, amount * _DEFAULT_DEPOSIT_CALLS)
