"""Makes a new ledger, or migrates an older one."""

import uuid
from pathlib import Path

from sqlalchemy import Connection, insert, inspect, select

from tollcheck.guard.ledger.databases import Database, LedgerError, SQLite
from tollcheck.guard.ledger.tables import REVISION, metadata, state, version


def bring_up_to_date(database: Database, connection: Connection) -> None:
    revision = _revision_of(database, connection)
    if revision == REVISION:
        return
    if revision and revision > REVISION:
        raise LedgerError("it was written by a newer release, so upgrade Tollcheck")
    database.begin_changing_schema(connection)
    # Another process may have done it while this one waited for the lock.
    revision = _revision_of(database, connection)
    if revision is None:
        metadata.create_all(connection)
        connection.execute(insert(version).values(version_num=REVISION))
        connection.execute(insert(state).values(identity=uuid.uuid4().hex, is_paused=False, lasting_writes=0))
    elif revision != REVISION:
        _migrate(connection)
    connection.exec_driver_sql("COMMIT")
    database.flush(connection)


def _revision_of(database: Database, connection: Connection) -> str | None:
    """None for an empty database."""
    tables = inspect(connection).get_table_names()
    if version.name in tables:
        return connection.scalar(select(version))
    # The first ledger had no table for its version.
    return "0001" if isinstance(database, SQLite) and "payments" in tables else None


def _migrate(connection: Connection) -> None:
    # Alembic takes a while to import, and is seldom needed.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    version.create(connection, checkfirst=True)
    command.upgrade(config, REVISION)
