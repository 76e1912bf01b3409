"""Each listing's seller. The full-text index that came with it is now among the facet tables."""

import sqlalchemy as sa
from alembic import op

from tollcheck.net.hosts import registrable_domain

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    connection = op.get_bind()
    op.add_column("listings", sa.Column("seller", sa.String(253)))
    op.add_column("listings", sa.Column("wallets", sa.Text, nullable=False, server_default="[]"))
    hosts = connection.scalars(sa.text("SELECT DISTINCT host FROM listings WHERE host IS NOT NULL"))
    if sellers := [{"host": host, "seller": registrable_domain(host)} for host in hosts]:
        connection.execute(sa.text("UPDATE listings SET seller = :seller WHERE host = :host"), sellers)
    op.create_index("ix_listings_seller", "listings", ["seller", "id"])
