"""Runs the TypeScript package: one Node process for all cases, since it takes seconds to start."""

import atexit
import json
import os
import shutil
import socketserver
import subprocess
import sys
import threading
from functools import cache

import pytest

from tests.support.command import ROOT
from tollcheck.guard.clients.stdio.server import StdioServer

PACKAGE = ROOT / "clients" / "typescript"
# Node would take four times as long to start.
_RELAY = """
import os, sys, _socket, _thread
gate = _socket.socket()
gate.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
gate.connect(("127.0.0.1", int(sys.argv[1])))
def forward():
    while piece := os.read(0, 1 << 20):
        gate.sendall(piece)
    gate.shutdown(_socket.SHUT_WR)
_thread.start_new_thread(forward, ())
while piece := gate.recv(1 << 20):
    sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()
"""

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (PACKAGE / "node_modules").is_dir()) and os.environ.get("CI") != "true",
    reason="the TypeScript package needs Node, and `npm install` in clients/typescript",
)


def run(script, via="fetch", options=None, **given):
    """What the script returns. test/buyer.ts in the package has the names that it may use, beside those given."""
    options = options or {}
    if "site" not in options:
        options = {"command": quick_gate()} | options
    agent = _agent(os.environ.get("NODE_EXTRA_CA_CERTS"))
    print(json.dumps({"script": script, "via": via, "options": options, "given": given}), file=agent.stdin, flush=True)
    return json.loads(agent.stdout.readline())


def buy(url, via="fetch", init=None, **options):
    """Gives `code`, with a refusal's `reason` or the reply's `status` and `text`."""
    return run("return buyer(await newGuard().ready())(url, init ?? {})", via, options, url=url, init=init)


@cache
def quick_gate():
    """A `command` that relays to the real server in this process, which saves loading Python for each guard."""

    class Gate(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            StdioServer(None, self.wfile).serve(self.rfile)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Gate)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return [sys.executable, "-IS", "-c", _RELAY, str(server.server_address[1])]


@cache
def _agent(authority):
    """Node reads the authority that it trusts only as it starts."""
    command = ["node", "--expose-gc", "--import", "tsx", "test/buyer.ts"]
    agent = subprocess.Popen(command, cwd=PACKAGE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(agent.kill)
    return agent
