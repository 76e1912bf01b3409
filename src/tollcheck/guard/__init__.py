"""The payment guard: it judges each 402 before anything is signed, keeps a ledger, and reads what was paid for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tollcheck.guard.adapters.sdk_layers import protect
    from tollcheck.guard.decision import PaymentDecision
    from tollcheck.guard.entry import Guard
    from tollcheck.guard.refusal import PaymentRefused, ReplyFlagged

__all__ = ["Guard", "PaymentDecision", "PaymentRefused", "ReplyFlagged", "protect"]
_HOMES = {
    "Guard": "entry",
    "PaymentDecision": "decision",
    "PaymentRefused": "refusal",
    "ReplyFlagged": "refusal",
    "protect": "adapters.sdk_layers",
}


def __getattr__(name: str) -> Any:
    """Each is imported on first use, because the server shares this package's decision and needs none of the rest."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name != "protect":
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    from tollcheck.guard.entry import needing_extra

    with needing_extra("guard"):
        return import_module(f"{__name__}.{_HOMES[name]}").protect
