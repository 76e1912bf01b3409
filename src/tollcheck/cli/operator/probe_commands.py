"""`tollcheck probe`, `worker` and `optout`."""

from typing import Annotated

import typer

from tollcheck.cli.console import tell
from tollcheck.cli.operator.store_access import opened_store, start_logging
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted

_Host = Annotated[str, typer.Argument(help="A host name, or any URL on it. Its subdomains are covered too.")]


def register(app: typer.Typer) -> None:
    app.command()(probe)
    app.command()(worker)
    optout = typer.Typer(help="Keep the list of hosts that get no request.", no_args_is_help=True)
    optout.command("add")(add_host)
    optout.command("remove")(remove_host)
    optout.command("list")(list_hosts)
    app.add_typer(optout, name="optout")


def probe(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be sent, and send nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Start a new run, though this week has had one.")] = False,
) -> None:
    """Do or resume this week's reading of each endpoint's live 402."""
    from tollcheck.cli.operator.probe_output import do_run, show_plan
    from tollcheck.probe.prober import prober_from

    with opened_store() as (store, settings):
        (show_plan if dry_run else do_run)(prober_from(store, settings), force=force)


def worker() -> None:
    """Join each live run that `probe` or `serve --probe` starts on the same database."""
    from tollcheck.cli.operator.probe_output import stop_on_signal
    from tollcheck.jobs.engine import working_on
    from tollcheck.jobs.visits import VisitQueue
    from tollcheck.probe.prober import prober_from

    start_logging()
    with opened_store() as (store, settings):
        prober = prober_from(store, settings)
        stop = stop_on_signal()
        with working_on(store, [VisitQueue(prober)]):
            tell(f"waiting for live runs in {store}")
            stop.wait()


def add_host(host: _Host) -> None:
    """Send nothing more to a host, even in a run that is under way."""
    from tollcheck.probe.optouts import add_optout, listings_under

    host = _read_host(host)
    with opened_store() as (store, _):
        is_new, count = add_optout(store, host), listings_under(store, host)
    outcome = f"{host} and its subdomains get no more requests" if is_new else f"{host} was on the list already"
    hint = "" if count else ", so check its spelling with `tollcheck sellers`"
    tell(f"{outcome}; that covers {count:,} listing{'' if count == 1 else 's'}{hint}")


def remove_host(host: _Host) -> None:
    """Let later runs read a host again."""
    from tollcheck.probe.optouts import covering_optout, remove_optout

    host = _read_host(host)
    with opened_store() as (store, _):
        was_listed = remove_optout(store, host)
        with store.read() as connection:
            parent = covering_optout(connection, host)
    covered = f"; the entry for {parent} covers it" if parent else ""
    if not was_listed:
        raise UserError(f"{host} is not on the list{covered}")
    tell(f"{host} is off the list{covered}")


def list_hosts() -> None:
    """Print each host on the list, and when it was added."""
    from tollcheck.probe.optouts import list_optouts

    with opened_store() as (store, _):
        for host, added_at in list_optouts(store).items():
            print(f"{host}\t{added_at}")


def _read_host(text: str) -> str:
    from tollcheck.net.hosts import host_named

    try:
        return host_named(text)
    except ValueError:
        raise UserError(f"{quoted(text)} is not a host name, such as api.example.com, or a URL") from None
