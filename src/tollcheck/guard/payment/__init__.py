"""One signature, from the 402 that asks for it to what it brought: quoted, selected, reserved, signed, and a receipt.

Each state is a type whose methods give the next, so that no way of paying can take a step out of order.
"""

from tollcheck.guard.outgoing.body import Purchase
from tollcheck.guard.payment.quoted import QuotedPayment, SelectedPayment
from tollcheck.guard.payment.reserved import ReservedPayment
from tollcheck.guard.payment.signed import Answer, Receipt, SignedPayment

__all__ = ["Answer", "Purchase", "QuotedPayment", "Receipt", "ReservedPayment", "SelectedPayment", "SignedPayment"]
