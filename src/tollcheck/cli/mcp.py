"""`tollcheck mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from tollcheck.cli.buyer.policy_file import KeyFileOption, LoopbackOption, open_wallet
from tollcheck.messages.errors import UserError


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    pay: Annotated[bool, typer.Option("--pay", help="Add the tools pay and budget.")] = False,
    policy: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file with a [guard] table.")] = None,
    key_file: KeyFileOption = None,
    allow_loopback: LoopbackOption = False,
) -> None:
    """Serve the catalog, the check and, with --pay, a wallet to an agent, over MCP on standard input and output."""
    from tollcheck.config.settings import Settings

    try:
        from tollcheck.mcp_server.server import create_server, read_servers_policy
    except ImportError as error:
        remedy = "install Tollcheck with its mcp extra, as in: pip install '.[mcp]'"
        raise UserError(f"this needs the MCP SDK ({error}); {remedy}") from None
    if key_file and not pay:
        raise UserError("--key-file needs --pay")
    database_url = Settings.load().database_url
    limits = read_servers_policy(policy, database_url)
    wallet = open_wallet(limits, key_file, allow_loopback) if pay else None
    create_server(database_url, limits, wallet, allow_loopback=allow_loopback).run()
