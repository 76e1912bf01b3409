"""`tollcheck check`: its flags, and how they combine with `tollcheck.toml`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from tollcheck.chains.networks import find_network
from tollcheck.cli.checking.run import CheckRun
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.report.formats import Format
from tollcheck.seller.options import CONFIG_FILE, CheckOptions, FailOn, read_check_table
from tollcheck.seller.public_url import origin_of
from tollcheck.sources.source import BAZAAR_URL, Source

# These describe one seller, so they make no sense of the default source.
_OF_A_SELLERS_OWN = ("route", "public_url", "expect_pay_to", "expect_networks")


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...",
            help="Files, discovery URLs, or - for standard input. The default is Coinbase's Bazaar.",
            show_default=False,
        ),
    ] = None,
    site: Annotated[
        str | None, typer.Option(metavar="URL", help="Find your site's paid routes, and ask each for its 402.")
    ] = None,
    all_methods: Annotated[
        bool, typer.Option("--all-methods", help="With --site: send more than GET. An unprotected route would run.")
    ] = False,
    live: Annotated[
        bool, typer.Option("--live", help="Each SOURCE is a paid endpoint: ask it once for its 402. Never pays.")
    ] = False,
    method: Annotated[str | None, typer.Option(help="With --live: the HTTP method, if not GET.")] = None,
    allow_loopback: Annotated[
        bool, typer.Option("--allow-loopback", help="With --site or --live: allow this machine, over http:// too.")
    ] = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Judge a development server or saved reply as if it stood here.")
    ] = None,
    expect_pay_to: Annotated[
        list[str] | None, typer.Option(metavar="ADDRESS", help="Your own wallet. Give it again for more.")
    ] = None,
    expect_networks: Annotated[
        list[str] | None,
        typer.Option("--expect-network", metavar="NETWORK", help="One to be paid on. Give it again for more."),
    ] = None,
    format: Annotated[Format | None, typer.Option("--format", help="How to print. The default is text.")] = None,
    fail_on: Annotated[
        FailOn | None, typer.Option(help="Exit 1 on this answer or severity, or worse. The default is review.")
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="In text, show every result of a big source.")] = False,
    baseline: Annotated[Path | None, typer.Option(help="Do not fail on the findings in this file.")] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(help="Accept today's findings, and save them in this file.")
    ] = None,
    sarif_file: Annotated[Path | None, typer.Option(help="Write SARIF here too, if everything was read.")] = None,
    config: Annotated[Path | None, typer.Option(help="In place of tollcheck.toml in the working folder.")] = None,
) -> None:
    """Score listings. Nothing is stored, and without --site or --live nothing is sent to the endpoints."""
    # Each parameter has the name of its option.
    flags = {name: value for name, value in locals().items() if value not in (None, False) and name != "config"}
    options = _options(flags, config)
    run = CheckRun(options)
    if options.site:
        run.ask_site()
    for name in options.sources or ([] if options.site else [BAZAAR_URL]):
        if options.live:
            run.ask_endpoint(name)
        else:
            run.read_source(Source(name))
    raise typer.Exit(run.finish())


def _options(flags: dict[str, Any], config: Path | None) -> CheckOptions:
    in_file: dict[str, Any] = {}
    names_a_source = "sources" in flags or "site" in flags
    if config or CONFIG_FILE.exists():
        # With the wrong file, or an empty one, a seller would be given the Bazaar's results as its own.
        in_file = read_check_table(config or CONFIG_FILE, required=bool(config) and not names_a_source)
    if names_a_source:
        # Checking one file may not also send the requests that the file of settings asks for.
        in_file = {key: value for key, value in in_file.items() if key not in ("sources", "site", "live")}
    options = CheckOptions(**in_file | flags)

    if options.live and not options.sources:
        raise UserError("--live needs the URL of an endpoint")
    if "method" in flags and not options.live:
        raise UserError("--method goes with --live")
    if "all_methods" in flags and options.site is None:
        raise UserError("--all-methods goes with --site")
    if "allow_loopback" in flags and not (options.live or options.site):
        raise UserError("--allow-loopback goes with --site or --live")
    for key in () if options.site or options.sources else _OF_A_SELLERS_OWN:
        if getattr(options, key):
            raise UserError(f"the setting {key} needs a site or a file: give --site, or set site under [check]")
    if options.site is not None:
        origin_of(options.site, "--site")
    own_addresses = [address.strip() for given in options.expect_pay_to for address in given.split(",")]
    if "" in own_addresses:
        raise UserError("--expect-pay-to has an empty address; is its variable unset?")
    public_url = None if options.public_url is None else origin_of(options.public_url, "--public-url")
    return replace(options, public_url=public_url, expect_pay_to=own_addresses, expect_networks=_networks(options))


def _networks(options: CheckOptions) -> list[str]:
    networks = [find_network(name) for given in options.expect_networks for name in given.split(",")]
    for network in networks:
        if network.kind == "unknown" and ":" not in network.id:
            forms = "name one such as base, or give its CAIP-2 id, such as eip155:8453"
            raise UserError(f"--expect-network is {quoted(network.id)}, which is no known network; {forms}")
    return [network.id for network in networks]
