"""An httpx transport for URLs that a model chose: each request passes the SSRF guard first."""

import time
from urllib.request import getproxies, proxy_bypass

import httpx

from tollcheck.messages.errors import UserError
from tollcheck.net.egress import AddressRefused, Egress
from tollcheck.net.public_addresses import Address
from tollcheck.net.target import BadUrl, Target, target_of

_LOOKUP_SECONDS = 10


class NotSent(UserError):
    """The URL or its address is one that may not be asked."""


class CheckedTransport(httpx.BaseTransport):
    def __init__(self, egress: Egress) -> None:
        self._egress = egress
        self._pools: dict[Target, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            origin = target_of(f"{request.url.scheme}://{request.url.netloc.decode()}")
            addresses = self._egress.checked_addresses(origin, time.monotonic() + _LOOKUP_SECONDS)
        except (BadUrl, AddressRefused) as refusal:
            advice = "" if self._egress.allow_loopback else " For a server on this machine, add --allow-loopback."
            raise NotSent(f"A request was not sent: {refusal}.{advice}") from None
        except OSError as error:
            raise httpx.ConnectError("the lookup failed") from error
        proxy = _proxy_for(origin)
        # A pool for each name, or a connection whose certificate was checked for one would serve another.
        if origin not in self._pools:
            self._pools[origin] = httpx.HTTPTransport(verify=self._egress.tls, proxy=proxy)
        if proxy:
            return self._pools[origin].handle_request(request)
        return self._send_to(addresses, origin, request)

    def _send_to(self, addresses: list[Address], origin: Target, request: httpx.Request) -> httpx.Response:
        """Dials an address that was checked, so that a second lookup cannot give another."""
        first, *others = addresses
        url = request.url.copy_with(host=str(first))
        extensions = request.extensions | {"sni_hostname": origin.host.strip("[]")}
        pinned = httpx.Request(
            request.method, url, headers=request.headers, stream=request.stream, extensions=extensions
        )
        try:
            return self._pools[origin].handle_request(pinned)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if not others:
                raise
        return self._send_to(others, origin, request)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()


def _proxy_for(origin: Target) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(origin.authority):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
