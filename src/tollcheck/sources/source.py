"""A source by name: a discovery URL, a file, or `-` for standard input."""

import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_SOURCE_BYTES, MAX_SOURCE_ITEMS, OverLimit, SourceError
from tollcheck.sources.decoding import CHUNK_BYTES, decoded_text
from tollcheck.sources.document import Document

BAZAAR_URL = "https://api.cdp.coinbase.com/platform/v2/x402/discovery/resources"
STANDARD_INPUT = "-"


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def public_name(name: str) -> str:
    """A source's name without the password that its URL may hold."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", name)


class Source:
    """One read of a source. Iterating never raises: when it ends, `error` says whether it ended early."""

    def __init__(self, name: str) -> None:
        self.name = public_name(name)
        self.count = 0
        self.total: int | None = None
        """How many rows the catalogue says that it has."""
        self.error: str | None = None
        self._location = name

    def __iter__(self) -> Iterator[RawItem]:
        try:
            for item in self._catalogue_items() if is_url(self._location) else self._file_items():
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

    def _catalogue_items(self) -> Iterator[RawItem]:
        from tollcheck.sources.paged_api import PagedApi  # Checking a file should not pay for an HTTP client.

        return PagedApi(self._location, lambda total: setattr(self, "total", total)).items()

    def _file_items(self) -> Iterator[RawItem]:
        return Document(decoded_text(self._file_chunks(), MAX_SOURCE_BYTES)).items()

    def _file_chunks(self) -> Iterator[bytes]:
        try:
            with nullcontext(sys.stdin.buffer) if self.name == STANDARD_INPUT else Path(self.name).open("rb") as file:
                yield from iter(lambda: file.read(CHUNK_BYTES), b"")
        except FileNotFoundError:
            raise SourceError("no such file (a URL must start with http:// or https://)") from None
        except OSError as error:
            raise SourceError((error.strerror or str(error)).lower()) from None
