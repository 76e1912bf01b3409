"""What one read of a source has met so far, in a temporary file, so that a source of any size fits in memory.

Nothing is stored in the catalog until the read has ended: only then is it known which of two listings of one URL
stands, and whether a new method took the place of an old one.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tollcheck.result import Finding

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32000;
CREATE TABLE stored (id TEXT, url_key TEXT, digest TEXT, added_round, missing_round, gone, updated, position);
CREATE TABLE changed (id TEXT PRIMARY KEY, url_key TEXT, score, updated, position, scored BLOB);
CREATE INDEX changed_url_key ON changed (url_key);
"""
_INDEXES = """
CREATE INDEX stored_id ON stored (id);
CREATE INDEX stored_digest ON stored (digest);
CREATE INDEX stored_url_key ON stored (url_key);
"""
_NOT_MET = "position IS NULL AND id NOT IN (SELECT id FROM changed)"


class Rank(NamedTuple):
    """Of two listings with one identity, the lower score stands, then the newer, then the later in the source."""

    score: int
    updated: float
    position: int

    def stands_over(self, other: "Rank") -> bool:
        return (-self.score, self.updated, self.position) > (-other.score, other.updated, other.position)


class ScoredItem(NamedTuple):
    id: str
    url: str | None
    url_key: str
    digest: str
    packed: bytes
    findings: list[Finding]
    rank: Rank


class Scratch:
    def __init__(self, stored_entries: Iterable[tuple[Any, ...]]) -> None:
        self._db = sqlite3.connect("")  # SQLite unlinks it at once, so not even `kill -9` leaves it behind.
        self._db.executescript(_TABLES)
        self._db.executemany("INSERT INTO stored VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", stored_entries)
        self._db.executescript(_INDEXES)

    def close(self) -> None:
        self._db.close()

    def meet_unchanged(self, digest: str, updated: float, position: int) -> bool:
        """False unless the catalog holds just this from the source."""
        meet = "UPDATE stored SET updated = max(?, coalesce(updated, 0)), position = ? WHERE digest = ? AND NOT gone"
        return self._db.execute(meet, (updated, position, digest)).rowcount > 0

    def meet_changed(self, scored: ScoredItem) -> None:
        twin = self._db.execute("SELECT score, updated, position FROM changed WHERE id = ?", (scored.id,)).fetchone()
        if twin is None or scored.rank.stands_over(Rank(*twin)):
            values = (scored.id, scored.url_key, *scored.rank, pickle.dumps(scored))
            self._db.execute("INSERT OR REPLACE INTO changed VALUES (?, ?, ?, ?, ?, ?)", values)

    def count_changed(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM changed").fetchone()[0])

    def changed(self) -> Iterator[ScoredItem]:
        return (pickle.loads(scored) for (scored,) in self._db.execute("SELECT scored FROM changed ORDER BY rowid"))

    def was_met(self, listing_id: str) -> bool:
        met = "SELECT 1 FROM stored WHERE id = ?1 AND position IS NOT NULL UNION SELECT 1 FROM changed WHERE id = ?1"
        return self._db.execute(met, (listing_id,)).fetchone() is not None

    def stored_twin(self, listing_id: str) -> tuple[float, int] | None:
        """The time and position of the stored listing, if the source still gives that too."""
        twin = "SELECT updated, position FROM stored WHERE id = ? AND position IS NOT NULL"
        return self._db.execute(twin, (listing_id,)).fetchone()  # type: ignore[no-any-return]

    def older_siblings(self, scored: ScoredItem, this_round: int) -> list[str]:
        """Other methods on the same URL, from earlier syncs. A few are enough, and a source could list thousands."""
        siblings = (
            "SELECT id FROM stored WHERE url_key = ? AND id != ? AND added_round < ? ORDER BY added_round LIMIT 8"
        )
        return list(self._ids(siblings, scored.url_key, scored.id, this_round))

    def method_changes(self, this_round: int) -> dict[str, str]:
        """After a complete read: the old id for each listing that arrived at a URL no earlier than another left it."""
        arrivals = """
            SELECT id FROM changed WHERE url_key = ?1
                AND NOT EXISTS (SELECT 1 FROM stored WHERE stored.id = changed.id AND NOT gone)
            UNION SELECT id FROM stored WHERE url_key = ?1 AND added_round >= ?2 AND NOT gone
                AND (position IS NOT NULL OR id IN (SELECT id FROM changed))
        """
        old_ids: dict[str, str] = {}
        left = f"SELECT id, url_key, missing_round FROM stored WHERE {_NOT_MET} ORDER BY gone, id"
        for old_id, url_key, missing_round in self._db.execute(left):
            candidates = self._ids(arrivals, url_key, missing_round or this_round)
            if new_id := next((one for one in candidates if one not in old_ids), None):
                old_ids[new_id] = old_id
        return old_ids

    def forget(self, listing_ids: Iterable[str]) -> None:
        self._db.executemany("DELETE FROM stored WHERE id = ?", zip(listing_ids))

    def returned(self) -> Iterator[str]:
        return self._ids(f"SELECT id FROM stored WHERE missing_round IS NOT NULL AND NOT ({_NOT_MET})")

    def missing_once(self) -> Iterator[str]:
        return self._ids(f"SELECT id FROM stored WHERE missing_round IS NULL AND {_NOT_MET}")

    def missing_twice(self, this_round: int) -> Iterator[str]:
        return self._ids(f"SELECT id FROM stored WHERE missing_round < ? AND NOT gone AND {_NOT_MET}", this_round)

    def _ids(self, query: str, *values: object) -> Iterator[str]:
        return (listing_id for (listing_id,) in self._db.execute(query, values))
