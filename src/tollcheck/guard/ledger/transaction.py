"""Writes the ledger's rows, and keeps its sums in step with them."""

import os
import socket
import time
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from itertools import product
from typing import Any

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.ledger.charge import Charge
from tollcheck.guard.ledger.databases import Database
from tollcheck.guard.ledger.sums import SUM_TABLES, SUMMED_COLUMNS, Kind, sum_entry

Row = Mapping[str, Any]
_CHARGE_COLUMNS = Charge._fields[: Charge._fields.index("usd") + 1]


def _insert(table: str, names: Collection[str]) -> str:
    return f"INSERT INTO {table} AS old ({', '.join(names)}) VALUES (:{', :'.join(names)})"


def _upsert(table: str, key: Sequence[str], **changes: str) -> str:
    """`changes` says what becomes of each other column, from `old` and `excluded`, if a row is there."""
    assignments = ", ".join(f"{name} = {to.format(name)}" for name, to in changes.items())
    return f"{_insert(table, [*key, *changes])} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {assignments}"


def total_until(column: str, moment: str | None = None) -> str:
    """SQL for the running total at the moment of this name, or now."""
    conditions = ["is_test = :is_test"]
    if column == "domain_total_usd":
        conditions.append("domain = :domain")
    if moment:
        conditions.append(f"counted_at <= :{moment}")
    rows = f"ledger_payments WHERE {' AND '.join(conditions)}"
    return f"coalesce((SELECT {column} FROM {rows} ORDER BY counted_at DESC, id DESC LIMIT 1), '0')"


_NEW, _PLUS, _PLUS_USD = "excluded.{0}", "old.{0} + excluded.{0}", "usd_add(old.{0}, excluded.{0})"
_ADD_TO_SUMS = [
    _upsert(table, (*names, *Kind._fields), payments=_PLUS, usd=_PLUS_USD, settled_usd=_PLUS_USD)
    for table, names in SUM_TABLES.items()
]
_ADD_TO_TOTAL = _upsert("ledger_totals", ["scope"], usd=_PLUS_USD)
_ADD_TO_PIN = _upsert("ledger_pins", ["scope", "recipient"], first_domain=_NEW, payments=_PLUS)
_SAVE_PRICE = _upsert("ledger_prices", ["scope", "usd"], first_domain=_NEW, paid_at=_NEW)
_SAVE_CHANNEL = _upsert("ledger_channels", ["network", "recipient", "id"], covered_usd=_NEW, claimed_usd=_NEW)
_TOTALS = f"SELECT {total_until('total_usd')}, {total_until('domain_total_usd')}"
# The cast keeps SQLite from taking the index by time, in which it would read every row.
_CHANGE_LATER_TOTALS = """
UPDATE ledger_payments SET total_usd = usd_add(total_usd, :change),
    domain_total_usd = usd_add(domain_total_usd, CASE domain WHEN :domain THEN :change ELSE '0' END)
WHERE id >= :id AND CAST(is_test AS integer) = :is_test"""


class LedgerTransaction:
    def __init__(self, database: Database, now: float, last_id: int, *, is_paused: bool, is_clock_behind: bool):
        self.run = database.run
        self.now = now
        """By the ledger's clock, which never goes back."""
        self.last_id = last_id
        self.is_paused = is_paused
        self.is_clock_behind = is_clock_behind
        self.must_last = False
        """Whether the commit waits for the disk. A power cut may lose the note of an outcome, but never spent money."""

    def row(self, row_id: int, columns: Sequence[str] = ("*",)) -> Row | None:
        cursor = self.run(f"SELECT {', '.join(columns)} FROM ledger_payments WHERE id = :id", {"id": row_id})
        found = cursor.fetchone()
        return found and dict(zip((column[0] for column in cursor.description), found, strict=True))

    def add_refusal(self, charge: Charge, task: str | None, decision: PaymentDecision) -> int:
        return self._add(charge, task, NOTHING, **refusal_columns(charge, decision))

    def add_payment(
        self, charge: Charge, task: str | None, decision: PaymentDecision, usd: Decimal, scopes: Sequence[str]
    ) -> int:
        """`usd` counts against the budgets, and against the totals that `scopes` name."""
        self.must_last = True
        if decision.approval_id is not None:
            self.amend(decision.approval_id, approved_until=None, approval_key=None)
        if "maybe_paid" in decision.concerns:
            self.run(
                "UPDATE ledger_payments SET maybe_paid_until = NULL "
                "WHERE request_digest = :digest AND maybe_paid_until IS NOT NULL",
                {"digest": charge.request_digest},
            )
        self.count_pins(charge, 1)
        self._add_to_totals(scopes, usd)
        reason = None if decision.code == "safe" else decision.reason
        columns = {"outcome": "signed", "code": decision.code.value, "reason": reason, "process": this_process()}
        return self._add(charge, task, usd, **columns)

    def amend(self, row_id: int, **columns: object) -> None:
        is_summed = not columns.keys().isdisjoint(SUMMED_COLUMNS)
        self._amend(row_id, self.row(row_id, SUMMED_COLUMNS) if is_summed else None, columns)

    def recount(self, row_id: int, counted_usd: Decimal, scopes: Sequence[str], **columns: object) -> None:
        """A booking changes moments after it was made, so few rows follow it."""
        self.must_last = True
        row = self.row(row_id)
        if row is None:
            return
        change = EXACT.subtract(counted_usd, Decimal(row["counted_usd"]))
        self._amend(row_id, row, columns | {"counted_usd": counted_usd})
        self._add_to_totals(scopes, change)
        later = {"id": row_id, "is_test": int(row["is_test"]), "domain": row["domain"]}
        self.run(_CHANGE_LATER_TOTALS, later | {"change": format_usd(change)})

    def count_pins(self, charge: Charge, count: int) -> None:
        """Both kinds are kept, so that a change of `pin_recipients` finds its own."""
        for scope, recipient in product((charge.endpoint_scope, charge.domain_scope), charge.offered_recipients):
            pin = {"scope": scope, "recipient": recipient, "first_domain": charge.first_domain}
            self.run(_ADD_TO_PIN, pin | {"payments": count})

    def save_price(self, charge: Charge) -> None:
        if charge.price_usd:
            price = {"scope": charge.price_scope, "usd": format_usd(charge.price_usd), "paid_at": self.now}
            self.run(_SAVE_PRICE, price | {"first_domain": charge.first_domain})

    def save_channel(self, charge: Charge, channel_id: str, covered_usd: Decimal, claimed_usd: Decimal) -> None:
        sums = {"covered_usd": format_usd(covered_usd), "claimed_usd": format_usd(claimed_usd)}
        key = {"network": charge.network, "recipient": charge.recipient, "id": channel_id}
        self.run(_SAVE_CHANNEL, key | sums)

    def _add(self, charge: Charge, task: str | None, usd: Decimal, **columns: object) -> int:
        before = self.run(_TOTALS, {"is_test": charge.is_test, "domain": charge.domain}).fetchone()
        total, domain_total = (EXACT.add(Decimal(each), usd) for each in before)
        self.last_id += 1
        values = {name: getattr(charge, name) for name in _CHARGE_COLUMNS} | columns
        values |= {"id": self.last_id, "at": time.time(), "task": task, "counted_at": self.now, "counted_usd": usd}
        row = _stored(values | {"total_usd": total, "domain_total_usd": domain_total, "approved_token": False})
        self.run(_insert("ledger_payments", row), row)
        self._add_to_sums(dict.fromkeys(SUMMED_COLUMNS) | row, 1)
        return self.last_id

    def _amend(self, row_id: int, old: Row | None, columns: Row) -> None:
        changes = _stored(columns)
        assignments = ", ".join(f"{name} = :{name}" for name in changes)
        self.run(f"UPDATE ledger_payments SET {assignments} WHERE id = :id", changes | {"id": row_id})
        if old:
            self._add_to_sums(old, -1)
            self._add_to_sums({**old, **changes}, 1)

    def _add_to_sums(self, row: Row, count: int) -> None:
        entry = sum_entry(row, count)
        for statement in _ADD_TO_SUMS:
            self.run(statement, entry)

    def _add_to_totals(self, scopes: Sequence[str], usd: Decimal) -> None:
        for scope in scopes:
            self.run(_ADD_TO_TOTAL, {"scope": scope, "usd": format_usd(usd)})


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


def _stored(values: Row) -> dict[str, object]:
    return {name: format_usd(value) if isinstance(value, Decimal) else value for name, value in values.items()}
