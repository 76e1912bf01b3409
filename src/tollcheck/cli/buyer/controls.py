"""`tollcheck approve`, `forget`, `pause` and `resume`."""

from typing import Annotated

import typer

from tollcheck.cli.buyer.policy_file import LedgerOption, PolicyOption, ledger_name, open_ledger, read_host
from tollcheck.cli.console import ExitCode, tell
from tollcheck.messages.errors import UserError


def register(app: typer.Typer) -> None:
    for command in (approve, forget, pause, resume):
        app.command()(command)


def approve(
    row_id: Annotated[int, typer.Argument(metavar="ID", help="From the refusal, or from payments --refused.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    ledger: LedgerOption = None,
    policy: PolicyOption = None,
) -> None:
    """Show why a payment was refused, and let one like it through within 24 hours."""
    from tollcheck.guard.decision.objections import APPROVABLE_CODES
    from tollcheck.guard.ledger import controls

    book, limits = open_ledger(ledger, policy)
    row = controls.find_row(book, row_id)
    if row is None or row["outcome"] != "refused":
        raise UserError(f"{ledger_name(limits)} has no refusal {row_id}; `tollcheck payments --refused` lists them")
    print(controls.explain(row), flush=True)
    if row["code"] not in APPROVABLE_CODES:
        tell(f"no approval lifts {row['code']}. {row['reason']}")
    elif row["approval_key"] is None:
        tell("this refusal can no longer be approved; try the payment again, and approve its new refusal")
    elif (yes or typer.confirm("Let one such payment through?", err=True)) and controls.approve(book, row_id):
        print("Approved. One payment to that URL and recipient, for no more, may go through within 24 hours.")
        return
    else:
        tell("nothing was approved")
    raise typer.Exit(ExitCode.FLAGGED)


def forget(
    domain: Annotated[str, typer.Argument(metavar="DOMAIN", help="The seller's domain, or any of its hosts or URLs.")],
    ledger: LedgerOption = None,
    policy: PolicyOption = None,
) -> None:
    """Clear a seller's pinned recipients and prices, and its count of undelivered payments."""
    from tollcheck.guard.ledger import controls
    from tollcheck.net.hosts import registrable_domain

    seller, (book, limits) = registrable_domain(read_host(domain)), open_ledger(ledger, policy)
    if controls.forget(book, seller):
        print(f"Forgot the recipients, prices and undelivered payments of {seller}. Its spending stays counted.")
    else:
        print(f"There was nothing to forget about {seller} in {ledger_name(limits)}.")


def pause(ledger: LedgerOption = None, policy: PolicyOption = None) -> None:
    """Refuse every payment of every guard that shares the ledger, until resume."""
    from tollcheck.guard.ledger.controls import set_paused

    book, limits = open_ledger(ledger, policy, may_create=True)
    set_paused(book, True)
    print(f"Payments are paused for every guard on {ledger_name(limits)}.")


def resume(ledger: LedgerOption = None, policy: PolicyOption = None) -> None:
    """Let payments go on after a pause."""
    from tollcheck.guard.ledger.controls import set_paused

    book, limits = open_ledger(ledger, policy)
    set_paused(book, False)
    print(f"Payments may go on for every guard on {ledger_name(limits)}.")
