"""Looks a URL up in a catalog's database or at a Tollcheck site, with a bound on the wait."""

import json
import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import lru_cache

from tollcheck import __version__
from tollcheck.guard.policy import PolicyError
from tollcheck.listing.urls import is_loopback, port_and_path, site_of
from tollcheck.messages.errors import UserError
from tollcheck.scoring.catalog_match import CatalogMatch

CATALOG_WAIT_SECONDS = 2.5
# Longer than the wait for a locked ledger, in which the refusal is recorded.
_REST_SECONDS = 10
CACHE_SECONDS = 30
_MAX_CACHED_URLS = 1024
_MAX_REPLY_BYTES = 8 << 20

_Finder = Callable[[str], Sequence[CatalogMatch]]


class CatalogError(UserError):
    """The catalog cannot be read. The message holds no listing text."""


class CatalogClient:
    def __init__(self, catalog: str) -> None:
        """Raises PolicyError for an address that can never work. Nothing is opened or sent yet."""
        is_site = catalog.lower().startswith(("http://", "https://"))
        self._find = _finder_at_site(catalog.rstrip("/")) if is_site else _finder_in_database(catalog)
        self._stuck: tuple[Future[Sequence[CatalogMatch]] | None, float] = None, -math.inf

    def matching(self, url: str) -> Sequence[CatalogMatch]:
        """Raises CatalogError."""
        silence = f"The catalog cannot be read: it is locked or gave no answer in {CATALOG_WAIT_SECONDS} seconds."
        # Payments that queued behind a lookup that hung do not each wait again.
        stuck, given_up_at = self._stuck
        if stuck and not stuck.done() and time.monotonic() - given_up_at < _REST_SECONDS:
            raise CatalogError(silence)
        # A lock, a silent server and a slow drip each escape some driver's own timeout. A thread can be left behind.
        answer: Future[Sequence[CatalogMatch]] = Future()
        threading.Thread(target=self._look_up, args=(url, answer), name="tollcheck-catalog", daemon=True).start()
        try:
            return answer.result(CATALOG_WAIT_SECONDS)
        except TimeoutError:
            self._stuck = answer, time.monotonic()
            raise CatalogError(silence) from None
        except UserError as error:
            raise CatalogError(f"The catalog cannot be read: {error}") from error

    def _look_up(self, url: str, answer: Future[Sequence[CatalogMatch]]) -> None:
        try:
            answer.set_result(self._find(url))
        except Exception as error:
            answer.set_exception(error)


def _finder_in_database(address: str) -> _Finder:
    # Each kind of catalog needs a library that takes a while to import.
    from tollcheck.catalog.query.lookup import LazyStore
    from tollcheck.db.store import StoreError, parse_database_url

    try:
        return LazyStore(parse_database_url(address).render_as_string(hide_password=False)).matching
    except StoreError as error:
        raise PolicyError(f"catalog must be a site's https:// address or a database's URL: {error}") from None


def _finder_at_site(address: str) -> _Finder:
    import httpx

    site = site_of(address)
    if site is None or any(mark in address for mark in "?#@"):
        raise PolicyError("catalog must be a site's plain address, such as https://tollcheck.example")
    # Not every resolver keeps a name under localhost on this machine.
    if site.scheme != "https" and (not is_loopback(address) or site.host.endswith(".localhost")):
        raise PolicyError("catalog must be an https:// address; http:// is only for a site on this machine")
    # A fork may not share its parent's connections.
    client_of = lru_cache(1)(lambda process: httpx.Client(headers={"User-Agent": f"tollcheck/{__version__}"}))
    client_of(os.getpid())

    @lru_cache(_MAX_CACHED_URLS)
    def ask(url: str, period: float) -> list[CatalogMatch]:
        lookup, body = f"{address}/api/v1/public/lookup", bytearray()
        deadline = time.monotonic() + CATALOG_WAIT_SECONDS
        try:
            with client_of(os.getpid()).stream("GET", lookup, params={"url": url}) as reply:
                if reply.status_code != 200:
                    raise CatalogError(f"{address} answered {reply.status_code}")
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise CatalogError(f"the answer of {address} is too long or too slow")
            return [CatalogMatch.from_published(row) for row in json.loads(body)["rows"]]
        except httpx.HTTPError as error:
            raise CatalogError(f"{address} cannot be reached ({type(error).__name__})") from error
        except (ValueError, LookupError, TypeError) as error:
            raise CatalogError(f"{address} did not answer as a Tollcheck site does") from error

    return lambda url: ask(_without_secrets(url), time.monotonic() // CACHE_SECONDS)


def _without_secrets(url: str) -> str:
    """With no credentials, query or fragment."""
    site, (port, path) = site_of(url), port_and_path(url)
    return f"{site.scheme}://{site.host}{port and f':{port}'}{path}" if site else ""
