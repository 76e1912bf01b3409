"""Real TLS servers on loopback that log what they receive, and answer with whatever bytes a test gives them."""

import base64
import itertools
import json
import socket
import socketserver
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_network

import pytest
import trustme

from tests.support.listings import payment_required
from tollcheck.net.egress import Egress

LOOPBACK = "127.0.0.0/8"
ROBOTS = "/robots.txt"


def reply(status, body=b"", **headers):
    """An HTTP reply as bytes. `retry_after=1` gives the header `retry-after: 1`."""
    body = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
    fields = {name.replace("_", "-"): value for name, value in headers.items()} | {"content-length": len(body)}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} Status\r\n{head}\r\n".encode() + body


def encoded(terms):
    return base64.b64encode(json.dumps(terms).encode()).decode()


def v2_402(*options, **terms):
    return reply(402, "{}", payment_required=encoded(payment_required(*options, **terms)))


def endless(start, piece, pause_seconds=0):
    """An answer that goes on until the client hangs up."""

    def answer(connection):
        connection.sendall(start)
        while True:
            connection.sendall(piece)
            time.sleep(pause_seconds)

    return answer


def silence(connection):
    """An answer that never comes."""
    connection.recv(1)


@dataclass
class Request:
    at: float
    raw: bytes
    """Everything that the client sent on its connection."""
    server_name: str | None

    @property
    def line(self):
        return self.raw.partition(b"\r\n")[0].decode()

    @property
    def path(self):
        return self.line.split(" ")[1]

    @property
    def headers(self):
        fields = self.raw.partition(b"\r\n\r\n")[0].decode().split("\r\n")[1:]
        return {name.lower(): value for name, value in (field.split(": ", 1) for field in fields)}


class Site(socketserver.ThreadingTCPServer):
    """`answers` gives, by path, bytes or a function of the connection. By default: no robots.txt, and a clean 402."""

    daemon_threads = True

    def __init__(self, host, address, answers, tls):
        super().__init__((address, 0), None)
        self.host = host
        self.answers = {ROBOTS: reply(404), "*": v2_402()} | answers
        self.requests = []
        self.connections = 0
        self.handshake_delays = []
        """Seconds by which to hold up each of the next handshakes."""
        self._tls = tls
        if tls:
            tls.sni_callback = lambda connection, name, _: setattr(connection, "asked_name", name)
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def port(self):
        return self.server_address[1]

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def endpoint_paths(self):
        return [path for path in self.paths if path != ROBOTS]

    def url(self, path="/paid"):
        return f"{'https' if self._tls else 'http'}://{self.host}:{self.port}{path}"

    def close(self):
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def _accept(self):
        with suppress(OSError):
            while True:
                self.process_request(*self.get_request())

    def finish_request(self, connection, _):
        self.connections += 1
        time.sleep(self.handshake_delays.pop(0) if self.handshake_delays else 0)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError),
            self._tls.wrap_socket(connection, server_side=True) if self._tls else connection as peer,
        ):
            raw = b""
            while b"\r\n\r\n" not in raw:
                if not (data := peer.recv(65536)):
                    return
                raw += data
            request = Request(time.monotonic(), raw, getattr(peer, "asked_name", None))
            self.requests.append(request)
            answer = self.answers.get(request.path, self.answers["*"])
            if callable(answer):
                answer(peer)
                return
            peer.sendall(answer)
            while data := peer.recv(65536):
                request.raw += data


class Internet:
    """Sites, the authority that vouches for them, and a resolver that knows no other name."""

    def __init__(self, folder):
        self.sites = []
        self.names = {}
        self.lookups = []
        self.authority = trustme.CA()
        self.ca_file = str(folder / "ca.pem")
        self.authority.cert_pem.write_to_path(self.ca_file)
        self.environment = {"TOLLCHECK_CA_FILE": self.ca_file, "TOLLCHECK_UNSAFE_ALLOW_NETWORKS": LOOPBACK}
        self._addresses = (f"127.0.{n // 200 + 1}.{n % 200 + 1}" for n in itertools.count())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for site in self.sites:
            site.close()

    def site(self, answers=None, *, name=None, certificate=None, tls=True):
        """Without a name, its host is a loopback address of its own, which another process can reach too."""
        address = self.names[name][0] if name in self.names else next(self._addresses)
        if name:
            self.names[name] = [address]
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        (certificate or self.authority.issue_cert(name or address)).configure_cert(context)
        self.sites.append(Site(name or address, address, answers or {}, context if tls else None))
        return self.sites[-1]

    def resolve(self, name):
        self.lookups.append(name)
        if name not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return self.names[name]

    def egress(self, user_agent="TestBot/1.0", *, allowed=LOOPBACK, **changes):
        networks = [ip_network(allowed)] if allowed else []
        return Egress(
            user_agent,
            ssl.create_default_context(cafile=self.ca_file),
            networks,
            **{"resolve": self.resolve, **changes},
        )


@pytest.fixture
def internet(tmp_path):
    with Internet(tmp_path) as sites:
        yield sites


def gaps(*sites):
    """Seconds between the requests that these sites saw, taken together."""
    times = sorted(request.at for site in sites for request in site.requests)
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def most_in_progress(sites):
    """A site is in progress from the first request that it sees to the last."""
    spans = [(site.requests[0].at, site.requests[-1].at) for site in sites if site.requests]
    return max(sum(first <= start <= last for first, last in spans) for start, _ in spans)
