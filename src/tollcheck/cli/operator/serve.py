"""`tollcheck serve`."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from tollcheck.cli.console import ExitCode, tell
from tollcheck.cli.failures import failures_reported
from tollcheck.cli.operator.store_access import SourceOption, chosen_sources, opened_store, start_logging
from tollcheck.messages.errors import UserError
from tollcheck.scoring.workers import fewer_collections, follow_parent
from tollcheck.sources.names import shown_name
from tollcheck.sources.source import STANDARD_INPUT

_SHUTDOWN_SECONDS = 5
# More than a page makes, or its rows would look long-lived, and every twentieth request would walk the whole heap.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
_MAX_CONNECTIONS = 1000
_QUERY_SECONDS = 5
_BACKGROUND_NICENESS = 10
# uvicorn believes only this machine, so behind a proxy on another all visitors would share one rate limit.
_PROXY_NETWORKS = "127.0.0.0/8,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7"


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    source: SourceOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")] = 8402,
    probe: Annotated[bool, typer.Option("--probe", help="Read each endpoint's live 402 once a week.")] = False,
    no_sync: Annotated[bool, typer.Option("--no-sync", help="Serve what is stored, and read no source.")] = False,
) -> None:
    """Serve the catalog's API and pages, and keep it current."""
    import uvicorn

    from tollcheck.catalog.query.catalog import Catalog
    from tollcheck.jobs.engine import working_on
    from tollcheck.jobs.recurring import recurring_jobs
    from tollcheck.jobs.visits import VisitQueue
    from tollcheck.probe.prober import prober_from
    from tollcheck.web.app import create_app

    start_logging()
    with opened_store() as (store, settings), _listen(host, port) as listener:
        sources = [] if no_sync else chosen_sources(source, settings)
        if STANDARD_INPUT in sources:
            raise UserError(
                "standard input cannot be read on a schedule; use `tollcheck sync --source -` and `serve --no-sync`"
            )
        prober = prober_from(store, settings) if probe else None
        queues = recurring_jobs(store, _sync, sources, settings.sync_interval_hours * 3600, prober)
        config = uvicorn.Config(
            create_app(Catalog(store, _QUERY_SECONDS), settings),
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=os.environ.get("FORWARDED_ALLOW_IPS") or _PROXY_NETWORKS,
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has stopped, and by default that would skip the jobs' shutdown.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        with working_on(store, [*queues, VisitQueue(prober)] if prober else queues):
            tell(f"serving {store} at {_address(listener)}; Ctrl-C stops it")
            for name in sources:
                tell(f"syncing {shown_name(name)} every {settings.sync_interval_hours:g} hours")
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Before any job starts, so that a busy port costs nothing."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UserError(
            f"cannot listen on {host}, port {port}: {cause.lower()}; choose another with --host or --port"
        ) from None
    # asyncio turns off Nagle's delay only on a socket that names TCP, and with it a kept-alive reply takes 40 ms more.
    return socket.socket(family, kind, protocol, fileno=listener.detach())


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@fewer_collections()
def _sync(sources: Sequence[str]) -> None:
    """The whole life of a sync's process."""
    from tollcheck.catalog.sync.pipeline import SyncReporter, sync_sources

    follow_parent()
    if hasattr(os, "nice"):
        os.nice(_BACKGROUND_NICENESS)
    with failures_reported(), opened_store() as (store, _):
        tallies = sync_sources(store, sources, SyncReporter(tell))
    if tallies and all(tally.error for tally in tallies):
        tell("no source was read to its end, so the catalog stays as it was but for the listings that were read")
        sys.exit(ExitCode.PARTIAL)
