"""A whole PaymentPayload, against the options that were judged."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tollcheck.guard.signed.evm import approves_more, hold_evm
from tollcheck.guard.signed.solana import hold_solana
from tollcheck.guard.signed.terms import Mismatch, UnknownForm, Voucher
from tollcheck.guard.signed.ton import hold_ton
from tollcheck.listing.options import object_at
from tollcheck.listing.shapes import Option
from tollcheck.messages.escaping import visible

_MAX_IDENTIFIER_CHARS = 200
_FAMILIES = {"evm": hold_evm, "solana": hold_solana, "ton": hold_ton}
# Clients fill in the token's signing name and version where the seller left them out.
_CLIENTS_OWN_EXTRAS = ("name", "version")


class Signature(NamedTuple):
    """What a payload says beyond its option."""

    is_read: bool
    voucher: Voucher | None
    approves_more: bool
    payer: str | None = None
    nonce: str | None = None


def hold_payload(judged: Sequence[Option], payload: dict[str, Any]) -> Signature:
    """Raises Mismatch unless the payload keeps to one of these options."""
    mismatch = Mismatch("option")
    for option in judged:
        try:
            return _hold(option, payload)
        except Mismatch as error:
            mismatch = error
    raise mismatch


def _hold(option: Option, payload: dict[str, Any]) -> Signature:
    if accepted := object_at(payload, "accepted"):
        if _all_terms(accepted) != _all_terms(option.given):
            raise Mismatch("option")
    elif any(payload.get(key) != option.given.get(key) for key in ("scheme", "network")):
        raise Mismatch("option")
    approves = approves_more(option, payload)
    with suppress(UnknownForm):
        if hold := _FAMILIES.get(option.network.family):
            payer, nonce, voucher = hold(option, object_at(payload, "payload"))
            return Signature(True, voucher, approves, _identifier(payer), _identifier(nonce))
    return Signature(False, None, approves)


def _identifier(value: object) -> str | None:
    return visible(str(value), _MAX_IDENTIFIER_CHARS) if value else None


def _all_terms(option: dict[str, Any]) -> list[object]:
    extra = {key: value for key, value in object_at(option, "extra").items() if key not in _CLIENTS_OWN_EXTRAS}
    amount = option.get("amount", option.get("maxAmountRequired"))
    return [amount, extra, *map(option.get, ("scheme", "network", "asset", "payTo", "maxTimeoutSeconds"))]
