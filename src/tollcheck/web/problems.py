"""Errors: JSON for programs, a page for people. Neither repeats what the request said."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from tollcheck.db.time_limit import QueryTimeout
from tollcheck.messages.quiet_log import OneLineAMinute
from tollcheck.web.api.schemas import JSON, Problem
from tollcheck.web.middleware import SECURITY_HEADERS
from tollcheck.web.pages.rendering import render
from tollcheck.web.site import Site

PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is at fault."},
    503: {"model": Problem, "description": "The database cannot be reached, or the query took too long."},
}
_PATHS_FOR_PROGRAMS = ("/api/", "/discovery/", "/healthz", "/openapi.json")
_SENTENCES = {404: "There is nothing at this address.", 405: "This address does not take that method."}
_TITLES = {400: "That request could not be read", 404: "Not found"}

_log = logging.getLogger(__name__)
_log.addFilter(OneLineAMinute())


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(RequestValidationError)(_bad_parameter)
    app.exception_handler(HTTPException)(_refusal)
    app.exception_handler(DBAPIError)(_database_failure)
    app.exception_handler(PoolTimeoutError)(_database_failure)
    app.exception_handler(QueryTimeout)(_too_slow)
    app.exception_handler(Exception)(_own_fault)


def _bad_parameter(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    name, cause = str(first["loc"][1]), first["msg"].removeprefix("Value error, ")
    return _problem(request, 400, f"The parameter {name} is not valid: {cause[0].lower()}{cause[1:]}.", parameter=name)


async def _refusal(request: Request, error: HTTPException) -> Response:
    # As a coroutine, so that a flood of refused checks starts no threads.
    is_bare = error.detail == HTTPStatus(error.status_code).phrase
    sentence = _SENTENCES.get(error.status_code, error.detail) if is_bare else error.detail
    return _problem(request, error.status_code, sentence, headers=error.headers)


def _database_failure(request: Request, error: Exception) -> Response:
    _log.error("%s", Site(request).catalog.store.explain(error) if isinstance(error, DBAPIError) else str(error))
    return _problem(request, 503, "The catalog's database cannot be reached. Try again shortly.")


def _too_slow(request: Request, error: QueryTimeout) -> Response:
    return _problem(request, 503, f"{str(error).capitalize()}.")


def _own_fault(request: Request, _: Exception) -> Response:
    # This handler runs outside the middleware.
    return _problem(request, 500, "Something went wrong on this server.", headers=SECURITY_HEADERS)


def _problem(
    request: Request,
    status: int,
    sentence: str,
    *,
    parameter: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    if request.scope["path"].startswith(_PATHS_FOR_PROGRAMS):
        return JSON({"error": sentence, "parameter": parameter}, status, headers)
    title = _TITLES.get(status) or HTTPStatus(status).phrase.capitalize()
    return render(Site(request), "error.html", status=status, headers=headers, code=status, title=title, why=sentence)
