"""The payment guard: `protect` makes the official x402 client judge each 402 before it signs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tollcheck.guard.adapters.sdk_layers import protect
    from tollcheck.guard.refusal import PaymentRefused

__all__ = ["PaymentRefused", "protect"]
_HOMES = {"PaymentRefused": "refusal", "protect": "adapters.sdk_layers"}


def __getattr__(name: str) -> Any:
    """The SDK is imported on first use, because the server shares this package's decision and runs without it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    except ImportError as error:
        advice = "install Tollcheck with its guard extra, as in: pip install '.[guard]'"
        raise ImportError(f"the payment guard needs the x402 SDK ({error}); {advice}") from error
