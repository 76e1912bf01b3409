"""The form of requests and replies."""

import base64
import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, Generic, TypeVar

from tollcheck.guard.decision import PaymentDecision
from tollcheck.messages.errors import UserError

VERSION = 1
# Enough for the most text that is read of a reply, in base64, since `outcome` takes a body in one line.
MAX_LINE_BYTES = 48 << 20

Message = dict[str, Any]
KeepaliveFor = Callable[[Message], Callable[[], None]]
_Fields = dict[str, tuple[type, ...]]
_Held = TypeVar("_Held")

_ABSENT = type(None)
_FLAG, _TEXT, _HANDLE, _OBJECT, _LIST = ((kind, _ABSENT) for kind in (bool, str, int, dict, list))
_TERMS: _Fields = {"url": (str,), "payment_required": (str, dict), "body": _TEXT}
_QUESTION = _TERMS | {"first_url": _TEXT, "after": _HANDLE, "method": _TEXT, "digest": _TEXT}
_PAYMENT: _Fields = {"payment": (int,)}
_HEAD: _Fields = {"settlement": (str, dict, _ABSENT), "payment_error": _TEXT, "content_type": _TEXT}
_PIECE: _Fields = {"body_base64": _TEXT, "more": _FLAG, "stopped": _TEXT}
_FIELDS: dict[str, _Fields] = {
    "start": {"options": _OBJECT, "policy": _TEXT, "keepalive": _FLAG},
    "secrets": {"environ": _OBJECT, "keys": _LIST, "addresses": _LIST},
    "upload": {"upload": _HANDLE, "body_base64": (str,)},
    "request": {"url": (str,), "method": (str,), "headers": _OBJECT}
    | {"upload": _HANDLE, "body_base64": _TEXT, "only_fetches": _FLAG},
    "decide": _QUESTION | {"selected": _OBJECT},
    "book": _QUESTION | {"selected": (dict,), "can_approve": _FLAG, "will_show_payload": _FLAG},
    "resend": _QUESTION,
    "unselected": _QUESTION,
    "approve": _PAYMENT | {"approved": (object,)},
    "signed": _PAYMENT | {"payload": (dict,)},
    "cancel": _PAYMENT,
    "outcome": _PAYMENT | _HEAD | {"status": (int, _ABSENT), "body_base64": _TEXT, "keep_open": _FLAG},
    "reply": {"url": (str,), "status": (int,), "head": _TEXT, "payment": _HANDLE} | _HEAD | _PIECE,
    "chunk": {"stream": (int,)} | _PIECE,
}
_HOLDERS_OF_TEXT = ("environ", "keys", "addresses", "headers")
IF_REFUSED: dict[str, Message] = {
    "request": {"send": False},
    "book": {"payment": None, "ask": False},
    "resend": {"payment": None, "payload": None},
    "unselected": {"hopeless": True},
}
"""What stands beside a refusal, in the reply to each op."""


class BadRequest(UserError):
    """The parent broke the protocol."""


def lines_in(lines: BinaryIO) -> Iterator[bytes]:
    """Each is cut short if it is too long."""
    with suppress(OSError):
        while line := lines.readline(MAX_LINE_BYTES + 1):
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = lines.readline(MAX_LINE_BYTES)
            if not line.isspace():
                yield line


def parsed(line: bytes) -> Message:
    if len(line) > MAX_LINE_BYTES:
        raise BadRequest(f"a line may be {MAX_LINE_BYTES >> 20} MiB at most")
    try:
        request = json.loads(line)
    except (ValueError, RecursionError):
        raise BadRequest("the line is not JSON") from None
    if not isinstance(request, dict) or not isinstance(request.get("id"), str | int):
        raise BadRequest("a request is an object with an id")
    return request


def check_fields(request: Message) -> None:
    """A mistyped field is an error, and not a payment without it."""
    fields = _FIELDS.get(str(request.get("op")))
    if fields is None:
        raise BadRequest(f"op must be one of {', '.join(_FIELDS)}")
    for name in sorted((request.keys() | fields.keys()) - {"id", "op"}):
        if not isinstance(request.get(name), fields.get(name, ())):
            raise BadRequest(f"{name[:40]} is missing, of the wrong type or no field of {request['op']}")
    for name in _HOLDERS_OF_TEXT:
        held = request.get(name) or ()
        if not all(isinstance(value, str) for value in (held.values() if isinstance(held, dict) else held)):
            raise BadRequest(f"{name} may hold only strings")
    if request.get("stopped") not in (None, "cut_off", "by_caller"):
        raise BadRequest("stopped must be cut_off or by_caller")


def body_in(request: Message) -> bytes | None:
    try:
        return None if request.get("body_base64") is None else base64.b64decode(request["body_base64"])
    except ValueError:
        raise BadRequest("body_base64 is not base64") from None


def decision_fields(decision: PaymentDecision) -> Message:
    """`id` is the request's, so the ledger's has another name."""
    return decision.to_dict() | {"ledger_id": decision.id}


class Handles(Generic[_Held]):
    """What is open between two requests, by the number that the parent knows it by."""

    def __init__(self, kind: str) -> None:
        self.open: dict[int, _Held] = {}
        self._kind = kind
        self._numbers = itertools.count(1)

    def add(self, held: _Held) -> int:
        handle = next(self._numbers)
        self.open[handle] = held
        return handle

    def get(self, handle: int) -> _Held:
        if handle not in self.open:
            raise self.error_for(handle)
        return self.open[handle]

    def error_for(self, handle: int) -> BadRequest:
        return BadRequest(f"{self._kind} {handle} is unknown, over, or not at that step")

    def end(self, handle: int) -> _Held:
        held = self.get(handle)
        del self.open[handle]
        return held

    @contextmanager
    def ending_on_error(self, handle: int) -> Iterator[None]:
        """No other request can take it meanwhile."""
        held = self.end(handle)
        yield
        self.open[handle] = held
