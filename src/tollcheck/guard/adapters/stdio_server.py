"""`tollcheck gate --stdio`: the guard's steps as JSON lines, for a parent process. docs/gate.md has the protocol."""

import base64
import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

from tollcheck import __version__
from tollcheck.guard.given import terms_given
from tollcheck.guard.payment import Payment, Purse, Redirects
from tollcheck.guard.policy import read_policy
from tollcheck.guard.replies import MAX_REPLY_BYTES
from tollcheck.messages.errors import UserError
from tollcheck.scoring.score import check_text

PROTOCOL = 1
MAX_LINE_BYTES = 8 << 20
_WORKERS = 4

_Message = dict[str, Any]
_ABSENT = type(None)
_QUESTION = {"url": (str,), "payment_required": (str, dict), "body": (str, _ABSENT)}
_CHAIN = {"first_url": (str, _ABSENT), "after": (int, _ABSENT)}
_HANDLE: dict[str, tuple[type, ...]] = {"payment": (int,)}
_FIELDS: dict[str, dict[str, tuple[type, ...]]] = {
    "start": {"options": (dict, _ABSENT), "policy": (str, _ABSENT)},
    "decide": _QUESTION | {"selected": (dict, _ABSENT)},
    "book": _QUESTION
    | _CHAIN
    | {"selected": (dict,), "can_approve": (bool, _ABSENT), "will_show_payload": (bool, _ABSENT)},
    "unselected": _QUESTION | _CHAIN,
    "approve": _HANDLE | {"approved": (object,)},
    "signed": _HANDLE | {"payload": (dict,)},
    "cancel": _HANDLE,
    "outcome": _HANDLE
    | {"status": (int, _ABSENT), "settlement": (str, dict, _ABSENT)}
    | {"body_base64": (str, _ABSENT), "content_type": (str, _ABSENT), "keep_open": (bool, _ABSENT)},
}


class BadRequest(UserError):
    """The parent broke the protocol."""


class StdioServer:
    def __init__(self, policy_file: Path | None, out: BinaryIO) -> None:
        self._policy_file = policy_file
        self._out = out
        self._out_lock = threading.Lock()
        self._purse: Purse | None = None
        self._start_failure = ""
        self._handles = itertools.count(1)
        self._asked: dict[int, Payment] = {}
        self._booked: dict[int, Payment] = {}

    def serve(self, lines: BinaryIO) -> None:
        """Until the parent closes its end. What it has asked by then is still answered."""
        is_first = True
        with ThreadPoolExecutor(_WORKERS) as workers:
            while line := lines.readline(MAX_LINE_BYTES + 1):
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = lines.readline(MAX_LINE_BYTES)
                if line.strip() and is_first:
                    is_first = False
                    self._answer(line, self._reply_to_first)
                elif line.strip():
                    workers.submit(self._answer, line, self._reply_to)

    def _answer(self, line: bytes, reply_to: Callable[[_Message], _Message]) -> None:
        request: Any = None
        try:
            request = _parsed(line)
            reply = reply_to(request)
        except UserError as error:
            reply = {"error": str(error)}
        except Exception as error:
            reply = {"error": f"the guard failed with {type(error).__name__}"}
        self._send({"id": request and request["id"]} | reply)

    def _send(self, message: _Message) -> None:
        with self._out_lock:
            self._out.write(json.dumps(message).encode() + b"\n")
            self._out.flush()

    def _reply_to_first(self, request: _Message) -> _Message:
        """Only this makes the guard, so a start that fails cannot leave one without the limits that it was to set."""
        is_start = request.get("op") == "start"
        try:
            _checked(request)
            reply = self._start(request if is_start else {})
        except UserError as error:
            self._start_failure = f": {error}"
            raise
        return reply if is_start else self._reply_to(request)

    def _reply_to(self, request: _Message) -> _Message:
        if self._purse is None:
            raise BadRequest(f"the guard did not start{self._start_failure}")
        if _checked(request)["op"] == "start":
            raise BadRequest("start must be the first request")
        step: Callable[[_Message], _Message] = getattr(self, f"_{request['op']}")
        return step(request)

    def _start(self, request: _Message) -> _Message:
        policy = read_policy(request.get("policy") or self._policy_file, request.get("options") or {})
        self._purse = Purse.open(policy)
        check_text("Load the model now, so that the first payment does not wait for it.")
        replies = {"max_reply_bytes": MAX_REPLY_BYTES, "replies": policy.replies}
        return {"protocol": PROTOCOL, "version": __version__, **replies}

    def _decide(self, request: _Message) -> _Message:
        payment = self._payment(request, books=False)
        payment.judge(request.get("selected"), can_ask=False)
        return payment.decision.to_dict()

    def _book(self, request: _Message) -> _Message:
        payment = self._payment(request, books=True)
        asks = payment.judge(request["selected"], can_ask=bool(request.get("can_approve")))
        handle = next(self._handles) if asks or payment.decision.pay else None
        if handle:
            (self._asked if asks else self._booked)[handle] = payment
        return payment.decision.to_dict() | {"payment": handle, "ask": asks}

    def _unselected(self, request: _Message) -> _Message:
        payment = self._payment(request, books=True)
        is_hopeless = payment.refuse_if_hopeless()
        return {"hopeless": is_hopeless} | (payment.decision.to_dict() if is_hopeless else {})

    def _approve(self, request: _Message) -> _Message:
        payment = _end(self._asked, request["payment"])
        payment.answer(request.get("approved"))
        if payment.decision.pay:
            self._booked[request["payment"]] = payment
        return payment.decision.to_dict()

    def _signed(self, request: _Message) -> _Message:
        payment = _open(self._booked, request["payment"])
        payment.hold(request["payload"])
        if not payment.decision.pay:
            _end(self._booked, request["payment"])
        return payment.decision.to_dict()

    def _cancel(self, request: _Message) -> _Message:
        _end(self._asked if request["payment"] in self._asked else self._booked, request["payment"]).cancel()
        return {}

    def _outcome(self, request: _Message) -> _Message:
        try:
            body = None if request.get("body_base64") is None else base64.b64decode(request["body_base64"])
        except ValueError:
            raise BadRequest("body_base64 is not base64") from None
        payment = (_open if request.get("keep_open") else _end)(self._booked, request["payment"])
        reading = payment.conclude(request.get("status"), request.get("settlement"), body, request.get("content_type"))
        flag = {"reason": reading.result and reading.reason, "result": reading.result and reading.result.to_dict()}
        return {"reply": reading.state, "block": reading.is_blocked, **flag}

    def _payment(self, request: _Message, *, books: bool) -> Payment:
        assert self._purse
        redirects = Redirects(request.get("first_url") or request["url"])
        if request.get("after") is not None:
            redirects = _open(self._booked, request["after"]).redirects_after()
        terms = terms_given(request["payment_required"], request.get("body") or "")
        shows_payload = bool(request.get("will_show_payload"))
        return Payment(self._purse, terms, request["url"], redirects, books=books, shows_payload=shows_payload)


def _parsed(line: bytes) -> _Message:
    if len(line) > MAX_LINE_BYTES:
        raise BadRequest(f"a line may be {MAX_LINE_BYTES >> 20} MiB at most")
    try:
        request = json.loads(line)
    except (ValueError, RecursionError):
        raise BadRequest("the line is not JSON") from None
    if not isinstance(request, dict) or not isinstance(request.get("id"), str | int):
        raise BadRequest("a request is an object with an id")
    return request


def _checked(request: _Message) -> _Message:
    """A mistyped field is an error, and not a payment without it."""
    fields = _FIELDS.get(str(request.get("op")))
    if fields is None:
        raise BadRequest(f"op must be one of {', '.join(_FIELDS)}")
    for name in sorted((request.keys() | fields.keys()) - {"id", "op"}):
        if not isinstance(request.get(name), fields.get(name, ())):
            raise BadRequest(f"{name[:40]} is missing, of the wrong type or no field of {request['op']}")
    return request


def _open(payments: dict[int, Payment], handle: int) -> Payment:
    if payment := payments.get(handle):
        return payment
    raise BadRequest(f"payment {handle} is unknown, over, or not at that step")


def _end(payments: dict[int, Payment], handle: int) -> Payment:
    payment = _open(payments, handle)
    del payments[handle]
    return payment
