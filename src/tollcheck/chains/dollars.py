"""Reads and compares amounts of dollars, exactly."""

from contextlib import suppress
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, InvalidOperation

from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted

PRICE_JUMP_FACTOR = 10
NOTHING = Decimal(0)
# The default context would round to 28 digits, and an amount may have 78.
EXACT = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)


class NotDollars(UserError, ValueError):
    """Also a ValueError, which pydantic reports."""


def jumped(before: Decimal, after: Decimal) -> bool:
    return after > EXACT.multiply(before, PRICE_JUMP_FACTOR)


def in_dollars(usd: Decimal | str) -> str:
    """For people, as in $1,200.50. Every digit is kept, since most prices are fractions of a cent."""
    whole, _, fraction = f"{Decimal(usd):,f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def parse_usd(value: str | Decimal | int, name: str = "it") -> Decimal:
    """An amount of dollars as a person gives it, with or without the sign. Raises NotDollars."""
    with suppress(InvalidOperation):
        usd = Decimal(value.strip().removeprefix("$") if isinstance(value, str) else value)
        if usd.is_finite() and usd >= 0:
            return usd
    raise NotDollars(f'{name} must be an amount of dollars such as "0.25", not {quoted(str(value))}')
