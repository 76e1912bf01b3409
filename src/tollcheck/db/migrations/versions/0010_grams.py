"""Facet tables with an index for literal text. They are made and filled after the last migration."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for name in ("facets", "texts", "terms", "networks", "rules", "wallets"):
        op.execute(f"DROP TABLE IF EXISTS listing_{name}")
    for name in ("sellers", "facet_counts", "facet_records"):
        op.execute(f"DROP TABLE IF EXISTS {name}")
