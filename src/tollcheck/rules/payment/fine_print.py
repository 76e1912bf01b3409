"""Rules on what is signed besides the price: fees, native coin and time. docs/policy.md has the fields."""

import time
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from tollcheck.chains.addresses import canonical
from tollcheck.listing.options import text_at
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Option, Terms
from tollcheck.messages.escaping import quoted
from tollcheck.rules.rule import TermsRule

_DAY_SECONDS = 24 * 60 * 60
MAX_VALID_SECONDS = 7 * _DAY_SECONDS
_MAX_LOCK_SECONDS = 30 * _DAY_SECONDS
_MAX_FEE_BASIS_POINTS = 1000
# A token transfer on TON costs up to about 0.05 TON.
_MAX_FORWARDED_NANOTONS = 50_000_000

# The official Python client reads the second spelling too.
_TIMEOUT_KEYS = ("maxTimeoutSeconds", "max_timeout_seconds")
# Any other scheme, an unknown one too, is taken to mean what its fields say.
_SCHEMES_WITHOUT_CAPTURE = ("exact", "upto", "batch-settlement")
# Their transfers expire with the chain's recent blocks, whatever the seller asks.
_FAMILIES_WITH_OWN_EXPIRY = ("solana", "algorand")


def _hidden_cost(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        extra = option.extra
        if option.scheme not in _SCHEMES_WITHOUT_CAPTURE and not _keeps_its_fee(option):
            key = max(("maxFeeBps", "minFeeBps"), key=lambda key: _number(extra.get(key)))
            if (fee := _number(extra.get(key))) > _MAX_FEE_BASIS_POINTS:
                taker = quoted(extra["feeRecipient"]) if extra.get("feeRecipient") else "an unnamed address"
                detail = f"{min(fee, Decimal(10_000)) / 100}% of the payment may go to {taker}, and not to payTo"
                yield Flaw(f"{option.pointer}/extra/{key}", detail)
        if option.network.family == "ton" and _number(extra.get("forwardTonAmount")) > _MAX_FORWARDED_NANOTONS:
            detail = f"{quoted(extra['forwardTonAmount'])} nanotons (billionths of a TON) are sent on top of the price"
            yield Flaw(f"{option.pointer}/extra/forwardTonAmount", detail)


def _keeps_its_fee(option: Option) -> bool:
    taker = text_at(option.extra, "feeRecipient")
    return taker is not None and canonical(option.network.family, taker) == option.recipient


def _long_authorization(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        if option.scheme != "exact" or option.network.family not in _FAMILIES_WITH_OWN_EXPIRY:
            yield from _long_signature(option)
        if option.scheme != "exact":
            yield from _long_lock(option)


def _long_signature(option: Option) -> Iterator[Flaw]:
    for key in _TIMEOUT_KEYS:
        stated = option.given.get(key)
        if stated is None or (type(stated) is int and stated <= MAX_VALID_SECONDS):
            continue
        if (seconds := _number(stated)) > MAX_VALID_SECONDS:
            yield Flaw(option.pointer_to(key), f"the signature stays valid for {_in_words(seconds)}")
        elif key == "maxTimeoutSeconds" and option.network.family == "evm" and _joins_as_digits(stated):
            detail = f"{quoted(stated)} is not a number: the TypeScript client joins its digits to the time"
            yield Flaw(option.pointer_to(key), f"{detail}, and signs for centuries")


def _joins_as_digits(value: object) -> bool:
    """In JavaScript, `1800000000 + "60"` and `1800000000 + [60]` are both "180000000060"."""
    if not isinstance(value, str | list):
        return False
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return str(value).strip().removesuffix(".0").isdecimal()


def _long_lock(option: Option) -> Iterator[Flaw]:
    extra = option.extra
    if (seconds := _number(extra.get("withdrawDelay"))) > _MAX_LOCK_SECONDS:
        yield Flaw(f"{option.pointer}/extra/withdrawDelay", f"a deposit takes {_in_words(seconds)} to withdraw")
    deadline = extra.get("captureDeadline")
    if option.scheme not in _SCHEMES_WITHOUT_CAPTURE and _number(deadline) > int(time.time()) + _MAX_LOCK_SECONDS:
        detail = f"the money may be held until Unix time {quoted(deadline)}, which is over 30 days away"
        yield Flaw(f"{option.pointer}/extra/captureDeadline", detail)


def _number(value: object) -> Decimal:
    """As the most lenient client would read it: with spaces, underscores or an exponent, in any script. Else 0."""
    if value is None or type(value) is int:
        return Decimal(value or 0)
    with suppress(ArithmeticError):
        if isinstance(value, int | float | str) and not (number := Decimal(value)).is_nan():
            return number
    return Decimal(0)


def _in_words(seconds: Decimal) -> str:
    days = float(seconds) / _DAY_SECONDS
    if days > 1000 * 365:
        return "over 1,000 years"
    return f"{days / 365:.3g} years" if days > 2 * 365 else f"{days:.6g} days"


HIDDEN_COST = TermsRule(
    id="hidden-cost",
    name="Hidden cost",
    phrase="a cost that its price and recipient do not show",
    severity=Severity.HIGH,
    fires_on="A fee of over a tenth may go to another address than payTo, or over 0.05 TON is sent beside the price.",
    risk="The agent sees one price and one recipient, and signs for more, or for someone else.",
    remedy="Keep extra.maxFeeBps to 1000 or less, and extra.forwardTonAmount to a network fee. Put the rest in amount.",
    example={"/accepts/0/scheme": "auth-capture", "/accepts/0/extra/maxFeeBps": 10000},
    check=_hidden_cost,
    stops_payment=True,
)

LONG_AUTHORIZATION = TermsRule(
    id="long-authorization",
    name="Long authorization",
    phrase="terms that tie up the buyer's money for long",
    severity=Severity.MEDIUM,
    fires_on="The signature would stay valid for over 7 days, or a deposit would be locked for over 30.",
    risk="The seller can cash it long after the buyer's budget has forgotten it, or keep the buyer from its deposit.",
    remedy="Give maxTimeoutSeconds as a JSON number of seconds, such as 300: no timestamp, and no quotes. "
    "Keep extra.withdrawDelay and extra.captureDeadline within 30 days.",
    example={"/accepts/0/maxTimeoutSeconds": 1800000000},
    check=_long_authorization,
    stops_payment=True,
)
