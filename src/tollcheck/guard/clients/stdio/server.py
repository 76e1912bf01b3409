"""Reads requests, runs them side by side, and writes each reply."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tollcheck import __version__, check_reply, check_text
from tollcheck.guard.clients.stdio import protocol
from tollcheck.guard.clients.stdio.payments import Payments
from tollcheck.guard.clients.stdio.protocol import BadRequest, Message, check_fields, decision_fields
from tollcheck.guard.clients.stdio.requests import Requests
from tollcheck.guard.context import GuardContext
from tollcheck.guard.policy import read_policy
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.messages.errors import UserError
from tollcheck.text.replies.scanner import MAX_TEXT_BYTES

_WORKERS = 4
# These may wait for other payments to finish, so they must not take the threads that those need.
_WAITING_OPS, _MAX_WAITING = ("book", "approve"), 4096
_KEEPALIVE_SECONDS = 1.0

_Step = Callable[[Message], Message]


class StdioServer:
    def __init__(self, policy_file: Path | None, out: BinaryIO) -> None:
        self._policy_file = policy_file
        self._out = out
        self._out_lock = threading.Lock()
        self._steps: dict[str, _Step] = {}
        self._payments: Payments | None = None
        self._start_failure = ""
        self._sends_keepalive = False

    def serve(self, lines: BinaryIO) -> None:
        """Until the parent closes its end. What it has asked by then is still answered."""
        with ThreadPoolExecutor(_WORKERS) as workers, ThreadPoolExecutor(_MAX_WAITING) as waiters:
            for number, line in enumerate(protocol.lines_in(lines)):
                try:
                    request = protocol.parsed(line)
                except BadRequest as error:
                    self._send({"id": None, "error": str(error)})
                    continue
                if number == 0:
                    self._answer(request, self._reply_to_first)
                else:
                    pool = waiters if request.get("op") in _WAITING_OPS else workers
                    pool.submit(self._answer, request, self._reply_to)
            if self._payments:
                self._payments.is_closing = True
        if self._payments:
            self._payments.close()

    def _answer(self, request: Message, reply_to: _Step) -> None:
        try:
            reply = reply_to(request)
        except PaymentRefused as refusal:
            reply = decision_fields(refusal.decision) | protocol.IF_REFUSED.get(request["op"], {})
        except UserError as error:
            reply = {"error": str(error)}
        except Exception as error:
            reply = {"error": f"the guard failed with {type(error).__name__}"}
        self._send(reply | {"id": request["id"]})

    def _send(self, message: Message) -> None:
        # A parent that has gone is noticed at the end of its input, and its payments must still be closed then.
        with self._out_lock, suppress(OSError):
            self._out.write(json.dumps(message).encode() + b"\n")
            self._out.flush()

    def _reply_to_first(self, request: Message) -> Message:
        """Only this makes the guard, so a start that fails cannot leave one without the limits that it was to set."""
        is_start = request.get("op") == "start"
        try:
            check_fields(request)
            reply = self._start(request if is_start else {})
        except UserError as error:
            self._start_failure = f": {error}"
            raise
        return reply if is_start else self._reply_to(request)

    def _reply_to(self, request: Message) -> Message:
        if not self._steps:
            raise BadRequest(f"the guard did not start{self._start_failure}")
        check_fields(request)
        if request["op"] == "start":
            raise BadRequest("start must be the first request")
        return self._steps[request["op"]](request)

    def _start(self, request: Message) -> Message:
        policy = read_policy(request.get("policy") or self._policy_file, request.get("options") or {})
        context = GuardContext.open(policy)
        for check in (check_text, check_reply):
            check("Load the rules now, so that the first payment does not wait for them.")
        self._sends_keepalive = bool(request.get("keepalive"))
        requests = Requests(context, self._keepalive_for)
        self._payments = payments = Payments(context, self._keepalive_for)
        self._steps = {
            "secrets": requests.learn_secrets,
            "upload": requests.add_to_upload,
            "request": requests.admit,
            "decide": payments.decide,
            "book": payments.book,
            "approve": payments.approve,
            "resend": payments.resend,
            "unselected": payments.refuse_if_no_option_passes,
            "signed": payments.verify_signed,
            "cancel": payments.cancel,
            "outcome": payments.record_outcome,
            "reply": payments.read_start,
            "chunk": payments.read_chunk,
        }
        facts = {"protocol": protocol.VERSION, "version": __version__, "max_reply_bytes": MAX_TEXT_BYTES}
        return facts | {"replies": policy.replies, "blocks_replies": policy.blocks_replies}

    def _keepalive_for(self, request: Message) -> Callable[[], None]:
        """A function to call whenever the request makes progress, or waits its turn."""
        sent_at = time.monotonic()

        def keep_alive() -> None:
            nonlocal sent_at
            if self._sends_keepalive and time.monotonic() - sent_at >= _KEEPALIVE_SECONDS:
                sent_at = time.monotonic()
                self._send({"id": request["id"], "working": True})

        return keep_alive
