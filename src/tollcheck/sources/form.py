"""What every file form is, and what it is given to read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import SourceError
from tollcheck.sources.cursor import Cursor, MalformedValue, Value


@dataclass(slots=True)
class Paging:
    """What a page says of the catalogue around it."""

    is_page: bool = False
    limit: int | None = None
    offset: int | None = None
    total: int | None = None
    has_next: bool = False
    """It gives a cursor for the next page."""
    is_partial: bool = False

    def note(self, key: str, value: object) -> None:
        if key == "pagination" and isinstance(value, dict):
            for name, number in value.items():
                if name != "pagination":
                    self.note(name, number)
        elif key in ("limit", "offset", "total") and isinstance(value, str) and re.fullmatch("[0-9]{1,12}", value):
            setattr(self, key, int(value))
        elif key == "nextCursor":
            self.has_next = bool(value)
        elif key == "partialResults":
            self.is_partial |= value is True

    def refuse_if_unfinished(self) -> None:
        """For the last page of a read."""
        if self.is_partial:
            raise SourceError("it says that its results are partial (partialResults)")
        if self.has_next:
            raise SourceError("it ends with a cursor to a further page (nextCursor)")


@dataclass(slots=True)
class Stream:
    cursor: Cursor
    read_inner: Callable[[str], Iterator[RawItem]]
    """Reads the forms in a text that this one wraps."""
    source_url: str | None = None
    """Where the text came from, which says whose a bare path is."""
    every_operation: bool = False
    """Of an OpenAPI file, give the operations that are not marked as paid too."""
    listings_only: bool = False
    """Refuse a stream that opens with other JSON, such as an error body."""
    paging: Paging = field(default_factory=Paging)
    is_at_start: bool = True
    has_json: bool = False
    """A form sets this once it has met something readable. Until then, broken items are held back."""
    head: str = ""
    """The next few characters."""
    json_object: Value | MalformedValue | None = None
    """Where `head` opens an object: that object, unless it is too big or too deep to parse whole."""


class Form(Protocol):
    """A module in `forms/`."""

    def opens(self, stream: Stream) -> bool:
        """Whether this form starts at the cursor. It may look ahead, but not move."""

    def items(self, stream: Stream) -> Iterator[RawItem]:
        """Moves past one instance of the form. Raises SourceError if nothing after it can be read."""
