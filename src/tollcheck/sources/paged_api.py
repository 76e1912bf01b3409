"""Pages through a discovery API that may round `limit`, snap `offset`, throttle, or move rows during the read."""

import hashlib
import json
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_PAGE_BYTES, MAX_PAGES, MAX_SOURCE_BYTES, CutOff, OverLimit, SourceError
from tollcheck.sources.decoding import decoded_text
from tollcheck.sources.document import Document
from tollcheck.sources.fetching import FetchError, fetch, open_client
from tollcheck.sources.pages import Paging

# The largest page of the Bazaar, of the protocol, and of the Bazaar's search. None of them gets rounded.
_PAGE_SIZES = (1000, 100, 20)
# Rows move while they are read, and a catalogue may count rows that it does not give.
_COMPLETE_PERCENT = 95
_BACKOFF_SECONDS = (0.5, 1, 2, 4)
_MAX_WAIT_SECONDS = 120
_MAX_THROTTLED_TRIES = 10
_NO_SUCH_PAGE = (400, 404, 416, 422)
_CHANGES_BETWEEN_PAGES = ("lastUpdated", "quality")


@dataclass(slots=True)
class _Page:
    paging: Paging = field(default_factory=Paging)
    rows: int = 0
    fresh: bool = False


class PagedApi:
    def __init__(self, url: str) -> None:
        try:
            self._url = httpx.URL(url)
        except (httpx.InvalidURL, UnicodeError) as error:
            # The error quotes what it took for the host or the port, which may be a part of the password.
            cause = "percent-encode any / ? or # in its password" if "@" in url else error
            raise SourceError(f"it is not a valid URL: {cause}") from None
        self.total: int | None = None
        self._largest_total = 0
        self._last_paging = Paging()
        self._page_sizes = [self._url.params["limit"]] if "limit" in self._url.params else list(map(str, _PAGE_SIZES))
        self._seen: set[bytes] = set()
        self._chars_read = 0
        self._offsets: list[int] = []

    def items(self) -> Iterator[RawItem]:
        with open_client() as client:
            last = yield from self._pages(client)
            if self.total and len(self._seen) * 100 < self.total * _COMPLETE_PERCENT:
                cause = "" if last.fresh else "the last page held no new rows, and "
                raise SourceError(
                    f"{cause}only {len(self._seen):,} of the {self.total:,} rows that it stated were distinct"
                )
            last.paging.refuse_if_unfinished()
            yield from self._rows_that_moved(client)

    def _rows_that_moved(self, client: httpx.Client) -> Iterator[RawItem]:
        """A row can move onto a page that has been read, so a read that falls short of the total goes round again."""
        self._chars_read = 0
        with suppress(SourceError):  # The read is complete without them.
            for offset in self._offsets:
                if len(self._seen) < (self.total or 0):
                    yield from self._page_with_retries(client, offset)

    def _pages(self, client: httpx.Client) -> Generator[RawItem, None, _Page]:
        """The longest page may be a full one, so it is never the last, whatever the total."""
        offset = page_end = longest_page = 0
        is_partial = False
        for _ in range(MAX_PAGES):
            page = yield from self._page_with_retries(client, offset)
            paging = self._last_paging = page.paging
            is_partial = paging.is_partial = paging.is_partial or is_partial
            if not paging.is_page and offset == 0:
                return page
            self._offsets.append(offset)
            # The largest counts: a catalogue that is failing says that it has fewer rows, or none.
            self._largest_total = max(paging.total or 0, self._largest_total)
            # Some state 0, or the count of one page.
            self.total = self._largest_total if self._largest_total >= len(self._seen) else None
            longest_page = max(longest_page, page.rows)
            size = paging.limit or -(-longest_page // 10) * 10
            if page.fresh:
                start = offset if paging.offset is None else min(offset, paging.offset)
                # A short page is either capped or thinned out. Asking for the next row tells which.
                offset, page_end = start + page.rows, start + max(size, page.rows)
            elif offset < page_end:
                offset = page_end
            else:
                return page
            if self._is_past_total(offset) and page.rows < longest_page:
                return page
        raise SourceError(f"it has more than the limit of {MAX_PAGES:,} pages")

    def _is_past_total(self, offset: int) -> bool:
        return bool(self.total and offset >= self.total)

    def _page_with_retries(self, client: httpx.Client, offset: int) -> Generator[RawItem, None, _Page]:
        page, backoff = _Page(), iter(_BACKOFF_SECONDS)
        for tries in range(1, _MAX_THROTTLED_TRIES + 1):
            try:
                yield from self._read_page(client, offset, page)
            except SourceError as error:
                status = error.status if isinstance(error, FetchError) else None
                if status in _NO_SUCH_PAGE and self._is_past_total(offset):
                    return _Page(self._last_paging)
                if status in (400, 422) and len(self._page_sizes) > 1:
                    del self._page_sizes[0]
                    continue
                wait_seconds = _wait_before_retry(error, backoff, offset)
                if wait_seconds is None or wait_seconds > _MAX_WAIT_SECONDS or tries == _MAX_THROTTLED_TRIES:
                    raise _giving_up(error, offset, tries, wait_seconds) from None
                time.sleep(wait_seconds)
            else:
                break
        return page

    def _read_page(self, client: httpx.Client, offset: int, page: _Page) -> Iterator[RawItem]:
        url = self._url.copy_merge_params({"limit": self._page_sizes[0], "offset": offset})
        source_url = str(self._url.copy_with(userinfo=b"", query=None))
        this_try: set[bytes] = set()
        page.rows = 0
        with fetch(client, url) as body:
            document = Document(decoded_text(body, MAX_PAGE_BYTES), source_url=source_url, listings_only=True)
            page.paging = document.paging
            for item in document.items():
                if not item.text:  # A fault of the page, which takes up no offset and makes no page new.
                    yield item._replace(line=None)
                    continue
                page.rows += 1
                self._chars_read += len(item.text)
                if self._chars_read > MAX_SOURCE_BYTES:
                    raise OverLimit(f"it is larger than the limit of {MAX_SOURCE_BYTES >> 20:,} MiB")
                # A row that an earlier page or try gave counts once. Twins on one page are two items.
                fingerprint = _fingerprint(item)
                if fingerprint not in self._seen or fingerprint in this_try:
                    self._seen.add(fingerprint)
                    this_try.add(fingerprint)
                    page.fresh = True
                    yield item._replace(line=None)


def _fingerprint(item: RawItem) -> bytes:
    """Of the content, not the identity: a second, different listing of one URL must still be scored."""
    try:
        row = json.loads(item.text, object_pairs_hook=lambda pairs: {"": sorted(pairs, key=lambda pair: pair[0])})
        content = json.dumps([pair for pair in row[""] if pair[0] not in _CHANGES_BETWEEN_PAGES])
    except (ValueError, TypeError, RecursionError):
        content = json.dumps(item.text)
    return hashlib.blake2b(content.encode(), digest_size=12).digest()


def _wait_before_retry(error: SourceError, backoff: Iterator[float], offset: int) -> float | None:
    if isinstance(error, FetchError):
        if not error.may_pass:
            return None
        return next(backoff, None) if error.wait_seconds is None else error.wait_seconds
    # A bad body on the first page means a wrong URL. On a later one it is a proxy's hiccup.
    return next(backoff, None) if isinstance(error, CutOff) or (offset and not isinstance(error, OverLimit)) else None


def _giving_up(error: SourceError, offset: int, tries: int, wait_seconds: float | None) -> SourceError:
    message = f"at offset {offset:,}, {error}" if offset else str(error)
    if wait_seconds and wait_seconds > _MAX_WAIT_SECONDS:
        message += f" and asked to wait {wait_seconds:,.0f} seconds"
    return SourceError(f"{message} (tried {tries} times)" if tries > 1 else message)
