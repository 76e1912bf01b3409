"""`tollcheck sync`, `search`, `show`, `changes`, `export` and `backup`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from tollcheck.catalog.records import Field, Query, SeverityFilter, Sort
from tollcheck.chains.dollars import parse_usd
from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.cli.operator.catalog_output import Layout, print_changes, print_details, print_rows
from tollcheck.cli.operator.store_access import SourceOption, Target, chosen_sources, opened_store, rows_for
from tollcheck.listing.shapes import Surface
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.report.formats import Format, open_report
from tollcheck.result import Decision
from tollcheck.rules.registry import RULES

_FORMAT = typer.Option("--format", help="How to print it.")
LayoutOption = Annotated[Layout, _FORMAT]
_Surface = Annotated[Surface, typer.Option(help="x402 endpoints, or imported MCP tool definitions.")]


def register(app: typer.Typer) -> None:
    for command in (sync, search, show, changes, export, backup):
        app.command()(command)


def sync(
    source: SourceOption = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Retire this source, and delist what only it lists.")
    ] = None,
    accept_shrink: Annotated[
        bool, typer.Option("--accept-shrink", help="Believe a source that has lost over half of its rows at once.")
    ] = False,
) -> None:
    """Read, score and store listings. Nothing is sent to the endpoints."""
    from tollcheck.catalog.sync.pipeline import SyncReporter, drop_sources, sync_sources

    watcher = SyncReporter(tell, progress_bar)
    with opened_store() as (store, settings):
        if drop:
            drop_sources(store, drop, watcher)
            if not source:
                return
        tallies = sync_sources(store, chosen_sources(source, settings), watcher, accept_shrink=accept_shrink)
    if any(tally.error for tally in tallies):
        raise typer.Exit(ExitCode.PARTIAL if any(tally.listings for tally in tallies) else ExitCode.UNUSABLE)


def search(
    text: Annotated[list[str] | None, typer.Argument(help="Part of a name, URL or description, in any case.")] = None,
    words: Annotated[
        bool, typer.Option("--words", help="Take TEXT as words in any order, or a URL, host or wallet. Best first.")
    ] = False,
    seller: Annotated[str | None, typer.Option(metavar="DOMAIN", help="Only this seller's.")] = None,
    pay_to: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Only those that pay this address.")] = None,
    rule: Annotated[str | None, typer.Option(help="With a finding of this rule.")] = None,
    surface: _Surface = "x402",
    decision: Annotated[Decision | None, typer.Option(help="Only this answer.")] = None,
    severity: Annotated[SeverityFilter | None, typer.Option(help="With such a finding; clean has neither.")] = None,
    network: Annotated[str | None, typer.Option(help="Payable on this network, such as base.")] = None,
    max_price_usd: Annotated[
        str | None, typer.Option(metavar="USD", help="At most this, on --network if given.")
    ] = None,
    sort: Annotated[Sort, typer.Option(help="The default is the order of arrival, or of best match.")] = Sort.DEFAULT,
    limit: Annotated[int, typer.Option(min=1, help="How many to print.")] = 50,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    layout: LayoutOption = "text",
) -> None:
    """Find listings in the catalog."""
    from tollcheck.catalog.query.catalog import Catalog

    if rule is not None and rule not in RULES:
        raise UserError(f"there is no rule {quoted(rule)}; `tollcheck rules` lists them")
    asked = " ".join(text or ())
    query = Query(
        surface=surface,
        q="" if words else asked,
        search=asked if words else "",
        seller=seller,
        pay_to=pay_to,
        rule=rule,
        decision=decision,
        severity=severity,
        network=network,
        max_price_usd=None if max_price_usd is None else parse_usd(max_price_usd, "--max-price-usd"),
        sort=sort,
        limit=limit,
        offset=offset,
    )
    with opened_store(must_exist=True) as (store, _):
        page = Catalog(store).search(query)
    print_rows(page.rows, layout)
    if page.words:
        tell(f"no listing holds all {page.words.asked} words; these hold {page.words.held}")
    if page.total:
        tell(f"{len(page.rows):,} of {page.total:,} listings")
    else:
        tell("no listing matches" + ("; --words finds words in any order, a host or a wallet" if query.q else ""))


def show(target: Target, layout: LayoutOption = "text") -> None:
    """Print one listing's whole result and its history."""
    with opened_store(must_exist=True) as (store, _):
        print_details(rows_for(store, target), layout)


def changes(
    field: Annotated[list[Field] | None, typer.Option(help="Only changes of this. Give it again for more.")] = None,
    worse: Annotated[bool, typer.Option("--worse", help="Only changes for the worse.")] = False,
    surface: _Surface = "x402",
    limit: Annotated[int | None, typer.Option(min=1, help="How many to print: 50 as text, else all.")] = None,
    layout: LayoutOption = "text",
) -> None:
    """Print what changed in the catalog, the newest first. Test networks are included."""
    from tollcheck.catalog.query.catalog import Catalog

    with opened_store(must_exist=True) as (store, _):
        feed = Catalog(store).all_changes(surface=surface, fields=field or (), worsened_only=worse)
        limit = limit or (50 if layout == "text" else sys.maxsize)
        if not print_changes((item for _, item in zip(range(limit), feed, strict=False)), layout):
            tell("no such change is recorded; a source's first sync records none")
        elif next(feed, None):
            tell("there are earlier changes; raise --limit to see them")


def export(
    output_format: Annotated[Literal["jsonl", "json", "csv"], _FORMAT] = "jsonl",
) -> None:
    """Print every whole result, with those that are delisted or on test networks."""
    from tollcheck.catalog.query.catalog import Catalog

    with opened_store(must_exist=True) as (store, _):
        report = open_report(Format(output_format), sys.stdout)
        for detail in Catalog(store).everything():
            report.add(report.render(detail.result) if output_format == "csv" else json.dumps(detail.to_dict()))
        report.close()


def backup(file: Annotated[Path, typer.Argument(help="Where to put the copy. A file there is replaced.")]) -> None:
    """Copy a SQLite catalog, even while it is in use, and check the copy."""
    from tollcheck.config.settings import Settings
    from tollcheck.db.backup import back_up

    listings = back_up(Settings.load().database_url, file)
    tell(f"copied the catalog to {file}, and checked the copy; listings in it: {listings:,}")
