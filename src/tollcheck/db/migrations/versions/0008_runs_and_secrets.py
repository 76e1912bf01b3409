"""Whether a live run counts, and sources' locations without the keys that they held."""

import sqlalchemy as sa
from alembic import op

from tollcheck.sources.names import public_name

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("live_runs", sa.Column("counted", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("live_run_hosts", sa.Column("tried", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_live_attempts_state", "live_attempts", ["run_id", "state"])
    _remove_secrets(op.get_bind())


def _remove_secrets(connection: sa.Connection) -> None:
    """Sources that differed only by their keys now share a location, and its next sync retires all but the first."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # Or the old value stays in the file's free space.
    sources = sa.table("sources", sa.column("id"), sa.column("location", sa.LargeBinary))
    for source_id, stored in connection.execute(sa.select(sources)).all():
        location = public_name(stored.decode(errors="surrogatepass")).encode(errors="surrogatepass")
        if location != stored:
            connection.execute(sources.update().where(sources.c.id == source_id).values(location=location))
            # It is keyed by the old location, and holds only the progress of a sync that has ended.
            connection.exec_driver_sql("DELETE FROM sync_attempts")
