"""The `tollcheck` command: it gathers the subcommands."""

import atexit
import gc
from typing import Annotated

import typer

from tollcheck import __version__
from tollcheck.cli import mcp
from tollcheck.cli.buyer import books, controls, gate, pay
from tollcheck.cli.checking.check import check
from tollcheck.cli.diff import diff
from tollcheck.cli.failures import failures_reported
from tollcheck.cli.operator import catalog_commands, moderation_commands, probe_commands, seller_commands, serve
from tollcheck.cli.rule_list import rules
from tollcheck.scoring.workers import fewer_collections

_LONG_RUNNING = ("serve", "worker", "probe", "mcp", "gate")

app = typer.Typer(
    help="Check x402 listings for poisoned text and bad payment terms before an agent pays.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(check)
app.command()(diff)
app.command()(rules)
for commands in (pay, books, controls, gate, mcp):
    commands.register(app)
for commands in (serve, catalog_commands, seller_commands, moderation_commands, probe_commands):
    commands.register(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tollcheck {__version__}")
        raise typer.Exit


@app.callback()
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
        app(prog_name="tollcheck")
