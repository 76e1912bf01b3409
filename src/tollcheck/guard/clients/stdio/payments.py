"""Takes each payment through its states, one request at a time, and reads the parent's replies."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from tollcheck.guard.clients.stdio.protocol import BadRequest, Handles, KeepaliveFor, Message, body_in, decision_fields
from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.given import terms_given
from tollcheck.guard.payment import Answer, Purchase, QuotedPayment, ReservedPayment, SelectedPayment, SignedPayment
from tollcheck.guard.replies import NO_REPLY, ReplyReading, ReplyScreen
from tollcheck.guard.signed.payload import without_query

_MAX_TRYING = 4
_PATIENCE_SECONDS = 1.0


@dataclass(slots=True)
class _Open:
    purchase: Purchase
    state: SelectedPayment | ReservedPayment | SignedPayment
    """It stays selected while a person is asked."""
    is_resent: bool = False
    has_outcome: bool = False


class Payments:
    """Its steps raise PaymentRefused."""

    def __init__(self, context: GuardContext, keepalive_for: KeepaliveFor) -> None:
        self._context = context
        self._keepalive_for = keepalive_for
        self._payments: Handles[_Open] = Handles("payment")
        self._streams: Handles[tuple[ReplyScreen, SignedPayment | None]] = Handles("stream")
        # Any number of bookings may wait their turn, but they must not crowd the replies out of the ledger.
        # A pool serves them in order, where a semaphore would pass some over again and again.
        self._tries = ThreadPoolExecutor(_MAX_TRYING)
        self._last_try_at = 0.0
        self.is_closing = False
        """The parent has gone, so a payment that waits its turn would be booked for nobody."""

    def decide(self, request: Message) -> Message:
        return decision_fields(self._quote(request).decide(request.get("selected")))

    def book(self, request: Message) -> Message:
        quoted = self._quote(request)
        selected = SelectedPayment(quoted, request["selected"])
        selected.may_ask = bool(request.get("can_approve"))
        step = self._reserve_in_turn(selected, request)
        state, decision = (selected, step) if isinstance(step, PaymentDecision) else (step, step.decision)
        handle = self._payments.add(_Open(quoted.purchase, state))
        return decision_fields(decision) | {"payment": handle, "ask": state is selected}

    def approve(self, request: Message) -> Message:
        payment = self._payments.get(handle := request["payment"])
        if not isinstance(selected := payment.state, SelectedPayment):
            raise self._payments.error_for(handle)
        with self._payments.ending_on_error(handle):
            selected.take_answer(request.get("approved"))
            reserved = self._reserve_in_turn(selected, request)
        assert isinstance(reserved, ReservedPayment)
        payment.state = reserved
        return decision_fields(reserved.decision)

    def resend(self, request: Message) -> Message:
        quoted = self._quote(request)
        held = quoted.take_held()
        handle = held and self._payments.add(_Open(quoted.purchase, held, is_resent=True))
        return {"payment": handle, "payload": held and held.resend}

    def refuse_if_no_option_passes(self, request: Message) -> Message:
        self._quote(request).refuse_if_no_option_passes()
        return {"hopeless": False}

    def verify_signed(self, request: Message) -> Message:
        payment = self._payments.get(handle := request["payment"])
        if not isinstance(payment.state, ReservedPayment):
            raise self._payments.error_for(handle)
        with self._payments.ending_on_error(handle):
            payment.state = signed = payment.state.verify_signed(request["payload"])
        payload = without_query(request["payload"], payment.purchase.url)
        # Without a digest, nothing says that a later request is the same one.
        signed.resend = payload if payment.purchase.digest else None
        return decision_fields(signed.decision) | {"payload": payload}

    def cancel(self, request: Message) -> Message:
        payment = self._payments.end(request["payment"])
        if not payment.is_resent:
            payment.state.cancel()
        return {}

    def record_outcome(self, request: Message) -> Message:
        body, url, status = body_in(request), self._payments.get(request["payment"]).purchase.url, request.get("status")
        signed, reading = self._answered(request, body), NO_REPLY
        if status is not None:
            reading = ReplyScreen(self._context.policy, url, request.get("content_type")).read(body)
        signed.finish(reading, leads_on=bool(request.get("keep_open")) and 300 <= (status or 0) < 400)
        return _fields_of(reading)

    def read_start(self, request: Message) -> Message:
        body = body_in(request)
        signed = None if request.get("payment") is None else self._answered(request, body)
        screen = ReplyScreen(self._context.policy, request["url"], request.get("content_type"), request.get("head"))
        reply = self._read(self._streams.add((screen, signed)), request, body)
        if signed and reply["stream"]:
            # The stream may end late, or never.
            signed.finish(screen.reading)
        return reply

    def read_chunk(self, request: Message) -> Message:
        return self._read(request["stream"], request, body_in(request))

    def close(self) -> None:
        """What the parent left open stays counted, but must not keep other agents waiting."""
        self._tries.shutdown()
        for handle, payment in list(self._payments.open.items()):
            if isinstance(payment.state, SelectedPayment) or payment.has_outcome or payment.is_resent:
                continue
            if isinstance(payment.state, SignedPayment) and payment.purchase.digest:
                payment.state.finish()
            else:
                self._signed(handle).leave()

    def _reserve_in_turn(self, selected: SelectedPayment, request: Message) -> ReservedPayment | PaymentDecision:
        keep_alive = self._keepalive_for(request)
        while True:
            attempt = self._tries.submit(selected.try_to_reserve)
            while wait([attempt], _PATIENCE_SECONDS).not_done:
                # A queue that moves is no silence. One that stands at a locked ledger is.
                if time.monotonic() - self._last_try_at < _PATIENCE_SECONDS:
                    keep_alive()
            step, self._last_try_at = attempt.result(), time.monotonic()
            if step is not None:
                return step
            if self.is_closing:
                raise BadRequest("the payment was given up while it waited its turn")
            keep_alive()
            time.sleep(selected.pause_seconds)

    def _read(self, handle: int, request: Message, piece: bytes | None) -> Message:
        screen, signed = self._streams.get(handle)
        reading = screen.feed(piece) if piece else screen.reading
        if request.get("more") and not reading.is_blocked:
            return _fields_of(reading) | {"stream": handle}
        self._streams.end(handle)
        reading = reading if request.get("stopped") else screen.finish()
        if signed:
            signed.finish(reading, is_cut_off=request.get("stopped") == "cut_off")
        return _fields_of(reading) | {"stream": None}

    def _answered(self, request: Message, body: bytes | None) -> SignedPayment:
        signed, status = self._signed(handle := request["payment"]), request.get("status")
        (self._payments.get if request.get("keep_open") else self._payments.end)(handle).has_outcome = True
        error = (request.get("payment_error") or (body or b"").decode(errors="replace")) if status == 402 else ""
        signed.answer = Answer(status, request.get("settlement"), error)
        return signed

    def _signed(self, handle: int) -> SignedPayment:
        payment = self._payments.get(handle)
        if isinstance(payment.state, SelectedPayment):
            raise self._payments.error_for(handle)
        if isinstance(payment.state, ReservedPayment):
            payment.state = payment.state.assume_signed()
        return payment.state

    def _quote(self, request: Message) -> QuotedPayment:
        first_url, after = request.get("first_url"), None
        if request.get("after") is not None:
            earlier = self._payments.get(request["after"]).purchase
            first_url, after = earlier.first_url or earlier.url, self._signed(request["after"])
        url, method = request["url"].partition("#")[0], (request.get("method") or "GET").upper()
        terms = terms_given(request["payment_required"], request.get("body") or "")
        purchase = Purchase(url, method, request.get("digest"), first_url)
        return QuotedPayment(self._context, terms, purchase, after, bool(request.get("will_show_payload")))


def _fields_of(reading: ReplyReading) -> Message:
    flag = {"reason": reading.result and reading.reason, "result": reading.result and reading.result.to_dict()}
    return {"reply": reading.state, "block": reading.is_blocked, **flag}
