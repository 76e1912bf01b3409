"""`Guard.httpx`: an async client that pays, and sees each call whole."""

import asyncio
from typing import Any

from httpx import AsyncBaseTransport, AsyncClient, AsyncHTTPTransport, Request, Response
from x402 import x402Client
from x402.http.clients.httpx import x402AsyncTransport

from tollcheck.guard.adapters.http_call import current_call, whole_call
from tollcheck.guard.adapters.sdk_checkpoint import enlist
from tollcheck.guard.adapters.sdk_layers import AsyncLayer
from tollcheck.guard.payment import Purse

# httpx ignores these once it is given a transport.
_TRANSPORT_OPTIONS = ("verify", "cert", "trust_env", "http1", "http2", "limits", "proxy")


class PayingClient(AsyncClient):
    def __init__(self, purse: Purse, client: x402Client, **options: Any) -> None:
        enlist(purse, client, x402Client)
        layer = AsyncLayer(purse, client)

        def paying(transport: AsyncBaseTransport) -> AsyncBaseTransport:
            return x402AsyncTransport(layer, _BodyKeeper(transport))

        own = {name: options[name] for name in _TRANSPORT_OPTIONS if name in options}
        transport = paying(options.get("transport") or AsyncHTTPTransport(**own))
        mounts = {pattern: mount and paying(mount) for pattern, mount in (options.get("mounts") or {}).items()}
        options.update(transport=transport, mounts=mounts, proxy=None)
        super().__init__(**options)

    async def send(self, request: Request, *, stream: bool = False, **options: Any) -> Response:
        with whole_call(str(request.url), self) as call:
            response = await super().send(request, stream=stream, **options)
        if call.payment:
            body, content_type = None if stream else response.content, response.headers.get("content-type")
            await asyncio.to_thread(call.finish, response.status_code, body, content_type, response)
        return response


class _BodyKeeper(AsyncBaseTransport):
    def __init__(self, transport: AsyncBaseTransport) -> None:
        self._transport = transport

    async def handle_async_request(self, request: Request) -> Response:
        response = await self._transport.handle_async_request(request)
        if response.status_code == 402 and (call := current_call.get()):
            call.body_of_402 = await response.aread()
        return response

    async def aclose(self) -> None:
        await self._transport.aclose()
