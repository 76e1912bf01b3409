"""The ledger's rows and sums, within one transaction. No question takes longer as the ledger grows."""

import sqlite3
import time
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING

ReplyState = Literal["clean", "flagged", "unread", "none"]


class Charge(NamedTuple):
    """Who asks for how much. All but `payees` are columns."""

    url: str
    domain: str
    first_domain: str
    scheme: str | None
    network: str | None
    asset: str | None
    recipient: str | None
    usd: Decimal | None
    payees: frozenset[str]
    """`recipient`, and those of the other options where the wallet has yet to choose."""


class Channel(NamedTuple):
    """A batch-settlement escrow."""

    id: str
    covered_usd: Decimal
    claimed_usd: Decimal


def is_delivered(status: int | None, reply: str | None) -> bool:
    return status is not None and 200 <= status < 300 and reply != "flagged"


def add_functions(connection: sqlite3.Connection) -> None:
    connection.create_function("usd_add", 2, lambda a, b: format(EXACT.add(Decimal(a), Decimal(b)), "f"))


class Book:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.now = time.time()

    def spent_usd(self, seconds: int | None = None, domain: str | None = None) -> Decimal:
        """In the last so many seconds or ever, and to one domain or all."""
        if seconds is None:
            return self._total_usd(domain)
        total, scope, values = _scope(domain)
        first = self._run(
            f"SELECT {total}, counted_usd FROM payments WHERE {scope} AND counted_at > ? "
            "ORDER BY counted_at, id LIMIT 1",
            *values,
            self.now - seconds,
        ).fetchone()
        if first is None:
            return NOTHING
        return EXACT.subtract(self._total_usd(domain), EXACT.subtract(*map(Decimal, first)))

    def add(self, charge: Charge, state: str, code: str, reason: str | None, counted_usd: Decimal = NOTHING) -> int:
        self._run("UPDATE payments SET counted_at = ? WHERE counted_at > ?", self.now, self.now)
        row = charge._asdict() | {
            "at": self.now,
            "state": state,
            "code": code,
            "reason": reason,
            "counted_usd": counted_usd,
            "counted_at": self.now,
            "total_usd": EXACT.add(self._total_usd(None), counted_usd),
            "domain_total_usd": EXACT.add(self._total_usd(charge.domain), counted_usd),
        }
        del row["payees"]
        added = self._run(
            f"INSERT INTO payments ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values()
        )
        if state == "signed":
            self.count_payees(charge, 1)
        return added.lastrowid or 0

    def amend(self, number: int, **columns: object) -> None:
        self._run(
            f"UPDATE payments SET {', '.join(f'{c} = ?' for c in columns)} WHERE id = ?", *columns.values(), number
        )

    def recount(self, number: int, usd: Decimal) -> None:
        """A booking changes moments after it was made, so few rows follow it."""
        domain, counted = self._run("SELECT domain, counted_usd FROM payments WHERE id = ?", number).fetchone()
        self._run(
            """UPDATE payments SET total_usd = usd_add(total_usd, ?1),
                domain_total_usd = usd_add(domain_total_usd, CASE WHEN domain = ?2 THEN ?1 ELSE '0' END),
                counted_usd = usd_add(counted_usd, CASE WHEN id = ?3 THEN ?1 ELSE '0' END)
            WHERE id >= ?3""",
            EXACT.subtract(usd, Decimal(counted)),
            domain,
            number,
        )

    def count_payees(self, charge: Charge, payments: int) -> None:
        for payee in charge.payees:
            self._run(
                "INSERT INTO recipients VALUES (?, ?, ?) ON CONFLICT (first_domain, recipient) "
                "DO UPDATE SET payments = payments + excluded.payments",
                charge.first_domain,
                payee,
                payments,
            )

    def has_new_payee(self, charge: Charge) -> bool:
        """None is new to a domain that has never been paid."""
        paid = "SELECT 1 FROM recipients WHERE first_domain = ? AND payments > 0"
        if not self._run(f"{paid} LIMIT 1", charge.first_domain).fetchone():
            return False
        known = f"{paid} AND recipient = ?"
        return not all(self._run(known, charge.first_domain, payee).fetchone() for payee in charge.payees)

    def undelivered_at(self, first_domain: str, count: int) -> float | None:
        """If none of the domain's last so many outcomes was a delivery, the time of the latest."""
        outcomes = self._run(
            "SELECT at, status, reply FROM payments WHERE first_domain = ? AND reply IS NOT NULL "
            "ORDER BY id DESC LIMIT ?",
            first_domain,
            count,
        ).fetchall()
        if len(outcomes) < count or any(is_delivered(status, reply) for _, status, reply in outcomes):
            return None
        return float(outcomes[0][0])

    def channels(self, charge: Charge) -> list[Channel]:
        found = "SELECT id, covered_usd, claimed_usd FROM channels WHERE network = ? AND recipient = ?"
        rows = self._run(found, charge.network, charge.recipient)
        return [Channel(channel_id, Decimal(covered), Decimal(claimed)) for channel_id, covered, claimed in rows]

    def save_channel(self, charge: Charge, channel: Channel) -> None:
        self._run("REPLACE INTO channels VALUES (?, ?, ?, ?, ?)", charge.network, charge.recipient, *channel)

    def payments(self) -> Iterator[sqlite3.Row]:
        """Those that are alike come as one row, with their `count`. Dollars are text, which SQLite cannot add."""
        alike = "url, usd, counted_usd, state, code, status, reply, settled, settled_usd, approved_token"
        rows = self._run(
            f"SELECT date(at, 'unixepoch') AS day, {alike}, count(*) AS count FROM payments "
            f"WHERE state != 'dropped' GROUP BY day, {alike}"
        )
        rows.row_factory = sqlite3.Row
        return rows

    def _total_usd(self, domain: str | None) -> Decimal:
        total, scope, values = _scope(domain)
        latest = f"SELECT {total} FROM payments WHERE {scope} ORDER BY counted_at DESC, id DESC LIMIT 1"
        row = self._run(latest, *values).fetchone()
        return Decimal(row[0]) if row else NOTHING

    def _run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._connection.execute(statement, [format_usd(v) if isinstance(v, Decimal) else v for v in values])


def _scope(domain: str | None) -> tuple[str, str, tuple[str, ...]]:
    """The column of running totals, and the condition on rows with its values."""
    return ("total_usd", "TRUE", ()) if domain is None else ("domain_total_usd", "domain = ?", (domain,))
