"""What every output format does."""

from abc import ABC, abstractmethod
from typing import Generic, TextIO, TypeVar

from tollcheck.listing.shapes import RawItem
from tollcheck.result import Result

Entry = TypeVar("Entry")


class Report(ABC, Generic[Entry]):
    """Writes results as they come. `render` is static, so that worker processes can do that part."""

    def __init__(self, out: TextIO) -> None:
        self.out = out
        self.failures: list[str] = []
        """What could not be read. It is set before `close`."""

    @staticmethod
    @abstractmethod
    def render(result: Result, origin: RawItem | None = None) -> Entry: ...

    @abstractmethod
    def add(self, entry: Entry) -> None: ...

    def close(self) -> None:
        self.out.flush()
