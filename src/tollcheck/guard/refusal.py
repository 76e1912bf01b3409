"""The error that a refused payment raises."""

from x402.http.clients.httpx import PaymentError as HttpxPaymentError
from x402.http.clients.requests import PaymentError as RequestsPaymentError

from tollcheck.result import Result


# Each of the SDK's two sessions wraps every error but its own class, so this one is both.
class PaymentRefused(HttpxPaymentError, RequestsPaymentError):
    """The guard stopped a payment, and no signature for it left the client.

    The message and `code` hold no listing text, so a model may see them. `result` does hold listing text.
    """

    def __init__(self, code: str, reason: str, result: Result) -> None:
        super().__init__(code, reason, result)
        self.code = code
        self.result = result

    def __str__(self) -> str:
        return f"Tollcheck refused to pay. {self.args[1]}"

    def __repr__(self) -> str:
        return f"PaymentRefused({str(self)!r})"
