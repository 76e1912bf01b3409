"""The live run: runs, attempts, each host's state and the opt-out list."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.String(32)
_HOST = sa.String(253)
_TIME = sa.String(20)


def upgrade() -> None:
    op.create_table(
        "live_runs",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("weekly", sa.Boolean, nullable=False),
        sa.Column("started_at", _TIME, nullable=False),
        sa.Column("finished_at", _TIME),
        sa.Column("not_eligible", sa.Integer, nullable=False),
    )
    op.create_table(
        "live_run_hosts",
        sa.Column("run_id", sa.Integer, primary_key=True),
        sa.Column("host", _HOST, primary_key=True),
        sa.Column("domain", _HOST, nullable=False),
        sa.Column("priority", sa.Integer, nullable=False),
        sa.Column("planned", sa.Integer, nullable=False),
        sa.Column("asked", sa.Integer, nullable=False),
        sa.Column("slow_downs", sa.Integer, nullable=False),
        sa.Column("timeouts_in_a_row", sa.Integer, nullable=False),
        sa.Column("started", sa.Boolean, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
    )
    op.create_table(
        "live_attempts",
        sa.Column("run_id", sa.Integer, primary_key=True),
        sa.Column("listing_id", _ID, primary_key=True),
        sa.Column("host", _HOST, nullable=False),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("asked", sa.Boolean, nullable=False),
        sa.Column("last_asked_at", sa.Double, nullable=False),
        sa.Column("state", sa.String(32)),
        sa.Column("cause", sa.LargeBinary),
    )
    op.create_index("ix_live_attempts_place", "live_attempts", ["run_id", "host", "place"])
    op.create_table(
        "live_robots_files",
        sa.Column("run_id", sa.Integer, primary_key=True),
        sa.Column("host", _HOST, primary_key=True),
        sa.Column("port", sa.Integer, primary_key=True),
        sa.Column("requests", sa.Integer, nullable=False),
        sa.Column("asked_at", sa.Double, nullable=False),
        sa.Column("redirect_url", sa.Text),
        sa.Column("body", sa.LargeBinary),
    )
    op.create_table(
        "live_paces",
        sa.Column("domain", _HOST, primary_key=True),
        sa.Column("not_before", sa.Double, nullable=False),
        sa.Column("holder", _ID, nullable=False),
        sa.Column("held_until", sa.Double, nullable=False),
    )
    op.create_table(
        "live_pauses", sa.Column("host", _HOST, primary_key=True), sa.Column("until", sa.Double, nullable=False)
    )
    op.create_table(
        "live_workers", sa.Column("id", _ID, primary_key=True), sa.Column("seen_at", sa.Double, nullable=False)
    )
    op.create_table(
        "live_optouts", sa.Column("host", _HOST, primary_key=True), sa.Column("added_at", _TIME, nullable=False)
    )
