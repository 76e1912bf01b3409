"""One way to ask either kind of catalog, with a bound on the wait."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from tollcheck.guard.policy import PolicyError
from tollcheck.messages.errors import UserError
from tollcheck.scoring.catalog_match import CatalogMatch

CATALOG_WAIT_SECONDS = 2.5
# Longer than the wait for a locked ledger, in which the refusal is recorded.
_REST_SECONDS = 10


class CatalogError(UserError):
    """The catalog cannot be read. The message holds no listing text."""


class CatalogClient:
    def __init__(self, catalog: str) -> None:
        """Raises PolicyError for an address that can never work. Nothing is opened or sent yet."""
        # Each kind needs a library that takes a while to import.
        self._find: Callable[[str], Sequence[CatalogMatch]]
        if catalog.lower().startswith(("http://", "https://")):
            from tollcheck.guard.catalogs.hosted import HostedCatalog

            self._find = HostedCatalog(catalog).matching
        else:
            from tollcheck.catalog.query.lookup import LazyStore
            from tollcheck.db.store import StoreError, parse_database_url

            try:
                url = parse_database_url(catalog)
            except StoreError as error:
                raise PolicyError(f"catalog must be a site's https:// address or a database's URL: {error}") from None
            self._find = LazyStore(url.render_as_string(hide_password=False)).matching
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
