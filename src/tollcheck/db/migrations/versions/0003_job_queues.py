"""A DBOS queue hands out the domains, so they need no lease. A worker says which queues it serves."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_column("live_paces", "held_until")
    op.add_column("live_workers", sa.Column("queues", sa.Text, nullable=False, server_default=""))
