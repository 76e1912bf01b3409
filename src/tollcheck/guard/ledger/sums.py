"""Rows of the ledger that are alike, summed as they are written, so that a report need not read them."""

import time
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING


class Kind(NamedTuple):
    is_test: bool
    outcome: str
    code: str
    is_settled: bool
    is_unread: bool
    is_unpriced: bool
    approved_token: bool


SUM_TABLES = {"ledger_days": ("day", "host", "task"), "ledger_hosts": ("host",), "ledger_tasks": ("day", "task")}
"""Each with what it tells apart, beside the kind."""
SUMMED_COLUMNS = (
    *("at", "host", "task", "is_test", "outcome", "code", "reply", "approved_token"),
    *("usd", "counted_usd", "settled", "settled_usd"),
)


def sum_entry(row: Mapping[str, Any], count: int) -> dict[str, Any]:
    """What so many rows like this one add to the sums. A refusal is told by the sum that it asked for."""
    usd = Decimal((row["usd"] if row["outcome"] == "refused" else row["counted_usd"]) or 0)
    settled_usd = Decimal(row["settled_usd"] or usd) if row["settled"] else NOTHING
    return {name: row[name] for name in ("host", "is_test", "outcome", "code", "approved_token")} | {
        "day": time.strftime("%Y-%m-%d", time.gmtime(row["at"])),
        "task": row["task"] or "",
        "is_settled": bool(row["settled"]),
        "is_unread": row["reply"] == "unread",
        "is_unpriced": row["usd"] is None,
        "payments": count,
        "usd": format_usd(EXACT.multiply(usd, count)),
        "settled_usd": format_usd(EXACT.multiply(settled_usd, count)),
    }
