"""A source by name: a discovery URL, a file, or `-` for standard input."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from tollcheck.listing.shapes import RawItem
from tollcheck.messages.errors import cause_of
from tollcheck.net.inflation import CHUNK_BYTES
from tollcheck.sources.bounds import MAX_SOURCE_BYTES, MAX_SOURCE_ITEMS, OverLimit, SourceError
from tollcheck.sources.decoding import decoded_text
from tollcheck.sources.document import Document
from tollcheck.sources.names import public_name, shown_name

BAZAAR_URL = "https://api.cdp.coinbase.com/platform/v2/x402/discovery/resources"
STANDARD_INPUT = "-"


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_file(location: str) -> bool:
    return not is_url(location) and location != STANDARD_INPUT


class Source:
    """One read of a source. Iterating never raises: when it ends, `error` says whether it ended early."""

    def __init__(self, name: str) -> None:
        self.name = shown_name(name)
        self.identity = public_name(name)
        """Part of the id of each MCP tool that it lists."""
        self.count = 0
        self.error: str | None = None
        self.total: int | None = None
        """The rows that it says it has."""
        self._location = name

    def __iter__(self) -> Iterator[RawItem]:
        try:
            for item in self._items_at_url() if is_url(self._location) else self._items_in_file():
                if self.count == MAX_SOURCE_ITEMS:
                    raise OverLimit(f"it has more than the limit of {MAX_SOURCE_ITEMS:,} items")
                self.count += 1
                yield RawItem(item.text, self.identity, *item[2:])
            if not self.count:
                raise SourceError("it holds no listings")
        except SourceError as error:
            self.error = str(error)

    def describe(self) -> str:
        """How the read went, in one line."""
        rows = f"{self.count:,}" if self.total is None else f"{self.count:,} of {self.total:,}"
        if self.error is None:
            return f"{self.name}: read {rows} rows"
        in_part = f"read only in part ({rows} rows): " if self.count else ""
        return f"{self.name}: {in_part}{self.error}"

    def _items_at_url(self) -> Iterator[RawItem]:
        from tollcheck.sources.paged_api import PagedApi  # Checking a file should not pay for an HTTP client.

        api = PagedApi(self._location)
        try:
            for item in api.items():
                self.total = api.total
                yield item
        finally:
            self.total = api.total

    def _items_in_file(self) -> Iterator[RawItem]:
        document = Document(decoded_text(_chunks(self._location), MAX_SOURCE_BYTES))
        yield from document.items()
        self.total = document.paging.total
        document.paging.refuse_if_unfinished()


def _chunks(name: str) -> Iterator[bytes]:
    try:
        with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else Path(name).open("rb") as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
    except FileNotFoundError:
        raise SourceError("no such file (a URL must start with http:// or https://)") from None
    except OSError as error:
        raise SourceError(cause_of(error)) from None
