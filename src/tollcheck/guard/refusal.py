"""The errors that the guard raises to an agent."""

from typing import Any

from tollcheck.guard.decision import PaymentDecision
from tollcheck.messages.errors import UserError
from tollcheck.result import Result


class PaymentRefused(Exception):
    """The guard stopped a payment or a request, and no new signature left the client.

    The message, `code` and `reason` hold no seller's text, so a model may see them. `result` does hold such text.
    `id` is that of the refusal's row in the ledger, if one could be written.
    """

    def __init__(self, decision: PaymentDecision) -> None:
        super().__init__(decision)
        self.decision = decision
        self.code = decision.code.value
        self.reason = decision.reason
        self.result = decision.result
        self.id = decision.id

    def __str__(self) -> str:
        return f"Tollcheck refused to pay. {self.reason}"

    def __repr__(self) -> str:
        return f"PaymentRefused({str(self)!r})"


class ReplyFlagged(Exception):
    """A reply is unfit for a model. If it was paid for, the payment stands.

    The message holds none of the reply. `result` quotes it, and `reply` is the whole of it, for a person to look at.
    Of a stream that has not ended, `rest` gives the chunks that follow.
    """

    def __init__(self, reason: str, result: Result, reply: Any = None) -> None:
        super().__init__(reason, result)
        self.reason = reason
        self.result = result
        self.reply = reply
        self.rest: Any = None

    def __str__(self) -> str:
        return f"Tollcheck withheld a reply. {self.reason}"

    def __repr__(self) -> str:
        return f"ReplyFlagged({str(self)!r})"


def failure_reason(error: Exception, part: str = "The guard") -> str:
    """Any message but the ledger's or the catalog's may quote the 402, so it is left to `__cause__`."""
    if isinstance(error, UserError):
        return f"{str(error)[:1].upper()}{str(error)[1:].removesuffix('.')}."
    return f"{part} failed with {type(error).__name__}. To see why, look at this error's __cause__."
