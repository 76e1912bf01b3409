"""Sellers on loopback: the official middleware, behind a mock facilitator that reaches no chain."""

import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI, Request
from x402 import x402ResourceServer
from x402.http import FacilitatorConfig, HTTPFacilitatorClient, PaymentOption
from x402.http.middleware.fastapi import PaymentMiddlewareASGI
from x402.http.types import RouteConfig
from x402.mechanisms.evm.exact import ExactEvmServerScheme

from tests.support.listings import BASE, SELLER

POLYGON = "eip155:137"
# The middleware ends the whole process if a route names a network that its facilitator lacks.
NETWORKS = (BASE, POLYGON)


@contextmanager
def serving(app, **uvicorn_options):
    """Runs an ASGI app on a free loopback port, and gives the port. `ssl_certfile` makes it speak TLS."""
    server = uvicorn.Server(uvicorn.Config(app, **{"log_config": None, "lifespan": "off", **uvicorn_options}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                assert thread.is_alive(), "the server did not start"
                time.sleep(0.01)
            yield listener.getsockname()[1]
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


class Facilitator:
    """Approves every payment. `settled` holds the terms of each."""

    def __init__(self):
        self.url = None
        self.settled = []
        self.app = FastAPI()
        self.app.get("/supported")(self._supported)
        self.app.post("/verify")(self._verify)
        self.app.post("/settle")(self._settle)

    async def _supported(self):
        kinds = [{"x402Version": 2, "scheme": "exact", "network": network} for network in NETWORKS]
        return {"kinds": kinds, "extensions": [], "signers": {}}

    async def _verify(self):
        return {"isValid": True}

    async def _settle(self, request: Request):
        terms = (await request.json())["paymentRequirements"]
        self.settled.append(terms)
        return {"success": True, "transaction": "0x" + "ab" * 32, "network": terms["network"]}


@contextmanager
def mock_facilitator():
    facilitator = Facilitator()
    with serving(facilitator.app) as port:
        facilitator.url = f"http://127.0.0.1:{port}"
        yield facilitator


def offer(price="$0.01", pay_to=SELLER, network=BASE):
    assert network in NETWORKS
    return PaymentOption(scheme="exact", pay_to=pay_to, price=price, network=network)


def route(*offers, description="Weather forecast for a city.", **config):
    """A paid route with the given offers, or with one of $0.01 on Base."""
    return RouteConfig(accepts=list(offers) or [offer()], description=description, **config)


def official_seller(facilitator, routes):
    """An app that charges for `routes`, as in `{"GET /forecast": route()}`, and then answers `{"paid": true}`."""
    assert facilitator.url, "without a URL, the SDK would turn to the public facilitator"
    server = x402ResourceServer(HTTPFacilitatorClient(FacilitatorConfig(url=facilitator.url)))
    for network in NETWORKS:
        server.register(network, ExactEvmServerScheme())
    app = FastAPI()
    app.add_middleware(PaymentMiddlewareASGI, routes=routes, server=server)
    app.api_route("/{path:path}", methods=["GET", "POST"])(lambda: {"paid": True})
    return app
