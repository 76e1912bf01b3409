"""Many sellers on one loopback server, and a buyer that uses the official client in either of its forms."""

import asyncio
import base64
import itertools
import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from eth_account import Account
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from x402 import x402Client, x402ClientSync
from x402.http.clients import x402_requests, x402HttpxClient
from x402.mechanisms.evm import EthAccountSigner
from x402.mechanisms.evm.batch_settlement.client import BatchSettlementEvmScheme
from x402.mechanisms.evm.exact import ExactEvmServerScheme, register_exact_evm_client
from x402.mechanisms.evm.upto import UptoEvmScheme

from tests.support.listings import BASE, SELLER, STRANGER, option, payment_required
from tests.support.x402_sellers import POLYGON, offer, official_seller, route
from tollcheck.guard import Guard, PaymentRefused, protect

DESCRIPTION = "Weather forecast for a city."
BURN = "0x000000000000000000000000000000000000dEaD"
TON_USDT = "0:b113a994b5024a16719f69139328eb759596c38a25f59028b146fecdc3621dfe"
_V1_NAMES = {BASE: "base", POLYGON: "polygon"}
_TIMEOUT_SECONDS = 120
_shop_numbers = itertools.count()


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


class Market:
    """An ASGI app in which each seller has its own first path segment. It keeps every signature that arrives."""

    def __init__(self, facilitator):
        self.origin = None
        self.facilitator = facilitator
        self._shops = {}
        self._signatures = defaultdict(list)

    async def __call__(self, scope, receive, send):
        shop, headers = scope["path"].split("/")[1], Headers(scope=scope)
        if signature := headers.get("payment-signature") or headers.get("x-payment"):
            self._signatures[shop].append(json.loads(base64.b64decode(signature)))
        await self._shops[shop](scope, receive, send)

    def signatures(self, url):
        return self._signatures[url.split("/")[3]]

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
        super().__init__(Account.create())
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
    def __init__(self, kind):
        self.is_async = kind == "async"
        self.signer = CountingSigner()
        self.client = register_exact_evm_client(x402Client() if self.is_async else x402ClientSync(), self.signer)
        self.layer = self.own_guard = None

    def protect(self, **options):
        self.layer = protect(self.client, **options)
        return self

    def guard(self, guard=None, **options):
        """Pays through the guard's own sessions."""
        self.own_guard = guard or Guard(**options)
        return self

    def with_every_scheme(self, batch_policy=None):
        self.client.register("eip155:*", UptoEvmScheme(self.signer))
        self.client.register("eip155:*", BatchSettlementEvmScheme(self.signer, batch_policy))
        return self

    def session(self):
        return self.own_guard.requests(self.client) if self.own_guard else x402_requests(self.layer, pool_maxsize=64)

    def get_all(self, urls):
        """Requests every URL at once. Gives each one's response, or its error."""
        if self.is_async:
            return asyncio.run(self._get_all_async(urls))
        with self.session() as session, ThreadPoolExecutor(len(urls)) as threads:
            requests = [threads.submit(session.get, url, timeout=_TIMEOUT_SECONDS) for url in urls]
            return [request.exception() or request.result() for request in requests]

    def get(self, url):
        (outcome,) = self.get_all([url])
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def pays(self, url):
        return self.get(url).json() == {"paid": True}

    def refusal(self, url):
        """The refusal that a request ends in. The key must not have signed anything on the way."""
        signed_before = len(self.signer.signed)
        with pytest.raises(PaymentRefused) as raised:
            self.get(url)
        assert len(self.signer.signed) == signed_before
        return raised.value

    async def _get_all_async(self, urls):
        options = {"follow_redirects": True, "timeout": _TIMEOUT_SECONDS}
        own = self.own_guard and self.own_guard.httpx(self.client, **options)
        async with own or x402HttpxClient(self.layer, **options) as session:
            return await asyncio.gather(*map(session.get, urls), return_exceptions=True)
