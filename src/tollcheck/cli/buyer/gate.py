"""`tollcheck gate`. A model may read its output, so that never quotes the seller."""

import json
import logging
import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from tollcheck.cli.buyer.policy_file import PolicyOption, policy_file
from tollcheck.cli.console import ExitCode
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import site_of
from tollcheck.messages.errors import UserError
from tollcheck.result.live_state import LiveState


class GateFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def register(app: typer.Typer) -> None:
    app.command()(gate)


def gate(
    url: Annotated[str | None, typer.Argument(metavar="URL", help="The URL that the wallet would request.")] = None,
    terms: Annotated[
        str | None, typer.Option(metavar="FILE", help="The 402 that the wallet got, or - for standard input.")
    ] = None,
    method: Annotated[str, typer.Option(metavar="M", help="Without --terms: how to ask for the 402.")] = "GET",
    policy: PolicyOption = None,
    book: Annotated[bool, typer.Option("--book", help="Count a yes in the policy's ledger.")] = False,
    allow_loopback: Annotated[bool, typer.Option("--allow-loopback", help="Let URL be on this machine.")] = False,
    output_format: Annotated[GateFormat, typer.Option("--format")] = GateFormat.TEXT,
    stdio: Annotated[bool, typer.Option("--stdio", help="Serve the guard to a parent process, as JSON lines.")] = False,
) -> None:
    """Exit 0 if the guard would pay every option of this URL's 402, and 1 if not."""
    from tollcheck.guard.decision import unjudged
    from tollcheck.guard.log import log
    from tollcheck.guard.payment import Payment, Purse
    from tollcheck.guard.policy import read_policy

    if stdio:
        if url or terms or book:
            raise UserError("--stdio takes its requests from standard input, and no URL, --terms or --book")
        from tollcheck.guard.adapters.stdio_server import StdioServer

        return StdioServer(policy_file(policy), sys.stdout.buffer).serve(sys.stdin.buffer)

    if url is None or site_of(url) is None:
        raise UserError("give a whole URL, such as https://api.example.com/forecast, or --stdio")
    limits = read_policy(policy_file(policy), {})
    if book and limits.ledger is None:
        raise UserError('--book needs a policy with a ledger: put ledger = "ledger.db" under [guard] in tollcheck.toml')
    # The decision is printed below, so its log line would say it twice.
    log.addHandler(logging.NullHandler())
    purse = Purse.open(limits)
    found = _ask_endpoint(url, method, allow_loopback) if terms is None else _read_terms(terms)
    if isinstance(found, str):
        decision = unjudged(found)
    else:
        payment = Payment(purse, found, url, books=book)
        payment.authorize(None)
        decision = payment.decision

    price = decision.result.price_usd
    if output_format is GateFormat.JSON:
        print(json.dumps({"pay": decision.pay, "code": decision.code, "reason": decision.reason, "price_usd": price}))
    elif decision.pay:
        print(f"Pay{f' up to ${price}' if price else ''} ({decision.code}). {decision.reason}")
    else:
        print(f"Do not pay ({decision.code}). {decision.reason}")
    raise typer.Exit(0 if decision.pay else ExitCode.FLAGGED)


def _ask_endpoint(url: str, method: str, allow_loopback: bool) -> RawItem | str:
    """The terms, or why there are none."""
    from tollcheck.net.endpoint import read_live

    try:
        reading = read_live(url, method, allow_loopback=allow_loopback)
    except ValueError as error:
        raise UserError(f"the URL cannot be asked: {error}") from None
    if reading.state is LiveState.UNREACHABLE:
        # The cause may quote the seller's certificate.
        return "No 402 could be read: the endpoint cannot be reached; `tollcheck check --live` says why."
    return reading.terms or f"No 402 could be read: {reading.cause}."


def _read_terms(name: str) -> RawItem:
    from tollcheck.sources.source import Source, is_url

    if is_url(name):
        raise UserError("--terms takes a file, or - for standard input")
    source = Source(name)
    items = list(islice(source, 2))
    if source.error or len(items) != 1:
        # The reader's own message may quote the file.
        raise UserError(f"{name} must be a file with exactly one 402; `tollcheck check {name}` says what it holds")
    return items[0]._replace(surface="x402")
