"""Facet tables in which a list needs no join. They are made and filled after the last migration."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("facets", "texts", "terms", "networks", "rules", "features", "wallets"):
        op.execute(f"DROP TABLE IF EXISTS listing_{name}")
    for name in ("sellers", "facet_counts"):
        op.execute(f"DROP TABLE IF EXISTS {name}")
