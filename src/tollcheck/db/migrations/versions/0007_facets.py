"""More of each source's state, and why a reading failed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("sources", sa.Column("shrunk_since", sa.String(20)))
    op.add_column("sources", sa.Column("stated_rows", sa.BigInteger))
    op.add_column("sources", sa.Column("data_at", sa.String(20)))
    op.add_column("readings", sa.Column("cause", sa.LargeBinary))
