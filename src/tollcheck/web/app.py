"""Puts the API and the pages together."""

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles

from tollcheck import __version__
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.config.settings import Settings
from tollcheck.web.api import check_route, discovery, health, results, sellers
from tollcheck.web.limiting import add_limits
from tollcheck.web.middleware import ConditionalReads, SecurityHeaders
from tollcheck.web.pages import api_reference, badge, browse, change_feed, docs, listing
from tollcheck.web.pages import sellers as seller_pages
from tollcheck.web.problems import handle_errors

_DESCRIPTION = """\
Scores of x402 listings and MCP tool definitions. No account is needed.

Fields marked as listing text come from strangers: escape them, and keep them away from a model.
"""


def create_app(catalog: Catalog, settings: Settings) -> FastAPI:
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
            Middleware(GZipMiddleware, compresslevel=3),
            Middleware(ConditionalReads),
        ],
    )
    app.state.catalog = catalog
    app.state.settings = settings
    handle_errors(app)
    add_limits(app)
    for part in (results, sellers, health, discovery, check_route):
        app.include_router(part.router)
    for page in (browse, listing, seller_pages, change_feed, badge, docs, api_reference):
        app.include_router(page.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("tollcheck.web", "static")]))
    return app
