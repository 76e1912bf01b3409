"""What every reply gets: security headers, an ETag, and an answer to HEAD."""

import hashlib

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)


class ConditionalReads:
    """Answers HEAD as GET, and tags each reply by its body. A static file brings its own tag."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] not in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return

        start: Message = {}
        is_unchanged = False

        async def send_tagged(message: Message) -> None:
            nonlocal start, is_unchanged
            if message["type"] == "http.response.start":
                start = message
                return
            if start:
                is_unchanged = _tag(start, message.get("body", b""), Headers(scope=scope))
                await send(start)
                start = {}
                if is_unchanged:
                    await send({"type": "http.response.body"})
            if not is_unchanged:
                await send(message)

        # The server still sees HEAD in its own scope, and leaves the body out.
        await self._app({**scope, "method": "GET"}, receive, send_tagged)


def _tag(start: Message, body: bytes, request: Headers) -> bool:
    """Makes the reply a 304 if the client has it already, and says whether it did."""
    headers = MutableHeaders(scope=start)
    # A changed answer or withheld text must show at once, so a cache has to ask each time.
    headers.setdefault("Cache-Control", "no-cache")
    if start["status"] != 200:
        return False
    # Weak, since the same tag stands for the compressed form.
    tag = headers.setdefault("ETag", f'W/"{hashlib.sha256(body).hexdigest()[:32]}"')
    if not _is_known(tag.removeprefix("W/"), request):
        return False
    start["status"] = 304
    del headers["Content-Length"], headers["Content-Type"]
    return True


def _is_known(tag: str, request: Headers) -> bool:
    known = ",".join(request.getlist("If-None-Match")).split(",")
    return any(candidate.strip().removeprefix("W/") in (tag, "*") for candidate in known)
