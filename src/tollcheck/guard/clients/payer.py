"""Pays a 402 with the official client, over HTTP or MCP.

The steps are written once, as coroutines. For a synchronous session none of them ever suspends, so `run_now` can run
them with no event loop.
"""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NoReturn, TypeVar

from x402 import x402Client, x402ClientSync
from x402.http import x402HTTPClient, x402HTTPClientSync

from tollcheck.guard.clients.private_query import without_query
from tollcheck.guard.clients.signers import keys_held_by
from tollcheck.guard.clients.signing import Payload, Required, SdkClient, install_hooks, sign, sign_async
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Code
from tollcheck.guard.log import log
from tollcheck.guard.outgoing.checks import check_secrets
from tollcheck.guard.payment import Purchase, QuotedPayment, Receipt, SignedPayment
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.guard.replies import UNREAD, ReplyReading
from tollcheck.guard.settlement import Outcome, lacks_funds
from tollcheck.listing.shapes import RawItem

_T = TypeVar("_T")
_Response = TypeVar("_Response")


@dataclass(frozen=True, slots=True)
class Reply(Generic[_Response]):
    response: _Response
    status: int
    headers: Mapping[str, str]
    """Found by their lower-case names."""
    body_of_402: bytes = b""
    close: Callable[[], object] = lambda: None


class SentPayment:
    """A payment whose signature has left, and what is known so far of its reply."""

    def __init__(self, payment: SignedPayment) -> None:
        self.payment = payment
        self.status: int | None = None
        self._settlement: str | None = None
        self._lacks_funds = False

    def note(self, reply: Reply[Any], error_of_402: str) -> None:
        self.status, self._lacks_funds = reply.status, lacks_funds(error_of_402)
        self._settlement = reply.headers.get("payment-response") or reply.headers.get("x-payment-response")

    def finish(self, reading: ReplyReading = UNREAD, *, is_cut_off: bool = False, leads_on: bool = False) -> Receipt:
        reply = self.status, self._settlement, reading.state, reading.rules
        return self.payment.finish(Outcome(*reply, is_cut_off, self._lacks_funds, leads_on))


class Payments:
    """Those of one call, which redirects and recoveries may turn into several. The reply counts for the last."""

    def __init__(self) -> None:
        self.receipts: list[Receipt] = []
        self.last: SentPayment | None = None
        self._finished: SentPayment | None = None

    def finish(self, reading: ReplyReading = UNREAD, *, is_cut_off: bool = False, leads_on: bool = False) -> None:
        """A later call replaces an earlier one."""
        if self.last:
            if self._finished is self.last:
                self.receipts.pop()
            self.receipts.append(self.last.finish(reading, is_cut_off=is_cut_off, leads_on=leads_on))
            self._finished = self.last

    def make_way(self, *, is_redirected: bool) -> None:
        """Before another payment is judged, the last must count as what it has been so far."""
        self.finish(leads_on=is_redirected)
        self.last = None


class Payer:
    def __init__(
        self,
        context: GuardContext,
        client: SdkClient,
        kinds: tuple[type[SdkClient], ...] = (x402Client, x402ClientSync),
        *,
        is_async: bool,
        sdk_error: type[Exception] | None = None,
    ) -> None:
        """`sdk_error` is what the SDK's own session of this kind wraps a failure to sign in."""
        if not isinstance(client, kinds):
            wanted = " or an ".join(kind.__name__ for kind in kinds)
            raise TypeError(f"this takes an {wanted}, not {type(client).__name__}")
        install_hooks(context, client)
        self.context = context
        self.http = x402HTTPClient(client) if isinstance(client, x402Client) else x402HTTPClientSync(client)
        self._client, self._is_async, self._sdk_error = client, is_async, sdk_error
        self._schemes_searched: dict[int, object] = {}
        self._learn_keys()

    async def off_the_loop(self, step: Callable[..., _T], *arguments: object) -> _T:
        """A slow ledger or a long text must not stall the agent's other tasks."""
        return await asyncio.to_thread(step, *arguments) if self._is_async else step(*arguments)

    async def call_sdk(self, method: Callable[..., Any], *arguments: object) -> Any:
        if isinstance(self._client, x402Client):
            return await method(*arguments)
        return await self.off_the_loop(method, *arguments)

    def check_secrets(self, url: str, headers: Iterable[tuple[str, str]], body: Iterable[bytes]) -> None:
        """Raises PaymentRefused."""
        self._learn_keys()
        check_secrets(self.context, url, headers, body)

    def refuse(self, reason: str, url: str, cause: Exception | None = None) -> NoReturn:
        self.context.stop_request(Code.ERROR, reason, url, cause=cause)
        raise AssertionError("an error is refused in every mode")

    def parse(self, url: str, parse: Callable[[], Required]) -> Required:
        try:
            return parse()
        except Exception as error:
            # The parser's own message quotes the 402.
            self.refuse("The x402 SDK cannot parse the terms of this 402. Choose another seller.", url, error)

    async def pay(
        self,
        terms: RawItem,
        required: Required,
        purchase: Purchase,
        payments: Payments,
        send: Callable[[Payload], Awaitable[Reply[_Response]]],
    ) -> Reply[_Response]:
        """Gives the reply to the payment, which the caller reads before it finishes `payments`."""

        async def quote() -> QuotedPayment:
            if payments.last:
                await self.off_the_loop(partial(payments.make_way, is_redirected=purchase.after is not None))
            return QuotedPayment(self.context, terms, purchase, shows_payload=True, by_python_sdk=True)

        async def deliver(payment: SignedPayment) -> Reply[_Response]:
            payments.last = sent = SentPayment(payment)
            reply = await send(payment.resend)
            sent.note(reply, self._error_in(reply))
            return reply

        quoted = await quote()
        if purchase.digest in self.context.held and (held := await self.off_the_loop(quoted.take_held)):
            reply = await deliver(held)
            if not 400 <= reply.status < 500:
                await self._report(held, reply)
                return reply
            # The first one may have been settled, so the purchase stays as doubtful as it was.
            payments.last = None
            if inspect.isawaitable(closing := reply.close()):
                await closing
        payment = await self._sign(quoted, required, purchase.url)
        reply = await deliver(payment)
        # As in the SDK's own sessions, a hook may repair the client's state and ask for one more try.
        if await self._report(payment, reply) and reply.status == 402:
            payment = await self._sign(await quote(), required, purchase.url)
            reply = await deliver(payment)
            await self._report(payment, reply)
        return reply

    async def _sign(self, quoted: QuotedPayment, required: Required, url: str) -> SignedPayment:
        try:
            if isinstance(self._client, x402ClientSync) and not self._is_async:
                payment, payload = sign(self._client, quoted, required)
            else:
                payment, payload = await sign_async(self._client, quoted, required)
        except Exception as error:
            if isinstance(error, PaymentRefused) or self._sdk_error is None:
                raise
            raise self._sdk_error(f"Failed to handle payment: {error}") from error
        payment.resend = type(payload).model_validate(without_query(payload.model_dump(by_alias=True), url))
        return payment

    async def _report(self, payment: SignedPayment, reply: Reply[Any]) -> bool:
        """Tells the client of the settlement, which is how it learns what is left of a deposit. True to try again."""
        try:
            result = await self.call_sdk(
                self.http.process_payment_result,
                payment.resend,
                lambda name: reply.headers.get(name.lower()),
                reply.status,
            )
        except Exception as error:
            # The reply has been paid for, so an odd settlement must not lose it.
            log.warning("the client could not take a settlement: %s", type(error).__name__)
            return False
        return bool(result.recovered)

    def _error_in(self, reply: Reply[Any]) -> str:
        if reply.status != 402:
            return ""
        try:
            return self.required_in(reply).error or ""
        except Exception:
            return reply.body_of_402.decode(errors="replace")

    def required_in(self, reply: Reply[Any]) -> Required:
        """The 402 as the SDK reads it. Raises whatever its parser does."""
        body = None if reply.headers.get("payment-required") else json.loads(reply.body_of_402)
        return self.http.get_payment_required_response(lambda name: reply.headers.get(name.lower()), body)

    def _learn_keys(self) -> None:
        """Before each request, since a scheme can be registered at any time."""
        registries: list[Mapping[str, object]] = [*self._client._schemes.values(), *self._client._schemes_v1.values()]
        for scheme in [scheme for by_name in registries for scheme in by_name.values()]:
            if id(scheme) not in self._schemes_searched:
                for key in keys_held_by(scheme):
                    self.context.secrets.add_wallet_key(key)
                self._schemes_searched[id(scheme)] = scheme


def run_now(steps: Coroutine[Any, Any, _T]) -> _T:
    try:
        steps.send(None)
    except StopIteration as end:
        result: _T = end.value
        return result
    steps.close()
    raise RuntimeError("a synchronous session cannot wait for an async step")
