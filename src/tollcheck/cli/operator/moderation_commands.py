"""`tollcheck rescore`, `overrule` and `withhold`: for when a seller writes in."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tollcheck.catalog.records import Detail, Query, Sort
from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.cli.operator.catalog_output import print_details, print_rows
from tollcheck.cli.operator.store_access import Target, opened_store, rows_for
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted

if TYPE_CHECKING:
    from tollcheck.catalog.query.catalog import Catalog

_MAX_NAMED = 10


def register(app: typer.Typer) -> None:
    for command in (rescore, overrule, withhold):
        app.command()(command)


def rescore(
    target: Annotated[str, typer.Argument(metavar="URL_OR_ID", help="A listing's URL or id, or a seller's domain.")],
    live: Annotated[bool, typer.Option("--live", help="Also read the live 402s again.")] = False,
) -> None:
    """Read one endpoint or a whole seller from the sources again, and print the results."""
    from tollcheck.catalog.query.catalog import Catalog
    from tollcheck.catalog.sync.pipeline import SyncReporter, reread, reread_seller
    from tollcheck.cli.operator.probe_output import read_again
    from tollcheck.probe.prober import prober_from

    with opened_store(must_exist=True) as (store, settings):
        prober = prober_from(store, settings) if live else None
        catalog, reporter = Catalog(store), SyncReporter(tell, progress_bar)
        seller = _seller_named(catalog, target)
        if seller:
            tallies = reread_seller(store, seller, settings.sources, reporter)
        else:
            tallies = reread(store, target, settings.sources, reporter)
        if not tallies:
            tell("no source of this listing can be read again, so the stored listing stands")
        if prober:
            read_again(prober, _rows_of(catalog, seller) if seller else rows_for(store, target))
        if seller:
            page = catalog.search(Query(surface="x402", seller=seller, sort=Sort.SCORE_ASC))
            print_rows(page.rows, "text")
            new, changed = sum(one.new for one in tallies), sum(one.changed for one in tallies)
            tell(f"{seller}: {new:,} new, {changed:,} changed; {len(page.rows):,} of {page.total:,} shown, worst first")
        else:
            print_details(rows_for(store, target), "text")
    if any(tally.error for tally in tallies):
        raise typer.Exit(ExitCode.PARTIAL)


def _seller_named(catalog: "Catalog", target: str) -> str | None:
    """A bare domain stands for its seller, and so does an origin at whose root nothing is listed."""
    destination = catalog.destination(target)
    return destination.key if destination and destination.kind == "seller" and not destination.unlisted else None


def _rows_of(catalog: "Catalog", seller: str) -> list[Detail]:
    rows = catalog.search(Query(surface="x402", seller=seller, limit=sys.maxsize)).rows
    return list(filter(None, (catalog.get(row.result.id, history_limit=0) for row in rows)))


def overrule(
    target: Target,
    rule: Annotated[str, typer.Argument(help="The finding's rule, such as suspicious-wording.")],
    reason: Annotated[str, typer.Option(help="Why the finding is wrong. The public sees this.")] = "",
    pointer: Annotated[
        list[str] | None, typer.Option(help="Which finding, where the rule has several. Give it again for more.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the finding count again.")] = False,
) -> None:
    """Set aside one finding, until that part of the listing changes."""
    from tollcheck.catalog.moderation import overrule_finding, undo_overrule

    with opened_store(must_exist=True) as (store, _):
        results = [detail.result for detail in rows_for(store, target)]
        results = [result for result in results if result.endpoint_url == target] or results
        if len(results) > 1:
            choices = ", ".join(f"{result.id} ({quoted(result.method)}, {quoted(result.name)})" for result in results)
            raise UserError(f"several listings have that URL; give one's id: {choices}")
        if undo:
            undo_overrule(store, results[0].id, rule, pointer or ())
        else:
            overrule_finding(store, results[0].id, rule, reason, pointer or ())
        print_details(rows_for(store, results[0].id), "text")


def withhold(
    target: Target, undo: Annotated[bool, typer.Option("--undo", help="Show the text again.")] = False
) -> None:
    """Keep a listing's text off the site, wherever its seller lists it. Its URL, terms and answer stay."""
    from tollcheck.catalog.moderation import set_withheld

    with opened_store(must_exist=True) as (store, _):
        listing_ids = [detail.result.id for detail in rows_for(store, target)]
        changed = set_withheld(store, listing_ids, withheld=not undo)
    outcome = "shown again" if undo else "withheld" if changed else "withheld already"
    named = changed or listing_ids
    others = f" and {len(named) - _MAX_NAMED:,} more" if len(named) > _MAX_NAMED else ""
    tell(f"the text of {', '.join(named[:_MAX_NAMED])}{others} is {outcome}")
