"""Reads requests, runs them side by side, and writes each reply."""

import asyncio
import json
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from tollcheck import __version__, check_reply, check_text
from tollcheck.guard.clients.stdio.payments import Payments
from tollcheck.guard.clients.stdio.protocol import MAX_LINE_BYTES, PROTOCOL, BadRequest, Message, check_fields, parsed
from tollcheck.guard.clients.stdio.replies import Replies
from tollcheck.guard.clients.stdio.requests import Requests
from tollcheck.guard.context import GuardContext
from tollcheck.guard.policy import read_policy
from tollcheck.messages.errors import UserError
from tollcheck.text.replies.scanner import MAX_TEXT_BYTES

_WORKERS = 4
_KEEPALIVE_SECONDS = 1.0
_MAX_QUICK_LINE_BYTES = 1 << 20

_Step = Callable[[Message], Awaitable[Message]]


class _Workers(ThreadPoolExecutor):
    """Most agents make one call at a time. Handing each of its steps to a thread would only add to the wait."""

    def __init__(self) -> None:
        super().__init__(_WORKERS)
        self.load = 0
        """One for each request that is being answered, and more for a long one."""

    def submit(self, step: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        if self.load > 1:
            return super().submit(step, *arguments, **keywords)
        done: Future[Any] = Future()
        try:
            done.set_result(step(*arguments, **keywords))
        except Exception as error:
            done.set_exception(error)
        return done


class StdioServer:
    def __init__(self, policy_file: Path | None, out: BinaryIO) -> None:
        self._policy_file = policy_file
        self._out = out
        self._out_lock = threading.Lock()
        self._steps: dict[str, _Step] = {}
        self._payments: Payments | None = None
        self._workers = _Workers()
        self._start_failure = ""
        self._sends_keepalive = False

    def serve(self, lines: BinaryIO) -> None:
        """Until the parent closes its end. What it has asked by then is still answered."""
        asyncio.run(self._serve(lines))

    async def _serve(self, lines: BinaryIO) -> None:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(self._workers)
        arrived: asyncio.Queue[bytes] = asyncio.Queue()
        threading.Thread(target=_read_lines, args=(lines, loop, arrived), daemon=True).start()
        if first := await arrived.get():
            await self._answer(first, self._reply_to_first)
            async with asyncio.TaskGroup() as answers:
                while line := await arrived.get():
                    answers.create_task(self._answer(line, self._reply_to))
                if self._payments:
                    self._payments.stop_waiting()
        if self._payments:
            await self._payments.close()

    async def _answer(self, line: bytes, reply_to: _Step) -> None:
        request: Message = {"id": None}
        load = 0
        try:
            request = parsed(line)
            load = 2 if len(line) > _MAX_QUICK_LINE_BYTES or request.get("upload") else 1
            self._workers.load += load
            # Requests that came with this one must be counted before it starts.
            await asyncio.sleep(0)
            reply = await reply_to(request)
        except UserError as error:
            reply = {"error": str(error)}
        except Exception as error:
            reply = {"error": f"the guard failed with {type(error).__name__}"}
        self._workers.load -= load
        self._send(reply | {"id": request["id"]})

    def _send(self, message: Message) -> None:
        # A parent that has gone is noticed at the end of its input, and its payments must still be closed then.
        with self._out_lock, suppress(OSError):
            self._out.write(json.dumps(message).encode() + b"\n")
            self._out.flush()

    async def _reply_to_first(self, request: Message) -> Message:
        """Only this makes the guard, so a start that fails cannot leave one without the limits that it was to set."""
        is_start = request.get("op") == "start"
        try:
            check_fields(request)
            reply = self._start(request if is_start else {})
        except UserError as error:
            self._start_failure = f": {error}"
            raise
        return reply if is_start else await self._reply_to(request)

    async def _reply_to(self, request: Message) -> Message:
        if not self._steps:
            raise BadRequest(f"the guard did not start{self._start_failure}")
        check_fields(request)
        if request["op"] == "start":
            raise BadRequest("start must be the first request")
        return await self._steps[request["op"]](request)

    def _start(self, request: Message) -> Message:
        policy = read_policy(request.get("policy") or self._policy_file, request.get("options") or {})
        context = GuardContext.open(policy)
        for check in (check_text, check_reply):
            check("Load the rules now, so that the first payment does not wait for them.")
        self._sends_keepalive = bool(request.get("keepalive"))
        requests = Requests(context, self._keepalive_for)
        self._payments = payments = Payments(context, self._keepalive_for)
        replies = Replies(policy, payments)
        self._steps = {
            "secrets": _in_thread(requests.learn_secrets),
            "upload": _in_thread(requests.add_to_upload),
            "request": _in_thread(requests.admit),
            "decide": _in_thread(payments.decide),
            "book": payments.book,
            "approve": payments.approve,
            "resend": _in_thread(payments.resend),
            "unselected": _in_thread(payments.refuse_if_no_option_passes),
            "signed": _in_thread(payments.verify_signed),
            "cancel": payments.cancel,
            "outcome": _in_thread(replies.record_outcome),
            "reply": _in_thread(replies.read_start),
            "chunk": _in_thread(replies.read_chunk),
        }
        return {
            "protocol": PROTOCOL,
            "version": __version__,
            "replies": policy.replies,
            "blocks_replies": policy.replies == "block" and policy.mode != "observe",
            "max_reply_bytes": MAX_TEXT_BYTES,
        }

    def _keepalive_for(self, request: Message) -> Callable[[], None]:
        """A function to call whenever the request makes progress, or waits its turn."""
        sent_at = time.monotonic()

        def keep_alive() -> None:
            nonlocal sent_at
            if self._sends_keepalive and time.monotonic() - sent_at >= _KEEPALIVE_SECONDS:
                sent_at = time.monotonic()
                self._send({"id": request["id"], "working": True})

        return keep_alive


def _in_thread(step: Callable[[Message], Message]) -> _Step:
    return lambda request: asyncio.to_thread(step, request)


def _read_lines(lines: BinaryIO, loop: asyncio.AbstractEventLoop, arrived: asyncio.Queue[bytes]) -> None:
    """Passes on each line, cut short if it is too long, and then an empty one."""
    with suppress(OSError):
        while line := lines.readline(MAX_LINE_BYTES + 1):
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = lines.readline(MAX_LINE_BYTES)
            if not line.isspace():
                loop.call_soon_threadsafe(arrived.put_nowait, line)
    loop.call_soon_threadsafe(arrived.put_nowait, b"")
