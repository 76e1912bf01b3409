"""What a route needs: the catalog, the settings, the age of the data, and addresses that hold behind a proxy."""

from datetime import datetime
from functools import cached_property
from typing import Annotated
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Depends, Request

from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import SourceStatus
from tollcheck.config.settings import Settings
from tollcheck.listing.shapes import Surface

_STALE_AFTER_SYNCS = 3
_LEAST_STALE_AGE_HOURS = 24


class Site:
    """The site as one request sees it."""

    def __init__(self, request: Request) -> None:
        self.catalog: Catalog = request.app.state.catalog
        self.settings: Settings = request.app.state.settings
        self.now = self.catalog.store.clock()
        self._request = request
        self._prefix = urlsplit(self.settings.public_url or "").path

    @cached_property
    def all_sources(self) -> list[SourceStatus]:
        return self.catalog.sources()

    @cached_property
    def _sources(self) -> dict[Surface, list[SourceStatus]]:
        return self.catalog.behind_each_list(self.all_sources)

    @property
    def synced_at(self) -> str | None:
        """The last complete sync of any source."""
        return max(filter(None, (source.last_complete_at for source in self.all_sources)), default=None)

    def age_seconds(self, moment: str) -> int:
        return max(0, int((self.now - datetime.fromisoformat(moment)).total_seconds()))

    def is_stale(self, synced_at: str | None) -> bool:
        limit_hours = max(_LEAST_STALE_AGE_HOURS, _STALE_AFTER_SYNCS * self.settings.sync_interval_hours)
        return synced_at is None or self.age_seconds(synced_at) > limit_hours * 3600

    def sources(self, surface: Surface) -> list[SourceStatus]:
        """Those of one list. A page asks several times, and must say the same each time."""
        return self._sources[surface]

    def link(self, path: str, /, **query: object) -> str:
        return self._prefix + _with_query(path, query)

    def absolute(self, path: str, /, **query: object) -> str:
        """The Host header is the client's claim, so it counts only where no public URL is set."""
        base = self.settings.public_url or str(self._request.base_url).rstrip("/")
        return base + _with_query(path, query)

    def page_of_pasted(self, text: str) -> str | None:
        """Where a pasted URL, host or wallet leads."""
        destination = self.catalog.destination(text)
        if destination is None:
            return None
        path = f"/{destination.kind}s/{quote(destination.key, safe='')}"
        return self.link(path, unlisted="true") if destination.unlisted else self.link(path)


def _with_query(path: str, query: dict[str, object]) -> str:
    return f"{path}?{urlencode(query)}" if query else path


async def _site(request: Request) -> Site:
    # As a coroutine, it spares each request a trip to a worker thread.
    return Site(request)


ThisSite = Annotated[Site, Depends(_site)]
