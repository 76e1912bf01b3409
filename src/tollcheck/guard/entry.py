"""`Guard`: a buyer's limits and memory, with a method for each way of paying."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Unpack

from tollcheck.guard.adapters.any_wallet import WalletPayment
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.payment import Purse
from tollcheck.guard.policy import FilePath, Options, read_policy

if TYPE_CHECKING:
    from httpx import AsyncClient
    from mcp import ClientSession
    from requests import Session
    from x402 import x402Client, x402ClientSync

    from tollcheck.guard.adapters.mcp_session import PayingMcpSession


class Guard:
    """Share one between all of an agent's sessions, threads and tasks. docs/guard.md describes the options.

    `policy` is the path of a TOML file whose `[guard]` table takes the same options. Keywords win.
    """

    def __init__(self, policy: FilePath | None = None, **options: Unpack[Options]) -> None:
        self._purse = Purse.open(read_policy(policy, options))

    def requests(self, client: "x402ClientSync") -> "Session":
        """A session that pays with this client, which from now on signs for nothing that this guard has not judged."""
        with needing_extra("guard"):
            from tollcheck.guard.adapters.requests_session import PayingSession
        return PayingSession(self._purse, client)

    def httpx(self, client: "x402Client", **httpx_options: Any) -> "AsyncClient":
        """As `requests`, for the async client."""
        with needing_extra("guard"):
            from tollcheck.guard.adapters.httpx_client import PayingClient
        return PayingClient(self._purse, client, **httpx_options)

    def mcp(
        self, session: "ClientSession", client: "x402Client | x402ClientSync", *, server: str
    ) -> "PayingMcpSession":
        """The session, with a `call_tool` that pays. `server` is the URL that it is connected to."""
        with needing_extra("guard,mcp"):
            from tollcheck.guard.adapters.mcp_session import PayingMcpSession
        return PayingMcpSession(self._purse, session, client, server)

    def decide(
        self, url: str, payment_required: object, selected: object = None, *, body: str | bytes = ""
    ) -> PaymentDecision:
        """Whether to pay, for any wallet. It books nothing. With no `selected`, every option must pass.

        `payment_required` is the decoded 402, its JSON text or its header's value, and `body` the text beside a header.
        """
        return WalletPayment(self._purse, url, payment_required, selected, body, books=False).decide()

    def payment(self, url: str, payment_required: object, selected: object, *, body: str | bytes = "") -> WalletPayment:
        """For `with` or `async with`: decides and books, or raises PaymentRefused. Sign and send within the block."""
        return WalletPayment(self._purse, url, payment_required, selected, body, books=True)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f"install Tollcheck with its {extra} extra, as in: pip install '.[{extra}]'"
        raise ImportError(f"this way of paying needs its SDK ({error}); {advice}") from error
