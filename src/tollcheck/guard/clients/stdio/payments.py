"""Takes each payment through its states, one request at a time."""

import asyncio
from dataclasses import dataclass, replace

from tollcheck.guard.clients.private_query import without_query
from tollcheck.guard.clients.stdio.protocol import BadRequest, Handles, KeepaliveFor, Message, decision_fields
from tollcheck.guard.context import GuardContext
from tollcheck.guard.given import terms_given
from tollcheck.guard.payment import Purchase, QuotedPayment, ReservedPayment, SignedPayment
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.guard.settlement import Outcome


@dataclass(slots=True)
class _Asked:
    """A booking that waits for a person's answer."""

    booking: asyncio.Task[ReservedPayment]
    answer: asyncio.Future[object]


@dataclass(slots=True)
class _Open:
    purchase: Purchase
    state: _Asked | ReservedPayment | SignedPayment
    is_resent: bool = False
    has_outcome: bool = False


class Payments:
    def __init__(self, context: GuardContext, keepalive_for: KeepaliveFor) -> None:
        self._context = context
        self._keepalive_for = keepalive_for
        self._handles: Handles[_Open] = Handles("payment")
        self._is_closing = False

    def decide(self, request: Message) -> Message:
        return decision_fields(self._quote(request, self._purchase(request)).decide(request.get("selected")))

    async def book(self, request: Message) -> Message:
        purchase = self._purchase(request)
        quoted, keep_alive = self._quote(request, purchase), self._keepalive_for(request)
        loop = asyncio.get_running_loop()
        question: asyncio.Future[object] = loop.create_future()
        answer: asyncio.Future[object] = loop.create_future()

        async def ask(result: object) -> bool:
            if not question.done():
                question.set_result(result)
            return await answer is True

        def on_wait() -> None:
            keep_alive()
            if self._is_closing:
                booking.cancel()

        reserving = quoted.reserve_async(request["selected"], ask if request.get("can_approve") else None, on_wait)
        booking = asyncio.create_task(reserving)
        await asyncio.wait((booking, question), return_when=asyncio.FIRST_COMPLETED)
        if question.done():
            decision = await asyncio.to_thread(quoted.decide, request["selected"])
            handle = self._handles.add(_Open(purchase, _Asked(booking, answer)))
            # The remedy says how to get a person asked, which is happening.
            return decision_fields(replace(decision, remedy="")) | {"pay": False, "payment": handle, "ask": True}
        try:
            reserved = await _result_of(booking)
        except PaymentRefused as refusal:
            return decision_fields(refusal.decision) | {"payment": None, "ask": False}
        handle = self._handles.add(_Open(purchase, reserved))
        return decision_fields(reserved.decision) | {"payment": handle, "ask": False}

    async def approve(self, request: Message) -> Message:
        payment = self._handles.get(request["payment"])
        if not isinstance(asked := payment.state, _Asked) or asked.answer.done():
            raise self._handles.error_for(request["payment"])
        asked.answer.set_result(request.get("approved"))
        try:
            payment.state = await _result_of(asked.booking)
        except PaymentRefused as refusal:
            self._handles.end(request["payment"])
            return decision_fields(refusal.decision)
        return decision_fields(payment.state.decision)

    def resend(self, request: Message) -> Message:
        purchase = self._purchase(request)
        held = self._quote(request, purchase).take_held()
        if held is None:
            return {"payment": None, "payload": None}
        return {"payment": self._handles.add(_Open(purchase, held, is_resent=True)), "payload": held.resend}

    def refuse_if_no_option_passes(self, request: Message) -> Message:
        try:
            self._quote(request, self._purchase(request)).refuse_if_no_option_passes()
        except PaymentRefused as refusal:
            return decision_fields(refusal.decision) | {"hopeless": True}
        return {"hopeless": False}

    def verify_signed(self, request: Message) -> Message:
        payment = self._handles.get(request["payment"])
        if not isinstance(payment.state, ReservedPayment):
            raise self._handles.error_for(request["payment"])
        try:
            payment.state = signed = payment.state.verify_signed(request["payload"])
        except PaymentRefused as refusal:
            self._handles.end(request["payment"])
            return decision_fields(refusal.decision)
        payload = without_query(request["payload"], payment.purchase.url)
        # Without a digest, nothing says that a later request is the same one.
        signed.resend = payload if payment.purchase.digest else None
        return decision_fields(signed.decision) | {"payload": payload}

    async def cancel(self, request: Message) -> Message:
        payment = self._handles.end(request["payment"])
        if isinstance(payment.state, _Asked):
            payment.state.booking.cancel()
        elif not payment.is_resent:
            await asyncio.to_thread(payment.state.cancel)
        return {}

    def take_sent(self, handle: int, *, keep_open: bool) -> tuple[SignedPayment, str]:
        """The payment, for its outcome, and the URL that it went to."""
        payment = self._handles.get(handle)
        signed = self._signed(handle)
        payment.has_outcome = True
        if not keep_open:
            self._handles.end(handle)
        return signed, payment.purchase.url

    def stop_waiting(self) -> None:
        """The parent has gone, so a payment that waits its turn would be booked for nobody."""
        self._is_closing = True

    async def close(self) -> None:
        """What the parent left open stays counted, but must not keep other agents waiting."""
        for handle, payment in list(self._handles.open.items()):
            if isinstance(payment.state, _Asked):
                payment.state.booking.cancel()
            elif payment.has_outcome or payment.is_resent:
                continue
            elif isinstance(payment.state, SignedPayment) and payment.purchase.digest:
                payment.state.finish(Outcome(None))
            else:
                self._signed(handle).leave()

    def _signed(self, handle: int) -> SignedPayment:
        payment = self._handles.get(handle)
        if isinstance(payment.state, _Asked):
            raise self._handles.error_for(handle)
        if isinstance(payment.state, ReservedPayment):
            payment.state = payment.state.assume_signed()
        return payment.state

    def _purchase(self, request: Message) -> Purchase:
        first_url, after = request.get("first_url"), None
        if request.get("after") is not None:
            earlier = self._handles.get(request["after"]).purchase
            first_url = earlier.first_url or earlier.url
            after = self._signed(request["after"])
        method = (request.get("method") or "GET").upper()
        return Purchase(request["url"].partition("#")[0], method, request.get("digest"), first_url, after)

    def _quote(self, request: Message, purchase: Purchase) -> QuotedPayment:
        terms = terms_given(request["payment_required"], request.get("body") or "")
        return QuotedPayment(self._context, terms, purchase, shows_payload=bool(request.get("will_show_payload")))


async def _result_of(booking: asyncio.Task[ReservedPayment]) -> ReservedPayment:
    await asyncio.wait([booking])
    if booking.cancelled():
        raise BadRequest("the payment was given up while it waited its turn")
    return booking.result()
