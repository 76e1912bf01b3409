"""Adds sums by host and by task, and what the ledger's time goes by while the clock is behind."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_KIND = {"is_test": sa.Boolean, "outcome": sa.Text, "code": sa.Text}
_KIND |= dict.fromkeys(("is_settled", "is_unread", "is_unpriced", "approved_token"), sa.Boolean)


def upgrade() -> None:
    for name in ("behind_ledger_time", "behind_wall", "behind_uptime"):
        op.add_column("ledger_state", sa.Column(name, sa.Double, nullable=False, server_default="0"))
    # A ledger whose clock is behind now takes this for a restart of the machine, and counts from its next use.
    op.execute("UPDATE ledger_state SET behind_uptime = 1e18")
    for table, names in (("ledger_hosts", ("host", *_KIND)), ("ledger_tasks", ("day", "task", *_KIND))):
        op.create_table(
            table,
            *(sa.Column(name, _KIND.get(name, sa.Text), primary_key=True) for name in names),
            sa.Column("payments", sa.BigInteger, nullable=False),
            sa.Column("usd", sa.Text, nullable=False),
            sa.Column("settled_usd", sa.Text, nullable=False),
            sqlite_with_rowid=False,
        )
        op.execute(_summing(table, ", ".join(names)))


def _summing(table: str, key: str) -> str:
    if op.get_bind().dialect.name == "postgresql":
        sums = ", ".join(f"CAST(trim_scale(sum(CAST({name} AS numeric))) AS text)" for name in ("usd", "settled_usd"))
        return f"INSERT INTO {table} SELECT {key}, sum(payments), {sums} FROM ledger_days GROUP BY {key}"
    return f"""INSERT INTO {table} SELECT {key}, payments, usd, settled_usd FROM ledger_days WHERE payments > 0
        ON CONFLICT DO UPDATE SET payments = payments + excluded.payments, usd = usd_add(usd, excluded.usd),
            settled_usd = usd_add(settled_usd, excluded.settled_usd)"""
