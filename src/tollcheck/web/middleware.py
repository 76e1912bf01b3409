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
    """Answers HEAD as GET, and tags each reply by its body, so that a tag can never outlive what it stands for."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] not in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return

        messages: list[Message] = []

        async def hold(message: Message) -> None:
            messages.append(message)

        # The server still sees HEAD in its own scope, and leaves the body out.
        await self._app({**scope, "method": "GET"}, receive, hold)
        start, *parts = messages
        body = b"".join(part.get("body", b"") for part in parts)
        headers = MutableHeaders(scope=start)
        # A changed answer or withheld text must show at once, so a cache has to ask each time.
        headers.setdefault("Cache-Control", "no-cache")
        if start["status"] == 200:
            tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
            # Weak, since the same tag stands for the compressed form.
            headers["ETag"] = f"W/{tag}"
            if _is_known(tag, Headers(scope=scope)):
                start["status"], body = 304, b""
                del headers["Content-Length"], headers["Content-Type"]
        await send(start)
        await send({"type": "http.response.body", "body": body})


def _is_known(tag: str, request: Headers) -> bool:
    known = ",".join(request.getlist("If-None-Match")).split(",")
    return any(candidate.strip().removeprefix("W/") in (tag, "*") for candidate in known)
