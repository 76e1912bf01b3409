"""A source by name: a discovery URL, a file, or `-` for standard input."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from tollcheck.listing.shapes import RawItem
from tollcheck.net.inflation import CHUNK_BYTES
from tollcheck.sources.bounds import MAX_SOURCE_BYTES, MAX_SOURCE_ITEMS, OverLimit, SourceError
from tollcheck.sources.decoding import decoded_text
from tollcheck.sources.document import Document
from tollcheck.sources.names import public_name

if TYPE_CHECKING:
    from tollcheck.sources.paged_api import PagedApi

BAZAAR_URL = "https://api.cdp.coinbase.com/platform/v2/x402/discovery/resources"
STANDARD_INPUT = "-"


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_file(location: str) -> bool:
    return not is_url(location) and location != STANDARD_INPUT


class _File:
    total: int | None = None

    def __init__(self, name: str) -> None:
        self._name = name

    def items(self) -> Iterator[RawItem]:
        document = Document(decoded_text(self._chunks(), MAX_SOURCE_BYTES))
        yield from document.items()
        self.total = document.paging.total
        document.paging.refuse_if_unfinished()

    def _chunks(self) -> Iterator[bytes]:
        try:
            with nullcontext(sys.stdin.buffer) if self._name == STANDARD_INPUT else Path(self._name).open("rb") as file:
                yield from iter(lambda: file.read(CHUNK_BYTES), b"")
        except FileNotFoundError:
            raise SourceError("no such file (a URL must start with http:// or https://)") from None
        except OSError as error:
            raise SourceError((error.strerror or str(error)).lower()) from None


class Source:
    """One read of a source. Iterating never raises: when it ends, `error` says whether it ended early."""

    def __init__(self, name: str) -> None:
        self.name = public_name(name)
        self.count = 0
        self.error: str | None = None
        self._location = name
        self._reader: _File | PagedApi | None = None

    @property
    def total(self) -> int | None:
        return self._reader.total if self._reader else None

    def __iter__(self) -> Iterator[RawItem]:
        try:
            if is_url(self._location):
                from tollcheck.sources import paged_api  # Checking a file should not pay for an HTTP client.

                self._reader = paged_api.PagedApi(self._location)
            else:
                self._reader = _File(self._location)
            for item in self._reader.items():
                if self.count == MAX_SOURCE_ITEMS:
                    raise OverLimit(f"it has more than the limit of {MAX_SOURCE_ITEMS:,} items")
                self.count += 1
                yield RawItem(item.text, self.name, *item[2:])
            if not self.count:
                raise SourceError("it holds no listings")
        except SourceError as error:
            self.error = str(error)

    def describe(self) -> str:
        """How the read went, in one line."""
        rows = f"{self.count:,}" if self.total is None else f"{self.count:,} of {self.total:,}"
        if self.error is None:
            return f"{self.name}: read {rows} rows"
        return (
            f"{self.name}: read only in part ({rows} rows): {self.error}"
            if self.count
            else f"{self.name}: {self.error}"
        )
