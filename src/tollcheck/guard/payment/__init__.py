"""One signature, from the 402 that asks for it to what it brought: quoted, reserved, signed, and then a receipt.

Each state is a type whose methods give the next, so that no way of paying can take a step out of order.
"""

from tollcheck.guard.payment.quoted import Purchase, QuotedPayment
from tollcheck.guard.payment.reserved import ReservedPayment
from tollcheck.guard.payment.signed import Receipt, SignedPayment

__all__ = ["Purchase", "QuotedPayment", "Receipt", "ReservedPayment", "SignedPayment"]
