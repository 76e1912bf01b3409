"""`tollcheck rescore`, `overrule` and `withhold`: for when a seller writes in."""

from typing import Annotated

import typer

from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.cli.operator.catalog_output import Layout, print_details
from tollcheck.cli.operator.store_access import Target, opened_store, rows_for
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted

_MAX_NAMED = 10


def register(app: typer.Typer) -> None:
    for command in (rescore, overrule, withhold):
        app.command()(command)


def rescore(
    target: Target,
    live: Annotated[bool, typer.Option("--live", help="Also read the endpoint's live 402 again.")] = False,
) -> None:
    """Read one listing from its source again, and print its result."""
    from tollcheck.catalog.sync.pipeline import SyncReporter, reread
    from tollcheck.cli.operator.probe_output import read_again
    from tollcheck.probe.prober import prober_from

    with opened_store(must_exist=True) as (store, settings):
        prober = prober_from(store, settings) if live else None
        tallies = reread(store, target, settings.sources, SyncReporter(tell, progress_bar))
        if not tallies:
            tell("no source of this listing can be read again, so the stored listing stands")
        if prober:
            read_again(prober, rows_for(store, target))
        print_details(rows_for(store, target), Layout.TEXT)
    if any(tally.error for tally in tallies):
        raise typer.Exit(ExitCode.PARTIAL)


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
        print_details(rows_for(store, results[0].id), Layout.TEXT)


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
