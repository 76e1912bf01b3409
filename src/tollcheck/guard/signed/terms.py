"""The comparisons that every family's payload is put to."""

import time
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.addresses import canonical
from tollcheck.listing.shapes import Option

# What the SDKs sign for where the 402 gives no time, or 0.
_DEFAULT_TIMEOUT_SECONDS = 3600
_CLOCK_SLACK_SECONDS = 60


class Mismatch(Exception):
    """Its message names the term that differs, and quotes nothing."""


class Voucher(NamedTuple):
    """A batch-settlement payment."""

    channel_id: str
    price_usd: Decimal
    deposit_usd: Decimal
    claim_usd: Decimal
    """All that the seller may now have claimed from the channel."""


class Signature(NamedTuple):
    """What a payload says beyond its option. It is empty for one of a form that the official SDKs do not make."""

    payer: object = None
    nonce: object = None
    """What an accountant finds it by on the chain: its nonce, its channel, or on Solana the payer's signature."""
    voucher: Voucher | None = None
    approves_more: bool = False


def whole_number(value: object, term: str) -> int:
    """Read as leniently as the SDKs read it."""
    if isinstance(value, int | float | str):
        try:
            return int(value)
        except (ValueError, OverflowError):
            pass
    raise Mismatch(term)


def verify_address(option: Option, signed: object, judged: str | None, term: str) -> None:
    if not isinstance(signed, str) or canonical(option.network.family, signed) != judged:
        raise Mismatch(term)


def verify_amount(option: Option, signed: object) -> None:
    if option.amount is None or whole_number(signed, "amount") > option.amount:
        raise Mismatch("amount")


def verify_expiry(option: Option, signed: object) -> None:
    timeout = whole_number(option.given.get("maxTimeoutSeconds") or _DEFAULT_TIMEOUT_SECONDS, "expiry")
    if whole_number(signed, "expiry") > int(time.time()) + timeout + _CLOCK_SLACK_SECONDS:
        raise Mismatch("expiry")


def lifetime_seconds(option: Option) -> int:
    """How long a signature for it is worth sending."""
    stated = option.given.get("maxTimeoutSeconds")
    return min(stated, _DEFAULT_TIMEOUT_SECONDS) if isinstance(stated, int) and stated else _DEFAULT_TIMEOUT_SECONDS
