"""`protect`, and the SDK's two HTTP layers with the guard in them."""

import asyncio
import inspect
import weakref
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypedDict, Unpack, overload

from x402 import x402Client, x402ClientSync
from x402.http import x402HTTPClient, x402HTTPClientSync
from x402.http.x402_http_client_base import ProcessPaymentResult
from x402.schemas import PaymentCreationContext

from tollcheck.guard.adapters.sdk_checkpoint import (
    Checkpoint,
    GetHeader,
    Payload,
    Required,
    after_signing,
    before_signing,
)
from tollcheck.guard.budget import Budget
from tollcheck.guard.comparison import CatalogMatch
from tollcheck.guard.decision import CannotDecide
from tollcheck.guard.payment import Guard
from tollcheck.guard.policy import DEFAULT_MAX_USD, Policy, read_accepted, read_usd
from tollcheck.result import Result

_Usd = str | Decimal | None
_Accept = Mapping[str, str | Iterable[str]] | None
_Approve = Callable[[Result], bool | Awaitable[bool]] | None
_APPROVAL = "The approve callback"

# A second guard on one client would have its own budget, and each would take the other's layer for a bypass.
_protected: weakref.WeakSet[x402Client | x402ClientSync] = weakref.WeakSet()


class _Options(TypedDict, total=False):
    max_usd: _Usd
    budget_usd: _Usd
    catalog: str | None
    require_listed: bool
    accept: _Accept
    approve: _Approve


@overload
def protect(client: x402Client, **options: Unpack[_Options]) -> x402HTTPClient: ...
@overload
def protect(client: x402ClientSync, **options: Unpack[_Options]) -> x402HTTPClientSync: ...
def protect(
    client: x402Client | x402ClientSync,
    *,
    max_usd: _Usd = DEFAULT_MAX_USD,
    budget_usd: _Usd = None,
    catalog: str | None = None,
    require_listed: bool = False,
    accept: _Accept = None,
    approve: _Approve = None,
) -> x402HTTPClient | x402HTTPClientSync:
    """Guard an x402 client, and return the HTTP layer to hand to its session.

    From now on the client signs only through that layer, and a payment that is refused raises PaymentRefused.

    Args:
        max_usd: The most that one payment may sign for, a deposit included. None lifts the cap.
        budget_usd: The most that all of this client's payments may sign for together.
        catalog: The database URL of a Tollcheck catalog, which is only read.
        require_listed: Refuse a URL that the catalog does not list.
        accept: By host, the rules whose findings do not count there.
        approve: Called with the result of a Review. The payment goes ahead if it returns True.
    """
    if not isinstance(client, x402Client | x402ClientSync):
        raise TypeError(f"protect() takes an x402Client or an x402ClientSync, not {type(client).__name__}")
    if client in _protected:
        raise ValueError("this client is already protected; reuse the layer that protect() returned, or make a new one")
    if require_listed and catalog is None:
        raise ValueError("require_listed needs a catalog")
    if approve is not None and not callable(approve):
        raise TypeError("approve must be a function that takes a result")
    if isinstance(client, x402ClientSync) and inspect.iscoroutinefunction(approve):
        raise TypeError("an async approve callback needs the async x402Client")

    cap, total = read_usd("max_usd", max_usd), read_usd("budget_usd", budget_usd)
    guard = Guard(
        policy=Policy(cap, total, require_listed, read_accepted(accept or {})),
        budget=None if total is None else Budget(total),
        find_listed=None if catalog is None else _finder(catalog),
        approve=approve,
    )
    _protected.add(client)
    return _Layer(client, guard) if isinstance(client, x402Client) else _SyncLayer(client, guard)


def _finder(database_url: str) -> Callable[[str], Sequence[CatalogMatch]]:
    # A guard with no catalog needs no database library.
    from tollcheck.catalog.query.lookup import LazyStore
    from tollcheck.db.store import StoreError

    store = LazyStore(database_url)

    def find_listed(url: str) -> Sequence[CatalogMatch]:
        try:
            return store.matching(url)
        except StoreError as error:
            raise CannotDecide(f"The catalog cannot be read: {error}") from error

    return find_listed


class _Layer(x402HTTPClient):
    def __init__(self, client: x402Client, guard: Guard) -> None:
        super().__init__(client)
        self._checkpoint = Checkpoint(guard)
        client.on_before_payment_creation(self._judge).on_after_payment_creation(after_signing)

    def get_payment_required_response(self, get_header: GetHeader, body: Any = None) -> Required:
        return self._checkpoint.read(super().get_payment_required_response, get_header, body)

    async def handle_payment_required(self, payment_required: Required, request_url: str) -> dict[str, str] | None:
        self._checkpoint.note_url(payment_required, request_url)
        return await super().handle_payment_required(payment_required, request_url)

    async def create_payment_payload(self, payment_required: Required) -> Payload:
        with self._checkpoint.signing(payment_required) as signing:
            return signing.release(await super().create_payment_payload(payment_required))

    async def process_payment_result(
        self, payment_payload: Payload, get_header: GetHeader, status: int
    ) -> ProcessPaymentResult:
        # A plain layer reads the reply to a payment: an odd 402 there must not be reported as a refusal to pay.
        return await x402HTTPClient(self._client).process_payment_result(payment_payload, get_header, status)

    @staticmethod
    async def _judge(context: PaymentCreationContext) -> None:
        payment, selected = before_signing(context)
        # A slow database or a huge 402 must not stall the agent's other tasks.
        await asyncio.to_thread(payment.judge, selected)
        with payment.refusing_on_error(_APPROVAL):
            answer = payment.ask_for_approval()
            if inspect.isawaitable(answer):
                answer = await answer
        payment.clear(answer)


class _SyncLayer(x402HTTPClientSync):
    def __init__(self, client: x402ClientSync, guard: Guard) -> None:
        super().__init__(client)
        self._checkpoint = Checkpoint(guard)
        client.on_before_payment_creation(self._judge).on_after_payment_creation(after_signing)

    def get_payment_required_response(self, get_header: GetHeader, body: Any = None) -> Required:
        return self._checkpoint.read(super().get_payment_required_response, get_header, body)

    def handle_payment_required(self, payment_required: Required, request_url: str) -> dict[str, str] | None:
        self._checkpoint.note_url(payment_required, request_url)
        return super().handle_payment_required(payment_required, request_url)

    def create_payment_payload(self, payment_required: Required) -> Payload:
        with self._checkpoint.signing(payment_required) as signing:
            return signing.release(super().create_payment_payload(payment_required))

    def process_payment_result(
        self, payment_payload: Payload, get_header: GetHeader, status: int
    ) -> ProcessPaymentResult:
        return x402HTTPClientSync(self._client).process_payment_result(payment_payload, get_header, status)

    @staticmethod
    def _judge(context: PaymentCreationContext) -> None:
        payment, selected = before_signing(context)
        payment.judge(selected)
        with payment.refusing_on_error(_APPROVAL):
            answer = payment.ask_for_approval()
        payment.clear(answer)
