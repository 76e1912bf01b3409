"""A purchase, a refusal, its approval and the books, with the real commands: scripts/run demo

The seller runs on this machine, the key and the ledger are thrown away afterwards, and no chain is reached.
"""

import base64
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USDC = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
OLD_WALLET, NEW_WALLET = "0x" + "1a" * 20, "0x" + "2b" * 20


class Seller(BaseHTTPRequestHandler):
    """Sells a forecast for a cent, and takes any signature."""

    wallet = OLD_WALLET

    def do_GET(self):
        if self.headers["PAYMENT-SIGNATURE"]:
            self.reply(200, '{"forecast": "Sunny"}\n', "PAYMENT-RESPONSE", {"success": True})
            return
        token = {"network": "eip155:8453", "asset": USDC, "extra": {"name": "USD Coin", "version": "2"}}
        option = {"scheme": "exact", "amount": "10000", "payTo": self.wallet, "maxTimeoutSeconds": 60, **token}
        terms = {"x402Version": 2, "resource": {"url": f"http://{self.headers['Host']}/forecast"}, "accepts": [option]}
        self.reply(402, "{}", "PAYMENT-REQUIRED", terms)

    def reply(self, status, body, header, value):
        self.send_response(status)
        self.send_header(header, base64.b64encode(json.dumps(value).encode()).decode())
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Seller)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    buy = f"pay http://127.0.0.1:{server.server_port}/forecast --allow-loopback"
    with tempfile.TemporaryDirectory() as folder:
        keys = {"EVM_PRIVATE_KEY": secrets.token_hex(32), "SVM_PRIVATE_KEY": ""}
        environment = os.environ | keys | {"TOLLCHECK_LEDGER": f"{folder}/ledger.db", "no_proxy": "127.0.0.1"}

        def run(comment, command):
            print(f"# {comment}\n$ tollcheck {command}", flush=True)
            arguments = [sys.executable, "-m", "tollcheck", *command.split()]
            subprocess.run(arguments, env=environment, cwd=folder, stderr=subprocess.STDOUT, check=False)

        run("A purchase.", buy)
        Seller.wallet = NEW_WALLET
        run("The seller's wallet has changed, so the guard refuses.", buy)
        run("You ask the seller, and the change is real.", "approve 2 --yes")
        run("Now it is paid.", buy)
        run("The books.", "spend")


if __name__ == "__main__":
    main()
