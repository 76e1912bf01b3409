"""The `tollcheck` command: it gathers the subcommands."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from tollcheck import __version__
from tollcheck.cli.failures import failures_reported
from tollcheck.scoring.workers import fewer_collections

_LONG_RUNNING = ("serve", "worker", "probe", "mcp", "gate")
# Each has a `register`. They stand in the order of the help.
_MODULES = (
    *("checking.check", "diff", "rule_list"),
    *("buyer.pay", "buyer.books", "buyer.controls", "buyer.gate", "mcp"),
    *("operator.serve", "operator.catalog_commands", "operator.seller_commands"),
    *("operator.moderation_commands", "operator.probe_commands"),
)


def commands(up_to: str | None = None) -> typer.Typer:
    """Loading them all would add a fifth to a short check, so it stops at the command that was asked for."""
    app = typer.Typer(
        help="Check x402 listings for poisoned text and bad payment terms before an agent pays.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for module in _MODULES:
        import_module(f"tollcheck.cli.{module}").register(app)
        if any(one.callback and (one.name or one.callback.__name__) == up_to for one in app.registered_commands):
            break
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tollcheck {__version__}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    # Importing their libraries is most of a short command's time, and a fifth of that would go to the collector.
    if context.invoked_subcommand not in _LONG_RUNNING:
        context.with_resource(fewer_collections())


def main() -> None:
    # At exit Python would search every loaded object for cycles, which is a tenth of a short check's time.
    atexit.register(gc.freeze)
    with failures_reported():
        commands(up_to=sys.argv[1] if sys.argv[1:] else None)(prog_name="tollcheck")
