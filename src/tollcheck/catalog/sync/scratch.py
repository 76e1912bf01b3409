"""What one read of a source has met so far, in a temporary file, so that a source of any size fits in memory.

Nothing is stored in the catalog until the read has ended: only then is it known which of two listings of one URL
stands, and whether a new listing took the place of an old one.
"""

import json
import os
import pickle
import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from tollcheck.catalog.rows.content import precedence
from tollcheck.catalog.rows.row import Entry
from tollcheck.catalog.sync.moves import MAX_PER_PLACE, Vacancy
from tollcheck.messages.errors import UserError
from tollcheck.result import Finding
from tollcheck.rules.neighbours.neighbourhood import traits_held
from tollcheck.scoring.score import score

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32000;
CREATE TABLE stored (id TEXT, url_key TEXT, digest TEXT, added_round, missing_round, gone, updated, position);
CREATE TABLE changed (id TEXT PRIMARY KEY, url_key TEXT, score, updated, position, scored BLOB, has_twin);
CREATE INDEX changed_url_key ON changed (url_key);
CREATE TABLE traits (key, address, seller, PRIMARY KEY (key, address, seller)) WITHOUT ROWID;
"""
_INDEXES = """
CREATE INDEX stored_id ON stored (id);
CREATE INDEX stored_digest ON stored (digest);
CREATE INDEX stored_url_key ON stored (url_key);
"""
_NOT_MET = "position IS NULL AND id NOT IN (SELECT id FROM changed)"


class ScoredItem(NamedTuple):
    id: str
    url: str | None
    method: str | None
    seller: str
    score: int
    findings: list[Finding]
    entry: Entry


@contextmanager
def scratch_file(stored_entries: Iterable[Sequence[Any]]) -> Iterator["Scratch"]:
    try:
        # SQLite unlinks it at once, so not even `kill -9` leaves it behind.
        with closing(sqlite3.connect("")) as database:
            yield Scratch(database, stored_entries)
    except sqlite3.Error as error:  # The store's errors are SQLAlchemy's.
        cause = f"cannot write the sync's temporary file in {_temporary_folder()}: {error}"
        raise UserError(f"{cause}; make room there, or set TMPDIR to another folder") from None


def _temporary_folder() -> str:
    """SQLite looks in other places than Python does."""
    folders = filter(None, (os.environ.get("SQLITE_TMPDIR"), os.environ.get("TMPDIR"), "/var/tmp"))
    return next((one for one in folders if os.access(one, os.W_OK | os.X_OK)), None) or tempfile.gettempdir()


class Scratch:
    def __init__(self, database: sqlite3.Connection, stored_entries: Iterable[Sequence[Any]]) -> None:
        self._db = database
        self._db.executescript(_TABLES)
        self._db.executemany("INSERT INTO stored VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", stored_entries)
        self._db.executescript(_INDEXES)

    def meet_unchanged(self, digest: str, updated: float, position: int) -> bool:
        """False unless the catalog holds just this from the source."""
        meet = "UPDATE stored SET updated = max(?, coalesce(updated, 0)), position = ? WHERE digest = ? AND NOT gone"
        return self._db.execute(meet, (updated, position, digest)).rowcount > 0

    def meet_changed(self, scored: ScoredItem, updated: float, position: int) -> None:
        twin = self._db.execute("SELECT score, updated, position FROM changed WHERE id = ?", (scored.id,)).fetchone()
        if twin is None or precedence(scored.score, updated, position) > precedence(*twin):
            values = (scored.id, scored.entry.url_key, scored.score, updated, position, pickle.dumps(scored))
            self._db.execute("INSERT OR REPLACE INTO changed VALUES (?, ?, ?, ?, ?, ?, 0)", values)
        if twin:
            self._db.execute("UPDATE changed SET has_twin = 1 WHERE id = ?", (scored.id,))

    def keep_only(self, listing_ids: Iterable[str], url_keys: Collection[str]) -> None:
        """Forgets all but these places, and those of these stored listings."""
        self._db.execute("CREATE TABLE kept (url_key TEXT)")
        self._db.executemany("INSERT INTO kept VALUES (?)", zip(url_keys))
        self._db.executemany("INSERT INTO kept SELECT url_key FROM stored WHERE id = ?", zip(listing_ids))
        for table in ("stored", "changed"):
            self._db.execute(f"DELETE FROM {table} WHERE url_key NOT IN kept")

    def count_changed(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM changed").fetchone()[0])

    def changed(self) -> Iterator[ScoredItem]:
        return self._items("ORDER BY rowid")

    def changed_item(self, listing_id: str) -> ScoredItem | None:
        return next(self._items("WHERE id = ?", listing_id), None)

    def index_traits(self) -> None:
        listed = ((one.seller, one.entry.traits) for one in self.changed() if one.entry.traits)
        held = ((*trait, seller) for seller, traits in listed for trait in traits_held(seller, [traits]))
        self._db.executemany("INSERT OR IGNORE INTO traits VALUES (?, ?, ?)", held)

    def traits_with(self, keys: Collection[str]) -> Iterable[tuple[str, str, str]]:
        """The seller, key and address of each that a changed listing has, once they are indexed."""
        found = "SELECT seller, key, address FROM traits WHERE key IN (SELECT value FROM json_each(?))"
        return self._db.execute(found, (json.dumps(list(keys)),))

    def twins(self) -> Iterator[ScoredItem]:
        """One of each set of items that share an identity."""
        return self._items("WHERE has_twin OR id IN (SELECT id FROM stored WHERE position IS NOT NULL)")

    def met_any(self) -> bool:
        met = "SELECT 1 FROM stored WHERE position IS NOT NULL UNION ALL SELECT 1 FROM changed"
        return self._db.execute(met).fetchone() is not None

    def met_all_at(self, url_key: str) -> bool:
        return not any(self._ids(f"SELECT id FROM stored WHERE url_key = ? AND {_NOT_MET}", url_key))

    def yields_to_stored(self, listing_id: str, stored: Entry) -> bool:
        """Whether the source still gives the stored listing beside the changed one, and the stored one stands."""
        both = """
            SELECT stored.updated, stored.position, score, changed.updated, changed.position
            FROM stored JOIN changed USING (id) WHERE id = ? AND stored.position IS NOT NULL
        """
        met = self._db.execute(both, (listing_id,)).fetchone()
        return bool(met) and precedence(score(stored.listing).trust_score, *met[:2]) > precedence(*met[2:])

    def older_siblings(self, scored: ScoredItem, this_round: int) -> list[str]:
        """Others at the same place, from earlier syncs."""
        siblings = (
            "SELECT id FROM stored WHERE url_key = ? AND id != ? AND added_round < ? ORDER BY added_round LIMIT ?"
        )
        return list(self._ids(siblings, scored.entry.url_key, scored.id, this_round, MAX_PER_PLACE))

    def vacancies(self, this_round: int) -> Iterator[Vacancy]:
        """Only a complete read can tell that a listing has left."""
        left = f"""
            SELECT id, coalesce(missing_round, ?2) FROM stored WHERE url_key = ?1 AND {_NOT_MET}
            ORDER BY gone, id LIMIT {MAX_PER_PLACE}
        """
        arrived = f"""
            SELECT id, ?2 FROM changed WHERE url_key = ?1
                AND NOT EXISTS (SELECT 1 FROM stored WHERE stored.id = changed.id AND NOT gone)
            UNION SELECT id, added_round FROM stored WHERE url_key = ?1 AND NOT gone AND NOT ({_NOT_MET})
            ORDER BY 2 DESC, 1 LIMIT {MAX_PER_PLACE}
        """
        for url_key in self._ids(f"SELECT DISTINCT url_key FROM stored WHERE {_NOT_MET}"):
            yield Vacancy(*(dict(self._db.execute(query, (url_key, this_round))) for query in (left, arrived)))

    def forget(self, listing_ids: Iterable[str]) -> None:
        self._db.executemany("DELETE FROM stored WHERE id = ?", zip(listing_ids))

    def returned(self) -> Iterator[str]:
        return self._ids(f"SELECT id FROM stored WHERE missing_round IS NOT NULL AND NOT ({_NOT_MET})")

    def shrinkage(self) -> tuple[int, int]:
        """How many of the rows that the source last gave have gone missing at once, and how many it gave."""
        has_moved = "url_key IN (SELECT url_key FROM changed)"
        missing = f"count(*) FILTER (WHERE {_NOT_MET} AND NOT {has_moved})"
        counts = f"SELECT {missing}, count(*) FROM stored WHERE missing_round IS NULL AND NOT gone"
        return self._db.execute(counts).fetchone()  # type: ignore[no-any-return]

    def last_updated(self, not_after: float) -> float:
        """The newest `lastUpdated` that the read met, in Unix seconds, or 0."""
        times = "SELECT updated FROM stored UNION ALL SELECT updated FROM changed"
        return self._db.execute(f"SELECT max(min(updated, ?)) FROM ({times})", (not_after,)).fetchone()[0] or 0

    def missing_once(self) -> Iterator[str]:
        return self._ids(f"SELECT id FROM stored WHERE missing_round IS NULL AND {_NOT_MET}")

    def missing_twice(self, this_round: int) -> Iterator[str]:
        return self._ids(f"SELECT id FROM stored WHERE missing_round < ? AND NOT gone AND {_NOT_MET}", this_round)

    def _items(self, clause: str, *values: object) -> Iterator[ScoredItem]:
        return (pickle.loads(scored) for (scored,) in self._db.execute(f"SELECT scored FROM changed {clause}", values))

    def _ids(self, query: str, *values: object) -> Iterator[str]:
        return (listing_id for (listing_id,) in self._db.execute(query, values))
