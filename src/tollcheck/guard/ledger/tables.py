"""The ledger's tables, from which the statements that write them derive. Dollars are decimal text, to stay exact."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

REVISION = "0003"
"""Of the newest migration, which must give these very tables."""

CREATE_VERSION = "CREATE TABLE IF NOT EXISTS ledger_version (version_num TEXT NOT NULL PRIMARY KEY)"
_SCHEMA = """
CREATE TABLE ledger_state (
    identity TEXT NOT NULL PRIMARY KEY, -- Tells this ledger from another that has taken its place.
    is_paused BOOLEAN NOT NULL,
    behind_from_id {id}, -- Set while the clock is behind. clock.py explains the columns named so.
    -- Tells an older copy of this ledger. Other tables cannot: SQLite's log may hold newer pages of theirs.
    lasting_writes BIGINT NOT NULL,
    behind_ledger_time {time} NOT NULL DEFAULT 0,
    behind_wall {time} NOT NULL DEFAULT 0,
    behind_uptime {time} NOT NULL DEFAULT 0
);
CREATE TABLE ledger_payments (
    id {id} NOT NULL PRIMARY KEY,
    at {time} NOT NULL, -- Unix time.
    task TEXT,
    method TEXT,
    url TEXT NOT NULL, -- Without credentials, query or long random segments.
    host TEXT NOT NULL,
    domain TEXT NOT NULL, -- The registrable domain that answered 402.
    first_domain TEXT NOT NULL, -- The one first requested, before redirects.
    request_digest TEXT,
    scheme TEXT,
    network TEXT,
    is_test BOOLEAN NOT NULL,
    asset TEXT,
    recipient TEXT,
    payer TEXT,
    nonce TEXT,
    usd TEXT, -- The price, or the deposit. NULL where it is not known.
    -- refused, or dropped if it was booked and never sent, or signed until it is delivered, undelivered or flagged.
    outcome TEXT NOT NULL,
    code TEXT NOT NULL, -- A payment with a refusal's code was made under mode = "observe".
    reason TEXT,
    details TEXT, -- Old and new values, one to a line.
    approval_key TEXT, -- A digest of the URL and the recipient, where an approval can lift the refusal.
    concerns TEXT,
    approved_until {time},
    counted_usd TEXT NOT NULL, -- What the budgets count.
    counted_at {time} NOT NULL, -- By the ledger's clock, which never goes back.
    -- The sums of counted_usd up to this row, with test networks apart, so that any period's sum takes two rows.
    total_usd TEXT NOT NULL,
    domain_total_usd TEXT NOT NULL,
    approved_token BOOLEAN NOT NULL, -- For more than the payment.
    process TEXT, -- The machine and the process id, while it or one that it led to is in flight.
    maybe_paid_until {time},
    strikes INTEGER, -- 0 for a delivery, and -1 where no outcome will be reported.
    ended_at {time},
    status INTEGER,
    reply TEXT, -- clean, flagged, unread, or none if no reply came.
    reply_rules TEXT,
    settled BOOLEAN, -- As the seller reports it.
    settled_usd TEXT,
    transaction_id TEXT
);
CREATE INDEX ledger_by_time ON ledger_payments (is_test, counted_at, id);
CREATE INDEX ledger_by_domain ON ledger_payments (domain, is_test, counted_at, id);
CREATE INDEX ledger_by_strikes ON ledger_payments (first_domain, is_test, strikes, id);
-- Without the second column, SQLite may choose any other index that starts with the first, and read every row.
CREATE INDEX ledger_in_flight ON ledger_payments (first_domain, process) WHERE process IS NOT NULL;
CREATE INDEX ledger_maybe_paid ON ledger_payments (request_digest, maybe_paid_until) WHERE maybe_paid_until IS NOT NULL;
CREATE INDEX ledger_approved ON ledger_payments (approval_key, approved_until) WHERE approved_until IS NOT NULL"""


class _Column(NamedTuple):
    type: str
    merged: str = "excluded.{0}"
    """What it holds after a row is saved under a key that is there already."""


_TEXT, _FLAG, _TIME = _Column("TEXT"), _Column("BOOLEAN"), _Column("{time}")
_COUNT = _Column("BIGINT", "old.{0} + excluded.{0}")
_USD_SUM = _Column("TEXT", "usd_add(old.{0}, excluded.{0})")


class KeyedTable:
    def __init__(self, name: str, key: Mapping[str, _Column], **values: _Column) -> None:
        self.name, self.key, columns = name, list(key), {**key, **values}
        declared = ", ".join(f"{column} {kind.type} NOT NULL" for column, kind in columns.items())
        merged = ", ".join(f"{column} = {kind.merged.format(column)}" for column, kind in values.items())
        self.create = f"CREATE TABLE {name} ({declared}, PRIMARY KEY ({', '.join(key)})) {{clustered}}"
        self.save = f"{insert(name, columns)} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {merged}"


def insert(table: str, columns: Collection[str]) -> str:
    return f"INSERT INTO {table} AS old ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"


# Payments that are alike are summed as they are written, so that a report need not read them.
KIND = {"is_test": _FLAG, "outcome": _TEXT, "code": _TEXT}
KIND |= dict.fromkeys(("is_settled", "is_unread", "is_unpriced", "approved_token"), _FLAG)
SUMS = DAYS, HOSTS, TASKS = [
    KeyedTable(f"ledger_{name}", dict.fromkeys(key, _TEXT) | KIND, payments=_COUNT, usd=_USD_SUM, settled_usd=_USD_SUM)
    for name, key in {"days": ["day", "host", "task"], "hosts": ["host"], "tasks": ["day", "task"]}.items()
]
# The sum for each task, and for each guard that has a budget of its own.
TOTALS = KeyedTable("ledger_totals", {"scope": _TEXT}, usd=_USD_SUM)
# A scope is a digest of an endpoint or of a registrable domain.
PINS = KeyedTable("ledger_pins", {"scope": _TEXT, "recipient": _TEXT}, first_domain=_TEXT, payments=_COUNT)
# A scope is a digest of a request.
PRICES = KeyedTable("ledger_prices", {"scope": _TEXT, "usd": _TEXT}, first_domain=_TEXT, paid_at=_TIME)
# The escrows of batch-settlement. Vouchers up to covered_usd draw on money that has been counted.
CHANNELS = KeyedTable(
    "ledger_channels", {"network": _TEXT, "recipient": _TEXT, "id": _TEXT}, covered_usd=_TEXT, claimed_usd=_TEXT
)

CREATE_ALL = [CREATE_VERSION, *_SCHEMA.split(";"), *(one.create for one in (*SUMS, TOTALS, PINS, PRICES, CHANNELS))]
"""Each database spells the words in braces in its own way."""
