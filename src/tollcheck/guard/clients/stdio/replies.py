"""Reads the parent's replies, and records what each payment brought."""

from dataclasses import dataclass

from tollcheck.guard.clients.stdio.payments import Payments
from tollcheck.guard.clients.stdio.protocol import Handles, Message, body_in
from tollcheck.guard.payment import SignedPayment
from tollcheck.guard.policy import Policy
from tollcheck.guard.replies import NO_REPLY, ReplyReading, ReplyScreen, screen_reply
from tollcheck.guard.settlement import Outcome, lacks_funds


@dataclass(frozen=True, slots=True)
class _Stream:
    screen: ReplyScreen
    payment: SignedPayment | None
    outcome: Outcome


class Replies:
    def __init__(self, policy: Policy, payments: Payments) -> None:
        self._policy = policy
        self._payments = payments
        self._streams: Handles[_Stream] = Handles("stream")

    def record_outcome(self, request: Message) -> Message:
        body = body_in(request)
        payment, url = self._payments.take_sent(request["payment"], keep_open=bool(request.get("keep_open")))
        reading = NO_REPLY
        if request.get("status") is not None:
            reading = screen_reply(self._policy, url, body, request.get("content_type"))
        _finish(payment, _outcome_in(request, body), reading)
        return _fields_of(reading)

    def read_start(self, request: Message) -> Message:
        body, payment = body_in(request), None
        if request.get("payment") is not None:
            payment, _ = self._payments.take_sent(request["payment"], keep_open=False)
        screen = ReplyScreen(self._policy, request["url"], request.get("content_type"))
        stream = _Stream(screen, payment, _outcome_in(request, body))
        is_over = _read(stream, request, body)
        if payment and not is_over:
            # The stream may end late, or never.
            _finish(payment, stream.outcome, screen.reading)
        return _fields_of(screen.reading) | {"stream": None if is_over else self._streams.add(stream)}

    def read_chunk(self, request: Message) -> Message:
        stream = self._streams.get(request["stream"])
        if is_over := _read(stream, request, body_in(request)):
            self._streams.end(request["stream"])
        return _fields_of(stream.screen.reading) | {"stream": None if is_over else request["stream"]}


def _read(stream: _Stream, request: Message, piece: bytes | None) -> bool:
    """True if the reply is over, and then its payment is finished."""
    reading = stream.screen.feed(piece) if piece else stream.screen.reading
    if request.get("more") and not reading.is_blocked:
        return False
    if not request.get("stopped"):
        reading = stream.screen.finish()
    if stream.payment:
        _finish(stream.payment, stream.outcome._replace(is_cut_off=request.get("stopped") == "cut_off"), reading)
    return True


def _outcome_in(request: Message, body: bytes | None) -> Outcome:
    status = request.get("status")
    leads_on = bool(request.get("keep_open")) and status is not None and 300 <= status < 400
    error = (request.get("payment_error") or (body or b"").decode(errors="replace")) if status == 402 else ""
    return Outcome(status, request.get("settlement"), lacks_funds=lacks_funds(error), leads_on=leads_on)


def _finish(payment: SignedPayment, outcome: Outcome, reading: ReplyReading) -> None:
    payment.finish(outcome._replace(reply=reading.state, reply_rules=reading.rules))


def _fields_of(reading: ReplyReading) -> Message:
    flag = {"reason": reading.result and reading.reason, "result": reading.result and reading.result.to_dict()}
    return {"reply": reading.state, "block": reading.is_blocked, **flag}
