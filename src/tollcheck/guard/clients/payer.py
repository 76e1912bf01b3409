"""Pays a 402 with the official client, over HTTP or MCP.

The steps are written once, as coroutines. For a synchronous session none of them ever suspends, so `run_now` can run
them with no event loop.
"""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, TypeVar

from x402 import x402Client, x402ClientSync
from x402.http import x402HTTPClient, x402HTTPClientSync

from tollcheck.guard.clients.signing import Payload, Required, SdkClient, Signing, install_hooks, keys_held_by
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import unjudged
from tollcheck.guard.log import log
from tollcheck.guard.payment import Answer, Purchase, QuotedPayment, Receipt, SignedPayment
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.guard.replies import UNREAD, ReplyReading
from tollcheck.listing.payment_required import Unreadable402
from tollcheck.listing.shapes import RawItem

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Reply(Generic[_T]):
    response: _T
    status: int
    headers: Mapping[str, str]
    """Found by their lower-case names."""
    body_of_402: bytes = b""
    close: Callable[[], object] = lambda: None

    def header(self, name: str) -> str | None:
        return self.headers.get(name.lower())


class Payments:
    """Those of one call, which redirects and recoveries may turn into several. The reply counts for the last."""

    def __init__(self) -> None:
        self.receipts: list[Receipt] = []
        self.last: SignedPayment | None = None
        """Its signature has left."""
        self.after: SignedPayment | None = None
        """The one whose reply redirected to the present request."""
        self._earlier_count = 0

    def finish(self, reading: ReplyReading = UNREAD, *, is_cut_off: bool = False, leads_on: bool = False) -> None:
        """A later call replaces an earlier one."""
        if self.last:
            self.receipts[self._earlier_count :] = [self.last.finish(reading, is_cut_off=is_cut_off, leads_on=leads_on)]

    def break_off(self, error: BaseException) -> None:
        # An error that holds a response, as a hook's `raise_for_status` does, shows that the reply came.
        self.finish(is_cut_off=not isinstance(error, PaymentRefused) and getattr(error, "response", None) is None)

    def make_way(self) -> None:
        """Before another payment is judged, the last must count as what it has been so far."""
        self.finish(leads_on=self.after is not None)
        self.last, self._earlier_count = None, len(self.receipts)


class Payer:
    def __init__(
        self, context: GuardContext, client: SdkClient, *, is_async: bool, sdk_error: type[Exception] | None = None
    ) -> None:
        """`sdk_error` is what the SDK's own session of this kind wraps a failure to sign in."""
        if not isinstance(client, x402ClientSync) and not (is_async and isinstance(client, x402Client)):
            wanted = "an x402Client or an x402ClientSync" if is_async else "an x402ClientSync"
            raise TypeError(f"this takes {wanted}, not {type(client).__name__}")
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
        if not self._is_async:
            return method(*arguments)
        # It may wait for other payments to finish, so it must not take a thread that they need.
        thread = ThreadPoolExecutor(1)
        answer = thread.submit(copy_context().run, method, *arguments)
        thread.shutdown(wait=False)
        return await asyncio.wrap_future(answer)

    def check_secrets(self, url: str, headers: Iterable[tuple[str, str]], body: Iterable[bytes]) -> None:
        self._learn_keys()
        self.context.check_secrets(url, headers, body)

    async def refuse_unreadable(self, url: str, error: Exception) -> NoReturn:
        # The SDK's own message quotes the 402.
        cause = error if isinstance(error, Unreadable402) else "the x402 SDK cannot parse them"
        decision = unjudged(f"The terms are unreadable: {cause}. Choose another seller.")
        await self.off_the_loop(self.context.refuse_request, decision, url, error)

    def required_in(self, reply: Reply[Any]) -> Required:
        """The 402 as the SDK reads it. Raises whatever its parser does."""
        body = None if reply.header("payment-required") else json.loads(reply.body_of_402)
        return self.http.get_payment_required_response(reply.header, body)

    async def pay(
        self,
        terms: RawItem,
        required: Required,
        purchase: Purchase,
        payments: Payments,
        send: Callable[[Payload], Awaitable[Reply[_T]]],
    ) -> Reply[_T]:
        """Gives the reply to the payment, which the caller reads before it finishes `payments`."""

        async def deliver(payment: SignedPayment) -> Reply[_T]:
            payments.last = payment
            reply = await send(payment.resend)
            settlement = reply.header("payment-response") or reply.header("x-payment-response")
            payment.answer = Answer(reply.status, settlement, self._error_in(reply) if reply.status == 402 else "")
            return reply

        quoted = QuotedPayment(self.context, terms, purchase, payments.after, shows_payload=True, by_python_sdk=True)
        if payments.last:
            await self.off_the_loop(payments.make_way)
        if purchase.digest in self.context.held and (held := await self.off_the_loop(quoted.take_held)):
            reply = await deliver(held)
            if not 400 <= reply.status < 500:
                await self._report(held, reply)
                return reply
            # The first one may have been settled, so the purchase stays as doubtful as it was.
            payments.last = None
            if inspect.isawaitable(closing := reply.close()):
                await closing
        reply = await deliver(payment := await self._sign(quoted, required))
        # As in the SDK's own sessions, a hook may repair the client's state and ask for one more try.
        if await self._report(payment, reply) and reply.status == 402:
            await self.off_the_loop(payments.make_way)
            reply = await deliver(payment := await self._sign(quoted, required))
            await self._report(payment, reply)
        return reply

    async def _sign(self, quoted: QuotedPayment, required: Required) -> SignedPayment:
        try:
            with Signing(quoted, required) as signing:
                payload = await self.call_sdk(self._client.create_payment_payload, required)
                return await self.off_the_loop(signing.verify, payload)
        except Exception as error:
            if signing.selected is None:
                await self.off_the_loop(quoted.refuse_if_no_option_passes)
            if isinstance(error, PaymentRefused) or self._sdk_error is None:
                raise
            raise self._sdk_error(f"Failed to handle payment: {error}") from error

    async def _report(self, payment: SignedPayment, reply: Reply[Any]) -> bool:
        """Tells the client of the settlement, which is how it learns what is left of a deposit. True to try again."""
        try:
            result = await self.call_sdk(self.http.process_payment_result, payment.resend, reply.header, reply.status)
        except Exception as error:
            # The reply has been paid for, so an odd settlement must not lose it.
            log.warning("the client could not take a settlement: %s", type(error).__name__)
            return False
        return bool(result.recovered)

    def _error_in(self, reply: Reply[Any]) -> str:
        try:
            return self.required_in(reply).error or ""
        except Exception:
            return reply.body_of_402.decode(errors="replace")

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
