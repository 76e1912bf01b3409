"""Puts the server together."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from tollcheck import __version__
from tollcheck.catalog.query.lookup import LazyStore
from tollcheck.db.store import StoreError
from tollcheck.guard.policy import Policy, read_policy
from tollcheck.mcp_server.tools import CatalogTools

if TYPE_CHECKING:
    from tollcheck.wallet.wallet import Wallet

_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_SPENDS = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True)


def read_servers_policy(file: Path | None, database_url: str) -> Policy:
    """Never from the working folder. Where it names no catalog, payments are held to the one that is searched."""
    policy = read_policy(file, {}, discover=False)
    if policy.catalog is None:
        with suppress(StoreError):
            LazyStore(database_url).open()
            return policy.model_copy(update={"catalog": database_url})
    return policy


def create_server(database_url: str, policy: Policy, wallet: "Wallet | None", *, allow_loopback: bool) -> MCPServer:
    server = MCPServer("tollcheck", version=__version__, log_level="WARNING")
    tools = CatalogTools(LazyStore(database_url), policy, wallet, allow_loopback=allow_loopback)
    server.tool(annotations=_READ_ONLY)(tools.search_catalog)
    server.tool(annotations=_READ_ONLY)(tools.check_listing)
    if wallet:
        # It needs the x402 SDK, which the other tools do not.
        from tollcheck.mcp_server.paying import PayingTools

        paying = PayingTools(wallet)
        server.tool(annotations=_SPENDS)(paying.pay)
        server.tool(annotations=_READ_ONLY)(paying.budget)
    return server
