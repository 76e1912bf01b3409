"""`tollcheck spend`."""

import csv
import json
import sys
from collections import Counter
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tollcheck.chains.tokens import format_usd
from tollcheck.cli.buyer.policy_file import PolicyOption, policy_file
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import visible
from tollcheck.report.csv_report import csv_cell

if TYPE_CHECKING:
    from tollcheck.guard.ledger.summary import Spending

_COLUMNS = ("signed", "settled", "delivered", "undelivered", "refused")
_MAX_NAME_CHARS = 60


class SpendGrouping(StrEnum):
    HOST = "host"
    DAY = "day"


class SpendFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def register(app: typer.Typer) -> None:
    app.command()(spend)


def spend(
    ledger: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: the policy's ledger.")] = None,
    by: Annotated[SpendGrouping, typer.Option(help="Days are in UTC.")] = SpendGrouping.HOST,
    output_format: Annotated[SpendFormat, typer.Option("--format")] = SpendFormat.TEXT,
    policy: PolicyOption = None,
) -> None:
    """Show what the guard signed, what was settled and delivered, and what it refused."""
    from tollcheck.guard.ledger.booking import budgets_of
    from tollcheck.guard.ledger.file import Ledger
    from tollcheck.guard.ledger.summary import summarise
    from tollcheck.guard.policy import read_policy

    limits = read_policy(policy_file(policy) if policy or not ledger else None, {})
    path = ledger.expanduser() if ledger else limits.ledger
    if path is None:
        raise UserError("name a ledger with --ledger FILE, or under [guard] in tollcheck.toml")
    if not path.exists():
        raise UserError(f"there is no ledger at {path}; a guard makes it when it starts")
    with Ledger(path).transaction("read") as book:
        total, groups = summarise(book.payments(), by)
        budgets = [
            f"{_dollars(book.spent_usd(budget.seconds))} of the {_dollars(budget.limit_usd)} {budget.name} is spent."
            for budget in budgets_of(limits)
            if not budget.is_per_seller
        ]

    rows = [{by.value: name, **spending.to_dict()} for name, spending in groups.items()]
    if output_format is SpendFormat.JSON:
        print(json.dumps({"total": total.to_dict(), "rows": rows}, indent=2))
    elif output_format is SpendFormat.CSV:
        print(",".join([by.value, *total.to_dict()]))
        cells = ([csv_cell(_counts(v) if isinstance(v, Counter) else v) for v in row.values()] for row in rows)
        csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(cells)
    elif groups:
        print(*_table(by.value, groups, total), "", *_notes(total), *budgets, sep="\n")
    else:
        print("Nothing has been signed or refused yet.")


def _table(by: str, groups: "dict[str, Spending]", total: "Spending") -> list[str]:
    def cell(spending: "Spending", column: str) -> str:
        count = getattr(spending, column)
        return f"{_dollars(getattr(spending, f'{column}_usd'))} ({count:,})" if count else "-"

    table = [[heading.capitalize() for heading in (by, *_COLUMNS)]]
    for name, spending in (*groups.items(), ("Total", total)):
        table.append([visible(name, _MAX_NAME_CHARS), *(cell(spending, column) for column in _COLUMNS)])
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table]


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


def _counts(codes: Counter[str]) -> str:
    return ", ".join(f"{count} {visible(code)}" for code, count in codes.most_common())


def _dollars(usd: Decimal) -> str:
    whole, _, fraction = format_usd(usd).partition(".")
    return f"${whole}.{fraction.ljust(2, '0')}"
