"""Copies a SQLite catalog that may be in use."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tollcheck.db.store import StoreError, parse_database_url
from tollcheck.messages.errors import cause_of


def back_up(database_url: str, target: Path) -> int:
    """Gives how many listings the copy holds. `target` is replaced only by a copy that has passed its check.

    It migrates nothing, so a copy made after an upgrade still opens in the release before.
    """
    url = parse_database_url(database_url)
    if url.get_backend_name() != "sqlite":
        raise StoreError("backup copies a SQLite catalog; on PostgreSQL, use pg_dump")
    catalog = Path(url.database or "")
    if not catalog.is_file():
        raise StoreError(f"there is no catalog at {catalog}; set TOLLCHECK_DATABASE_URL if it is elsewhere")
    if target.resolve() in (Path(f"{catalog.resolve()}{part}") for part in ("", "-wal", "-shm", "-jobs", "-sync")):
        raise StoreError(f"{target} belongs to the catalog itself; name another file")
    if Path(f"{target}-wal").exists():
        raise StoreError(f"{target} is a database in use, since {target}-wal is there; name another file")
    try:
        with TemporaryDirectory(prefix=".tollcheck-backup-", dir=target.parent) as folder:
            copy = Path(folder, "copy.db")
            copy.touch(0o600)
            listings = _checked_copy(catalog, copy)
            copy.replace(target)
    except sqlite3.Error as error:
        raise StoreError(f"cannot copy {catalog} to {target}: {error}") from None
    except OSError as error:
        raise StoreError(f"cannot write {target}: {cause_of(error)}") from None
    return listings


def _checked_copy(catalog: Path, copy: Path) -> int:
    with closing(sqlite3.connect(catalog)) as original, closing(sqlite3.connect(copy)) as copied:
        if not original.execute("SELECT 1 FROM sqlite_master WHERE name = 'catalog_state'").fetchone():
            raise StoreError(f"there is no catalog in {catalog}")
        original.backup(copied)
        copied.execute("PRAGMA journal_mode = DELETE")  # So that reading the copy leaves no file beside it.
        [verdict] = copied.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise StoreError(f"the copy of {catalog} failed its check, so none was kept: {verdict}")
        return int(copied.execute("SELECT count(*) FROM listings WHERE replaced_by IS NULL").fetchone()[0])
