"""`tollcheck mcp`."""

import typer

from tollcheck.cli.console import fail


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp() -> None:
    """Serve the catalog and the check to an agent, over MCP on standard input and output."""
    from tollcheck.settings import SettingsError, load_settings

    try:
        from tollcheck.mcp_server import create_server
    except ImportError as error:
        fail(f"this needs the MCP SDK ({error}); install Tollcheck with its mcp extra, as in: pip install '.[mcp]'")
    try:
        settings = load_settings()
    except SettingsError as error:
        fail(str(error))
    create_server(settings.database_url).run()
