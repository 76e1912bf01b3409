"""An httpx transport for URLs that a model chose: each request passes the SSRF guard first."""

import time
from contextlib import suppress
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
        pool = self._pools[origin]
        if proxy:
            return pool.handle_request(request)
        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return pool.handle_request(_pinned(request, origin, address))
        return pool.handle_request(_pinned(request, origin, addresses[-1]))

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()


def _pinned(request: httpx.Request, origin: Target, address: Address) -> httpx.Request:
    """To an address that was checked, so that a second lookup cannot give another."""
    url = request.url.copy_with(host=str(address))
    extensions = request.extensions | {"sni_hostname": origin.host.strip("[]")}
    return httpx.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)


def _proxy_for(origin: Target) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(origin.authority):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
