"""Checks the parent's requests before they leave."""

import os
from collections.abc import Mapping

from tollcheck.guard.clients.stdio.protocol import Handles, KeepaliveFor, Message, body_in
from tollcheck.guard.clients.stdio.wallets import Wallets
from tollcheck.guard.context import GuardContext
from tollcheck.guard.outgoing.body import Spool, purchase_of
from tollcheck.guard.outgoing.encodings import all_readings


class Requests:
    def __init__(self, context: GuardContext, keepalive_for: KeepaliveFor) -> None:
        self._context = context
        self._keepalive_for = keepalive_for
        self._wallets = Wallets(context.secrets)
        self._uploads: Handles[Spool] = Handles("upload")
        self._environ: Mapping[str, str] = os.environ

    def learn_secrets(self, request: Message) -> Message:
        if request.get("environ") is not None:
            self._environ = request["environ"]
        for key in request.get("keys") or ():
            self._context.secrets.add_wallet_key(key)
        for address in request.get("addresses") or ():
            self._wallets.add(address)
        known = [*(request.get("keys") or ()), *map(str, self._context.policy.secrets or ()), *self._environ.values()]
        holds_key = self._wallets.finder(self._keepalive_for(request))
        holds_key(all_readings("\0".join(known).encode(errors="replace")))
        return {}

    def add_to_upload(self, request: Message) -> Message:
        handle = request.get("upload") or self._uploads.add(Spool())
        self._uploads.get(handle).add(body_in(request) or b"")
        return {"upload": handle}

    def admit(self, request: Message) -> Message:
        spool = self._uploads.end(request["upload"]) if request.get("upload") else Spool()
        spool.add(body_in(request) or b"")
        url, headers = request["url"], request.get("headers") or {}
        holds_key = self._wallets.finder(self._keepalive_for(request))
        self._context.check_secrets(url, headers.items(), spool, self._environ, holds_key)
        self._context.check_host(url, only_fetches=bool(request.get("only_fetches")))
        digest = purchase_of(request["method"], url, spool, headers.items()).digest
        return {"send": True, "digest": digest, "repeat": digest in self._context.held}
