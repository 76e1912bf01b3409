"""What every file form is, and what it is given to read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from tollcheck.listing.shapes import RawItem
from tollcheck.sources.cursor import Cursor, MalformedValue, Value


@dataclass(slots=True)
class Paging:
    """What a page says of the catalogue around it."""

    is_page: bool = False
    limit: int | None = None
    offset: int | None = None
    total: int | None = None

    def note(self, key: str, value: object) -> None:
        if key == "pagination" and isinstance(value, dict):
            for name, number in value.items():
                if name != "pagination":
                    self.note(name, number)
        elif key in ("limit", "offset", "total") and isinstance(value, str) and re.fullmatch("[0-9]{1,12}", value):
            setattr(self, key, int(value))


@dataclass(slots=True)
class Stream:
    cursor: Cursor
    listings_only: bool = False
    """Refuse a stream that opens with other JSON, such as an error body."""
    paging: Paging = field(default_factory=Paging)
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
