"""A buyer who has only commands, with throwaway keys, and a Solana seller with a mock node."""

import base64
import json
from contextlib import chdir, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from eth_account import Account
from fastapi import FastAPI, Request
from solders.hash import Hash
from solders.keypair import Keypair
from typer.testing import CliRunner
from x402 import x402ResourceServer
from x402.http import FacilitatorConfig, HTTPFacilitatorClient, PaymentOption
from x402.http.middleware.fastapi import PaymentMiddlewareASGI
from x402.mechanisms.svm.constants import SOLANA_MAINNET_CAIP2, TOKEN_PROGRAM_ADDRESS
from x402.mechanisms.svm.exact import ExactSvmServerScheme

from tests.guard.market import closed_address
from tests.guard.sellers import sellers_for
from tests.support.command import Run, tollcheck
from tests.support.x402_sellers import route, serving
from tollcheck.cli.app import commands
from tollcheck.guard.log import log

SOLANA_SELLER, FEE_PAYER = str(Keypair().pubkey()), str(Keypair().pubkey())
ACCOUNT, KEYPAIR = Account.create(), Keypair()
EVM_KEY = ACCOUNT.key.to_0x_hex()
# The wallet signs only `exact`, and having no node it can approve no token. It chooses the cheapest option itself.
_OTHER_ENDS = {
    "deposit locked for a day": "unknown_option",
    "upto": "unknown_option",
    "unlimited approval": "paid",
    "expensive option first": "paid",
}
SELLERS = [type(one)(**vars(one) | {"code": _OTHER_ENDS.get(one.name, one.code)}) for one in sellers_for()]


class Shell:
    def __init__(self, folder, authority):
        self.folder, self.ledger = folder, folder / "default.db"
        self.environment = {
            "TOLLCHECK_CA_FILE": str(authority),
            "TOLLCHECK_LEDGER": str(self.ledger),
            "TOLLCHECK_DATABASE_URL": f"sqlite:///{folder / 'no-catalog.db'}",
            "EVM_PRIVATE_KEY": EVM_KEY,
            # Nothing listens there, so that no test can reach the public node.
            "SVM_RPC_URL": f"http://{closed_address()}",
        }

    def run(self, *arguments, stdin=b"", **environment):
        return tollcheck(*arguments, stdin=stdin, env=self.environment | environment, cwd=self.folder)

    def pay(self, url, *arguments, **options):
        return self.run("pay", url, "--allow-loopback", *arguments, **options)

    def pay_in_process(self, url, *arguments, stdin=b""):
        """It takes a fifth of the time, but reports no UserError."""
        with chdir(self.folder), patch.object(log, "filters", []):
            words = ["pay", url, "--allow-loopback", *map(str, arguments)]
            run = CliRunner().invoke(commands("pay"), words, stdin, env=self.environment, catch_exceptions=False)
        return Run(run.exit_code, run.stdout, run.stderr)

    def payments(self, *arguments):
        return json.loads(self.run("payments", "--format", "json", *arguments).out)


@contextmanager
def solana_market():
    """The official middleware, its facilitator and a node, all on loopback."""
    services, settled = FastAPI(), []
    kind = {"x402Version": 2, "scheme": "exact", "network": SOLANA_MAINNET_CAIP2, "extra": {"feePayer": FEE_PAYER}}
    services.get("/supported")(lambda: {"kinds": [kind], "extensions": [], "signers": {}})
    services.post("/verify")(lambda: {"isValid": True})

    @services.post("/settle")
    async def settle(request: Request):
        settled.append((await request.json())["paymentRequirements"])
        return {"success": True, "transaction": str(Keypair()), "network": SOLANA_MAINNET_CAIP2}

    @services.post("/node")
    async def node(request: Request):
        asked, mint = await request.json(), base64.b64encode(bytes(44) + bytes([6, 1]) + bytes(36)).decode()
        account = {"data": [mint, "base64"], "owner": TOKEN_PROGRAM_ADDRESS, "executable": False, "lamports": 1}
        block = {"blockhash": str(Hash.new_unique()), "lastValidBlockHeight": 100}
        value = account | {"rentEpoch": 0} if asked["method"] == "getAccountInfo" else block
        return {"jsonrpc": "2.0", "id": asked["id"], "result": {"context": {"slot": 1}, "value": value}}

    with serving(services) as services_port:
        origin = f"http://127.0.0.1:{services_port}"
        server = x402ResourceServer(HTTPFacilitatorClient(FacilitatorConfig(url=origin)))
        server.register(SOLANA_MAINNET_CAIP2, ExactSvmServerScheme())
        offer = PaymentOption(scheme="exact", pay_to=SOLANA_SELLER, price="$0.02", network=SOLANA_MAINNET_CAIP2)
        seller = FastAPI()
        seller.add_middleware(PaymentMiddlewareASGI, routes={"GET /tides": route(offer)}, server=server)
        seller.get("/tides")(lambda: {"paid": True})
        with serving(seller) as port:
            environment = {"SVM_RPC_URL": f"{origin}/node", "SVM_PRIVATE_KEY": str(KEYPAIR)}
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}/tides", environment=environment, settled=settled)
