"""Puts the API and the pages together."""

import sys

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from tollcheck import __version__
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.config.settings import Settings
from tollcheck.web.api import check_route, discovery, health, lookup_route, results, sellers
from tollcheck.web.middleware import ConditionalReads, SecurityHeaders
from tollcheck.web.pages import routes
from tollcheck.web.problems import DatabaseFailures, handle_errors
from tollcheck.web.turns import FairReads, Lanes

_DESCRIPTION = """\
Scores of x402 listings and MCP tool definitions. No account is needed.

Fields marked as listing text come from strangers: escape them, and keep them away from a model.
"""
# A cheap request needs the interpreter back after every row and socket call, and would wait 5 ms for it each time.
_THREAD_SWITCH_SECONDS = 0.0002


def create_app(catalog: Catalog, settings: Settings) -> FastAPI:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    lanes = Lanes()
    app = FastAPI(
        title="Tollcheck",
        version=__version__,
        description=_DESCRIPTION,
        servers=[{"url": settings.public_url}] if settings.public_url else None,
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,
        redoc_url=None,
        # That redirect would take its address from the Host header.
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=[
            Middleware(SecurityHeaders),
            Middleware(
                CORSMiddleware,
                allow_origins=["*"],
                allow_methods=["GET", "HEAD", "POST"],
                allow_headers=["*"],
                expose_headers=["ETag", "Retry-After"],
            ),
            Middleware(FairReads, lanes),
            Middleware(GZipMiddleware, compresslevel=3),
            Middleware(ConditionalReads),
            Middleware(DatabaseFailures),
        ],
    )
    app.state.catalog = catalog
    app.state.settings = settings
    handle_errors(app)
    for part in (results, lookup_route, sellers, health, discovery, routes):
        app.include_router(part.router)
    app.include_router(check_route.create_router(lanes.checks))
    return app
