"""Many sellers on one loopback server, and a buyer that uses the official client in any of its forms."""

import asyncio
import base64
import itertools
import json
import os
import socket
import ssl
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache
from typing import NamedTuple

import pytest
from eth_account import Account
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from x402 import x402Client, x402ClientSync
from x402.mechanisms.evm import EthAccountSigner
from x402.mechanisms.evm.batch_settlement.client import BatchSettlementEvmScheme
from x402.mechanisms.evm.exact import ExactEvmServerScheme, register_exact_evm_client
from x402.mechanisms.evm.upto import UptoEvmScheme

from tests.support.listings import BASE, SELLER, STRANGER, option, payment_required
from tests.support.x402_sellers import POLYGON, offer, official_seller, route
from tollcheck.guard import Guard, PaymentRefused

DESCRIPTION = "Weather forecast for a city."
BURN = "0x000000000000000000000000000000000000dEaD"
TON_USDT = "0:b113a994b5024a16719f69139328eb759596c38a25f59028b146fecdc3621dfe"
_V1_NAMES = {BASE: "base", POLYGON: "polygon"}
_TIMEOUT_SECONDS = 120
_ACCOUNT = Account.create()
_shop_numbers = itertools.count()


@cache
def _closed_socket():
    (reserved := socket.socket()).bind(("127.0.0.1", 0))
    return reserved


def closed_address():
    """A port that this process holds and does not listen on."""
    return f"127.0.0.1:{_closed_socket().getsockname()[1]}"


def option_for(offered):
    """The v2 option that the official middleware makes of an offer."""
    price = ExactEvmServerScheme().parse_price(offered.price, offered.network)
    terms = {"asset": price.asset, "amount": price.amount, "extra": price.extra}
    return option(network=offered.network, payTo=offered.pay_to, **terms)


def with_extra(scheme="exact", **extra):
    return option(scheme=scheme, extra=option()["extra"] | extra)


def batch_option(**extra):
    return with_extra("batch-settlement", receiverAuthorizer=SELLER, **extra)


def capture_option(fee_bps):
    now = int(time.time())
    times = {"captureDeadline": now + 3600, "refundDeadline": now + 7200}
    fee = {"feeRecipient": STRANGER, "minFeeBps": fee_bps, "maxFeeBps": fee_bps}
    return with_extra("auth-capture", captureAuthorizer=SELLER, **times, **fee)


def ton_option(**extra):
    return option(network="tvm:-239", asset=TON_USDT, payTo="0:" + "11" * 32, extra={"areFeesSponsored": True} | extra)


def settlement(**fields):
    """The headers of a reply that reports a settlement."""
    settled = {"success": True, "transaction": "0x" + "ab" * 32, "network": BASE} | fields
    return {"PAYMENT-RESPONSE": base64.b64encode(json.dumps(settled).encode()).decode()}


def v1_terms(url, *offers, description=DESCRIPTION):
    accepts = [option_for(offered) | {"resource": url, "description": description} for offered in offers or [offer()]]
    for entry in accepts:
        entry |= {"network": _V1_NAMES[entry["network"]], "maxAmountRequired": entry.pop("amount")}
    return {"x402Version": 1, "error": "Payment required", "accepts": accepts}


def header_402(text, body="{}"):
    return Response(body, 402, {"PAYMENT-REQUIRED": base64.b64encode(text.encode()).decode()})


def v2_402(url, *options, body="{}", **fields):
    return header_402(json.dumps(payment_required(*options, url=url) | fields), body)


def hanging_up(url):
    """A reply that breaks off: the server drops the connection, since it sent less than it announced."""
    return Response("Sun", headers={"content-length": "99"})


class Arrival(NamedTuple):
    """A request that reached a seller."""

    method: str
    target: str
    headers: Headers
    body: bytes

    @property
    def signature(self):
        header = self.headers.get("payment-signature") or self.headers.get("x-payment")
        return header and json.loads(base64.b64decode(header))


class Market:
    """An ASGI app in which each seller has its own first path segment. It keeps every request that arrives."""

    def __init__(self, facilitator):
        self.origin = None
        self.facilitator = facilitator
        self._shops = {}
        self._arrivals = defaultdict(list)

    async def __call__(self, scope, receive, send):
        async def receive_again():
            return unread.pop() if unread else await receive()

        request, shop = Request(scope, receive), scope["path"].split("/")[1]
        unread = [{"type": "http.request", "body": await request.body()}]
        self._arrivals[shop].append(Arrival(request.method, str(request.url), request.headers, await request.body()))
        await self._shops[shop](scope, receive_again, send)

    def on_localhost(self):
        """The same market under another host's name."""
        other = copy(self)
        other.origin = self.origin.replace("127.0.0.1", "localhost")
        return other

    def arrivals(self, url):
        return self._arrivals[url.split("/")[3]]

    def signatures(self, url):
        """The payment of each paid request, decoded. One that was sent twice is there twice."""
        return [arrival.signature for arrival in self.arrivals(url) if arrival.signature]

    def sell(self, *offers, version=2, description=DESCRIPTION, claims=None):
        """Opens a seller and gives its URL. The official middleware speaks only v2, so v1 is scripted."""
        if version == 1:
            return self.script(lambda url: JSONResponse(v1_terms(claims or url, *offers, description=description), 402))
        paid_route = route(*offers, description=description, resource=claims)
        return self.open(lambda url: official_seller(self.facilitator, {"GET /*": paid_route}))

    def ask(self, *options, **fields):
        """Opens a seller whose v2 402 has exactly these options, and these further fields."""
        return self.script(lambda url: v2_402(url, *options, **fields))

    def script(self, unpaid_reply, paid_reply=lambda url: JSONResponse({"paid": True})):
        """Opens a seller that accepts any signature. The two functions make its replies, given its URL."""

        def shop_at(url):
            async def shop(scope, receive, send):
                is_paid = {"payment-signature", "x-payment"} & set(Headers(scope=scope))
                await (paid_reply if is_paid else unpaid_reply)(url)(scope, receive, send)

            return shop

        return self.open(shop_at)

    def open(self, app_at):
        shop = f"shop{next(_shop_numbers)}"
        url = f"{self.origin}/{shop}/forecast"
        self._shops[shop] = app_at(url)
        return url


class CountingSigner(EthAccountSigner):
    """A throwaway key."""

    def __init__(self):
        super().__init__(_ACCOUNT)
        self.signed = []

    def get_transaction_count(self, address):
        return 0

    def sign_transaction(self, transaction):
        """So it can approve a token, as a wallet with a node can."""
        return self._account.sign_transaction(transaction).raw_transaction.to_0x_hex()

    def sign_typed_data(self, domain, types, primary_type, message):
        self.signed.append(message)
        return super().sign_typed_data(domain, types, primary_type, message)


class Buyer:
    """`kind` is "sync" for requests, "async" for httpx's async client, or "httpx" for its other one."""

    def __init__(self, kind):
        self.kind = kind
        self.is_async = kind == "async"
        self.signer = CountingSigner()
        self.client = register_exact_evm_client(x402Client() if self.is_async else x402ClientSync(), self.signer)
        self.own_guard = None

    def guard(self, guard=None, **options):
        self.own_guard = guard or Guard(**options)
        return self

    def with_every_scheme(self, batch_policy=None):
        self.client.register("eip155:*", UptoEvmScheme(self.signer))
        self.client.register("eip155:*", BatchSettlementEvmScheme(self.signer, batch_policy))
        return self

    def session(self):
        if self.kind == "sync":
            return self.own_guard.requests(self.client)
        return self.own_guard.httpx(self.client, follow_redirects=True, verify=_trust(os.environ.get("SSL_CERT_FILE")))

    def get_all(self, urls, method="GET", **options):
        """Requests every URL at once. Gives each one's response, or its error."""
        options.setdefault("timeout", _TIMEOUT_SECONDS)
        if self.is_async:
            return asyncio.run(self._get_all_async(urls, method, options))
        with self.session() as session, ThreadPoolExecutor(len(urls)) as threads:
            requests = [threads.submit(session.request, method, url, **options) for url in urls]
            return [request.exception() or request.result() for request in requests]

    def get(self, url, method="GET", **options):
        (outcome,) = self.get_all([url], method, **options)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def post(self, url, body=None, **options):
        """`body` is anything that the library sends as it is."""
        return self.get(url, "POST", **{"data" if self.kind == "sync" else "content": body} | options)

    def pays(self, url):
        return self.get(url).json() == {"paid": True}

    def refusal(self, url, method="GET", **options):
        """The refusal that a request ends in. The key must not have signed anything on the way."""
        signed_before = len(self.signer.signed)
        with pytest.raises(PaymentRefused) as raised:
            self.get(url, method, **options)
        assert len(self.signer.signed) == signed_before
        return raised.value

    async def _get_all_async(self, urls, method, options):
        async with self.session() as session:
            requests = (session.request(method, url, **options) for url in urls)
            return await asyncio.gather(*requests, return_exceptions=True)


@cache
def _trust(authority_file):
    return ssl.create_default_context(cafile=authority_file)
