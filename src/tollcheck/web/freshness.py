"""How old the catalog's data is."""

from dataclasses import dataclass
from datetime import datetime

from tollcheck.catalog.records import SourceStatus

_STALE_AFTER_SYNCS = 3
_LEAST_STALE_AGE_HOURS = 24


@dataclass(frozen=True, slots=True)
class Freshness:
    sources: list[SourceStatus]
    now: datetime
    sync_interval_hours: float

    @property
    def synced_at(self) -> str | None:
        """The last complete sync of any source."""
        return max(filter(None, (source.last_complete_at for source in self.sources)), default=None)

    def age_seconds(self, moment: str) -> int:
        return max(0, int((self.now - datetime.fromisoformat(moment)).total_seconds()))

    def is_stale(self, synced_at: str | None) -> bool:
        limit_hours = max(_LEAST_STALE_AGE_HOURS, _STALE_AFTER_SYNCS * self.sync_interval_hours)
        return synced_at is None or self.age_seconds(synced_at) > limit_hours * 3600
