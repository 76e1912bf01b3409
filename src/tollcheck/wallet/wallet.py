"""Fetches a URL through the guard, and keeps the reply in a file until its caller knows where it may go."""

import os
import re
import ssl
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import IO, NamedTuple

import httpx
from x402 import x402ClientSync
from x402.http.clients.httpx import PaymentError
from x402.schemas import NoMatchingRequirementsError

from tollcheck import __version__
from tollcheck.chains.dollars import in_dollars
from tollcheck.chains.networks import find_network
from tollcheck.config.settings import EgressSettings
from tollcheck.guard.clients.http_call import current_call
from tollcheck.guard.clients.httpx_client import paying_client
from tollcheck.guard.clients.signing import cheapest_allowed
from tollcheck.guard.context import GuardContext
from tollcheck.guard.payment import Receipt
from tollcheck.guard.policy import Policy
from tollcheck.guard.refusal import PaymentRefused, ReplyFlagged
from tollcheck.messages.errors import UserError, cause_of
from tollcheck.net.egress import Egress, in_plain_words
from tollcheck.wallet.keys import EVM_VARIABLE, SVM_VARIABLE, Keys
from tollcheck.wallet.transport import CheckedTransport, NotSent

_TIMEOUT = httpx.Timeout(300, connect=10)
_HASH = re.compile(r"0x[0-9a-fA-F]{1,64}|[1-9A-HJ-NP-Za-km-z]{86,88}")
# The body decides these, whatever was copied from another request.
_FRAMING = ("content-length", "transfer-encoding")
# A flagged stream may never end.
_REST_OF_FLAGGED_SECONDS = 10
_REST_OF_FLAGGED_BYTES = 64 * 1024 * 1024

Watcher = Callable[[httpx.Response], Callable[[bytes], object]]
"""Given the headers, it returns what to call with each chunk that the guard has passed."""


class Request(NamedTuple):
    url: str
    method: str = "GET"
    headers: Sequence[tuple[str, str]] = ()
    body: bytes | None = None


@dataclass(slots=True)
class Fetched:
    file: Path
    """The reply's body. Only its owner can read it, and the caller removes it."""
    status: int | None = None
    content_type: str = ""
    receipts: Sequence[Receipt] = field(default_factory=list)
    problem: str | None = None
    """Why there is no whole reply to hand over. It holds no seller's text."""
    refusal: PaymentRefused | None = None
    is_failure: bool = False
    """The problem is with the connection or the output, and is neither a refusal nor the seller's answer."""

    @property
    def is_success(self) -> bool:
        return self.problem is None and 200 <= (self.status or 0) < 300


class Wallet:
    def __init__(self, policy: Policy, keys: Keys, *, allow_loopback: bool) -> None:
        self._client = _client_for(keys)
        self.context = GuardContext.open(policy, allows_loopback=allow_loopback)
        for key in filter(None, (keys.evm, keys.svm)):
            self.context.secrets.add_wallet_key(key)
        if policy.task and self.context.secrets.find("", (), [policy.task.encode()], {}):
            raise UserError("the task's label holds a secret, and the ledger would keep it")
        self.chains = {chain for chain, key in (("evm", keys.evm), ("solana", keys.svm)) if key}
        agent = f"tollcheck/{__version__}"
        self._egress = Egress.from_settings(EgressSettings.load(), agent, allow_loopback=allow_loopback)

    def fetch(self, request: Request, watcher: Watcher, *, max_usd: Decimal | None = None) -> Fetched:
        """`max_usd` can only lower the cap. Raises UserError for a request that cannot be sent at all."""
        with self._session(max_usd) as session:
            built = _built(session, request)
            with tempfile.NamedTemporaryFile(prefix="tollcheck-reply-", delete=False) as file:
                fetched = Fetched(Path(file.name))
                # A request that fails may have been paid for, and then there is no response to carry its receipts.
                session.event_hooks["request"] = [
                    lambda _: setattr(fetched, "receipts", current_call.get().payments.receipts)
                ]
                try:
                    _download(session, built, fetched, file, watcher)
                except PaymentRefused as refusal:
                    fetched.problem, fetched.refusal = f"Refused ({refusal.code}). {refusal.reason}", refusal
                except PaymentError as error:
                    fetched.problem = _why_unsigned(error.__cause__)
                except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, NotSent) as error:
                    fetched.problem = _why_no_reply(error)
                    fetched.is_failure = not isinstance(error, httpx.TooManyRedirects)
                except OSError as error:
                    fetched.problem = f"The reply could not be written: {cause_of(error)}."
                    fetched.is_failure = True
        if fetched.problem and fetched.file.stat().st_size:
            fetched.problem += f" What arrived is in {fetched.file}, for a person to read."
        elif fetched.problem:
            fetched.file.unlink()
        return fetched

    def _session(self, max_usd: Decimal | None) -> httpx.Client:
        context, cap = self.context, self.context.policy.max_usd
        if max_usd is not None and (cap is None or max_usd < cap):
            limits = {"max_usd": max_usd, "daily_usd": context.policy.daily_limit_usd}
            context = replace(context, policy=context.policy.model_copy(update=limits))
        headers = {"User-Agent": self._egress.user_agent, "Accept-Encoding": "identity"}
        transport = CheckedTransport(self._egress)
        session = paying_client(
            context, self._client, transport=transport, headers=headers, timeout=_TIMEOUT, follow_redirects=True
        )
        assert isinstance(session, httpx.Client)
        return session


def in_words(receipt: Receipt) -> str:
    """The guard has checked the recipient on any network that it knows. A transaction is the seller's word."""
    amount = in_dollars(receipt.usd) if receipt.usd else "an unpriced amount"
    network = find_network(receipt.network or "")
    place = f" to {receipt.pay_to} on {network.name}" if network.kind != "unknown" else ""
    transaction = f", transaction {receipt.transaction}" if _HASH.fullmatch(receipt.transaction or "") else ""
    return f"paid {amount}{place} (payment {receipt.id}{transaction})"


def _client_for(keys: Keys) -> x402ClientSync:
    """With the `exact` scheme for each key. Each chain's library takes a while to import, so only those needed are."""
    client = x402ClientSync(cheapest_allowed)
    # The guard's cap replaces the SDK's.
    client.set_spend_controls(False)
    if keys.evm:
        from eth_account import Account
        from x402.mechanisms.evm import EthAccountSigner
        from x402.mechanisms.evm.exact import register_exact_evm_client

        try:
            account = Account.from_key(keys.evm)
        except Exception:
            raise UserError(f"{EVM_VARIABLE} is not a valid key: it is zero, or too large") from None
        register_exact_evm_client(client, EthAccountSigner(account))
    if keys.svm:
        from x402.mechanisms.svm import KeypairSigner
        from x402.mechanisms.svm.exact import register_exact_svm_client

        try:
            signer = KeypairSigner.from_bytes(keys.svm)
        except Exception:
            raise UserError(f"{SVM_VARIABLE} is not a valid key: its two halves do not belong together") from None
        register_exact_svm_client(client, signer, rpc_url=os.environ.get("SVM_RPC_URL") or None)
    return client


def _built(session: httpx.Client, request: Request) -> httpx.Request:
    """No message repeats the request, which may hold a secret."""
    if not (request.method.isascii() and request.method.isalpha()):
        raise UserError("the method must be a word such as GET or POST")
    try:
        url = request.url if "://" in request.url else f"https://{request.url}"
        headers = [(name.encode(), os.fsencode(one)) for name, one in request.headers if name.lower() not in _FRAMING]
        built = session.build_request(request.method, url, headers=headers, content=request.body)
    except (httpx.InvalidURL, ValueError):
        raise UserError("the URL or a header holds a character that cannot be sent") from None
    if built.url.scheme not in ("http", "https") or not built.url.host:
        raise UserError("give a whole URL, such as https://api.example.com/forecast")
    if request.body:
        # curl would call JSON a form, and the seller would turn it down.
        kind = "json" if request.body.lstrip()[:1] in (b"{", b"[") else "x-www-form-urlencoded"
        built.headers.setdefault("Content-Type", f"application/{kind}")
    return built


def _download(
    session: httpx.Client, request: httpx.Request, fetched: Fetched, file: IO[bytes], watcher: Watcher
) -> None:
    response = None
    try:
        response = session.send(request, stream=True)
        fetched.status, fetched.content_type = response.status_code, response.headers.get("content-type", "")
        pass_on = watcher(response)
        for chunk in response.iter_bytes():
            file.write(chunk)
            pass_on(chunk)
    except ReplyFlagged as flagged:
        fetched.problem = f"The reply was withheld. {flagged.reason}"
        file.seek(0)
        file.write(flagged.reply.content)
        _keep_rest(flagged.rest or (), file)
    finally:
        if response:
            response.close()


def _keep_rest(chunks: Iterable[bytes], file: IO[bytes]) -> None:
    deadline = time.monotonic() + _REST_OF_FLAGGED_SECONDS
    with suppress(httpx.HTTPError, httpx.StreamError):
        for chunk in chunks:
            file.write(chunk)
            if time.monotonic() > deadline or file.tell() > _REST_OF_FLAGGED_BYTES:
                return


def _why_unsigned(cause: BaseException | None) -> str:
    """The SDK's own message may quote the seller."""
    if isinstance(cause, NoMatchingRequirementsError):
        reason = "The 402 has no exact option that this wallet's keys can sign."
        return f"Refused (unknown_option). {reason} EVM networks need {EVM_VARIABLE}, and Solana {SVM_VARIABLE}."
    advice = "On Solana, check that the node at SVM_RPC_URL answers."
    return f"Refused (error). The x402 SDK could not sign, with {type(cause).__name__}. {advice}"


def _why_no_reply(error: BaseException) -> str:
    """A library's message may quote the seller's bytes or certificate."""
    if isinstance(error, NotSent):
        return str(error)
    if isinstance(error, httpx.TooManyRedirects):
        return "The server redirected too many times."
    if isinstance(error, httpx.TimeoutException):
        return "No whole reply came: the server took too long."
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "No reply came: the TLS certificate is not valid. TOLLCHECK_CA_FILE can name an authority of your own."
    why = in_plain_words(cause) if isinstance(cause, OSError) else "it broke off, or was not valid HTTP"
    return f"No whole reply came: {why}."
