"""`GET /healthz`."""

from typing import Any

from fastapi import APIRouter

from tollcheck.probe.outcomes import commonest_failure, outcomes_of, public_cause
from tollcheck.probe.runs import Run, latest_runs, progress_of
from tollcheck.web.api import schemas
from tollcheck.web.api.schemas import JSON
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.site import Site, ThisSite

_SOURCE_FIELDS = ("name", "state", "last_attempt_at", "rows_done", "rows_expected", "stated_rows", "data_at")

router = APIRouter(responses=PROBLEMS)


@router.get("/healthz", summary="Check the server and the age of its data", response_model=schemas.Health)
def health(site: ThisSite) -> JSON:
    """Answers 200 whenever the database does, since a restart would not cure old data. Monitor `status`."""
    sources = [
        {name: getattr(source, name) for name in _SOURCE_FIELDS} | _data_age(site, source.last_complete_at)
        for source in site.all_sources
    ]
    latest = _data_age(site, site.synced_at)
    if latest["status"] == "ok" and any(source["status"] != "ok" for source in sources):
        latest["status"] = "stale"
    runs = latest_runs(site.catalog.store)
    # A failure stands until some host answers the next try.
    if runs and not runs[0].counted and any(run.has_failed for run in runs):
        latest["status"] = "live_run_failed"
    live_run = _live_run(site, runs[0]) if runs else None
    return JSON(latest | {"sources": sources, "live_run": live_run})


def _live_run(site: Site, run: Run) -> dict[str, Any]:
    store = site.catalog.store
    done, planned = progress_of(store, run)
    return {
        "state": "failed" if run.has_failed else "finished" if run.finished_at else "running",
        "started_at": run.started_at,
        "finished_at": run.finished_at,
        "age_seconds": site.age_seconds(run.started_at),
        "endpoints_done": done,
        "endpoints_planned": planned,
        "outcomes": +outcomes_of(store, run.id),
        "cause": public_cause(*commonest_failure(store, run.id)) if run.has_failed else None,
    }


def _data_age(site: Site, synced_at: str | None) -> dict[str, Any]:
    return {
        "status": "never_synced" if synced_at is None else "stale" if site.is_stale(synced_at) else "ok",
        "last_complete_sync_at": synced_at,
        "last_complete_sync_age_seconds": site.age_seconds(synced_at) if synced_at else None,
    }
