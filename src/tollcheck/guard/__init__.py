"""The payment guard: it judges each 402 before anything is signed, keeps a ledger, and reads every reply."""

from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.guard import Guard
from tollcheck.guard.refusal import PaymentRefused, ReplyFlagged

__all__ = ["Guard", "PaymentDecision", "PaymentRefused", "ReplyFlagged"]
