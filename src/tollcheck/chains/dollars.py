"""The one parser of dollars, for the guard, the commands, the API and the MCP server."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted


class NotDollars(UserError, ValueError):
    """Also a ValueError, which `protect` promises and pydantic reports."""


def parse_usd(value: str | Decimal | int, name: str = "it") -> Decimal:
    """An amount of dollars as a person gives it, with or without the sign. Raises NotDollars."""
    with suppress(InvalidOperation):
        usd = Decimal(value.strip().removeprefix("$") if isinstance(value, str) else value)
        if usd.is_finite() and usd >= 0:
            return usd
    raise NotDollars(f'{name} must be an amount of dollars such as "0.25", not {quoted(str(value))}')
