"""`Guard.requests`: a session that pays, and sees each call whole."""

from typing import Any

from requests import PreparedRequest, Response, Session
from x402 import x402ClientSync
from x402.http.clients.requests import x402HTTPAdapter

from tollcheck.guard.adapters.http_call import current_call, whole_call
from tollcheck.guard.adapters.sdk_checkpoint import enlist
from tollcheck.guard.adapters.sdk_layers import SyncLayer
from tollcheck.guard.payment import Purse


class PayingSession(Session):
    def __init__(self, purse: Purse, client: x402ClientSync) -> None:
        enlist(purse, client, x402ClientSync)
        super().__init__()
        adapter = _Adapter(SyncLayer(purse, client))
        self.mount("https://", adapter)
        self.mount("http://", adapter)

    def send(self, request: PreparedRequest, **options: Any) -> Response:
        outer = current_call.get()
        # This is how requests follows a redirect.
        if outer and outer.session is self and options.get("allow_redirects") is False:
            return super().send(request, **options)
        with whole_call(request.url or "", self) as call:
            response = super().send(request, **options)
        body = None if options.get("stream", self.stream) else response.content
        call.finish(response.status_code, body, response.headers.get("content-type"), response)
        return response


class _Adapter(x402HTTPAdapter):
    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        response = super().build_response(req, resp)
        if response.status_code == 402 and (call := current_call.get()):
            call.body_of_402 = response.content
        return response
