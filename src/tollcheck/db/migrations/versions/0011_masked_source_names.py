"""Sources' public names, in the history too, without the keys that their paths held."""

import sqlalchemy as sa
from alembic import op

from tollcheck.sources.names import shown_name

revision = "0011"
down_revision = "0010"

_PLACES = (
    ("sources", "name", "true"),
    ("sync_attempts", "name", "true"),
    ("changes", "before", "field = 'source'"),
    ("changes", "after", "field = 'source'"),
)


def upgrade() -> None:
    connection = op.get_bind()
    for table_name, name, holds_a_name in _PLACES:
        table = sa.table(table_name, column := sa.column(name, sa.LargeBinary))
        for stored in connection.scalars(sa.select(column).where(sa.text(holds_a_name)).distinct()).all():
            masked = shown_name(stored.decode(errors="surrogatepass")).encode(errors="surrogatepass")
            if masked != stored:
                connection.execute(table.update().where(column == stored).values({name: masked}))
