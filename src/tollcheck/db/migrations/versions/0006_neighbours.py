"""What the rules across listings keep. The next sync fills it in."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("listings", sa.Column("traits", sa.Text))
    op.add_column("listings", sa.Column("marks", sa.Text, nullable=False, server_default="[]"))
    op.create_table(
        "sightings",
        sa.Column("key", sa.String(24), primary_key=True),
        sa.Column("address", sa.String(200), primary_key=True),
        sa.Column("seller", sa.String(253), primary_key=True, index=True),
        sa.Column("sync", sa.BigInteger, nullable=False),
        sa.Column("at", sa.String(20), nullable=False),
        sa.Column("listed", sa.Boolean, nullable=False),
        sa.Column("stamp", sa.BigInteger, nullable=False),
    )
    op.create_table("neighbour_state", sa.Column("revision", sa.BigInteger, primary_key=True, autoincrement=False))
