"""The one way out: resolve a name, refuse unless every address is public, and dial an address that was checked.

It speaks HTTP over its own socket, so no proxy setting, cookie jar, `.netrc`, retry or redirect can come into play.
"""

import asyncio
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import Self

import certifi
import h11

from tollcheck.config.settings import EgressSettings, SettingsError
from tollcheck.messages.errors import cause_of
from tollcheck.messages.escaping import quoted
from tollcheck.net.public_addresses import Address, why_not_public
from tollcheck.net.reply import Fault, Reply, ReplyReader
from tollcheck.net.target import Target

_MAX_ADDRESSES_TRIED = 3
_METHODS_WITH_A_BODY = ("POST", "PUT", "PATCH")


class AddressRefused(Exception):
    """The message says why the URL may not be asked."""


def system_resolver(name: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True, slots=True)
class Egress:
    user_agent: str
    tls: ssl.SSLContext
    unsafe_networks: Sequence[IPv4Network | IPv6Network] = ()
    allow_loopback: bool = False
    """For a seller's own development server. Only there may a URL be http."""
    resolve: Callable[[str], Sequence[str]] = system_resolver

    @classmethod
    def from_settings(cls, settings: EgressSettings, user_agent: str, *, allow_loopback: bool = False) -> Self:
        """Trusts Mozilla's authorities, and those in the settings' `ca_file`."""
        tls = ssl.create_default_context(cafile=certifi.where())
        try:
            if settings.ca_file:
                tls.load_verify_locations(settings.ca_file)
        except OSError as error:
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else cause_of(error)
            raise SettingsError(f"TOLLCHECK_CA_FILE is {quoted(str(settings.ca_file))}: {cause}") from None
        return cls(user_agent, tls, settings.unsafe_allow_networks, allow_loopback)

    def send(
        self,
        method: str,
        target: Target,
        reader: ReplyReader,
        *,
        accept: str,
        deadline: float,
        headers: Mapping[str, str] | None = None,
        body: bytes = b"",
    ) -> Reply:
        """One request, never repeated, that ends by `deadline` on the monotonic clock. Any failure is in the reply.

        Only a seller's check of its own site gives `headers` or a `body`.
        """
        fields = [
            ("Host", target.authority),
            ("User-Agent", self.user_agent),
            ("Accept", accept),
            ("Accept-Encoding", "identity"),
            ("Connection", "close"),
            *([("Content-Length", str(len(body)))] if body or method in _METHODS_WITH_A_BODY else []),
        ]
        given = {name.lower(): (name, value) for name, value in [*fields, *(headers or {}).items()]}
        request = reader.protocol.send(h11.Request(method=method, target=target.path, headers=[*given.values()])) + body
        reply = reader.reply
        try:
            addresses = self.checked_addresses(target, deadline)
            asyncio.run(self._exchange(addresses, target, request, reader, deadline))
        except AddressRefused as refusal:
            reply.fail(Fault.REFUSED, str(refusal))
        except TimeoutError:
            reply.fail(Fault.TIMEOUT, "no whole reply came within the time limit")
        except OSError as error:
            reply.fail(Fault.BROKEN, in_plain_words(error))
        return reply

    def checked_addresses(self, target: Target, deadline: float) -> list[Address]:
        """Those to dial, best first. Raises AddressRefused, or OSError if the name does not resolve."""
        if target.scheme != "https" and not self.allow_loopback:
            raise AddressRefused("the URL is not https")
        addresses = self._addresses_of(target.host.strip("[]"), deadline)
        for address in addresses:
            if self.allow_loopback and why_not_public(address) == "loopback":
                continue
            if target.scheme != "https":
                raise AddressRefused("the URL is not https, and its host is not on loopback")
            purpose = why_not_public(address)
            if purpose and not any(address in network for network in self.unsafe_networks):
                raise AddressRefused(f"the host's address {address} is not public ({purpose})")
        # IPv4 first, since many machines have an IPv6 route that leads nowhere.
        return sorted(addresses, key=lambda address: address.version)[:_MAX_ADDRESSES_TRIED]

    def _addresses_of(self, host: str, deadline: float) -> list[Address]:
        with suppress(ValueError):
            return [ip_address(host)]
        answer: Future[Sequence[str]] = Future()

        def look_up() -> None:
            try:
                answer.set_result(self.resolve(host))
            except OSError as error:
                answer.set_exception(error)

        # A lookup cannot be cancelled. On a daemon thread, one that hangs holds up neither the run nor the exit.
        threading.Thread(target=look_up, name="tollcheck-dns", daemon=True).start()
        found = answer.result(timeout=deadline - time.monotonic())
        if not found:
            raise socket.gaierror
        return [ip_address(text) for text in dict.fromkeys(found)]

    async def _exchange(
        self, addresses: list[Address], target: Target, request: bytes, reader: ReplyReader, deadline: float
    ) -> None:
        async with asyncio.timeout(deadline - time.monotonic()):
            stream, writer = await _connect(addresses, target.port, deadline)
            try:
                if target.scheme == "https":
                    await writer.start_tls(self.tls, server_hostname=target.host.strip("[]"))
                # A process that was suspended may wake after another has taken over its host.
                if time.monotonic() >= deadline:
                    raise TimeoutError
                writer.write(request)
                await reader.read(stream)
            finally:
                # A polite TLS goodbye would wait for the server.
                writer.transport.abort()


async def _connect(
    addresses: list[Address], port: int, deadline: float
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Each address gets a share of the time. Nothing has been sent yet, so trying the next asks nothing twice."""
    first, *others = addresses
    try:
        async with asyncio.timeout((deadline - time.monotonic()) / len(addresses)):
            return await asyncio.open_connection(str(first), port, flags=socket.AI_NUMERICHOST)
    except OSError:
        if not others:
            raise
    return await _connect(others, port, deadline)


def in_plain_words(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "the host's name does not resolve"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its TLS certificate is not valid: {error.verify_message.rstrip('.')}"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {(error.reason or 'no reason given').lower().replace('_', ' ')}"
    return f"the connection failed: {os.strerror(error.errno).lower() if error.errno else 'the server closed it'}"
