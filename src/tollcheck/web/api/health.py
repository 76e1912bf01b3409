"""`GET /healthz`."""

from typing import Any

from fastapi import APIRouter

from tollcheck.web.api import schemas
from tollcheck.web.freshness import Freshness
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.responses import JSON
from tollcheck.web.site import ThisSite

_SOURCE_FIELDS = ("name", "state", "last_attempt_at", "rows_done", "rows_expected")

router = APIRouter(responses=PROBLEMS)


@router.get("/healthz", summary="Check the server and the age of its data", response_model=schemas.Health)
def health(site: ThisSite) -> JSON:
    """Answers 200 whenever the database does, since a restart would not cure old data."""
    freshness = site.freshness
    sources = [
        {name: getattr(source, name) for name in _SOURCE_FIELDS} | _data_age(freshness, source.last_complete_at)
        for source in freshness.sources
    ]
    latest = _data_age(freshness, freshness.synced_at)
    if latest["status"] == "ok" and any(source["status"] != "ok" for source in sources):
        latest["status"] = "stale"
    return JSON(latest | {"sources": sources})


def _data_age(freshness: Freshness, synced_at: str | None) -> dict[str, Any]:
    return {
        "status": "never_synced" if synced_at is None else "stale" if freshness.is_stale(synced_at) else "ok",
        "last_complete_sync_at": synced_at,
        "last_complete_sync_age_seconds": freshness.age_seconds(synced_at) if synced_at else None,
    }
