"""`tollcheck payments` and `tollcheck spend`."""

import csv
import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tollcheck.chains.dollars import in_dollars
from tollcheck.cli.buyer.policy_file import LedgerOption, PolicyOption, open_ledger, read_host
from tollcheck.cli.console import tell
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import visible
from tollcheck.report.csv_report import csv_cell

if TYPE_CHECKING:
    from tollcheck.guard.decision.limits import Budget
    from tollcheck.guard.ledger.reports import Spending, Summary

_FIELDS = ("id", "at", "task", "url", "usd", "network", "payer", "pay_to", "nonce", "transaction", "outcome", "code")
_COLUMNS = ("signed", "settled", "delivered", "undelivered", "refused")
_TEXT_ROWS = 50
_MAX_NAME_CHARS = 80


class Grouping(StrEnum):
    HOST = "host"
    DAY = "day"
    TASK = "task"


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format")]
Limit = Annotated[
    int | None, typer.Option(min=1, max=10**9, metavar="N", help=f"Default: {_TEXT_ROWS} as text, else all.")
]
Since = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="D", help="The first day, in UTC.")]
Until = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="D", help="The last day, in UTC.")]


def register(app: typer.Typer) -> None:
    app.command()(payments)
    app.command()(spend)


def payments(
    refused: Annotated[bool, typer.Option("--refused", help="Only refusals.")] = False,
    since: Since = None,
    until: Until = None,
    host: Annotated[str | None, typer.Option(metavar="H", help="A host, or a domain with all its hosts.")] = None,
    task: Annotated[str | None, typer.Option(metavar="T")] = None,
    limit: Limit = None,
    output_format: FormatOption = Format.TEXT,
    ledger: LedgerOption = None,
    policy: PolicyOption = None,
) -> None:
    """List each payment and refusal, newest first."""
    from tollcheck.guard.ledger.reports import PaymentFilter, list_payments

    start, last_day = (day.replace(tzinfo=UTC).timestamp() if day else None for day in (since, until))
    end = last_day and last_day + timedelta(days=1).total_seconds()
    rows = list_payments(
        open_ledger(ledger, policy)[0], PaymentFilter(refused, start, end, host and read_host(host), task)
    )
    shown = (
        [row[0], _moment(row[1]), *row[2:]]
        for row in islice(rows, limit or (_TEXT_ROWS if output_format is Format.TEXT else None))
    )
    if output_format is Format.CSV:
        _print_csv(_FIELDS, (map(csv_cell, row[:-1]) for row in shown))
    elif output_format is Format.JSON:
        count = 0
        for count, row in enumerate(shown, 1):
            sys.stdout.write(f"{'[' if count == 1 else ','}\n{json.dumps(dict(zip(_FIELDS, row, strict=False)))}")
        print("\n]" if count else "[]")
    else:
        _print_payments([dict(zip((*_FIELDS, "reason"), row, strict=True)) for row in shown])
        if next(rows, None):
            tell("there are older rows; for more, give --limit N or --format csv")


def spend(
    by: Annotated[Grouping, typer.Option(help="Days are in UTC.")] = Grouping.HOST,
    since: Since = None,
    until: Until = None,
    testnet: Annotated[bool, typer.Option("--testnet", help="Test networks in place of real ones.")] = False,
    limit: Limit = None,
    output_format: FormatOption = Format.TEXT,
    ledger: LedgerOption = None,
    policy: PolicyOption = None,
) -> None:
    """Total what was signed, settled, delivered and refused, and show what is left of each budget."""
    from tollcheck.guard.ledger.controls import budget_to_dict, is_paused, read_budgets
    from tollcheck.guard.ledger.reports import summarise

    book, limits = open_ledger(ledger, policy)
    if limit and by is Grouping.DAY:
        raise UserError("--limit keeps the most expensive hosts or tasks; for fewer days, give --since")
    if output_format is Format.TEXT and by is not Grouping.DAY:
        limit = limit or _TEXT_ROWS
    summary = summarise(book, by, since and since.date(), until and until.date(), is_test=testnet, limit=limit)
    # On the default ledger, budget_usd is each guard's own.
    budgets = [
        one
        for one in read_budgets(book, limits, is_test=testnet)
        if limits.has_named_ledger or one.option != "budget_usd"
    ]
    rows = ({by.value: name or None, **spending.to_dict()} for name, spending in summary.groups.items())
    if output_format is Format.JSON:
        left = [budget_to_dict(budget) for budget in budgets]
        print(
            json.dumps(
                {"total": summary.total.to_dict(), "rows": list(rows), "budgets": left, "paused": is_paused(book)}
            )
        )
    elif output_format is Format.CSV:
        cells = (
            [csv_cell(name), *figures, _counts(refusals), _counts(would_refuse)]
            for name, *figures, refusals, would_refuse in map(dict.values, rows)
        )
        _print_csv([by.value, *summary.total.to_dict()], cells)
    else:
        _print_spending(by, summary, budgets, is_test=testnet)
        if is_paused(book):
            print("Payments are paused.")
        if summary.has_more:
            tell(f"the total counts more {by}s than are shown; for those, give --limit N or --format csv")


def _print_csv(names: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    print(",".join(names))
    csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)


def _print_payments(rows: list[dict[str, Any]]) -> None:
    if not rows:
        print("There is no such payment or refusal.")
        return
    table = [["Id", "At", "Dollars", "Outcome", "Task", "URL"]]
    for row in rows:
        outcome = row["outcome"] if row["code"] == "safe" else f"{row['outcome']} ({row['code']})"
        usd = in_dollars(row["usd"]) if row["usd"] else "-"
        table.append([str(row["id"]), row["at"], usd, outcome, visible(row["task"] or "-"), visible(row["url"], 200)])
    heading, *lines = _aligned(table, right=(0, 2))
    print(heading)
    for row, line in zip(rows, lines, strict=True):
        print(line)
        if row["outcome"] == "refused":
            print(f"    {visible(row['reason'] or '')}")


def _print_spending(by: str, summary: "Summary", budgets: "list[Budget]", *, is_test: bool) -> None:
    def cell(spending: "Spending", column: str) -> str:
        count = getattr(spending, column)
        return f"{in_dollars(getattr(spending, f'{column}_usd'))} ({count:,})" if count else "-"

    table = [[heading.capitalize() for heading in (by, *_COLUMNS)]]
    for name, spending in (*summary.groups.items(), ("Total", summary.total)):
        table.append([visible(name or "(none)", _MAX_NAME_CHARS), *(cell(spending, column) for column in _COLUMNS)])
    if summary.groups:
        print("\n".join([*_aligned(table, right=range(1, len(table[0]))), "", *_notes(summary.total)]))
    else:
        print("Nothing was signed or refused.")
    if not is_test and (summary.elsewhere.signed or summary.elsewhere.refused):
        print(f"Not counted: {in_dollars(summary.elsewhere.signed_usd)} on test networks, which --testnet shows.")
    for budget in budgets:
        left, limit = in_dollars(budget.left_usd), in_dollars(budget.limit_usd)
        print(f"{left} is left of the {limit} {budget.name} ({budget.option}).")


def _notes(total: "Spending") -> list[str]:
    notes = {
        "Refused": _counts(total.refusals),
        'Paid only because mode is "observe"': _counts(total.would_refuse),
        "Replies flagged, and so not delivered": total.flagged_replies,
        "Replies not read": total.unread_replies,
        "Payments of unknown outcome": total.outcome_unknown,
        "Payments of unknown value, counted as $0": total.unpriced,
        "Token approvals for more than the payment": total.token_approvals,
    }
    return ["Settled is the seller's word.", *(f"{label}: {value}." for label, value in notes.items() if value)]


def _aligned(table: list[list[str]], right: Sequence[int]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    layout = "  ".join(f"{{:{'>' if index in right else '<'}{width}}}" for index, width in enumerate(widths))
    return [layout.format(*row).rstrip() for row in table]


def _counts(codes: Counter[str]) -> str:
    return ", ".join(f"{count} {visible(code)}" for code, count in codes.most_common())


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
