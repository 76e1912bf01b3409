"""Writes the ledger's rows, and keeps its sums in step with them."""

import os
import socket
import time
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Table, TextClause, bindparam, case, func, insert, select, text, update

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING
from tollcheck.guard.decision import PaymentDecision
from tollcheck.guard.ledger.charge import Charge
from tollcheck.guard.ledger.tables import DAY_KEY, channels, days, payments, pins, prices, totals

Row = Mapping[str, Any]
_CHARGE_COLUMNS = [name for name in Charge._fields if name in payments.c and name != "approval_key"]
_BLANK_ROW = dict.fromkeys(payments.c.keys()) | {"approved_token": False}


def _upsert(table: Table, **changes: str) -> TextClause:
    """Both databases take the same words. In `changes`, `old` is the row that is there and `excluded` the new one."""
    names, key = table.c.keys(), [column.name for column in table.primary_key]
    return text(
        f"INSERT INTO {table.name} AS old ({', '.join(names)}) VALUES ({', '.join(f':{name}' for name in names)}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {', '.join(f'{name} = {to}' for name, to in changes.items())}"
    )


def total_until(column: str, moment: str | None = None) -> Any:
    """The running total at the moment of this name, or now."""
    query = select(payments.c[column]).where(payments.c.is_test == bindparam("is_test"))
    if column == "domain_total_usd":
        query = query.where(payments.c.domain == bindparam("domain"))
    if moment:
        query = query.where(payments.c.counted_at <= bindparam(moment))
    latest = query.order_by(payments.c.counted_at.desc(), payments.c.id.desc()).limit(1)
    return func.coalesce(latest.scalar_subquery(), "0")


_PLUS_USD, _PLUS_PAYMENTS = "usd_add(old.usd, excluded.usd)", "old.payments + excluded.payments"
_ADD_TO_DAY = _upsert(
    days, payments=_PLUS_PAYMENTS, usd=_PLUS_USD, settled_usd="usd_add(old.settled_usd, excluded.settled_usd)"
)
_ADD_TO_TOTAL = _upsert(totals, usd=_PLUS_USD)
_ADD_TO_PIN = _upsert(pins, payments=_PLUS_PAYMENTS)
_SAVE_PRICE = _upsert(prices, paid_at="excluded.paid_at")
_SAVE_CHANNEL = _upsert(channels, covered_usd="excluded.covered_usd", claimed_usd="excluded.claimed_usd")
_TOTALS = select(total_until("total_usd"), total_until("domain_total_usd"))
_INSERT = insert(payments)
_ROW = select(payments).where(payments.c.id == bindparam("row_id"))
_UPDATE = update(payments).where(payments.c.id == bindparam("row_id"))


class LedgerTransaction:
    def __init__(self, connection: Connection, now: float, last_id: int, *, is_paused: bool, is_clock_behind: bool):
        self.connection = connection
        self.now = now
        """By the ledger's clock, which never goes back."""
        self.last_id = last_id
        self.is_paused = is_paused
        self.is_clock_behind = is_clock_behind
        self.must_last = False
        """Whether the commit waits for the disk. A power cut may lose the note of an outcome, but never spent money."""

    def row(self, row_id: int) -> Row | None:
        found = self.connection.execute(_ROW, {"row_id": row_id}).first()
        return found._asdict() if found else None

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
            lost = (payments.c.request_digest == charge.request_digest) & payments.c.maybe_paid_until.is_not(None)
            self.connection.execute(update(payments).where(lost).values(maybe_paid_until=None))
        self.count_pins(charge, 1)
        self._add_to_totals(scopes, usd)
        reason = None if decision.code == "safe" else decision.reason
        columns = {"outcome": "signed", "code": decision.code.value, "reason": reason, "process": this_process()}
        return self._add(charge, task, usd, **columns)

    def amend(self, row_id: int, **columns: object) -> None:
        changes = {name: _stored(value) for name, value in columns.items()}
        old = self.row(row_id)
        if old is None:
            return
        self.connection.execute(_UPDATE, {"row_id": row_id, **changes})
        if day_entry(old, 1) != (entry := day_entry({**old, **changes}, 1)):
            self.connection.execute(_ADD_TO_DAY, [day_entry(old, -1), entry])

    def recount(self, row_id: int, counted_usd: Decimal, scopes: Sequence[str], **columns: object) -> None:
        """A booking changes moments after it was made, so few rows follow it."""
        self.must_last = True
        row = self.row(row_id)
        if row is None:
            return
        change = EXACT.subtract(counted_usd, Decimal(row["counted_usd"]))
        self.amend(row_id, counted_usd=counted_usd, **columns)
        self._add_to_totals(scopes, change)
        in_domain = case((payments.c.domain == row["domain"], format_usd(change)), else_="0")
        self.connection.execute(
            update(payments)
            .where(payments.c.id >= row_id, payments.c.is_test.is_not(not row["is_test"]))
            .values(
                total_usd=func.usd_add(payments.c.total_usd, format_usd(change)),
                domain_total_usd=func.usd_add(payments.c.domain_total_usd, in_domain),
            )
        )

    def count_pins(self, charge: Charge, count: int) -> None:
        """Both kinds are kept, so that a change of `pin_recipients` finds its own."""
        entries = [
            {"scope": scope, "recipient": recipient, "first_domain": charge.first_domain, "payments": count}
            for scope in (charge.endpoint_scope, charge.domain_scope)
            for recipient in charge.offered_recipients
        ]
        if entries:
            self.connection.execute(_ADD_TO_PIN, entries)

    def save_price(self, charge: Charge) -> None:
        if charge.price_usd:
            price = {"scope": charge.price_scope, "usd": format_usd(charge.price_usd), "paid_at": self.now}
            self.connection.execute(_SAVE_PRICE, price | {"first_domain": charge.first_domain})

    def save_channel(self, charge: Charge, channel_id: str, covered_usd: Decimal, claimed_usd: Decimal) -> None:
        sums = {"covered_usd": format_usd(covered_usd), "claimed_usd": format_usd(claimed_usd)}
        key = {"network": charge.network, "recipient": charge.recipient, "id": channel_id}
        self.connection.execute(_SAVE_CHANNEL, key | sums)

    def _add(self, charge: Charge, task: str | None, usd: Decimal, **columns: object) -> int:
        before = self.connection.execute(_TOTALS, {"is_test": charge.is_test, "domain": charge.domain}).one()
        total, domain_total = (EXACT.add(Decimal(each), usd) for each in before)
        self.last_id += 1
        values = {name: getattr(charge, name) for name in _CHARGE_COLUMNS} | columns
        values |= {"id": self.last_id, "at": time.time(), "task": task, "counted_at": self.now, "counted_usd": usd}
        values |= {"total_usd": total, "domain_total_usd": domain_total}
        row = _BLANK_ROW | {name: _stored(value) for name, value in values.items()}
        self.connection.execute(_INSERT, row)
        self.connection.execute(_ADD_TO_DAY, day_entry(row, 1))
        return self.last_id

    def _add_to_totals(self, scopes: Sequence[str], usd: Decimal) -> None:
        if scopes:
            self.connection.execute(_ADD_TO_TOTAL, [{"scope": scope, "usd": format_usd(usd)} for scope in scopes])


def refusal_columns(charge: Charge, decision: PaymentDecision) -> dict[str, object]:
    return {
        "outcome": "refused",
        "code": decision.code.value,
        "reason": decision.reason,
        "details": "\n".join(decision.details) or None,
        "concerns": " ".join(sorted(decision.concerns)) or None,
        "approval_key": charge.approval_key if decision.is_approvable else None,
    }


def day_entry(row: Row, count: int) -> dict[str, Any]:
    """What so many rows like this one add to `days`. A refusal is told by the sum that it asked for."""
    usd = Decimal((row["usd"] if row["outcome"] == "refused" else row["counted_usd"]) or 0)
    settled_usd = Decimal(row["settled_usd"] or usd) if row["settled"] else NOTHING
    key = {
        **row,
        "day": time.strftime("%Y-%m-%d", time.gmtime(row["at"])),
        "task": row["task"] or "",
        "is_settled": bool(row["settled"]),
        "is_unread": row["reply"] == "unread",
        "is_unpriced": row["usd"] is None,
    }
    sums = {
        "usd": format_usd(EXACT.multiply(usd, count)),
        "settled_usd": format_usd(EXACT.multiply(settled_usd, count)),
    }
    return {name: key[name] for name in DAY_KEY} | {"payments": count, **sums}


def this_process() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def _stored(value: object) -> object:
    return format_usd(value) if isinstance(value, Decimal) else value
