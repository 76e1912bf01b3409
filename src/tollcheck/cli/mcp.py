"""`tollcheck mcp`."""

import typer

from tollcheck.messages.errors import UserError


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp() -> None:
    """Serve the catalog and the check to an agent, over MCP on standard input and output."""
    from tollcheck.config.settings import Settings

    try:
        from tollcheck.mcp_server.tools import create_server
    except ImportError as error:
        remedy = "install Tollcheck with its mcp extra, as in: pip install '.[mcp]'"
        raise UserError(f"this needs the MCP SDK ({error}); {remedy}") from None
    create_server(Settings.load().database_url).run()
