"""Makes a new ledger, or migrates an older one."""

import uuid
from pathlib import Path

from tollcheck.guard.ledger.databases import Database, LedgerError, SQLite

REVISION = "0003"
"""Of the newest migration, which must give the very tables of tables.py."""
NEWER_RELEASE = "it was written by a newer release, so upgrade Tollcheck"
_FIRST_STATE = "INSERT INTO ledger_state (identity, is_paused, lasting_writes) VALUES (:identity, false, 0)"


def bring_up_to_date(database: Database) -> None:
    revision = _revision_of(database)
    if revision and revision > REVISION:
        raise LedgerError(NEWER_RELEASE)
    if revision != REVISION:
        _change_schema(database)


def _revision_of(database: Database) -> str | None:
    """None for an empty database."""
    tables = {name for (name,) in database.run(database.tables_query)}
    if "ledger_version" in tables:
        return max((number for (number,) in database.run("SELECT version_num FROM ledger_version")), default=None)
    # The first ledger had no table for its version.
    return "0001" if isinstance(database, SQLite) and "payments" in tables else None


def _change_schema(database: Database) -> None:
    from sqlalchemy import StaticPool, create_engine
    from sqlalchemy.exc import DBAPIError

    from tollcheck.db.schema import upgrade
    from tollcheck.guard.ledger.tables import creating_statements, version

    options = {"poolclass": StaticPool, "isolation_level": "AUTOCOMMIT"}
    try:
        with create_engine(database.dialect, creator=lambda: database.connection, **options).connect() as connection:
            database.begin_changing_schema()
            # Another process may have done it while this one waited for the lock.
            revision = _revision_of(database)
            if revision is None:
                for statement in creating_statements(database.dialect):
                    database.run(statement)
                database.run("INSERT INTO ledger_version VALUES (:revision)", {"revision": REVISION})
                database.run(_FIRST_STATE, {"identity": uuid.uuid4().hex})
            elif revision < REVISION:
                version.create(connection, checkfirst=True)
                upgrade(connection, Path(__file__).with_name("migrations"))
            database.run("COMMIT")
    except DBAPIError as error:
        raise error.orig or error from None
    database.flush()
