"""`Guard.httpx`: an httpx client that pays, synchronous or not.

It takes over at `_send_single_request`, the one step that every hop passes whichever transport, mount or proxy
carries it. A transport of our own would make httpx ignore the proxy variables.
"""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing, closing
from functools import partial
from typing import Any, cast

from httpx import AsyncByteStream, AsyncClient, ByteStream, Client, HTTPStatusError, Request, Response, SyncByteStream
from x402 import x402Client, x402ClientSync
from x402.http.clients.httpx import PaymentError

from tollcheck.guard.clients.http_call import HttpCall, HttpRequest, as_async, body_of_402, current_call
from tollcheck.guard.clients.payer import Payer, Reply, run_now
from tollcheck.guard.clients.streams import ScreenedStream
from tollcheck.guard.context import GuardContext
from tollcheck.guard.outgoing.body import Spool


def paying_client(context: GuardContext, client: x402Client | x402ClientSync, **options: Any) -> Client | AsyncClient:
    is_async = isinstance(client, x402Client)
    payer = Payer(context, client, is_async=is_async, sdk_error=PaymentError)
    return PayingAsyncClient(payer, **options) if is_async else PayingClient(payer, **options)


class PayingClient(Client):
    def __init__(self, payer: Payer, **options: Any) -> None:
        super().__init__(**options)
        self._payer = payer

    def send(self, request: Request, **options: Any) -> Response:
        try:
            with HttpCall(self._payer, self) as call:
                response = super().send(request, **options)
        except HTTPStatusError as error:
            self._hand_over(call, error.response)
            raise
        self._hand_over(call, response)
        return response

    def _hand_over(self, call: HttpCall, response: Response) -> None:
        if _screen(call, response):
            with closing(response):
                response.read()

    def _send_handling_redirects(self, *arguments: Any, **options: Any) -> Response:
        current_call.get().start_request()
        return super()._send_handling_redirects(*arguments, **options)

    def _send_single_request(self, request: Request) -> Response:
        async def send(headers: Mapping[str, str]) -> Reply[Response]:
            response = send_unguarded(_with_headers(request, headers))
            if response.status_code == 402:
                with closing(response):
                    response._content = await body_of_402(as_async(response.iter_bytes()))
            return _reply(request, response, response.close)

        send_unguarded = super()._send_single_request
        if not isinstance(request.stream, ByteStream | _Replay) and isinstance(request.stream, SyncByteStream):
            request.stream = _Replay(request.stream)
        return run_now(current_call.get().exchange(_outgoing(request), send))


class PayingAsyncClient(AsyncClient):
    def __init__(self, payer: Payer, **options: Any) -> None:
        super().__init__(**options)
        self._payer = payer

    async def send(self, request: Request, **options: Any) -> Response:
        try:
            with HttpCall(self._payer, self) as call:
                response = await super().send(request, **options)
        except HTTPStatusError as error:
            await self._hand_over(call, error.response)
            raise
        await self._hand_over(call, response)
        return response

    async def _hand_over(self, call: HttpCall, response: Response) -> None:
        if await self._payer.off_the_loop(_screen, call, response):
            async with aclosing(response):
                await response.aread()

    async def _send_handling_redirects(self, *arguments: Any, **options: Any) -> Response:
        current_call.get().start_request()
        return await super()._send_handling_redirects(*arguments, **options)

    async def _send_single_request(self, request: Request) -> Response:
        async def send(headers: Mapping[str, str]) -> Reply[Response]:
            response = await send_unguarded(_with_headers(request, headers))
            if response.status_code == 402:
                async with aclosing(response):
                    response._content = await body_of_402(response.aiter_bytes())
            return _reply(request, response, response.aclose)

        send_unguarded = super()._send_single_request
        if not isinstance(request.stream, ByteStream | _Replay) and isinstance(request.stream, AsyncByteStream):
            kept = _Replay()
            async for chunk in request.stream:
                kept.add(chunk)
            request.stream = kept
        return await current_call.get().exchange(_outgoing(request), send)


class _Replay(Spool, SyncByteStream, AsyncByteStream):
    def __aiter__(self) -> AsyncIterator[bytes]:
        return as_async(self)


def _outgoing(request: Request) -> HttpRequest:
    if not isinstance(request.stream, ByteStream | _Replay):
        raise RuntimeError("the body must be an iterator for httpx.Client, and an async one for httpx.AsyncClient")
    return HttpRequest(request.method, str(request.url), request.headers.multi_items(), request.stream)


def _with_headers(request: Request, added: Mapping[str, str]) -> Request:
    """A copy, since a redirect would take the caller's request on to another host, with the payment in it."""
    if not added:
        return request
    copy = Request(
        request.method, request.url, headers=request.headers, stream=request.stream, extensions=request.extensions
    )
    copy.headers.update(added)
    if isinstance(copy.stream, ByteStream):
        copy.read()
    return copy


def _reply(request: Request, response: Response, close: Callable[[], object]) -> Reply[Response]:
    response.request, status = request, response.status_code
    return Reply(response, status, response.headers, response.content if status == 402 else b"", close)


def _screen(call: HttpCall, response: Response) -> bool:
    """Reads what has arrived, and puts the reader in the way of what has not. Raises ReplyFlagged.

    True for a stream whose headers are flagged. Reading it raises the error, with the body in it.
    """
    if hasattr(response, "_content"):
        call.read_whole(response)
        return False
    decoder = Response(200, headers=response.headers)._get_content_decoder()
    screened = call.read_stream(
        response, lambda chunk: decoder.decode(chunk) if chunk else decoder.flush(), partial(_withheld, response)
    )
    response.stream = _Screened(response.stream, screened)
    return screened.is_blocked


def _withheld(response: Response, headers: dict[str, str], body: bytes) -> Response:
    copy = Response(response.status_code, headers=headers, content=body, request=response.request)
    cast(Any, copy).payments = cast(Any, response).payments
    return copy


class _Screened(SyncByteStream, AsyncByteStream):
    def __init__(self, stream: Any, screened: ScreenedStream) -> None:
        self._stream, self._screened = stream, screened

    def __iter__(self) -> Iterator[bytes]:
        return self._screened.passing(iter(cast(Iterable[bytes], self._stream)))

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._screened.passing_async(aiter(self._stream))

    def close(self) -> None:
        self._stream.close()
        self._screened.close()

    async def aclose(self) -> None:
        await self._stream.aclose()
        await self._screened.close_async()
