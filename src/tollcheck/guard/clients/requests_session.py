"""`Guard.requests`: a requests session that pays."""

import io
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import partial
from typing import Any, cast

from requests import PreparedRequest, RequestException, Response, Session
from requests.adapters import BaseAdapter
from requests.structures import CaseInsensitiveDict
from urllib3 import HTTPResponse
from x402 import x402ClientSync
from x402.http.clients.requests import PaymentError

from tollcheck.guard.clients.http_call import HttpCall, HttpRequest, as_async, body_of_402, current_call
from tollcheck.guard.clients.payer import Payer, Reply, run_now
from tollcheck.guard.clients.streams import ScreenedStream
from tollcheck.guard.context import GuardContext
from tollcheck.guard.given import as_text
from tollcheck.guard.outgoing.body import CHUNK_BYTES, Spool


class PayingSession(Session):
    def __init__(self, context: GuardContext, client: x402ClientSync) -> None:
        self._payer = Payer(context, client, is_async=False, sdk_error=PaymentError)
        super().__init__()

    def send(self, request: PreparedRequest, **options: Any) -> Response:
        # This is how requests follows a redirect.
        if self._call() and options.get("allow_redirects") is False:
            return super().send(request, **options)
        try:
            with HttpCall(self._payer, self) as call:
                response = super().send(request, **options)
        except RequestException as error:
            if error.response is not None:
                _screen(call, error.response)
            raise
        _screen(call, response)
        return response

    def get_adapter(self, url: str) -> BaseAdapter:
        """The guard stands in front of whichever adapter is mounted, so mounting one cannot remove it."""
        adapter, call = super().get_adapter(url), self._call()
        return _PayingAdapter(adapter, call) if call else adapter

    def _call(self) -> HttpCall | None:
        call = current_call.get(None)
        return call if call and call.session is self else None


class _PayingAdapter(BaseAdapter):
    def __init__(self, adapter: BaseAdapter, call: HttpCall) -> None:
        self._adapter, self._call = adapter, call

    def send(self, request: PreparedRequest, *arguments: Any, **options: Any) -> Response:
        async def send(headers: Mapping[str, str]) -> Reply[Response]:
            # A copy, since a redirect would take the caller's request on to another host, with the payment in it.
            sent = request.copy()
            sent.headers.update(headers)
            response = self._adapter.send(sent, *arguments, **options)
            response.request = request
            body = b""
            if response.status_code == 402:
                with response:
                    response._content = body = await body_of_402(as_async(response.iter_content(CHUNK_BYTES)))
            return Reply(response, response.status_code, response.headers, body, response.close)

        headers = [(as_text(name), as_text(value)) for name, value in request.headers.items()]
        outgoing = HttpRequest(request.method or "GET", request.url or "", headers, _keep_body(request))
        return run_now(self._call.exchange(outgoing, send))


def _keep_body(request: PreparedRequest) -> Iterable[bytes]:
    """Swaps a file or an iterator, which can be read only once, for a copy of what it holds."""
    body: Any = request.body
    if body is None or isinstance(body, Spool):
        return body or ()
    if isinstance(body, str | bytes | bytearray | memoryview):
        return [body.encode() if isinstance(body, str) else bytes(body)]
    spool = Spool(iter(lambda: body.read(CHUNK_BYTES) or None, None) if hasattr(body, "read") else body)
    # With no position to go back to, requests does not try to rewind it for a redirect.
    cast(Any, request).body, cast(Any, request)._body_position = spool, None
    return spool


def _screen(call: HttpCall, response: Response) -> None:
    """Reads what has arrived, and puts the reader in the way of what has not. Raises ReplyFlagged."""
    # A custom adapter's reply need not be urllib3's, and is then read at once.
    if cast(Any, response)._content is not False or not isinstance(response.raw, HTTPResponse):
        call.read_whole(response)
        return
    decoder = HTTPResponse(headers=response.raw.headers, preload_content=False)
    decoder._init_decoder()
    screened = call.read_stream(response, lambda one: decoder._decode(one, True, not one), partial(_withheld, response))
    response.raw = _ScreenedResponse(response.raw, screened)
    if screened.is_blocked:
        with response:
            response.raw.read()


def _withheld(response: Response, headers: dict[str, str], body: bytes) -> Response:
    whole = Response()
    vars(whole).update(vars(response), headers=CaseInsensitiveDict(headers), _content=body, _content_consumed=True)
    return whole


class _ScreenedResponse(HTTPResponse):
    """What `response.raw` becomes, so that every way of reading a stream goes past the reader."""

    def __init__(self, raw: HTTPResponse, screened: ScreenedStream) -> None:
        self._arriving, self._screened = raw, screened
        chunks = iter(partial(raw.read1, CHUNK_BYTES, decode_content=False), b"")
        super().__init__(
            io.BufferedReader(_ChunkFile(screened.passing(chunks)), CHUNK_BYTES),
            copy(raw.headers),
            raw.status,
            raw.version,
            reason=raw.reason,
            preload_content=False,
            decode_content=raw.decode_content,
            enforce_content_length=False,
            request_url=raw.url,
        )

    def stream(self, amt: int | None = CHUNK_BYTES, decode_content: bool | None = None) -> Any:
        """What has arrived is handed on at once, as urllib3 does with a chunked reply."""
        if self.chunked:
            return iter(partial(self.read1, amt, decode_content), b"")
        return super().stream(amt, decode_content)

    def release_conn(self) -> None:
        self._arriving.release_conn()

    def close(self) -> None:
        super().close()
        self._arriving.close()
        self._screened.close()


class _ChunkFile(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._left = chunks, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._left or next(self._chunks, b"")
        size = min(len(chunk), len(buffer))
        buffer[:size], self._left = chunk[:size], chunk[size:]
        return size
