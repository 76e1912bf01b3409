"""Makes a new ledger, or migrates an older one."""

import uuid
from pathlib import Path

from tollcheck.guard.ledger.databases import Database, LedgerError, SQLite
from tollcheck.guard.ledger.tables import CREATE_ALL, CREATE_VERSION, REVISION

NEWER_RELEASE = "it was written by a newer release, so upgrade Tollcheck"
_FIRST_STATE = "INSERT INTO ledger_state (identity, is_paused, lasting_writes) VALUES (:identity, false, 0)"


def bring_up_to_date(database: Database) -> None:
    revision = _revision_of(database) or _create(database)
    if revision > REVISION:
        raise LedgerError(NEWER_RELEASE)
    if revision < REVISION:
        _migrate(database)


def _revision_of(database: Database) -> str | None:
    """None for an empty database."""
    tables = {name for (name,) in database.run(database.tables_query)}
    if "ledger_version" in tables:
        return max((number for (number,) in database.run("SELECT version_num FROM ledger_version")), default=None)
    # The first ledger had no table for its version.
    return "0001" if isinstance(database, SQLite) and "payments" in tables else None


def _create(database: Database) -> str:
    database.begin_changing_schema()
    # Another process may have done it while this one waited for the lock.
    if (revision := _revision_of(database)) is None:
        for statement in CREATE_ALL:
            database.run(statement.format_map(database.spellings))
        database.run("INSERT INTO ledger_version VALUES (:revision)", {"revision": REVISION})
        database.run(_FIRST_STATE, {"identity": uuid.uuid4().hex})
    database.run("COMMIT")
    database.flush()
    return revision or REVISION


def _migrate(database: Database) -> None:
    from sqlalchemy import StaticPool, create_engine
    from sqlalchemy.exc import DBAPIError

    from tollcheck.db.schema import upgrade

    options = {"poolclass": StaticPool, "isolation_level": "AUTOCOMMIT"}
    try:
        with create_engine(database.dialect, creator=lambda: database.connection, **options).connect() as connection:
            database.begin_changing_schema()
            database.run(CREATE_VERSION)
            upgrade(connection, Path(__file__).with_name("migrations"))
            database.run("COMMIT")
    except DBAPIError as error:
        raise error.orig or error from None
    database.flush()
