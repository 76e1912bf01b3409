"""`tollcheck gate`. A model may read its output, so that never quotes the seller."""

import json
import logging
import sys
from dataclasses import replace
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tollcheck.chains.dollars import in_dollars
from tollcheck.cli.buyer.policy_file import LoopbackOption, PolicyOption
from tollcheck.cli.console import ExitCode
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import is_loopback, site_of
from tollcheck.messages.errors import UserError
from tollcheck.result.live_state import LiveState

if TYPE_CHECKING:
    from tollcheck.guard.context import GuardContext
    from tollcheck.guard.decision import PaymentDecision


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
    method: Annotated[str, typer.Option(metavar="M", help="The method of the wallet's request.")] = "GET",
    policy: PolicyOption = None,
    book: Annotated[bool, typer.Option("--book", help="Count a yes in the ledger.")] = False,
    allow_loopback: LoopbackOption = False,
    output_format: Annotated[GateFormat, typer.Option("--format")] = GateFormat.TEXT,
    stdio: Annotated[bool, typer.Option("--stdio", help="Serve the guard to a parent process, as JSON lines.")] = False,
) -> None:
    """Exit 0 if the guard would pay every option of this URL's 402, and 1 if not."""
    from tollcheck.guard.context import GuardContext
    from tollcheck.guard.log import log
    from tollcheck.guard.policy import read_policy
    from tollcheck.guard.refusal import PaymentRefused

    if stdio:
        if url or terms or book:
            raise UserError("--stdio takes its requests from standard input, and no URL, --terms or --book")
        from tollcheck.guard.clients.stdio.server import StdioServer

        return StdioServer(policy, sys.stdout.buffer).serve(sys.stdin.buffer)

    if url is None or site_of(url) is None:
        raise UserError("give a whole URL, such as https://api.example.com/forecast, or --stdio")
    limits = read_policy(policy, {})
    if book:
        limits.require_lasting_budget()
    # The decision is printed below, so its log line would say it twice.
    log.addHandler(logging.NullHandler())
    context = GuardContext.open(limits)
    given = None if terms is None else _read_terms(terms)
    try:
        decision = _decide(context, url, method, given, books=book, allow_loopback=allow_loopback)
    except PaymentRefused as refusal:
        decision = refusal.decision

    price = decision.result.price_usd
    if output_format is GateFormat.JSON:
        answer = {"pay": decision.pay, "code": decision.code, "reason": decision.reason}
        print(json.dumps(answer | {"price_usd": price, "ledger_id": decision.id if book else None}))
    elif decision.pay:
        print(f"Pay{f' up to {in_dollars(price)}' if price else ''} ({decision.code}). {decision.reason}")
    else:
        print(f"Do not pay ({decision.code}). {decision.reason}")
    raise typer.Exit(0 if decision.pay else ExitCode.FLAGGED)


def _decide(
    context: "GuardContext", url: str, method: str, given: RawItem | None, *, books: bool, allow_loopback: bool
) -> "PaymentDecision":
    from tollcheck.guard.decision import unjudged
    from tollcheck.guard.ledger.store import Ledger
    from tollcheck.guard.payment import Purchase, QuotedPayment
    from tollcheck.guard.policy import IN_MEMORY

    # These record a refusal, which only --book should.
    checking = context if books else replace(context, ledger=Ledger(IN_MEMORY))
    checking.check_secrets(url)
    checking.check_host(url)
    terms = given or _ask_endpoint(url, method, allow_loopback)
    if isinstance(terms, str):
        return unjudged(terms)
    quoted = QuotedPayment(context, terms, Purchase(url.partition("#")[0], method.upper()))
    if not books:
        return quoted.decide(None)
    reserved = quoted.reserve(None)
    reserved.assume_signed().leave()
    return reserved.decision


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
    is_local = reading.state is LiveState.REFUSED and not allow_loopback and is_loopback(url)
    advice = " For a server on this machine, add --allow-loopback." if is_local else ""
    return reading.terms or f"No 402 could be read: {reading.cause}.{advice}"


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
