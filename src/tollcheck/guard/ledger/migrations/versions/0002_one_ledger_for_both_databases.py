"""Carries over the first ledger, which was SQLite alone and knew no test networks, tasks or approvals."""

import uuid
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from alembic import op

from tollcheck.chains.dollars import EXACT
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.guard.ledger.charge import domain_scope, endpoint_scope, masked_url
from tollcheck.listing.urls import site_of

revision = "0002"
down_revision = None

_ROWS_AT_ONCE = 5000
_SCHEMA = """
CREATE TABLE ledger_state (
    identity TEXT NOT NULL PRIMARY KEY, is_paused BOOLEAN NOT NULL, behind_from_id INTEGER,
    lasting_writes BIGINT NOT NULL);
CREATE TABLE ledger_payments (
    id INTEGER NOT NULL PRIMARY KEY, at DOUBLE NOT NULL, task TEXT, method TEXT, url TEXT NOT NULL, host TEXT NOT NULL,
    domain TEXT NOT NULL, first_domain TEXT NOT NULL, request_digest TEXT, scheme TEXT, network TEXT,
    is_test BOOLEAN NOT NULL, asset TEXT, recipient TEXT, payer TEXT, nonce TEXT, usd TEXT, outcome TEXT NOT NULL,
    code TEXT NOT NULL, reason TEXT, details TEXT, approval_key TEXT, concerns TEXT, approved_until DOUBLE,
    counted_usd TEXT NOT NULL, counted_at DOUBLE NOT NULL, total_usd TEXT NOT NULL, domain_total_usd TEXT NOT NULL,
    approved_token BOOLEAN NOT NULL, process TEXT, maybe_paid_until DOUBLE, strikes INTEGER, ended_at DOUBLE,
    status INTEGER, reply TEXT, reply_rules TEXT, settled BOOLEAN, settled_usd TEXT, transaction_id TEXT);
CREATE INDEX ledger_by_time ON ledger_payments (is_test, counted_at, id);
CREATE INDEX ledger_by_domain ON ledger_payments (domain, is_test, counted_at, id);
CREATE INDEX ledger_by_strikes ON ledger_payments (first_domain, is_test, strikes, id);
CREATE INDEX ledger_in_flight ON ledger_payments (first_domain, process) WHERE process IS NOT NULL;
CREATE INDEX ledger_maybe_paid ON ledger_payments (request_digest, maybe_paid_until) WHERE maybe_paid_until IS NOT NULL;
CREATE INDEX ledger_approved ON ledger_payments (approval_key, approved_until) WHERE approved_until IS NOT NULL;
CREATE TABLE ledger_days (
    day TEXT NOT NULL, host TEXT NOT NULL, task TEXT NOT NULL, is_test BOOLEAN NOT NULL, outcome TEXT NOT NULL,
    code TEXT NOT NULL, is_settled BOOLEAN NOT NULL, is_unread BOOLEAN NOT NULL, is_unpriced BOOLEAN NOT NULL,
    approved_token BOOLEAN NOT NULL, payments BIGINT NOT NULL, usd TEXT NOT NULL, settled_usd TEXT NOT NULL,
    PRIMARY KEY (day, host, task, is_test, outcome, code, is_settled, is_unread, is_unpriced, approved_token)
) WITHOUT ROWID;
CREATE TABLE ledger_totals (scope TEXT NOT NULL PRIMARY KEY, usd TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE ledger_pins (
    scope TEXT NOT NULL, recipient TEXT NOT NULL, first_domain TEXT NOT NULL, payments BIGINT NOT NULL,
    PRIMARY KEY (scope, recipient)) WITHOUT ROWID;
CREATE TABLE ledger_prices (
    scope TEXT NOT NULL, usd TEXT NOT NULL, first_domain TEXT NOT NULL, paid_at DOUBLE NOT NULL,
    PRIMARY KEY (scope, usd)) WITHOUT ROWID;
ALTER TABLE channels RENAME TO ledger_channels
"""
_SUM_DAYS = """
INSERT INTO ledger_days SELECT date(at, 'unixepoch'), host, '', is_test, outcome, code, coalesce(settled, 0),
    reply IS 'unread', usd IS NULL, approved_token, 1,
    iif(outcome = 'refused', coalesce(usd, '0'), counted_usd), iif(settled, coalesce(settled_usd, counted_usd), '0')
FROM ledger_payments WHERE TRUE ON CONFLICT DO UPDATE SET
    payments = payments + 1, usd = usd_add(usd, excluded.usd), settled_usd = usd_add(settled_usd, excluded.settled_usd)
"""


def upgrade() -> None:
    connection = op.get_bind()
    # The old rows may hold API keys in their paths, which must not stay in the file's free pages.
    for statement in ("PRAGMA secure_delete = ON", *_SCHEMA.split(";")):
        connection.exec_driver_sql(statement)
    connection.exec_driver_sql("INSERT INTO ledger_state VALUES (?, 0, NULL, 0)", (uuid.uuid4().hex,))
    pins = _copy_payments(connection)
    # These came of a `gate --book`, which pinned the recipient of every option and stored only one.
    for domain, recipient, count in connection.exec_driver_sql("SELECT * FROM recipients WHERE payments > 0"):
        if not any((domain_scope(domain, is_test), recipient, domain) in pins for is_test in (False, True)):
            pins[domain_scope(domain, False), recipient, domain] = count
    if pins:
        connection.exec_driver_sql(
            "INSERT INTO ledger_pins VALUES (?, ?, ?, ?)", [(*key, n) for key, n in pins.items()]
        )
    for statement in (_SUM_DAYS, "DROP TABLE payments", "DROP TABLE recipients"):
        connection.exec_driver_sql(statement)


def _copy_payments(connection: sa.Connection) -> Counter[tuple[str, str, str]]:
    """Gives the pins that they make."""
    totals: dict[tuple[bool, str | None], Decimal] = defaultdict(Decimal)
    pins: Counter[tuple[str, str, str]] = Counter()
    for batch in connection.exec_driver_sql("SELECT * FROM payments ORDER BY id").mappings().partitions(_ROWS_AT_ONCE):
        rows = [_converted(dict(old)) for old in batch]
        for old, row in zip(batch, rows, strict=True):
            is_test, domain = row["is_test"], row["first_domain"]
            for column, key in (("total_usd", (is_test, None)), ("domain_total_usd", (is_test, row["domain"]))):
                totals[key] = EXACT.add(totals[key], Decimal(row["counted_usd"]))
                row[column] = format_usd(totals[key])
            if old["state"] == "signed" and row["recipient"]:
                pins[domain_scope(domain, is_test), row["recipient"], domain] += 1
                if row["domain"] == domain:
                    pins[endpoint_scope(old["url"], is_test), row["recipient"], domain] += 1
        names = ", ".join(rows[0])
        insert = f"INSERT INTO ledger_payments ({names}) VALUES ({', '.join(f':{name}' for name in rows[0])})"
        connection.exec_driver_sql(insert, rows)
    return pins


def _converted(row: dict[str, Any]) -> dict[str, Any]:
    outcome, strikes, site = row.pop("state"), None, site_of(row["url"])
    if outcome == "signed" and row["reply"] is not None:
        is_2xx = 200 <= (row["status"] or 0) < 300
        outcome = "flagged" if row["reply"] == "flagged" else "delivered" if is_2xx else "undelivered"
        strikes = 0 if outcome == "delivered" else 5
    return row | {
        "url": masked_url(row["url"]),
        "host": site.host if site else "",
        "is_test": find_network(row["network"] or "").kind == "test",
        "outcome": outcome,
        "strikes": strikes,
        "ended_at": row["counted_at"],
    }
