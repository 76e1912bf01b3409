"""Where the money went, and what it brought."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING
from tollcheck.guard.decision import PAYING_CODES
from tollcheck.guard.ledger.book import is_delivered
from tollcheck.listing.urls import site_of

GROUPINGS: dict[str, Callable[[sqlite3.Row], str]] = {
    "host": lambda row: site.host if (site := site_of(row["url"])) else "unknown",
    "day": lambda row: row["day"],
}


@dataclass(slots=True)
class Spending:
    """Each count is of payments. A signed one is delivered, undelivered, or of unknown outcome."""

    signed: int = 0
    signed_usd: Decimal = NOTHING
    settled: int = 0
    settled_usd: Decimal = NOTHING
    delivered: int = 0
    delivered_usd: Decimal = NOTHING
    undelivered: int = 0
    undelivered_usd: Decimal = NOTHING
    refused: int = 0
    refused_usd: Decimal = NOTHING
    outcome_unknown: int = 0
    unpriced: int = 0
    flagged_replies: int = 0
    unread_replies: int = 0
    token_approvals: int = 0
    refusals: Counter[str] = field(default_factory=Counter)
    """By code."""
    would_refuse: Counter[str] = field(default_factory=Counter)
    """Paid under `mode="observe"`, by code."""

    def add(self, row: sqlite3.Row) -> None:
        count = row["count"]
        if row["state"] == "refused":
            self._count("refused", count, row["usd"])
            self.refusals[row["code"]] += count
            return
        usd, reply = row["counted_usd"], row["reply"]
        self._count("signed", count, usd)
        if row["settled"]:
            self._count("settled", count, row["settled_usd"] or usd)
        if reply is None:
            self.outcome_unknown += count
        else:
            self._count("delivered" if is_delivered(row["status"], reply) else "undelivered", count, usd)
        self.unpriced += count * (row["usd"] is None)
        self.flagged_replies += count * (reply == "flagged")
        self.unread_replies += count * (reply == "unread")
        self.token_approvals += count * row["approved_token"]
        if row["code"] not in PAYING_CODES:
            self.would_refuse[row["code"]] += count

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        return {name: format_usd(value) if isinstance(value, Decimal) else value for name, value in values.items()}

    def _count(self, name: str, count: int, usd: str | None) -> None:
        setattr(self, name, getattr(self, name) + count)
        setattr(self, f"{name}_usd", EXACT.fma(count, Decimal(usd or 0), getattr(self, f"{name}_usd")))


def summarise(rows: Iterable[sqlite3.Row], by: str) -> tuple[Spending, dict[str, Spending]]:
    """The whole, and its groups: days in order, or hosts with the dearest first."""
    total, groups = Spending(), defaultdict[str, Spending](Spending)
    for row in rows:
        total.add(row)
        groups[GROUPINGS[by](row)].add(row)
    order = sorted(groups, key=lambda name: (-groups[name].signed_usd if by == "host" else 0, name))
    return total, {name: groups[name] for name in order}
