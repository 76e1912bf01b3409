"""Which of a 402's options a client selected, and how many dollars a signature for it can move."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from tollcheck.listing.options import parse_amount, read_terms
from tollcheck.listing.shapes import Listing, Option

DEPOSIT_SCHEME = "batch-settlement"
_SCHEMES_BOUND_BY_AMOUNT = ("exact", "upto", "auth-capture")
# The official clients deposit this many calls' worth where the seller names no usable minimum.
_DEFAULT_DEPOSIT_CALLS = 5
# They move value or time too, but a caller may leave them out, and a client may respell or add to them.
_OPEN_TERMS = ("maxTimeoutSeconds", "extra")


def terms_of(option: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of an option that say who is paid, and how much of what."""
    amount_key = "maxAmountRequired" if "maxAmountRequired" in option else "amount"
    return {key: option.get(key) for key in ("scheme", "network", "asset", "payTo", amount_key)}


def offered_as(live: Listing, selected: Mapping[str, Any]) -> list[Option]:
    """The options of the 402 that state the selected terms, and the client's own version if it has changed one.

    These are judged in place of the client's copy, from which its parser has dropped what it does not know.
    """
    terms = terms_of(selected).items()
    offered = [option for option in live.options if all(option.given.get(key) == value for key, value in terms)]
    own = {key: selected[key] for key in _OPEN_TERMS if selected.get(key) is not None}
    if not offered or any(own.items() <= option.given.items() for option in offered):
        return offered
    first = offered[0]
    (changed,) = read_terms([first.given | own]).options
    return [*offered, replace(changed, pointer=first.pointer, amount_pointer=first.amount_pointer, flaws=first.flaws)]


def cost_usd(options: Iterable[Option]) -> Decimal | None:
    """The most that any of the options costs, with the deposit that a client would choose. None if one is unpriced."""
    costs = list(map(_cost_usd, options))
    return None if None in costs else max((cost for cost in costs if cost is not None), default=None)


def _cost_usd(option: Option) -> Decimal | None:
    if option.scheme in _SCHEMES_BOUND_BY_AMOUNT:
        return option.price_usd
    if option.scheme != DEPOSIT_SCHEME or option.token is None or option.amount is None:
        return None
    units = _expected_deposit(option, option.amount)
    return None if units is None else option.token.usd(max(units, option.amount))


def _expected_deposit(option: Option, amount: Decimal) -> Decimal | None:
    stated = option.extra.get("minDeposit")
    # A minimum that is malformed to us may still be a number to a client, which reads digits of any script.
    minimum = Decimal(0) if stated is None else parse_amount(stated, option.network, option.asset)
    if minimum is None or (isinstance(stated, str) and minimum >= amount):
        return minimum
    return max(minimum, amount * _DEFAULT_DEPOSIT_CALLS)
