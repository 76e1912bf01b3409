"""Writes the ledger's rows, and keeps its sums in step with them."""

import os
import socket
import time
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import Any

from tollcheck.chains.dollars import EXACT, NOTHING
from tollcheck.chains.tokens import format_usd
from tollcheck.guard.decision import Code, PaymentDecision
from tollcheck.guard.ledger import tables
from tollcheck.guard.ledger.charge import CHARGE_COLUMNS, Charge
from tollcheck.guard.ledger.databases import Database

Row = Mapping[str, Any]


def total_until(column: str, moment: str | None = None) -> str:
    """SQL for a running total at the moment of this name, or now."""
    of_seller = "AND domain = :domain" if column == "domain_total_usd" else ""
    rows = f"ledger_payments WHERE is_test = :is_test {of_seller} {f'AND counted_at <= :{moment}' if moment else ''}"
    return f"coalesce((SELECT {column} FROM {rows} ORDER BY counted_at DESC, id DESC LIMIT 1), '0')"


_TOTALS = f"SELECT {total_until('total_usd')}, {total_until('domain_total_usd')}"
_END_DOUBT = """
UPDATE ledger_payments SET maybe_paid_until = NULL
WHERE request_digest = :request_digest AND maybe_paid_until IS NOT NULL"""
# The cast keeps SQLite from taking the index by time, in which it would read every row.
_CHANGE_LATER_TOTALS = """
UPDATE ledger_payments SET total_usd = usd_add(total_usd, :change),
    domain_total_usd = usd_add(domain_total_usd, CASE domain WHEN :domain THEN :change ELSE '0' END)
WHERE id >= :id AND CAST(is_test AS integer) = :is_test"""


@dataclass(slots=True)
class LedgerTransaction:
    database: Database
    now: float
    """By the ledger's clock, which never goes back."""
    last_id: int
    is_paused: bool
    is_clock_behind: bool
    must_last: bool = False
    """Whether the commit waits for the disk. A power cut may lose the note of an outcome, but never spent money."""

    def run(self, sql: str, parameters: Row | None = None) -> Any:
        return self.database.run(sql, parameters)

    def row(self, row_id: int) -> Row:
        """Empty if there is none."""
        cursor = self.run("SELECT * FROM ledger_payments WHERE id = :id", {"id": row_id})
        return dict(zip((column[0] for column in cursor.description), cursor.fetchone() or (), strict=False))

    def add_refusal(self, charge: Charge, decision: PaymentDecision) -> int:
        return self._add(charge, NOTHING, **refusal_columns(charge, decision))

    def add_payment(self, charge: Charge, decision: PaymentDecision, usd: Decimal) -> int:
        """`usd` counts against the budgets."""
        if decision.approval_id is not None:
            self.amend(decision.approval_id, approved_until=None, approval_key=None)
        if Code.MAYBE_PAID in decision.concerns:
            self.run(_END_DOUBT, charge._asdict())
        self.count_pins(charge, 1)
        self._add_to_totals(charge, usd)
        reason = None if decision.code is Code.SAFE else decision.reason
        return self._add(charge, usd, outcome="signed", code=decision.code.value, reason=reason, process=this_process())

    def amend(self, row_id: int, **columns: object) -> None:
        old, changes = self.row(row_id), _stored(columns)
        assignments = ", ".join(f"{name} = :{name}" for name in changes)
        self.run(f"UPDATE ledger_payments SET {assignments} WHERE id = :id", changes | {"id": row_id})
        if old and (entry := _sum_entry({**old, **changes}, 1)) != _sum_entry(old, 1):
            self._add_to_sums(_sum_entry(old, -1))
            self._add_to_sums(entry)

    def recount(self, row_id: int, charge: Charge, counted_usd: Decimal, **columns: object) -> None:
        """A booking changes moments after it was made, so few rows follow it."""
        change = EXACT.subtract(counted_usd, Decimal(self.row(row_id).get("counted_usd", counted_usd)))
        self.amend(row_id, counted_usd=counted_usd, **columns)
        self._add_to_totals(charge, change)
        later = {"id": row_id, "is_test": int(charge.is_test), "domain": charge.domain}
        self.run(_CHANGE_LATER_TOTALS, later | {"change": format_usd(change)})

    def count_pins(self, charge: Charge, count: int) -> None:
        """Both kinds are kept, so that a change of `pin_recipients` finds its own."""
        for scope, recipient in product((charge.endpoint_scope, charge.domain_scope), charge.offered_recipients):
            self.save(tables.PINS, scope=scope, recipient=recipient, first_domain=charge.first_domain, payments=count)

    def save_price(self, charge: Charge) -> None:
        if usd := charge.price_usd:
            scope = charge.price_scope
            self.save(tables.PRICES, scope=scope, usd=usd, first_domain=charge.first_domain, paid_at=self.now)

    def save(self, table: tables.KeyedTable, **columns: object) -> None:
        self.run(table.save, _stored(columns))

    def _add(self, charge: Charge, usd: Decimal, **columns: object) -> int:
        before = self.run(_TOTALS, {"is_test": charge.is_test, "domain": charge.domain}).fetchone()
        total, domain_total = (EXACT.add(Decimal(each), usd) for each in before)
        self.last_id += 1
        values = dict(zip(CHARGE_COLUMNS, charge, strict=False)) | columns
        values |= {"id": self.last_id, "at": time.time(), "counted_at": self.now, "counted_usd": usd}
        row = _stored(values | {"total_usd": total, "domain_total_usd": domain_total, "approved_token": False})
        self.run(tables.insert("ledger_payments", row), row)
        self._add_to_sums(_sum_entry(row, 1))
        return self.last_id

    def _add_to_sums(self, entry: Row) -> None:
        for table in tables.SUMS:
            self.run(table.save, entry)

    def _add_to_totals(self, charge: Charge, usd: Decimal) -> None:
        self.must_last = True
        for scope in filter(None, charge.scopes):
            self.save(tables.TOTALS, scope=scope, usd=usd)


def refusal_columns(charge: Charge, decision: PaymentDecision) -> dict[str, object]:
    return {
        "outcome": "refused",
        "code": decision.code.value,
        "reason": decision.reason,
        "details": "\n".join(decision.details) or None,
        "concerns": " ".join(sorted(decision.concerns)) or None,
        "approval_key": charge.approval_key if decision.is_approvable else None,
    }


def this_process() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def _sum_entry(row: Row, count: int) -> Row:
    """What so many rows like this one add to the sums. A refusal is told by the sum that it asked for."""
    usd = Decimal((row["usd"] if row["outcome"] == "refused" else row["counted_usd"]) or 0)
    settled_usd = Decimal(row["settled_usd"] or usd) if row.get("settled") else NOTHING
    return {name: row[name] for name in ("host", "is_test", "outcome", "code", "approved_token")} | {
        "day": time.strftime("%Y-%m-%d", time.gmtime(row["at"])),
        "task": row["task"] or "",
        "is_settled": bool(row.get("settled")),
        "is_unread": row.get("reply") == "unread",
        "is_unpriced": row["usd"] is None,
        "payments": count,
        "usd": format_usd(EXACT.multiply(usd, count)),
        "settled_usd": format_usd(EXACT.multiply(settled_usd, count)),
    }


def _stored(values: Row) -> dict[str, object]:
    return {name: format_usd(value) if isinstance(value, Decimal) else value for name, value in values.items()}
