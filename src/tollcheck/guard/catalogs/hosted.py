"""Asks a Tollcheck site which rows stand for a URL."""

import json
import os
import time
from functools import lru_cache

import httpx

from tollcheck import __version__
from tollcheck.guard.catalogs.client import CATALOG_WAIT_SECONDS, CatalogError
from tollcheck.guard.policy import PolicyError
from tollcheck.listing.urls import is_loopback, port_and_path, site_of
from tollcheck.scoring.catalog_match import CatalogMatch

CACHE_SECONDS = 30
_MAX_CACHED_URLS = 1024
_MAX_REPLY_BYTES = 8 << 20


class HostedCatalog:
    def __init__(self, address: str) -> None:
        site = site_of(address)
        if site is None or any(mark in address for mark in "?#@"):
            raise PolicyError("catalog must be a site's plain address, such as https://tollcheck.example")
        # Not every resolver keeps a name under localhost on this machine.
        if site.scheme != "https" and (not is_loopback(address) or site.host.endswith(".localhost")):
            raise PolicyError("catalog must be an https:// address; http:// is only for a site on this machine")
        self._address = address.rstrip("/")
        self._cached = lru_cache(_MAX_CACHED_URLS)(lambda url, period: self._ask(url))
        # A fork may not share its parent's connections.
        self._client = lru_cache(1)(lambda process: httpx.Client(headers={"User-Agent": f"tollcheck/{__version__}"}))
        self._client(os.getpid())

    def matching(self, url: str) -> list[CatalogMatch]:
        return self._cached(_without_secrets(url), time.monotonic() // CACHE_SECONDS)

    def _ask(self, url: str) -> list[CatalogMatch]:
        lookup, body = f"{self._address}/api/v1/public/lookup", bytearray()
        deadline = time.monotonic() + CATALOG_WAIT_SECONDS
        try:
            with self._client(os.getpid()).stream("GET", lookup, params={"url": url}) as reply:
                if reply.status_code != 200:
                    raise CatalogError(f"{self._address} answered {reply.status_code}")
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise CatalogError(f"the answer of {self._address} is too long or too slow")
            return [CatalogMatch.from_published(row) for row in json.loads(body)["rows"]]
        except httpx.HTTPError as error:
            raise CatalogError(f"{self._address} cannot be reached ({type(error).__name__})") from error
        except (ValueError, LookupError, TypeError) as error:
            raise CatalogError(f"{self._address} did not answer as a Tollcheck site does") from error


def _without_secrets(url: str) -> str:
    """With no credentials, query or fragment."""
    site, (port, path) = site_of(url), port_and_path(url)
    return f"{site.scheme}://{site.host}{port and f':{port}'}{path}" if site else ""
