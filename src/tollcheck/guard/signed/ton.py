"""TON payloads: a wallet's message with one jetton transfer. It is read with the SDK's own decoder."""

from typing import Any

from tollcheck.guard.signed import terms
from tollcheck.guard.signed.terms import Mismatch, Signature, whole_number
from tollcheck.listing.shapes import Option

# The SDK attaches the fees that it estimated, which come to a few hundredths of a TON.
_MAX_FEE_NANOTONS = 200_000_000


def verify_ton(option: Option, signed: dict[str, Any]) -> Signature:
    if "settlementBoc" not in signed:
        return Signature()
    try:
        from x402.mechanisms.tvm.exact.codec import parse_exact_tvm_payload
    except ImportError:
        return Signature()
    try:
        message = parse_exact_tvm_payload(signed["settlementBoc"])
    except ValueError:  # The chain would still take a message with two transfers, say.
        raise Mismatch("kind of transfer") from None
    transfer = message.transfer
    terms.verify_address(option, transfer.destination, option.recipient, "recipient")
    terms.verify_address(option, signed.get("asset"), option.asset, "token")
    terms.verify_amount(option, transfer.jetton_amount)
    terms.verify_expiry(option, message.valid_until)
    forwarded = whole_number(option.extra.get("forwardTonAmount") or 0, "amount of TON")
    if transfer.forward_ton_amount > forwarded or transfer.attached_ton_amount > forwarded + _MAX_FEE_NANOTONS:
        raise Mismatch("amount of TON")
    return Signature()
