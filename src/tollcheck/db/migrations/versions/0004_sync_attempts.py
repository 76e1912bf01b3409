"""How far each sync has come, and what made a change one for the worse."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "sync_attempts",
        sa.Column("location_key", sa.String(32), primary_key=True),
        sa.Column("name", sa.LargeBinary, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("started_at", sa.String(20), nullable=False),
        sa.Column("rows_done", sa.BigInteger, nullable=False),
        sa.Column("rows_expected", sa.BigInteger),
    )
    op.add_column("changes", sa.Column("findings", sa.Text))
    op.add_column("changes", sa.Column("was_on_mainnet", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_changes_worsened", "changes", ["worsened", "number"])
    op.create_index("ix_listings_withheld", "listings", ["withheld"])
