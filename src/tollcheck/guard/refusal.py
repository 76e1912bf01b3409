"""The errors that the guard raises to an agent."""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tollcheck.result import Result


def _session_errors() -> tuple[type[Exception], ...]:
    """Each of the SDK's two sessions wraps every error but its own class, so a refusal must be both."""
    errors = []
    for session in ("httpx", "requests"):
        with suppress(ImportError):
            errors.append(import_module(f"x402.http.clients.{session}").PaymentError)
    return tuple(errors) or (Exception,)


if TYPE_CHECKING:
    _SessionError = Exception
else:
    _SessionError = type("_SessionError", _session_errors(), {})


class PaymentRefused(_SessionError):
    """The guard stopped a payment, and no signature for it left the client.

    The message, `code` and `reason` hold no listing text, so a model may see them. `result` does hold listing text.
    """

    def __init__(self, code: str, reason: str, result: Result) -> None:
        super().__init__(code, reason, result)
        self.code = code
        self.reason = reason
        self.result = result

    def __str__(self) -> str:
        return f"Tollcheck refused to pay. {self.reason}"

    def __repr__(self) -> str:
        return f"PaymentRefused({str(self)!r})"


class ReplyFlagged(Exception):
    """The payment was made, and its reply is unfit for a model.

    The message holds none of the reply. `result` quotes it, and `reply` is the whole of it, for a person to look at.
    """

    def __init__(self, reason: str, result: Result, reply: Any = None) -> None:
        super().__init__(reason, result)
        self.reason = reason
        self.result = result
        self.reply = reply

    def __str__(self) -> str:
        return f"Tollcheck withheld a paid reply. {self.reason}"

    def __repr__(self) -> str:
        return f"ReplyFlagged({str(self)!r})"
