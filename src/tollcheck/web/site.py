"""What a route needs: the catalog, the settings, and addresses that hold behind a proxy."""

from functools import cached_property
from typing import Annotated
from urllib.parse import urlencode, urlsplit

from fastapi import Depends, Request

from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import SourceStatus
from tollcheck.config.settings import Settings
from tollcheck.listing.shapes import Surface
from tollcheck.web.freshness import Freshness


class Site:
    """The site as one request sees it."""

    def __init__(self, request: Request) -> None:
        self.catalog: Catalog = request.app.state.catalog
        self.settings: Settings = request.app.state.settings
        self._request = request
        self._prefix = urlsplit(self.settings.public_url or "").path

    @cached_property
    def freshness(self) -> Freshness:
        return Freshness(self.catalog.sources(), self.catalog.store.clock(), self.settings.sync_interval_hours)

    @cached_property
    def _sources(self) -> dict[Surface, list[SourceStatus]]:
        return self.catalog.behind_each_list(self.freshness.sources)

    def sources(self, surface: Surface) -> list[SourceStatus]:
        """Those of one list. A page asks several times, and must say the same each time."""
        return self._sources[surface]

    def link(self, path: str, /, **query: object) -> str:
        return self._prefix + _with_query(path, query)

    def absolute(self, path: str, /, **query: object) -> str:
        """The Host header is the client's claim, so it counts only where no public URL is set."""
        base = self.settings.public_url or str(self._request.base_url).rstrip("/")
        return base + _with_query(path, query)


def _with_query(path: str, query: dict[str, object]) -> str:
    return f"{path}?{urlencode(query)}" if query else path


async def _site(request: Request) -> Site:
    # As a coroutine, it spares each request a trip to a worker thread.
    return Site(request)


ThisSite = Annotated[Site, Depends(_site)]
