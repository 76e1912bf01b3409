"""The ledger's tables. Dollars are decimal text, so that they stay exact on both databases."""

from functools import cache

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text, make_url, text
from sqlalchemy.schema import CreateIndex, CreateTable

from tollcheck.guard.ledger.sums import SUM_TABLES, Kind

metadata = MetaData()
_Id = BigInteger().with_variant(Integer, "sqlite")


def _index_where_set(name: str, column: str, set_column: str) -> Index:
    """Without `set_column` in the index, SQLite may choose any other that starts with `column`, and read every row."""
    condition = text(f"{set_column} IS NOT NULL")
    return Index(name, column, set_column, sqlite_where=condition, postgresql_where=condition)


version = Table("ledger_version", metadata, Column("version_num", Text, primary_key=True))

state = Table(
    "ledger_state",
    metadata,
    # Tells this ledger from another that has taken its place.
    Column("identity", Text, primary_key=True),
    Column("is_paused", Boolean, nullable=False),
    # The first row that was written while the clock was behind, until the clock has caught up. See clock.py.
    Column("behind_from_id", _Id),
    # Tells an older copy of this ledger. Other tables cannot: SQLite's log may hold newer pages of theirs.
    Column("lasting_writes", BigInteger, nullable=False),
    *(
        Column(f"behind_{name}", Double, nullable=False, server_default="0")
        for name in ("ledger_time", "wall", "uptime")
    ),
)

payments = Table(
    "ledger_payments",
    metadata,
    Column("id", _Id, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),  # Unix time.
    Column("task", Text),
    Column("method", Text),
    Column("url", Text, nullable=False),  # Without credentials, query or long random segments.
    Column("host", Text, nullable=False),
    Column("domain", Text, nullable=False),  # The registrable domain that answered 402.
    Column("first_domain", Text, nullable=False),  # The one first requested, before redirects.
    Column("request_digest", Text),
    Column("scheme", Text),
    Column("network", Text),
    Column("is_test", Boolean, nullable=False),
    Column("asset", Text),
    Column("recipient", Text),
    Column("payer", Text),
    Column("nonce", Text),
    Column("usd", Text),  # The price, or the deposit. NULL where it is not known.
    # refused; dropped, if it was booked and never sent; signed, until it is delivered, undelivered or flagged.
    Column("outcome", Text, nullable=False),
    Column("code", Text, nullable=False),  # A payment with a refusal's code was made under mode = "observe".
    Column("reason", Text),
    Column("details", Text),  # Old and new values, one to a line.
    Column("approval_key", Text),  # A digest of the URL and the recipient, where an approval can lift the refusal.
    Column("concerns", Text),
    Column("approved_until", Double),
    Column("counted_usd", Text, nullable=False),  # What the budgets count.
    Column("counted_at", Double, nullable=False),  # By the ledger's clock, which never goes back.
    # The sums of counted_usd up to this row, with test networks apart, so that any period's sum takes two rows.
    Column("total_usd", Text, nullable=False),
    Column("domain_total_usd", Text, nullable=False),
    Column("approved_token", Boolean, nullable=False),  # For more than the payment.
    Column("process", Text),  # The machine and the process id, while it or one that it led to is in flight.
    Column("maybe_paid_until", Double),
    Column("strikes", Integer),  # 0 for a delivery, and -1 where no outcome will be reported.
    Column("ended_at", Double),
    Column("status", Integer),
    Column("reply", Text),  # clean, flagged, unread, or none if no reply came.
    Column("reply_rules", Text),
    Column("settled", Boolean),  # As the seller reports it.
    Column("settled_usd", Text),
    Column("transaction_id", Text),
    Index("ledger_by_time", "is_test", "counted_at", "id"),
    Index("ledger_by_domain", "domain", "is_test", "counted_at", "id"),
    Index("ledger_by_strikes", "first_domain", "is_test", "strikes", "id"),
    _index_where_set("ledger_in_flight", "first_domain", "process"),
    _index_where_set("ledger_maybe_paid", "request_digest", "maybe_paid_until"),
    _index_where_set("ledger_approved", "approval_key", "approved_until"),
)

for _table, _names in SUM_TABLES.items():
    Table(
        _table,
        metadata,
        *(Column(name, Text, primary_key=True) for name in _names),
        *(
            Column(name, Boolean if kind is bool else Text, primary_key=True)
            for name, kind in Kind.__annotations__.items()
        ),
        Column("payments", BigInteger, nullable=False),
        Column("usd", Text, nullable=False),
        Column("settled_usd", Text, nullable=False),
        sqlite_with_rowid=False,
    )

# The sum for each task, and for each guard that has a budget of its own.
totals = Table(
    "ledger_totals",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("usd", Text, nullable=False),
    sqlite_with_rowid=False,
)

# A scope is a digest of an endpoint or of a registrable domain.
pins = Table(
    "ledger_pins",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("recipient", Text, primary_key=True),
    Column("first_domain", Text, nullable=False),
    Column("payments", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# A scope is a digest of a request.
prices = Table(
    "ledger_prices",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("usd", Text, primary_key=True),
    Column("first_domain", Text, nullable=False),
    Column("paid_at", Double, nullable=False),
    sqlite_with_rowid=False,
)

# The escrows of batch-settlement.
channels = Table(
    "ledger_channels",
    metadata,
    Column("network", Text, primary_key=True),
    Column("recipient", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("covered_usd", Text, nullable=False),  # Vouchers up to this sum draw on money that has been counted.
    Column("claimed_usd", Text, nullable=False),  # The latest voucher.
    sqlite_with_rowid=False,
)


@cache
def creating_statements(dialect: str) -> list[str]:
    """Kept, since compiling them takes far longer than running them, and a ledger in memory is made for each guard."""
    steps: list[CreateTable | CreateIndex] = [
        *map(CreateTable, metadata.tables.values()),
        *map(CreateIndex, payments.indexes),
    ]
    return [str(step.compile(dialect=make_url(dialect).get_dialect()())) for step in steps]
