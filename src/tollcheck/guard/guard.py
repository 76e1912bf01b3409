"""`Guard`: a buyer's limits and memory, with a method for each way of paying."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, overload

from tollcheck.guard.clients.any_wallet import WalletPayment, quote
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.given import option_given
from tollcheck.guard.policy import FilePath, read_policy

if TYPE_CHECKING:
    from httpx import AsyncClient, Client
    from mcp import ClientSession
    from requests import Session
    from x402 import x402Client, x402ClientSync

    from tollcheck.guard.clients.mcp_session import PayingMcpSession


class Guard:
    """Share one between all of an agent's sessions, threads and tasks. docs/policy.md describes the options.

    `policy` is the path of a TOML file whose `[guard]` table takes the same options, by default `./tollcheck.toml`.
    Keywords win.
    """

    def __init__(self, policy: FilePath | None = None, **options: Any) -> None:
        self.context = GuardContext.open(read_policy(policy, options))

    def requests(self, client: "x402ClientSync") -> "Session":
        """A session that pays with this client, which from now on signs for nothing that this guard has not judged."""
        with needing_extra("guard"):
            from tollcheck.guard.clients.requests_session import PayingSession
        return PayingSession(self.context, client)

    @overload
    def httpx(self, client: "x402ClientSync", **httpx_options: Any) -> "Client": ...
    @overload
    def httpx(self, client: "x402Client", **httpx_options: Any) -> "AsyncClient": ...
    def httpx(self, client: "x402Client | x402ClientSync", **httpx_options: Any) -> "Client | AsyncClient":
        """As `requests`. The httpx client is asynchronous if the x402 client is."""
        with needing_extra("guard"):
            from tollcheck.guard.clients.httpx_client import paying_client
        return paying_client(self.context, client, **httpx_options)

    def mcp(
        self, session: "ClientSession", client: "x402Client | x402ClientSync", *, server: str
    ) -> "PayingMcpSession":
        """The session, with a `call_tool` that pays. `server` is the URL that it is connected to."""
        with needing_extra("guard,mcp"):
            from tollcheck.guard.clients.mcp_session import PayingMcpSession
        return PayingMcpSession(self.context, session, client, server)

    def decide(
        self,
        url: str,
        payment_required: object,
        selected: object = None,
        *,
        body: str | bytes = "",
        method: str = "GET",
        request_body: str | bytes = b"",
    ) -> PaymentDecision:
        """Whether to pay, for any wallet. It books nothing. With no `selected`, every option must pass.

        `payment_required` is the decoded 402, its JSON text or its header's value, and `body` the text beside a header.
        `method` and `request_body` tell this request from others to the same URL.
        """
        return quote(self.context, url, payment_required, body, method, request_body).decide(option_given(selected))

    def payment(
        self,
        url: str,
        payment_required: object,
        selected: object,
        *,
        body: str | bytes = "",
        method: str = "GET",
        request_body: str | bytes = b"",
    ) -> WalletPayment:
        """For `with` or `async with`: decides and books, or raises PaymentRefused. Sign and send within the block."""
        quoted = quote(self.context, url, payment_required, body, method, request_body)
        return WalletPayment(quoted, option_given(selected))


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f"install Tollcheck with its {extra} extra, as in: pip install '.[{extra}]'"
        raise ImportError(f"this way of paying needs its SDK ({error}); {advice}") from error
